// This person's answers and notes. Nothing counts as given, and the page does not move, until the keeper has it.
const NO_ANSWER = { label: null, note: "" };
const given = { answers: {}, settlements: {} };
const undoable = [];
let queue = Promise.resolve();
let isBusy = false;

const shelfOf = (item) => (item.settles ? given.settlements : given.answers);
const answerOf = (item, id) => shelfOf(item)[id] ?? NO_ANSWER;
const isDone = (item) => item.ids.every((id) => answerOf(item, id).label);
const noteOf = (item) => [...new Set(item.ids.map((id) => answerOf(item, id).note).filter(Boolean))].join(" / ");
const typedNote = () => byId("note").value.replaceAll("\t", " ").trim();

// One save at a time, each against the answers that the last one left. `updatesNow` maps each id to what changes in it.
function commit(item, updatesNow) {
  queue = queue.then(async () => {
    const changes = updatesNow().map(([id, update]) => {
      const was = answerOf(item, id);
      return { id, was, now: { ...was, ...update }, settles: item.settles };
    });
    if (!changes.length) return changes;
    try {
      await keep(changes, item);
      for (const { id, now } of changes) shelfOf(item)[id] = now;
      say("");
      showProgress();
      return changes;
    } catch (error) {
      say(`Not saved. ${error.message}`, true);
      if (error.isOvertaken && item === shown) showTheirAnswer(item, error.ownNote);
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
function saveNote() {
  const item = shown;
  const hasChanged = () => item && item === shown && typedNote() !== noteOf(item);
  return commit(item, () => (hasChanged() ? item.ids.map((id) => [id, { note: typedNote() }]) : []));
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

async function setLabels(item, labels) {
  const changes = await commit(item, () => labels.map(([id, label]) => [id, { label }]));
  if (changes) {
    undoable.push({ item, changes });
    opened.forgetDraft?.();
  }
  return Boolean(changes);
}

// `labels` holds a pair of an id and its label for each that is answered.
function answer(labels) {
  if (isBusy || performance.now() - shownAt < SETTLING_MS) return;
  if (!reading.isWhole) return readOn();
  byId("note").blur();
  return act(async () => (await setLabels(shown, labels)) && moveTo(nextAfter(shown)));
}

function clear() {
  act(async () => (await setLabels(shown, shown.ids.map((id) => [id, null]))) && refresh());
}

function undo() {
  if (isBusy) return;
  if (opened?.undo?.()) return refresh();
  byId("note").blur();
  return act(async () => {
    if (!undoable.length) return say("There is nothing to undo.");
    const { item, changes } = undoable.at(-1);
    if (!(await commit(item, () => changes.map(({ id, was }) => [id, { label: was.label }])))) return;
    undoable.pop();
    if (moveTo(item)) opened.undone?.(changes);
    refresh();
    say("Your last answer is taken back.");
  });
}

byId("undo").onclick = undo;
byId("clear").onclick = clear;
byId("note").oninput = saveNote;
addEventListener("beforeunload", (event) => shown && (opened.hasDraft?.() || typedNote() !== noteOf(shown)) && event.preventDefault());
