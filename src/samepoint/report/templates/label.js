const { rows, columns } = JSON.parse(byId("data").textContent);
const buttons = [...byId("choices").children];
const LABELS = [...buttons.map((button) => button.value), "not same"];
const FORMULA = /^'*(\s*[=+\-@]|[\t\r])/;
const PAGE_KEY = `samepoint.v1.page.${rows.length}.${rows[0]?.id}`;
const say = (text) => (byId("message").textContent = text);

function recall(key) {
  try {
    return JSON.parse(localStorage.getItem(key));
  } catch {
    return null;
  }
}

function remember(key, value) {
  try {
    localStorage.setItem(key, JSON.stringify(value));
  } catch {
    say("This browser does not keep labels over a reload. Save the file before you leave.");
  }
}

// Work is kept by pair id, so it outlives a new sheet. What was changed in the sheet since then wins.
for (const row of rows) {
  row.given = { label: row.label, note: row.note };
  const kept = recall("samepoint.v1.pair." + row.id);
  for (const key of ["label", "note"]) if (kept && (!row[key] || kept.given[key] === row[key])) row[key] = kept[key];
}
// `others` are loaded labels for pairs that this page lacks; they go back into the saved file.
const state = recall(PAGE_KEY) ?? { at: Math.max(rows.findIndex((row) => !row.label), 0), others: {} };

function mark(row, changes) {
  Object.assign(row, changes);
  remember("samepoint.v1.pair." + row.id, { label: row.label, note: row.note, given: row.given });
}

function go(at) {
  state.at = Math.min(Math.max(at, 0), rows.length - 1);
  remember(PAGE_KEY, state);
  const row = rows[state.at];
  const done = rows.filter((one) => one.label).length;
  Object.assign(byId("bar"), { max: rows.length, value: done });
  byId("progress").textContent = `Pair ${state.at + 1} of ${rows.length} · ${done} labelled · ${row.task}`;
  byId("texts").replaceChildren(...sides(row));
  byId("note").value = row.note ?? "";
  byId("back").disabled = state.at === 0;
  byId("skip").disabled = state.at === rows.length - 1;
  byId("save").classList.toggle("due", done === rows.length);
  for (const button of buttons) button.setAttribute("aria-pressed", button.value === row.label);
}

function choose(label) {
  mark(rows[state.at], { label });
  const open = rows.findIndex((row) => !row.label);
  if (open < 0) say("Every pair has a label. Save the file.");
  go(state.at === rows.length - 1 && open >= 0 ? open : state.at + 1);
}

function save() {
  const quote = (value) => {
    const text = String(value ?? "").replaceAll("\0", "\ufffd");
    return `"${typeof value === "string" && FORMULA.test(text) ? "'" : ""}${text.replaceAll('"', '""')}"`;
  };
  const lines = [...rows, ...Object.values(state.others)].map((row) => columns.map((name) => quote(row[name])).join("\t"));
  const file = new Blob(["\ufeff", [columns.join("\t"), ...lines, ""].join("\n")], { type: "text/tab-separated-values" });
  Object.assign(document.createElement("a"), { href: URL.createObjectURL(file), download: "labels.tsv" }).click();
  say(`Saved ${rows.filter((row) => row.label).length} labels. Now move labels.tsv to the place named below.`);
}

function split(text, separator) {
  const table = [[]];
  const field = new RegExp(`(?:"([^"]*(?:""[^"]*)*)"|([^${separator}\\r\\n]*))(${separator}|\\r\\n?|\\n|$)`, "g");
  for (const [, quoted, plain, end] of text.matchAll(field)) {
    table.at(-1).push(quoted?.replaceAll('""', '"') ?? plain);
    if (end !== separator) table.push([]);
  }
  return table;
}

function readMarks(text) {
  const tidy = (cell) => (cell ?? "").trim().toLowerCase();
  for (const separator of ["\t", ",", ";"]) {
    const table = split(text, separator);
    const top = table.findIndex((cells) => ["id", "label"].every((name) => cells.map(tidy).includes(name)));
    if (top < 0) continue;
    const [id, label, note] = ["id", "label", "note"].map((name) => table[top].map(tidy).indexOf(name));
    const unguard = (cell = "") => (cell.startsWith("'") && FORMULA.test(cell.slice(1)) ? cell.slice(1) : cell);
    const marks = table.slice(top + 1).map((cells) => ({ id: tidy(cells[id]), label: tidy(cells[label]), note: unguard(cells[note]) }));
    return marks.filter((one) => one.id && (one.label || one.note));
  }
  return null;
}

async function load(file) {
  const bytes = new Uint8Array(await file.arrayBuffer());
  const marks = readMarks(new TextDecoder(bytes[0] === 0xff ? "utf-16" : "utf-8").decode(bytes));
  if (!marks) return say(`${file.name} has no columns named id and label. Nothing was loaded.`);
  const unknown = marks.find((one) => one.label && !LABELS.includes(one.label));
  if (unknown) return say(`${file.name} gives ${unknown.id} the unknown label "${unknown.label}". Nothing was loaded.`);
  const here = new Map(rows.map((row) => [row.id, row]));
  const clashes = marks.filter((one) => one.label && here.get(one.id)?.label && here.get(one.id).label !== one.label);
  const replace = !clashes.length || confirm(`${clashes.length} labels here differ from the file's. Take the file's?`);
  for (const one of marks) {
    const row = here.get(one.id);
    if (row) mark(row, { label: (replace ? one.label || row.label : row.label || one.label) || null, note: one.note || row.note });
    else state.others[one.id] = one;
  }
  const elsewhere = marks.filter((one) => !here.has(one.id)).length;
  say(`Loaded ${marks.length} rows.` + (elsewhere ? ` ${elsewhere} are for other pairs, and stay in the file that you save.` : ""));
  go(rows.findIndex((row) => !row.label));
}

function press(event) {
  if (event.ctrlKey || event.metaKey || event.altKey) return;
  if (event.target === byId("note")) {
    if (event.key === "Enter" || event.key === "Escape") event.target.blur();
    return;
  }
  const back = () => go(state.at - 1);
  const actions = { ArrowLeft: back, Backspace: back, ArrowRight: () => go(state.at + 1), n: () => byId("note").focus() };
  // A held key must not label pairs that nobody read.
  buttons.forEach((button, index) => (actions[index + 1] = () => event.repeat || choose(button.value)));
  const action = actions[event.key] ?? actions[event.key.toLowerCase()];
  if (!action) return;
  event.preventDefault();
  action();
}

if (rows.length) {
  for (const button of buttons) button.onclick = () => (choose(button.value), button.blur());
  byId("back").onclick = () => go(state.at - 1);
  byId("skip").onclick = () => go(state.at + 1);
  byId("note").oninput = (event) => mark(rows[state.at], { note: event.target.value });
  byId("save").onclick = save;
  byId("load").onclick = () => byId("file").click();
  byId("file").onchange = (event) => load(event.target.files[0]).finally(() => (event.target.value = ""));
  addEventListener("keydown", press);
  go(state.at);
} else {
  byId("pair").hidden = byId("save").hidden = byId("load").hidden = true;
  say("This batch has no pair to label.");
}
