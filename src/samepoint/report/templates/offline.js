// The file is the truth. The browser keeps a draft against a closed tab, and offers it back only when asked.
const FORMULA = /^'*(\s*[=+\-@]|[\t\r])/;
const inSheet = { ...content.answers };
const changed = new Map(); // by id: the answer, and its time
let isSaved = true;

const labeller = () => byId("name").value.replace(/[^\p{L}\p{N} _-]+/gu, "").trim();
const draftKey = (id) => `samepoint.v2.${labeller()}.${id}`;

function remember(id, answer) {
  changed.set(id, answer);
  answers[id] = { label: answer.label, note: answer.note };
  isSaved = false;
  try {
    localStorage.setItem(draftKey(id), JSON.stringify(answer));
  } catch {
    byId("draft").hidden = false;
    byId("restore").hidden = true;
    byId("draft-text").textContent = "This browser keeps no draft. Save the file before you leave.";
  }
}

function drafts() {
  try {
    // A page of the first release kept its drafts with no name and no time.
    const read = (id) => JSON.parse(localStorage.getItem(draftKey(id)) ?? (labeller() ? null : localStorage.getItem("samepoint.v1.pair." + id)));
    return items.flatMap(idsOf).filter((id) => !changed.has(id)).map((id) => [id, read(id)])
      .filter(([id, one]) => one && ((one.label || null) !== answerOf(id).label || (one.note || "") !== answerOf(id).note))
      .map(([id, one]) => [id, { label: one.label || null, note: one.note || "", time: one.time ?? new Date().toISOString() }]);
  } catch {
    return [];
  }
}

function offerDrafts() {
  const found = drafts().length;
  byId("draft").hidden = !found;
  byId("draft-text").textContent = `This browser holds earlier answers on ${found} ${found > 1 ? "pairs" : "pair"}. If they are yours and you still want them:`;
}

async function keep(changes) {
  for (const { id, now } of changes) remember(id, { ...now, time: new Date().toISOString() });
}

function save() {
  const quote = (text) => `"${FORMULA.test(text) ? "'" : ""}${text.replaceAll('"', '""')}"`;
  const lines = Object.entries(answers).map(([id, { label, note }]) => [id, label ?? "", quote(note), changed.get(id)?.time ?? ""].join("\t"));
  const file = new Blob(["\ufeffid\tlabel\tnote\ttime\n", lines.join("\n"), "\n"], { type: "text/tab-separated-values" });
  const stamp = new Date().toISOString().slice(0, 19).replace("T", "-").replaceAll(":", "");
  const download = `${labeller() || "labels"}.${stamp}.tsv`;
  Object.assign(document.createElement("a"), { href: URL.createObjectURL(file), download }).click();
  isSaved = true;
  say(`Saved ${download}. It belongs in the folder named below.`);
}

byId("save").onclick = () => act(save);
byId("restore").onclick = () =>
  act(() => {
    for (const [id, answer] of drafts()) remember(id, answer);
    offerDrafts();
    show(nextOpen(0));
  });
// Someone else's labels in the sheet are neither shown to a second labeller nor saved as theirs.
byId("name").onchange = () => {
  answers = labeller() ? {} : { ...inSheet };
  for (const [id, answer] of changed) remember(id, answer);
  offerDrafts();
  show(nextOpen(0));
};
addEventListener("beforeunload", (event) => isSaved || event.preventDefault());
offerDrafts();
