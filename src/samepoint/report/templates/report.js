const PAGE = 20;
const FILTERS = ["arm", "task", "verdict"];
const { columns, values, rows } = JSON.parse(byId("data").textContent);
const lowered = values.map((value) => (typeof value === "string" ? value.toLowerCase() : ""));
const field = (row, name) => values[row[columns.indexOf(name)]] ?? (name === "verdict" ? "unjudged" : null);
let matching = rows;
let first = 0;

function verdict(title, value) {
  const word = element("span", "verdict", value);
  word.dataset.verdict = value;
  return [title + ": ", word, ". "];
}

function card(row) {
  const pair = Object.fromEntries(columns.map((name) => [name, field(row, name)]));
  const whose = ` ${pair.arm} (${pair.model}), rep ${pair.rep} · ${pair.credited ? "credited" : "not credited"} · ${pair.id}`;
  const label = pair.label ? verdict("Label", pair.label) : [];
  return element(
    "article", "pair",
    element("p", "", element("strong", "", pair.task), element("span", "soft", whose)),
    element("div", "sides", ...sides(pair)),
    element("p", "", ...verdict("Judge", pair.verdict), ...label, element("span", "soft", pair.reason ?? pair.error)),
  );
}

function show(from) {
  first = from;
  const page = matching.slice(first, first + PAGE);
  byId("found").replaceChildren(...page.map(card));
  byId("shown").textContent = page.length ? `${first + 1} to ${first + page.length} of ${matching.length}` : "No pair matches";
  byId("earlier").disabled = first === 0;
  byId("later").disabled = first + PAGE >= matching.length;
}

function search() {
  const words = byId("search").value.toLowerCase().split(/\s+/).filter(Boolean);
  const holders = words.map((word) => lowered.map((text) => text.includes(word)));
  const chosen = FILTERS.map((name) => [name, byId(name).value]).filter(([, value]) => value);
  matching = rows.filter(
    (row) => chosen.every(([name, value]) => field(row, name) === value) && holders.every((holds) => row.some((at) => holds[at])),
  );
  show(0);
}

for (const name of FILTERS) {
  for (const value of [...new Set(rows.map((row) => field(row, name)))].sort()) byId(name).add(new Option(value, value));
  byId(name).onchange = search;
}
byId("search").oninput = search;
byId("earlier").onclick = () => show(first - PAGE);
byId("later").onclick = () => show(first + PAGE);
addEventListener("beforeprint", () => document.querySelectorAll("details").forEach((part) => (part.open = true)));
search();
