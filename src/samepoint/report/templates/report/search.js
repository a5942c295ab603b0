// A query is words, and filters such as `severity: Critical`. A filter takes the whole value, so Java is not JavaScript.
function readQuery(query, known) {
  let rest = ` ${plainly(query)} `;
  const [filters, phrases] = [new Map(), []];
  for (const name of [...known.keys()].sort((a, b) => b.length - a.length)) {
    for (let at; (at = rest.indexOf(` ${name}:`)) >= 0; ) {
      const after = rest.slice(at + name.length + 2).trimStart();
      const [value] = [...known.get(name)].filter((one) => after.startsWith(one + " ")).sort((a, b) => b.length - a.length);
      const taken = value ?? after.split(" ")[0];
      if (value === undefined) phrases.push(`${name}: ${taken}`);
      else filters.set(name, [...(filters.get(name) ?? []), value]);
      rest = `${rest.slice(0, at)} ${after.slice(taken.length)}`;
    }
  }
  return { filters, words: [...phrases, ...rest.split(" ").filter(Boolean)] };
}

// Two values of one attribute mean either.
function search(list, { filters, words }) {
  let found = list.items;
  for (const [name, values] of filters) {
    found = found.filter((item) => list.attributes(item).some((one) => one.key === name && values.includes(one.plain)));
  }
  return words.reduce((left, word) => left.filter((item) => list.words(item).some((text) => text.includes(word))), found);
}

const MOST_VALUES = 30;

// An attribute is offered if it parts the list, and is no identifier.
function filterOptions(list) {
  const counts = new Map();
  for (const item of list.items) {
    for (const one of new Set(list.attributes(item))) {
      if (!counts.has(one.key)) counts.set(one.key, new Map());
      counts.get(one.key).set(one, (counts.get(one.key).get(one) ?? 0) + 1);
    }
  }
  const parts = (values) => values.size <= MOST_VALUES && [...values.values()].some((number) => number < list.items.length);
  return [...counts.values()].filter(parts).flatMap((values) =>
    [...values].map(([one, number]) => new Option(`${one.shown} (${number.toLocaleString("en")})`, one.shown)));
}
