// The interface. `keep(changes)`, from the script that follows, resolves once they are kept, or throws why not.
const content = JSON.parse(byId("data").textContent);
const { items } = content;
const SAME = "same point";
const NO_ANSWER = { label: null, note: "" };
const SETTLING_MS = 300; // nobody reads an item in less, so a press that soon was meant for the last one
const choices = [...byId("choices").children];
const undoable = [];
let answers = content.answers;
let at = 0; // items.length is the closing screen
let shownAt = 0;
let marked = new Set(); // the questions of a review that are marked, before it is confirmed
let finding = 0;
let hasSeenAll = false; // whether the review's last finding has been on screen
let queue = Promise.resolve();
let isBusy = false;
let noteTimer = null;

const answerOf = (id) => answers[id] ?? NO_ANSWER;
const idsOf = (item) => item.questions.flatMap((question) => question.ids);
const isDone = (item) => idsOf(item).every((id) => answerOf(id).label);
const noteId = (item) => idsOf(item).find((id) => answerOf(id).note) ?? idsOf(item)[0];
const typedNote = () => byId("note").value.replaceAll("\t", " ").trim();
const savedMarks = (item) => item.questions.filter(({ ids }) => ids.some((id) => answerOf(id).label === SAME));

function say(text, failed = false) {
  byId("message").textContent = text;
  byId("message").classList.toggle("failed", failed);
}

function nextOpen(from) {
  const ahead = items.findIndex((item, index) => index >= from && !item.tie === !items[from - 1]?.tie && !isDone(item));
  const anywhere = items.findIndex((item) => !item.tie && !isDone(item));
  return ahead >= 0 ? ahead : anywhere >= 0 ? anywhere : items.length;
}

function showProgress() {
  const own = items.filter((item) => !item.tie);
  const done = own.filter(isDone).length;
  const ties = items.filter((item) => item.tie && !isDone(item)).length;
  const item = items[at];
  const where = !item ? "" : item.tie ? `Tie · ${item.task} · ` : `${item.whole ? "Review" : "Pair"} ${at + 1} of ${own.length} · ${item.task} · `;
  Object.assign(byId("bar"), { max: own.length || 1, value: done });
  byId("progress").textContent = `${where}${done} of ${own.length} answered${item && isDone(item) ? ", this one too" : ""}`;
  Object.assign(byId("ties"), { hidden: !ties || item?.tie, textContent: `Settle ${ties} ${ties > 1 ? "ties" : "tie"}` });
  byId("undo").disabled = !undoable.length;
  byId("clear").disabled = !item || !idsOf(item).some((id) => answerOf(id).label);
}

function threadCard(thread, index, item) {
  const card = side(item.whole ? `Comment ${index + 1}, by a person` : "Person", thread.file, thread.line, thread.text);
  if (thread.code) card.append(element("pre", "", element("span", "", thread.code)));
  return card;
}

function findingCard(one, index, item) {
  const card = side(item.whole ? "Finding" : "AI reviewer", one.file, one.line, one.text);
  const questions = item.whole ? item.questions.filter((question) => question.finding === index) : [];
  const chips = questions.sort((a, b) => a.thread - b.thread).map((question) => {
    const { text } = item.threads[question.thread];
    const chip = element("button", "", element("strong", "", question.thread + 1), " " + text.slice(0, 120));
    chip.question = question;
    chip.title = text.slice(0, 600);
    chip.onclick = () => ((finding = index), toggle(question));
    return chip;
  });
  if (chips.length) card.append(element("div", "chips", ...chips));
  return card;
}

function showMarks() {
  const item = items[at];
  for (const chip of document.querySelectorAll(".chips button")) chip.setAttribute("aria-pressed", marked.has(chip.question));
  [...byId("findings").children].forEach((card, index) => card.classList.toggle("current", item.whole && index === finding));
  for (const button of choices) button.setAttribute("aria-pressed", !item.whole && isDone(item) && answerOf(idsOf(item)[0]).label === button.value);
  const matches = marked.size ? `${marked.size} ${marked.size > 1 ? "matches" : "match"}` : "no match";
  byId("confirm").replaceChildren(element("kbd", "", "Enter"), ` Confirm ${matches}`);
}

function show(index) {
  at = Math.max(0, Math.min(index, items.length));
  const item = items[at];
  shownAt = performance.now();
  byId("item").hidden = !item;
  byId("end").hidden = Boolean(item);
  byId("confirm").hidden = byId("how").hidden = !item?.whole;
  byId("choices").hidden = Boolean(item?.whole);
  byId("back").disabled = at === 0;
  byId("skip").disabled = !item;
  byId("title").textContent = !item ? (nextOpen(0) < items.length ? "Some are still open" : "All are answered")
    : item.tie ? "The labellers are split: which is right?"
    : item.whole ? "Which findings make the people's points?" : "Does the AI reviewer make the person's point?";
  showProgress();
  if (!item) return;
  byId("item").classList.toggle("whole", item.whole);
  byId("threads").replaceChildren(...item.threads.map((one, index) => threadCard(one, index, item)));
  byId("findings").replaceChildren(...item.findings.map((one, index) => findingCard(one, index, item)));
  byId("note").value = answerOf(noteId(item)).note;
  marked = new Set(savedMarks(item));
  finding = 0;
  showMarks();
  scrollTo(0, 0);
  hasSeenAll = false;
  noticeView();
}

function noticeView() {
  hasSeenAll ||= byId("findings").lastChild?.getBoundingClientRect().top < byId("bottom").getBoundingClientRect().top - 30;
}

function toggle(question) {
  if (!question || isBusy) return;
  if (!marked.delete(question)) marked.add(question);
  showMarks();
}

function chooseFinding(step) {
  finding = Math.max(0, Math.min(finding + step, items[at].findings.length - 1));
  showMarks();
  byId("findings").children[finding].scrollIntoView({ block: "nearest" });
}

// One save at a time, each against the answers that the last one left. `updates` maps an id to what changes in it.
function commit(updates) {
  queue = queue.then(async () => {
    const changes = [...updates]
      .map(([id, update]) => ({ id, was: answerOf(id), now: { ...answerOf(id), ...update } }))
      .filter(({ was, now }) => was.label !== now.label || was.note !== now.note);
    try {
      if (changes.length) await keep(changes);
      if (changes.length) say("");
      return changes;
    } catch (error) {
      say(`Not saved. ${error.message}`, true);
      if (error.isOvertaken) {
        const typed = items[at] && idsOf(items[at]).some((id) => updates.get(id)?.note) && byId("note").value;
        show(at);
        if (typed && typed.trim() !== typedNote()) byId("note").value = `${typedNote()}\n${typed}`.trim();
      }
      return null;
    }
  });
  return queue;
}

function saveNote() {
  clearTimeout(noteTimer);
  return commit(new Map(items[at] ? [[noteId(items[at]), { note: typedNote() }]] : []));
}

// Nothing moves on until the note, and then the action, are kept.
async function act(action) {
  if (isBusy) return;
  isBusy = true;
  try {
    if (await saveNote()) await action();
  } finally {
    isBusy = false;
  }
}

function setLabels(labels, then) {
  const index = at;
  return act(async () => {
    const changes = await commit(new Map(labels.map(([id, label]) => [id, { label }])));
    if (changes?.length) undoable.push({ index, changes });
    if (changes) show(then());
  });
}

function answer(labels) {
  if (performance.now() - shownAt >= SETTLING_MS) setLabels(labels, () => nextOpen(at + 1));
}

function choose(label) {
  const item = items[at];
  answer(idsOf(item).filter((id) => isDone(item) || !answerOf(id).label).map((id) => [id, label]));
}

function confirmReview() {
  noticeView();
  if (!hasSeenAll) {
    say("More findings follow. Read them, then confirm.");
    return scrollBy(0, 0.7 * innerHeight);
  }
  const otherwise = (label) => (label && label !== SAME ? label : "not same");
  answer(items[at].questions.flatMap((question) => question.ids.map((id) => [id, marked.has(question) ? SAME : otherwise(answerOf(id).label)])));
}

const clear = () => items[at] && setLabels(idsOf(items[at]).map((id) => [id, null]), () => at);

function undo() {
  return act(async () => {
    const last = undoable.at(-1);
    if (!last || !(await commit(new Map(last.changes.map(({ id, was }) => [id, { label: was.label }]))))) return;
    const before = new Set();
    for (const question of items[last.index].questions) {
      if (last.changes.some(({ id, now }) => now.label === SAME && question.ids.includes(id))) before.add(question);
    }
    undoable.pop();
    show(last.index);
    if (!isDone(items[at])) marked = before; // so that one slip need not be marked all over again
    showMarks();
  });
}

function hasUnconfirmedMarks() {
  const saved = items[at]?.whole ? savedMarks(items[at]) : null;
  return Boolean(saved) && (saved.length !== marked.size || saved.some((question) => !marked.has(question)));
}

function go(index) {
  if (hasUnconfirmedMarks() && byId("message").dataset.warnedOf !== String(shownAt)) {
    byId("message").dataset.warnedOf = shownAt;
    return say("These marks are not confirmed. Confirm them, or press again to leave without them.");
  }
  return act(() => (say(""), show(index)));
}

function press(event) {
  if (event.ctrlKey || event.metaKey || event.altKey) return;
  if (event.target.matches("textarea, input")) {
    if (event.key === "Tab" && event.target === byId("note")) event.preventDefault(); // or the typing would go on as labels
    if (event.key === "Escape") event.target.blur();
    return;
  }
  const item = items[at];
  const actions = { arrowleft: () => go(at - 1), arrowright: () => go(at + 1), u: undo, c: clear, n: () => byId("note").focus() };
  if (item?.whole) {
    Object.assign(actions, { arrowup: () => chooseFinding(-1), arrowdown: () => chooseFinding(1) });
    if (!event.target.matches("button, a")) actions.enter = confirmReview;
    for (const question of item.questions) if (question.finding === finding) actions[question.thread + 1] = () => toggle(question);
  } else if (item) {
    choices.forEach((button, index) => (actions[index + 1] = () => choose(button.value)));
  }
  const action = actions[event.key.toLowerCase()];
  if (action || (event.repeat && event.key === "Enter")) event.preventDefault();
  if (!event.repeat || event.key.startsWith("Arrow")) action?.(); // a held key must not label what nobody read
}

const hasUnsavedWork = () => hasUnconfirmedMarks() || (items[at] && typedNote() !== answerOf(noteId(items[at])).note);

for (const button of choices) button.onclick = (event) => event.detail > 1 || choose(button.value);
byId("confirm").onclick = (event) => event.detail > 1 || confirmReview();
byId("back").onclick = () => go(at - 1);
byId("skip").onclick = () => go(at + 1);
byId("undo").onclick = undo;
byId("clear").onclick = clear;
byId("ties").onclick = () => go(items.findIndex((item) => item.tie && !isDone(item)));
byId("note").onblur = saveNote;
byId("note").oninput = () => {
  clearTimeout(noteTimer);
  noteTimer = setTimeout(saveNote, 700);
};
// After a click, Enter should confirm, and not press that button again.
addEventListener("click", (event) => event.detail && event.target.closest("button")?.blur());
addEventListener("keydown", press);
addEventListener("scroll", noticeView);
addEventListener("beforeunload", (event) => hasUnsavedWork() && event.preventDefault());
show(nextOpen(0));
