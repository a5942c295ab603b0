// Each kind of item has a card, and the words by which a search finds it.
const SAME = "same point";
const count = (number, noun) => `${number.toLocaleString("en")} ${noun}${number === 1 ? "" : "s"}`;
const line = (...parts) => element("p", "", ...parts);
const soft = (text) => element("span", "soft", text ?? "");
const heading = (task, ...rest) => line(element("strong", "", task), soft(" " + rest.filter(Boolean).join(" · ")));
const comment = (thread) => side("Person", thread.file, thread.line, thread.text);
// A comment or a finding is in many pairs, so its words are put together once.
const lowered = (...texts) => texts.join("\n").toLowerCase();
const wordsOf = (item) => (item.words ??= lowered(item.task, item.id, place(item.file, item.line), item.text, item.attributes, item.name));

function distinct(items, keyOf) {
  const first = new Map();
  for (const item of items) if (!first.has(keyOf(item))) first.set(keyOf(item), item);
  return [...first.values()];
}

// Whoever rates with no name is filed under the sheet's.
const personsName = (person) => (person === "ratings" ? "A person" : person);

function answer(who, value) {
  const word = element("span", "verdict", value);
  word.dataset.verdict = value;
  return value ? [who + ": ", word, ". "] : [];
}

const verdicts = (pair) => line(...answer("Judge", pair.verdict), ...answer("Label", pair.label), soft(pair.reason));

function said({ finding, ...pair }) {
  const card = side(finding.name, finding.file, finding.line, finding.text);
  card.append(verdicts(pair));
  return card;
}

function folded(title, pairs) {
  const fold = element("details", "said", element("summary", "", title));
  fold.ontoggle = () => fold.children.length > 1 || fold.append(...pairs.map(said));
  return pairs.length ? [fold] : [];
}

const nearness = (pair) => 16 * (pair.label === SAME) + 8 * (pair.verdict === SAME) + 4 * (pair.verdict === "related") + 2 * pair.credited + Boolean(pair.label);

function sharedWords({ thread, finding }) {
  const [theirs, ours] = [thread, finding].map((item) => new Set(item.text?.toLowerCase().match(/\w{4,}/g)));
  return [...ours].filter((word) => theirs.has(word)).length;
}

// By the label and the verdict, then by the words. A finding that several runs repeat is shown once.
function nearestFirst(pairs) {
  const sorted = [...pairs].sort((a, b) => nearness(b) - nearness(a) || sharedWords(b) - sharedWords(a));
  return distinct(sorted, ({ finding }) => `${finding.reviewer} ${finding.id}`);
}

const pairsBy = (thread, reviewer) => nearestFirst(thread.pairs.filter((pair) => pair.finding.reviewer === reviewer));
const labelledCatches = (thread) => thread.pairs.filter((pair) => pair.label === SAME && !thread.caught.includes(pair.finding.reviewer));

function whoCaught(batch, thread) {
  const names = (reviewers) => [...new Set(reviewers)].map((reviewer) => batch.reviewers[reviewer]).join(", ");
  const unmeasured = batch.reviewers.length - thread.caught.length - thread.missed.length;
  const byLabel = labelledCatches(thread).map((pair) => pair.finding.reviewer);
  const measured = thread.caught.length + thread.missed.length;
  const byJudge = thread.caught.length ? `Caught by ${thread.caught.length} of ${measured}: ` : measured ? "The judge credits nobody." : "";
  return line(
    element("strong", "", byJudge),
    thread.caught.length ? `${names(thread.caught)}.` : "",
    element("strong", "warning", byLabel.length ? ` A label says that ${names(byLabel)} caught it.` : ""),
    soft(unmeasured ? ` Not measured for ${count(unmeasured, "reviewer")}.` : ""),
  );
}

// With `own`, the card is about that reviewer: what it wrote stands beside the comment. With `rival`, so does the rival's.
function threadCard(batch, thread, own, rival) {
  const [nearest, ...rest] = own === undefined ? [] : pairsBy(thread, own);
  const instead = nearest ? said(nearest) : side(batch.reviewers[own], "", null, "It wrote nothing that was compared with this comment.");
  const [shown] = rival === undefined ? [] : pairsBy(thread, rival);
  const others = nearestFirst(thread.pairs.filter((pair) => ![own, rival].includes(pair.finding.reviewer) && nearness(pair) > 1));
  return element(
    "article", "pair",
    heading(thread.task, thread.attributes),
    ...(own === undefined ? [comment(thread)] : shown
      ? [comment(thread), element("div", "sides", said(shown), instead)]
      : [element("div", "sides", comment(thread), instead)]),
    whoCaught(batch, thread),
    ...folded(own === undefined ? "What they wrote" : "What the others wrote", others),
    ...folded(`${batch.reviewers[own]}'s ${count(rest.length, "other finding")} there`, rest),
  );
}

const threadWords = (thread) => [wordsOf(thread), ...thread.pairs.filter((pair) => pair.verdict === SAME).map((pair) => wordsOf(pair.finding))];

function rated(finding) {
  const ratings = [...finding.votes.flatMap(([person, rating]) => answer(personsName(person), rating)), ...answer("Source", finding.source), ...answer("Rater", finding.rater)];
  const card = side(finding.name, finding.file, finding.line, finding.text);
  card.append(ratings.length ? line(...ratings, soft(finding.reason)) : line(soft("Not rated.")));
  return card;
}

function findingCard(finding) {
  const [nearest] = finding.pairs.filter((pair) => nearness(pair) > 1).sort((a, b) => nearness(b) - nearness(a));
  const card = rated(finding);
  const person = nearest && comment(nearest.thread);
  person?.append(verdicts(nearest));
  return element(
    "article", "pair",
    heading(finding.task, finding.attributes),
    person ? element("div", "sides", card, person) : card,
  );
}

const findingWords = (finding) => [wordsOf(finding), lowered(finding.source, finding.rater, finding.reason, ...finding.votes.flat())];

function pointCard(point) {
  const byPeople = { true: "a person made it too", false: "no person made it" }[point.samePoint];
  return element(
    "article", "pair",
    heading(point.findings[0].task, `made by ${point.madeBy.length} of ${point.reviewedBy.length}`, byPeople, point.id),
    line(element("strong", "", point.title)),
    element("div", "sides", ...point.findings.map(rated)),
  );
}

const pointWords = (point) => [lowered(point.id, point.title), ...point.findings.flatMap(findingWords)];

function pairCard(batch, pair) {
  const { thread, finding } = pair;
  const where = pair.distance === null ? [] : [`${count(pair.distance, "line")} apart`, pair.credited && "credited by location"];
  return element(
    "article", "pair",
    heading(thread.task, finding.rep !== null && `run ${finding.rep}`, ...where, pair.id),
    element("div", "sides", comment(thread), side(finding.name, finding.file, finding.line, finding.text)),
    verdicts(pair),
    line(soft(pair.votes.map((vote, at) => `${batch.judges[at]}: ${vote ?? "no vote"}.`).join(" "))),
  );
}

const pairWords = (pair) => (pair.words ??= [wordsOf(pair.thread), wordsOf(pair.finding), lowered(pair.id, pair.verdict, pair.label, pair.reason)]);
