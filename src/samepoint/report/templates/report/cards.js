// Each kind of item has a card, and the words by which a search finds it.
const SAME = "same point";
const count = (number, noun) => `${number.toLocaleString("en")} ${noun}${number === 1 ? "" : "s"}`;
const line = (...parts) => element("p", "", ...parts);
const soft = (text) => element("span", "soft", text ?? "");
const heading = (task, ...rest) => line(element("strong", "", task), soft(" " + rest.filter(Boolean).join(" · ")));
const comment = (thread) => side("Person", thread.file, thread.line, thread.text);
// A comment or a finding is in many pairs, so its words are put together once.
const lowered = (...texts) => texts.join("\n").toLowerCase();
const wordsOf = (item) => (item.words ??= lowered(item.task, item.id, place(item.file, item.line), item.text, item.name));
const attributeWords = (attributes) => (attributes.words ??= lowered(...attributes.map((one) => one.shown)));
const isSeverity = (attribute) => attribute.key === "severity";
const severity = (item) => item.attributes.find(isSeverity)?.shown;

// They follow the text, since a benchmark may give a dozen.
function otherAttributes(item) {
  const others = item.attributes.filter((one) => !isSeverity(one)).map((one) => one.shown);
  if (others.length <= 3) return others.length ? [line(soft(others.join(" · ")))] : [];
  return [element("details", "attributes soft", element("summary", "", count(others.length, "attribute")), others.join(" · "))];
}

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

const verdictWords = (pair) => (pair.words ??= lowered(`Judge: ${pair.verdict}.`, pair.label && `Label: ${pair.label}.`, pair.reason));

// A pair with no verdict at all stands for a finding that was not compared.
function said(pair) {
  const { finding } = pair;
  const card = side(finding.name, finding.file, finding.line, finding.text);
  card.append(pair.verdict ? verdicts(pair) : line(soft("Not compared with this comment.")));
  return card;
}

// `holds` lets a search open the fold in which it found its words.
function folded(title, pairs) {
  const fold = element("details", "said", element("summary", "", title));
  fold.ontoggle = () => fold.children.length > 1 || fold.append(...pairs.map(said));
  fold.holds = (word) => pairs.some((pair) => lowered(pair.finding.text, pair.reason).includes(word));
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
  const { caught, missed, awaited } = thread;
  const measured = caught.length + missed.length;
  const unmeasured = batch.reviewers.length - measured - awaited.length;
  const byLabel = labelledCatches(thread).map((pair) => pair.finding.reviewer);
  const nobody = measured && !awaited.length ? "The judge credits nobody." : "";
  return line(
    element("strong", "", caught.length ? `Caught by ${caught.length} of ${measured}: ` : nobody),
    caught.length ? `${names(caught)}.` : "",
    element("strong", "warning", byLabel.length ? ` A label says that ${names(byLabel)} caught it.` : ""),
    element("strong", "", awaited.length ? ` Not judged yet for ${count(awaited.length, "reviewer")}.` : ""),
    soft(unmeasured ? ` Not measured for ${count(unmeasured, "reviewer")}.` : ""),
  );
}

// What a reviewer wrote on the pull request, and the scope kept from the judge.
function notCompared(batch, thread, reviewer) {
  const compared = new Set(thread.pairs.filter((pair) => pair.finding.reviewer === reviewer).map((pair) => pair.finding.id));
  const findings = batch.writtenBy(reviewer, thread.task).filter((finding) => !compared.has(finding.id));
  return distinct(findings, (finding) => finding.id).map((finding) => ({ thread, finding }));
}

const COMPARED = { credited: "Only nearby findings were compared.", file: "Only findings on the same file were compared." };
const isWorthShowing = (pair) => nearness(pair) > 1;

// With `own`, the card is about that reviewer: what it wrote stands beside the comment. With `rival`, so does the rival's.
function threadCard(batch, thread, { own, rival, remark }) {
  const [nearest, ...rest] = own === undefined ? [] : pairsBy(thread, own);
  const isMiss = own !== undefined && !thread.caught.includes(own);
  const [likest, ...unlike] = isMiss ? notCompared(batch, thread, own).sort((a, b) => sharedWords(b) - sharedWords(a)) : [];
  const why = likest && line(soft(`${COMPARED[batch.scope] ?? ""} Of its others, this one shares most words with the comment. scope=all compares every one.`));
  const written = [nearest && said(nearest), why, likest && said(likest)].filter(Boolean);
  const instead = written.length ? element("div", "", ...written) : side(batch.reviewers[own], "", null, "It wrote nothing that was compared with this comment.");
  const [shown] = rival === undefined ? [] : pairsBy(thread, rival);
  const others = nearestFirst(thread.pairs.filter((pair) => ![own, rival].includes(pair.finding.reviewer) && isWorthShowing(pair)));
  const texts = [comment(thread)];
  if (shown) texts.push(element("div", "sides", said(shown), instead));
  else if (own !== undefined) texts[0] = element("div", "sides", texts[0], instead);
  return element(
    "article", "pair",
    heading(thread.task, severity(thread)),
    ...texts,
    ...(remark ? [line(remark(thread))] : []),
    whoCaught(batch, thread),
    ...folded(own === undefined ? "What they wrote" : "What the others wrote", others),
    ...folded(`${batch.reviewers[own]}'s ${count(rest.length + unlike.length, "other finding")} there`, [...rest, ...unlike]),
    ...otherAttributes(thread),
  );
}

function threadWords(batch, thread, { own, rival, remark }) {
  const pairs = thread.pairs.filter((pair) => [own, rival].includes(pair.finding.reviewer) || isWorthShowing(pair));
  const elsewhere = own === undefined || thread.caught.includes(own) ? [] : notCompared(batch, thread, own);
  thread.catchWords ??= lowered(whoCaught(batch, thread).textContent);
  return [
    wordsOf(thread), attributeWords(thread.attributes), thread.catchWords, lowered(remark?.(thread)),
    ...pairs.map(verdictWords), ...[...pairs, ...elsewhere].map((pair) => wordsOf(pair.finding)),
  ];
}

function rated(finding) {
  const byPeople = finding.votes.flatMap(({ person, rating }) => answer(personsName(person), rating));
  const ratings = [...byPeople, ...answer("Source", finding.source), ...answer("Rater", finding.rater)];
  const notes = finding.votes.filter((vote) => vote.note).map(({ person, note }) => element("p", "note", `${personsName(person)}'s note: ${note}`));
  const card = side(finding.name, finding.file, finding.line, finding.text);
  card.append(ratings.length ? line(...ratings, soft(finding.reason)) : line(soft("Not rated.")), ...notes);
  return card;
}

const ratedWords = (finding) => (finding.ratedWords ??= lowered(
  ...finding.votes.flatMap(({ person, rating, note }) => [`${personsName(person)}: ${rating ?? ""}.`, note && `${personsName(person)}'s note: ${note}`]),
  finding.source && `Source: ${finding.source}.`, finding.rater && `Rater: ${finding.rater}.`, finding.reason,
));
const nearestComment = (finding) => finding.pairs.filter(isWorthShowing).sort((a, b) => nearness(b) - nearness(a))[0];

function findingCard(finding) {
  const nearest = nearestComment(finding);
  const card = rated(finding);
  const person = nearest && comment(nearest.thread);
  person?.append(verdicts(nearest));
  return element(
    "article", "pair",
    heading(finding.task, severity(finding)),
    person ? element("div", "sides", card, person) : card,
    ...otherAttributes(finding),
  );
}

function findingWords(finding) {
  const nearest = nearestComment(finding);
  return [wordsOf(finding), attributeWords(finding.attributes), ratedWords(finding), ...(nearest ? [wordsOf(nearest.thread), verdictWords(nearest)] : [])];
}

function pointCard(point) {
  const byPeople = { true: "a person made it too", false: "no person made it" }[point.samePoint];
  return element(
    "article", "pair",
    heading(point.findings[0].task, `made by ${point.madeBy.length} of ${point.reviewedBy.length}`, byPeople, point.id),
    line(element("strong", "", point.title)),
    element("div", "sides", ...point.findings.map(rated)),
  );
}

const pointWords = (point) => [lowered(point.id, point.title), ...point.findings.map(wordsOf), ...point.findings.map(ratedWords)];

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

const pairWords = (pair) => [wordsOf(pair.thread), wordsOf(pair.finding), verdictWords(pair), pair.id];
