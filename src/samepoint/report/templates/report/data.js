// The batch, as report_data.py packed it.
function bytesOf(binary) {
  const bytes = new Uint8Array(binary.length);
  for (let at = 0; at < bytes.length; at++) bytes[at] = binary.charCodeAt(at);
  return bytes;
}

async function readPayload() {
  const { type, textContent } = byId("data");
  if (type === "application/json") return JSON.parse(textContent);
  const bytes = Uint8Array.fromBase64?.(textContent) ?? bytesOf(atob(textContent));
  return new Response(new Blob([bytes]).stream().pipeThrough(new DecompressionStream("deflate"))).json();
}

const plainly = (text) => text.toLowerCase().split(/\s+/).filter(Boolean).join(" ");

// Items share their attributes. `known` has the values of each name, as a query may write them.
function readAttributes({ texts, attributes, attribute_sets }) {
  const every = attributes.map(([name, value]) => ({ shown: `${texts[name]}: ${texts[value]}`, key: plainly(texts[name]), plain: plainly(texts[value]) }));
  const known = new Map();
  for (const { key, plain } of every) if (plain) known.set(key, (known.get(key) ?? new Set()).add(plain));
  return { known, sets: attribute_sets.map((numbers) => numbers.map((number) => every[number])) };
}

async function readBatch() {
  const data = await readPayload();
  const { texts, reviewers } = data;
  const { known, sets } = readAttributes(data);
  const threads = data.threads.rows.map(([task, id, file, line, text, attributes, caught, missed, awaited]) =>
    ({ task: texts[task], id, file: texts[file], line, text: texts[text], attributes: sets[attributes], caught, missed, awaited, pairs: [] }));
  const findings = data.findings.rows.map(([reviewer, task, rep, id, file, line, text, attributes, reason, samePoint, source, rater, votes]) => ({
    reviewer, name: reviewers[reviewer], task: texts[task], rep, id, file: texts[file], line, text: texts[text], attributes: sets[attributes],
    samePoint, source, rater, reason: texts[reason], votes: votes.map(([person, rating, note]) => ({ person, rating, note: texts[note] })), pairs: [],
  }));
  const pairs = data.pairs.map(([thread, finding, id, credited, distance, verdict, reason, label, votes]) =>
    ({ thread: threads[thread], finding: findings[finding], id, credited, distance, verdict: texts[verdict], reason: texts[reason], label, votes }));
  for (const pair of pairs) {
    pair.thread.pairs.push(pair);
    pair.finding.pairs.push(pair);
  }
  const pick = (items, numbers) => numbers.map((number) => items[number]);
  const changed = (rows) => new Map(rows.map(([thread, caught, of, missed, isSteady]) => [threads[thread], { caught, of, missed, isSteady }]));
  const written = new Map();
  for (const finding of findings.slice(0, data.findings.listed)) {
    const review = `${finding.reviewer} ${finding.task}`;
    if (!written.has(review)) written.set(review, []);
    written.get(review).push(finding);
  }
  return {
    reviewers,
    scope: data.scope,
    whatIsCut: data.what_is_cut,
    attributes: known,
    writtenBy: (reviewer, task) => written.get(`${reviewer} ${task}`) ?? [],
    judges: JSON.parse(byId("judges").textContent),
    threads: threads.slice(0, data.threads.listed),
    findings: findings.slice(0, data.findings.listed),
    pairs,
    points: data.points.map(([id, title, members, reviewedBy, samePoint, useful]) => ({
      id, title: texts[title], findings: pick(findings, members), reviewedBy, samePoint, useful,
      madeBy: [...new Set(pick(findings, members).map((finding) => finding.reviewer))],
    })),
    changes: data.changes.map((change) => ({ ...change, lost: changed(change.lost), gained: changed(change.gained) })),
    disagreements: pick(pairs, data.chosen.disagreements),
    splits: pick(pairs, data.chosen.splits),
    uncredited: pick(pairs, data.chosen.uncredited),
    disputed: pick(findings, data.chosen.disputed),
  };
}
