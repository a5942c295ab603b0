// How many answers count. An item with `turns` counts only if all before it in one of those orders are answered.
function tally(asked, isAnswered, enough) {
  const firstGap = new Map();
  const open = asked.filter((item) => !isAnswered(item));
  for (const { queue, position } of open.flatMap((item) => item.turns)) {
    firstGap.set(queue, Math.min(position, firstGap.get(queue) ?? Infinity));
  }
  const isInRun = ({ queue, position }) => position < (firstGap.get(queue) ?? Infinity);
  return {
    counts: (item) => isAnswered(item) && (!item.turns.length || item.turns.some(isInRun)),
    needed: open.filter((item) => item.turns.some(({ position }) => position < enough)).length,
  };
}
