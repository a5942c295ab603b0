// What every kind of item shares: moving, notes, undo, and the count of answers.
//
// A view, in VIEWS under its item's kind, has a `noun`, a `title`, `how(item)` and `open(item)`. That returns the
// nodes of `context`, `subject` and `choices`, with `refresh()` and `key(name)`, which gives a key's action if it has one.
// It calls `answer` with the labels. A view that keeps a draft, as review.js does, has the optional hooks too.
//
// The last script is the keeper: its `keep(changes)` resolves once they are kept, or throws why not. It calls `begin`.
const content = JSON.parse(byId("data").textContent);
const { items } = content;
const asked = items.filter((item) => !item.settles);
const ties = items.filter((item) => item.settles);
const VIEWS = {};
const KEYS = { arrowleft: () => go(at - 1), arrowright: () => go(at + 1), u: undo, c: clear, n: writeNote };
const NO_ANSWER = { label: null, note: "" };
const SETTLING_MS = 300; // nobody reads an item in less, so a press that soon was meant for the last one
const AFTERTHOUGHT_MS = 1500; // a note that is begun so soon after an answer is about that answer

const given = { answers: {}, settlements: {}, byModel: new Set() };
const readings = new Map();
const undoable = [];
let at = 0; // items.length is the closing screen
let opened = null; // what the view returned for the item that is shown
let shownAt = 0;
let justAnswered = null; // its index, until the person moves on by themselves
let queue = Promise.resolve();
let isBusy = false;
let noteTimer = null;

const shelfOf = (item) => (item.settles ? given.settlements : given.answers);
const answerOf = (item, id) => shelfOf(item)[id] ?? NO_ANSWER;
const isDone = (item) => item.ids.every((id) => answerOf(item, id).label);
const noteOf = (item) => [...new Set(item.ids.map((id) => answerOf(item, id).note).filter(Boolean))].join(" / ");
const typedNote = () => byId("note").value.replaceAll("\t", " ").trim();
const hasDraft = (item) => Boolean(VIEWS[item.kind].hasDraft?.(item));
const texts = () => [...byId("item").querySelectorAll(".side > .text")];
const plural = (number, noun) => `${number} ${noun}${number === 1 ? "" : "s"}`;
const key = (name) => element("kbd", "", name);

function say(text, failed = false) {
  byId("message").textContent = text;
  byId("message").classList.toggle("failed", failed);
}

function nextOpen(from) {
  const among = items[from - 1]?.settles ? ties : asked;
  const ahead = items.findIndex((item, index) => index >= from && among.includes(item) && !isDone(item));
  return ahead >= 0 ? ahead : items.length;
}

function showProgress() {
  const item = items[at];
  const openTies = ties.filter((tie) => !isDone(tie));
  const tied = new Set(openTies.flatMap((tie) => tie.ids));
  const isOwn = (other) => isDone(other) && (content.counts_models || !other.ids.some((id) => given.byModel.has(id)));
  const isAnswered = (other) => (isOwn(other) || other.covered) && !other.ids.some((id) => tied.has(id));
  const { counts, needed } = tally(asked, isAnswered, content.enough);
  const done = asked.filter(isDone);
  const counting = done.filter(counts).length;
  const list = item?.settles ? ties : asked;
  const where = item ? `${item.settles ? "Tie" : VIEWS[item.kind].noun} ${list.indexOf(item) + 1} of ${list.length}` : "";
  const state = !item ? "" : hasDraft(item) ? " (not confirmed)" : isDone(item) ? " (answered)" : "";
  const sums = `${done.length} of ${asked.length} answered, ${counting} ${counting === 1 ? "counts" : "count"}.`;
  byId("progress").textContent = [where + state, item?.task, sums].filter(Boolean).join(" · ");
  byId("outlook").textContent = outlook(done.length - counting, needed, openTies.length);
  byId("outlook").className = done.length > counting ? "warning" : "";
  Object.assign(byId("bar"), { max: asked.length || 1, value: counting });
  Object.assign(byId("ties"), {
    hidden: !ties.length || item?.settles,
    textContent: openTies.length ? `T: settle ${plural(openTies.length, "tie")}` : `T: ${plural(ties.length, "settled tie")}`,
  });
  byId("clear").disabled = !item?.ids.some((id) => answerOf(item, id).label);
}

function outlook(heldBack, needed, openTies) {
  const isShallow = content.has_more && asked.every((item) => item.turns.every(({ position }) => position < content.enough - 1));
  if (heldBack) return `${heldBack} ${heldBack === 1 ? "waits" : "wait"} behind one that is ${["skipped", openTies && "tied", !content.counts_models && given.byModel.size && "a model's"].filter(Boolean).join(" or ")}.`;
  if (isShallow) return `The figures need ${content.enough} of each reviewer, and this page has fewer.`;
  return needed ? `The figures need ${needed} more.` : "";
}

function showEnd() {
  const open = asked.filter((item) => !isDone(item) || hasDraft(item));
  byId("title").textContent = open.length ? `${open.length} ${open.length === 1 ? "is" : "are"} still open` : "All are answered";
  byId("open").replaceChildren(key("Enter"), " Go to the first open one");
  Object.assign(byId("open"), { hidden: !open.length, onclick: () => go(items.indexOf(open[0])) });
  opened = { key: (name) => (name === "enter" && open.length ? byId("open").onclick : null), refresh() {} };
}

function showItem(item) {
  const view = VIEWS[item.kind];
  opened = view.open(item);
  byId("title").textContent = item.settles ? "The labellers are split: which is right?" : view.title;
  byId("how").replaceChildren(...view.how(item));
  for (const id of ["context", "subject", "choices"]) {
    byId(id).replaceChildren(...opened[id]);
    byId(id).scrollTop = 0;
  }
  byId("note").value = noteOf(item);
}

function show(index) {
  at = Math.max(0, Math.min(index, items.length));
  const item = items[at];
  shownAt = performance.now();
  justAnswered = null;
  for (const id of ["item", "how", "choices", "note"]) byId(id).hidden = !item;
  byId("end").hidden = Boolean(item);
  byId("back").disabled = at === 0;
  byId("skip").disabled = !item;
  byId("destination").textContent = destination(item);
  if (item) showItem(item);
  else showEnd();
  refresh();
  scrollTo(0, 0);
  if (item && !readings.has(item)) readings.set(item, new Reading(isDone(item) ? [] : texts()));
  noticeView();
}

function refresh() {
  opened.refresh();
  showProgress();
}

function noticeView() {
  if (!items[at] || !opened) return;
  readings.get(items[at]).notice(texts());
  opened.follow?.();
}

// One save at a time, each against the answers that the last one left. `updates` maps an id to what changes in it.
function commit(item, updates) {
  queue = queue.then(async () => {
    const changes = [...updates].map(([id, update]) => {
      const was = answerOf(item, id);
      return { id, was, now: { ...was, ...update }, settles: item.settles };
    });
    try {
      await keep(changes, item);
      for (const { id, now } of changes) shelfOf(item)[id] = now;
      say("");
      return changes;
    } catch (error) {
      say(`Not saved. ${error.message}`, true);
      if (error.isOvertaken && item === items[at]) showTheirAnswer(item, error.ownNote);
      return null;
    }
  });
  return queue;
}

function showTheirAnswer(item, noteBefore) {
  const typed = typedNote();
  const isNew = typed !== noteBefore && !noteOf(item).includes(typed);
  byId("note").value = [noteOf(item), isNew ? typed : ""].filter(Boolean).join("\n");
  opened.overtaken?.();
  refresh();
}

// The note goes on every id of the item, since it may say that the whole answer is a model's.
async function saveNote() {
  clearTimeout(noteTimer);
  await queue;
  const item = items[at];
  const note = typedNote();
  return !item || note === noteOf(item) || commit(item, new Map(item.ids.map((id) => [id, { note }])));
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

// A note that was begun while a save was under way keeps its item on screen.
function moveTo(index) {
  const isWriting = items[at] && (document.activeElement === byId("note") || typedNote() !== noteOf(items[at]));
  if (isWriting) refresh();
  else show(index);
  return !isWriting;
}

async function setLabels(labels) {
  const changes = await commit(items[at], new Map(labels.map(([id, label]) => [id, { label }])));
  if (!changes) return false;
  undoable.push({ index: at, changes });
  VIEWS[items[at].kind].forgetDraft?.(items[at]);
  return true;
}

// `labels` holds a pair of an id and its label for each that is answered.
function answer(labels) {
  if (isBusy || performance.now() - shownAt < SETTLING_MS) return;
  if (readings.get(items[at]).showUnread(texts())) {
    say("There is more to read. Then answer.");
    shownAt = performance.now();
    return noticeView();
  }
  byId("note").blur();
  return act(async () => {
    const index = at;
    if ((await setLabels(labels)) && moveTo(nextOpen(index + 1))) justAnswered = index;
  });
}

function clear() {
  const item = items[at];
  if (item && !byId("clear").disabled) act(async () => (await setLabels(item.ids.map((id) => [id, null]))) && refresh());
}

function undo() {
  if (isBusy) return;
  if (opened.undo?.()) return refresh();
  return act(async () => {
    const last = undoable.at(-1);
    if (!last) return say("There is nothing to undo.");
    if (!(await commit(items[last.index], new Map(last.changes.map(({ id, was }) => [id, { label: was.label }]))))) return;
    undoable.pop();
    VIEWS[items[last.index].kind].undone?.(items[last.index], last.changes);
    moveTo(last.index);
  });
}

function writeNote() {
  if (justAnswered !== null && !isBusy && performance.now() - shownAt < AFTERTHOUGHT_MS) {
    show(justAnswered);
    say("This note is on the one that you just answered.");
  }
  byId("note").focus();
}

function go(index) {
  byId("note").blur();
  return act(() => {
    const left = items[at];
    const holdsBack = left && index > at && !isDone(left) && !left.covered && left.turns.length > 0;
    if (!moveTo(index)) return;
    const words = [
      left && hasDraft(left) ? "Its marks are not confirmed; they wait there for you." : "",
      holdsBack ? "Until you answer the one that you skipped, the later ones of its reviewer do not count." : "",
    ];
    say(words.filter(Boolean).join(" "));
  });
}

function goToTies() {
  if (ties.length) go(items.indexOf(ties.find((tie) => !isDone(tie)) ?? ties[0]));
}

function press(event) {
  if (event.ctrlKey || event.metaKey || event.altKey || byId("desk").hidden) return;
  if (event.target.matches("textarea, input")) {
    if (event.key === "Tab") event.preventDefault(); // or the typing would go on as answers
    if (event.key === "Escape") event.target.blur();
    return;
  }
  const name = event.key.toLowerCase();
  const pressesAButton = name === "enter" && event.target.matches("button, a");
  const action = pressesAButton ? null : (opened.key(name) ?? (Object.hasOwn(KEYS, name) && KEYS[name]));
  if (action || (event.repeat && name === "enter")) event.preventDefault();
  if (action && (!event.repeat || name.startsWith("arrow"))) action(); // a held key must not answer what nobody read
}

function scrollBoth(pages) {
  for (const id of ["context", "subject"]) byId(id).scrollTop += pages * 0.8 * byId(id).clientHeight;
  noticeView();
}

const hasUnsavedWork = () => !byId("desk").hidden && (items.some(hasDraft) || (items[at] && typedNote() !== noteOf(items[at])));

function begin() {
  byId("desk").hidden = false;
  show(nextOpen(0));
}

Object.assign(KEYS, { t: goToTies, pagedown: () => scrollBoth(1), pageup: () => scrollBoth(-1) });
Object.assign(KEYS, { arrowdown: () => scrollBoth(0.5), arrowup: () => scrollBoth(-0.5) });
byId("back").onclick = KEYS.arrowleft;
byId("skip").onclick = KEYS.arrowright;
byId("undo").onclick = undo;
byId("clear").onclick = clear;
byId("ties").onclick = goToTies;
byId("note").onblur = saveNote;
byId("note").oninput = () => {
  clearTimeout(noteTimer);
  noteTimer = setTimeout(saveNote, 700);
};
// After a click, Enter should answer, and not press that button again.
addEventListener("click", (event) => event.detail && event.target.closest("#desk button")?.blur());
addEventListener("keydown", press);
addEventListener("scroll", noticeView, true);
addEventListener("resize", noticeView);
addEventListener("beforeunload", (event) => hasUnsavedWork() && event.preventDefault());

// For a view whose item takes one of a few answers, each with a key of its own.
function oneOf(item, meanings) {
  const choose = (label) => answer(item.ids.filter((id) => isDone(item) || !answerOf(item, id).label).map((id) => [id, label]));
  const choices = Object.entries(meanings).map(([label, meaning], index) => {
    const button = element("button", "", element("strong", "", key(index + 1), " " + label), element("span", "soft", meaning));
    return Object.assign(button, { value: label, title: meaning, onclick: (event) => event.detail > 1 || choose(label) });
  });
  return {
    choices,
    key: (name) => (/^[1-9]$/.test(name) && choices[name - 1] ? () => choose(choices[name - 1].value) : null),
    refresh() {
      for (const button of choices) button.setAttribute("aria-pressed", isDone(item) && answerOf(item, item.ids[0]).label === button.value);
    },
  };
}
