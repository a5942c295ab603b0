const data = JSON.parse(byId("data").textContent);
const pairs = data.pairs.map((row) => Object.fromEntries(data.columns.map((name, at) => [name, data.values[row[at]]])));
const manyModels = new Set(pairs.map((pair) => pair.model)).size > 1;
const pairsOfThread = new Map();
for (const pair of pairs) {
  pair.verdict ??= "unjudged";
  pair.reviewer = manyModels ? `${pair.arm} (${pair.model})` : pair.arm;
  const key = JSON.stringify([pair.task, pair.thread]);
  if (!pairsOfThread.has(key)) pairsOfThread.set(key, []);
  pairsOfThread.get(key).push(pair);
}
const reviewers = [...new Set(pairs.map((pair) => pair.reviewer))].sort();
const threads = data.threads.map(([packed, catches, inDoubt]) => {
  const [task, id, file, line, comment] = packed.map((at) => data.values[at]);
  return { task, id, file, line, comment, inDoubt, catches: catches.map((at) => pairs[at]) };
});

// A text stands in many pairs, so each is searched once for each word.
function matcher(query) {
  const tests = query.toLowerCase().split(/\s+/).filter(Boolean).map((word) => {
    const seen = new Map();
    return (value) => seen.get(value) ?? seen.set(value, String(value ?? "").toLowerCase().includes(word)).get(value);
  });
  return (values) => tests.every((holds) => values().some(holds));
}

function pager(id, size, card, nothing) {
  let items = [];
  function show(first) {
    const page = items.slice(first, first + size);
    byId(id + "-found").replaceChildren(...page.map(card));
    byId(id + "-shown").textContent = page.length ? `${first + 1} to ${first + page.length} of ${items.length}` : nothing;
    Object.assign(byId(id + "-earlier"), { disabled: first === 0, onclick: () => show(first - size) });
    Object.assign(byId(id + "-later"), { disabled: first + size >= items.length, onclick: () => show(first + size) });
  }
  return (found) => ((items = found), show(0));
}

function verdict(title, value) {
  const word = element("span", "verdict", value);
  word.dataset.verdict = value;
  return [title + ": ", word, ". "];
}

const heading = (task, rest) => element("p", "", element("strong", "", task), element("span", "soft", " " + rest));

function pairCard(pair) {
  return element(
    "article", "pair",
    heading(pair.task, `${pair.thread} · rep ${pair.rep}${pair.credited ? " · credited" : ""} · ${pair.id}`),
    element("div", "sides", side("Person", pair.thread_file, pair.thread_line, pair.comment), side(pair.reviewer, pair.file, pair.line, pair.finding_text)),
    element("p", "", ...verdict("Judge", pair.verdict), ...(pair.label ? verdict("Label", pair.label) : []), element("span", "soft", pair.reason ?? pair.error)),
  );
}

function said(title, found) {
  const distinct = new Map(found.map((pair) => [pair.reviewer + pair.finding_text, pair]));
  const cards = [...distinct.values()].map((pair) =>
    side(`${pair.reviewer} · ${pair.verdict}${pair.label ? ", labelled " + pair.label : ""}`, pair.file, pair.line, pair.finding_text));
  return cards.length ? [element("details", "said", element("summary", "", title), ...cards)] : [];
}

function threadCard(thread) {
  const catchers = new Set(thread.catches.map((pair) => pair.reviewer));
  const near = (pairsOfThread.get(JSON.stringify([thread.task, thread.id])) ?? [])
    .filter((pair) => !catchers.has(pair.reviewer) && (pair.credited || pair.verdict === "related"));
  const doubt = thread.inDoubt ? `Not fully judged for ${thread.inDoubt} of the reviewers.` : catchers.size ? "" : "Nobody caught it.";
  return element(
    "article", "pair",
    heading(thread.task, String(thread.id)),
    side("Person", thread.file, thread.line, thread.comment),
    ...said(`Caught by ${catchers.size}: ${[...catchers].join(", ")}`, thread.catches),
    element("p", "soft", doubt),
    ...said("What the others said that came near", near),
  );
}

const showPairs = pager("pair", 10, pairCard, "No pair matches");
const showThreads = pager("thread", 5, threadCard, "No comment matches");
const FILTERS = ["arm", "task", "verdict"];

function searchPairs() {
  const matches = matcher(byId("search").value);
  const chosen = FILTERS.map((name) => [name, byId(name).value]).filter(([, value]) => value);
  showPairs(pairs.filter((pair) => chosen.every(([name, value]) => pair[name] === value)
    && matches(() => [...Object.values(pair), place(pair.file, pair.line), place(pair.thread_file, pair.thread_line)])));
}

function searchThreads() {
  const matches = matcher(byId("thread-search").value);
  const [kind, at] = byId("catcher").value.split(" ");
  const caught = (thread) => thread.catches.some((pair) => pair.reviewer === reviewers[at]);
  const fits = { "": () => true, nobody: (one) => !one.catches.length && !one.inDoubt, caught, missed: (one) => !caught(one) }[kind];
  showThreads(threads.filter((one) => fits(one)
    && matches(() => [one.task, one.id, place(one.file, one.line), one.comment, ...one.catches.map((pair) => pair.finding_text)])));
}

for (const name of FILTERS) {
  for (const value of [...new Set(pairs.map((pair) => pair[name]))].sort()) byId(name).add(new Option(value, value));
  byId(name).onchange = searchPairs;
}
for (const [kind, title] of [["caught", "Caught by "], ["missed", "Not caught by "]]) {
  reviewers.forEach((name, at) => byId("catcher").add(new Option(title + name, `${kind} ${at}`)));
}
for (const link of document.querySelectorAll("[data-search]")) {
  link.onclick = () => {
    byId("thread-search").value = link.dataset.search;
    byId("catcher").value = "";
    searchThreads();
  };
}
byId("search").oninput = searchPairs;
byId("thread-search").oninput = byId("catcher").onchange = searchThreads;
searchPairs();
searchThreads();
