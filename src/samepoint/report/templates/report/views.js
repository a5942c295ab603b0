// The lists of each view. A view has subjects, such as reviewers, and each subject has its lists by name.
function viewsOf(batch) {
  const ofThreads = (title, about, items, whose = {}) => ({
    title, about, items, attributes: (thread) => thread.attributes, words: (thread) => threadWords(batch, thread, whose), card: (thread) => threadCard(batch, thread, whose),
  });
  const ofFindings = (title, about, items) => ({ title, about, items, attributes: (finding) => finding.attributes, words: findingWords, card: findingCard });
  const ofPairs = (title, about, items) => ({ title, about, items, attributes: (pair) => pair.thread.attributes, words: pairWords, card: (pair) => pairCard(batch, pair) });
  const ofPoints = (title, about, items) => ({ title, about, items, attributes: (point) => point.findings.flatMap((finding) => finding.attributes), words: pointWords, card: pointCard });
  const withItems = (lists) => Object.fromEntries(Object.entries(lists).filter(([, list]) => list.items.length));
  const hasThreads = batch.threads.length > 0;
  const isJudged = (finding) => finding.samePoint !== null;

  function toFix(reviewer) {
    const own = batch.findings.filter((finding) => finding.reviewer === reviewer);
    const matched = new Set(own.filter((finding) => finding.samePoint).map((finding) => finding.id));
    const unmatched = distinct(own.filter((finding) => !matched.has(finding.id)), (finding) => finding.id);
    const audited = withItems({
      audited: ofFindings("Audited findings", "Its findings that people rated, with their notes.", distinct(own.filter((finding) => finding.votes.length), (finding) => finding.id)),
    });
    if (!hasThreads) return { findings: ofFindings("Findings", "Each finding once, with its ratings.", unmatched), ...audited };
    const misses = batch.threads.filter((thread) => thread.missed.includes(reviewer)).sort((a, b) => b.caught.length - a.caught.length);
    const catches = batch.threads.filter((thread) => thread.caught.includes(reviewer)).sort((a, b) => a.caught.length - b.caught.length);
    const awaited = batch.threads.filter((thread) => thread.awaited.includes(reviewer)).length;
    const unmeasured = batch.threads.length - misses.length - catches.length - awaited;
    const aside = (awaited ? ` It is not judged yet on ${count(awaited, "comment")}.` : "") + (unmeasured ? ` It was not measured on ${count(unmeasured, "other comment")}.` : "");
    return {
      misses: ofThreads("Misses", `People's comments that it missed, each beside one of its findings: the nearest by the verdict, then by its words. Those that most rivals caught come first.${aside}`, misses, { own: reviewer }),
      unmatched: ofFindings("Unmatched findings", "Its findings that match no comment, once each. Some may be bugs that people missed.", unmatched.filter(isJudged)),
      ...withItems({
        open: ofFindings("Findings not fully judged", "No verdict matches these, but some comments were not compared with them. scope=all compares every one.",
          unmatched.filter((finding) => !isJudged(finding))),
      }),
      catches: ofThreads("Catches", "People's comments that it caught. Those that fewest rivals caught come first. One finding can serve several here, and only one in the ranking.", catches, { own: reviewer }),
      ...audited,
    };
  }

  const mostMadeFirst = [...batch.points].sort((a, b) => b.madeBy.length - a.madeBy.length);

  function addedBy(reviewer) {
    const missed = mostMadeFirst.filter((point) => point.reviewedBy.includes(reviewer) && !point.madeBy.includes(reviewer));
    const own = batch.points.filter((point) => point.madeBy.length === 1 && point.madeBy[0] === reviewer);
    return {
      missed: ofPoints("Useful points that it missed", "Points that others made on pull requests that it reviewed, and that are rated useful. Those that most made come first.", missed.filter((point) => point.useful >= 0.5)),
      ...withItems({ unrated: ofPoints("Unrated points that it missed", "Points that others made, and that nobody has rated.", missed.filter((point) => point.useful === null)) }),
      only: ofPoints("Points that only it made", "What dropping it would lose, with the useful ones first.", own.sort((a, b) => (b.useful ?? 0.25) - (a.useful ?? 0.25))),
    };
  }

  const everyPoint = () => ({
    points: ofPoints("Every point", "Each point, with what each reviewer wrote. Those that most made come first.", mostMadeFirst),
    ...withItems({
      beyond: ofPoints("Made by several, and by no person", "Points that two reviewers or more made, and that match no person's comment. People may have missed them.",
        mostMadeFirst.filter((point) => point.madeBy.length > 1 && point.samePoint === false)),
    }),
  });

  function changed({ baseline, treatment, slice, unseen, lost, gained }) {
    const comments = slice ? `People's comments of ${slice}` : "People's comments";
    const aside = unseen ? " There may be more in what the difference did not see, which is named above." : "";
    const nearby = batch.scope === "all" ? "" : ` ${COMPARED[batch.scope]}`;
    function onlyBy(title, runs, rival, own) {
      const [catcher, other] = [batch.reviewers[rival], batch.reviewers[own]];
      const isRepeated = [...runs.values()].some(({ of }) => of > 1);
      const order = isRepeated ? "Those that it caught in every run come first." : "With one run of each pull request, a steady change cannot be told from chance.";
      function remark(thread) {
        const { caught, of, missed, isSteady } = runs.get(thread);
        return `${isSteady ? "Steady: " : ""}${catcher} caught it in ${caught} of ${count(of, "run")}, and ${other} in 0 of ${missed}.`;
      }
      const about = `${comments} that ${catcher} caught and ${other} did not, by the judge. ${order}${nearby}${aside}`;
      return { ...ofThreads(title, about, [...runs.keys()], { own, rival, remark }), printsWhole: true };
    }
    return { lost: onlyBy("Lost", lost, baseline, treatment), gained: onlyBy("Gained", gained, treatment, baseline) };
  }

  const settled = batch.threads.filter((thread) => !thread.awaited.length);
  const caught = () => ({
    comments: ofThreads("Every comment", "Each comment that a person wrote, with the findings that make its point.", batch.threads),
    ...withItems({
      one: ofThreads("Caught by one", "Comments that only one reviewer caught, also on pull requests that are not ranked.", settled.filter((thread) => thread.caught.length === 1 && thread.missed.length)),
      nobody: ofThreads("Caught by nobody", "Comments that every reviewer that was measured on them missed.",
        settled.filter((thread) => thread.missed.length && !thread.caught.length && !labelledCatches(thread).length)),
      awaited: ofThreads("Not judged yet", "Comments that the judge has still to compare with some findings.", batch.threads.filter((thread) => thread.awaited.length)),
    }),
  });

  function evidence(reviewer) {
    const isOwn = (item) => reviewer === undefined || (item.finding ?? item).reviewer === reviewer;
    return {
      ...withItems({
        disagreements: ofPairs("Label and verdict differ", "Pairs that were labelled otherwise than the judge read them.", batch.disagreements.filter(isOwn)),
        disputed: ofFindings("The rater differs", "Findings on which the rater differs from a person or the source, on useful or not.", batch.disputed.filter(isOwn)),
        splits: ofPairs("The panel split", "Pairs on which the judges did not agree.", batch.splits.filter(isOwn)),
        uncredited: ofPairs("Same point, other place", "Pairs that make the same point and get no credit by location. The nearest come first.", batch.uncredited.filter(isOwn)),
      }),
      pairs: ofPairs("Every pair", "Each comment beside each finding that it was compared with.", batch.pairs.filter(isOwn)),
    };
  }

  const eachReviewer = (lists) => batch.reviewers.map((name, reviewer) => [name, () => lists(reviewer)]);
  const nameOf = (change) => batch.reviewers[change.treatment] + (change.slice ? `, in ${change.slice}` : "");
  return {
    figures: new Map([["", caught]]),
    points: new Map([["", everyPoint], ...eachReviewer(addedBy)]),
    fix: new Map(eachReviewer(toFix)),
    change: new Map(batch.changes.map((change) => [nameOf(change), () => changed(change)])),
    checks: new Map([["", () => evidence()], ...(batch.reviewers.length > 1 ? eachReviewer(evidence) : [])]),
  };
}
