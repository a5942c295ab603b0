// The keeper of the page that is sent as a file. It saves only what was answered in it. The browser keeps a draft
// against a closed tab, and brings that back only when asked.
const FORMULA = /^'*(\s*[=+\-@]|[\t\r])/;
const RESERVED = [content.owner, "settled", "model-labelled"];
const answered = new Map(); // by id: the answer, its time, and what the sheet held
let who = "";
let isSaved = true;

const folded = (name) => name.normalize("NFKC").toLowerCase();
const draftKey = (id) => `samepoint.v2.${folded(who)}.${id}`;
const destination = () => `Save, and send the file to whoever asked you: it belongs in ${content.folder}`;

function remember(id, said) {
  answered.set(id, said);
  given.answers[id] = { label: said.time ? said.label : (given.answers[id]?.label ?? null), note: said.note };
  isSaved = false;
  try {
    localStorage.setItem(draftKey(id), JSON.stringify(said));
  } catch {
    byId("notice").textContent = "This browser keeps no draft. Save the file before you leave.";
  }
}

async function keep(changes) {
  for (const { id, was, now } of changes) {
    // A row with a time and no label takes a label back, which a note alone must not: this page may not know of that label.
    if (now.note !== was.note && !answered.get(id)?.time) {
      remember(id, { label: null, note: now.note, time: null });
      continue;
    }
    // Later than the sheet and than the last answer, even by a clock that runs behind.
    const earlier = [content.sheet_time, answered.get(id)?.time].filter(Boolean).map((time) => Date.parse(time) + 1);
    const time = new Date(Math.max(Date.now(), ...earlier)).toISOString();
    const sheetLabel = who === content.owner ? content.sheet[id]?.label : null;
    remember(id, { ...now, time, sheetLabel, sheetTime: content.sheet_time });
  }
}

// Earlier releases kept a name's letter case, and kept drafts with no name, which may be anyone's.
function findDrafts() {
  const ids = new Set(asked.flatMap((item) => item.ids));
  const found = new Map();
  try {
    for (const [name, value] of Object.entries(localStorage)) {
      const [, owner = "", id] = name.match(/^samepoint\.(?:v1\.pair|v2\.(.*))\.(\w+)$/) ?? [];
      if (!ids.has(id) || !["", folded(who)].includes(folded(owner))) continue;
      const { label, note, time = content.sheet_time, ...seen } = JSON.parse(value);
      if (!found.has(id) || found.get(id).time < time) found.set(id, { label: label || null, note: note || "", time, ...seen });
    }
  } catch {
    return [];
  }
  const differs = ([id, { label, note }], known = given.answers[id] ?? NO_ANSWER) => label !== known.label || note !== known.note;
  // A draft that takes an answer back is restored with the rest, but is no reason to ask.
  return [...found].some((entry) => differs(entry)) ? [...found] : [];
}

function enter(name) {
  who = name;
  given.answers = who === content.owner ? { ...content.sheet } : {};
  const found = findDrafts();
  if (!found.length) return begin();
  byId("draft").hidden = false;
  byId("draft-text").textContent = `This browser holds earlier answers on ${plural(found.length, "pair")}. Are they yours, ${who}?`;
  byId("afresh").onclick = begin;
  byId("restore").onclick = () => (found.forEach(([id, said]) => remember(id, said)), begin());
  byId("restore").focus();
}

function save() {
  if (!answered.size) return say("Nothing is answered yet, so there is nothing to save.", true);
  const quoted = (text) => `"${FORMULA.test(text) ? "'" : ""}${text.replaceAll('"', '""')}"`;
  const rows = [...answered].map(([id, said]) => [id, said.label, quoted(said.note), said.time, said.sheetLabel, said.sheetTime]);
  const file = new Blob(["\ufeff", ...[content.columns, ...rows].map((row) => row.join("\t") + "\n")], { type: "text/tab-separated-values" });
  const download = `${who}.${new Date().toISOString().slice(0, 19).replace("T", "-").replaceAll(":", "")}.tsv`;
  Object.assign(document.createElement("a"), { href: URL.createObjectURL(file), download }).click();
  isSaved = true;
  say(`Saved ${download}. Send it to whoever asked you.${opened?.hasDraft?.() ? " It lacks the marks on this screen, which are not confirmed." : ""}`);
}

byId("naming").onsubmit = (event) => {
  event.preventDefault();
  const name = byId("name").value.replace(/[^\p{L}\p{M}\p{N} _'\u2019\u200c\u200d-]+/gu, "").replace(/^[^\p{L}\p{N}]+/u, "").trim();
  const isName = name && !RESERVED.includes(folded(name));
  byId("door-message").textContent = isName ? "" : "Give a name of your own, in letters, such as sam.";
  if (isName) enter(name);
};
Object.assign(byId("as-owner"), {
  hidden: !Object.values(content.sheet).some(({ label }) => label),
  textContent: "The labels that are in the sheet already are mine",
  onclick: () => enter(content.owner),
});
SCREENS.item.s = SCREENS.end.s = byId("save").onclick = () => saveNote().then(save);
addEventListener("beforeunload", (event) => isSaved || event.preventDefault());
