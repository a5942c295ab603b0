// A whole review: under each finding, the comments whose point it makes are marked, and then all is confirmed at once.
const wordsOf = (item, { thread, finding }) => JSON.stringify([item.threads[thread], item.findings[finding]]);
const labelsOf = (item, question) => question.ids.map((id) => answerOf(item, id).label).filter(Boolean);

// Two releases often share a finding. It comes marked as it was before, or one slip would read as a difference between them.
function savedMarks(item) {
  const others = asked.filter((other) => other !== item && other.task === item.task);
  const markedBefore = new Set(others.flatMap((other) =>
    other.questions.filter((question) => labelsOf(other, question).includes(SAME)).map((question) => wordsOf(other, question))));
  return new Set(item.questions.filter((question) => {
    const labels = labelsOf(item, question);
    return labels.length ? labels.includes(SAME) : markedBefore.size && markedBefore.has(wordsOf(item, question));
  }));
}

// Past nine, every number has as many digits, so that typing 12 cannot mark 1 and 2.
const digitsOf = (item) => String(item.threads.length).length;
const numberOf = (item, thread) => String(thread + 1).padStart(digitsOf(item), "0");

function isInView(card) {
  const { own, top, bottom } = visiblePart(card);
  return bottom - top >= Math.min(own.height, 2.5 * BAND_PX, card.closest(".pane").clientHeight / 2) - 2;
}

function openReview(item) {
  let drafts = []; // each state of the marks since they were last saved, the present one last
  const marksNow = () => drafts.at(-1) ?? savedMarks(item);
  let chosen = 0;
  let typed = ""; // the digits of a number so far
  const chips = new Map();
  const comments = item.threads.map((thread, index) => commentCard(`Comment ${numberOf(item, index)}, by a person`, thread));
  const findings = item.findings.map(findingCard);
  const confirm = Object.assign(element("button", "main"), { id: "confirm", onclick: (event) => event.detail > 1 || confirmAll() });

  function findingCard(finding, index) {
    const card = side(`Finding ${index + 1} of ${item.findings.length}`, finding.file, finding.line, finding.text);
    const own = item.questions.filter((question) => question.finding === index).sort((a, b) => a.thread - b.thread);
    for (const question of own) {
      const { text } = item.threads[question.thread];
      const chip = element("button", "", element("strong", "", numberOf(item, question.thread)), " " + text.slice(0, 120));
      chips.set(question, Object.assign(chip, { title: text.slice(0, 600), onclick: () => toggle(question) }));
    }
    card.append(element("div", "chips", ...own.map((question) => chips.get(question))));
    return card;
  }

  function toggle(question) {
    if (isBusy) return;
    const marks = new Set(marksNow());
    if (!marks.delete(question)) marks.add(question);
    drafts.push(marks);
    chosen = question.finding;
    if (!isInView(comments[question.thread])) byId("context").scrollTop = comments[question.thread].offsetTop;
    say("");
    refresh();
  }

  function typeDigit(digit) {
    follow();
    typed += digit;
    if (typed.length < digitsOf(item)) return say(`${typed}… type all ${digitsOf(item)} digits of the comment's number.`);
    const question = item.questions.find(({ finding, thread }) => finding === chosen && numberOf(item, thread) === typed);
    if (question) toggle(question);
    else say(`This finding has no comment ${typed} to mark.`);
    typed = "";
  }

  // Within a tall finding the arrows scroll, so that none of it is passed over.
  function step(by) {
    const pane = byId("subject");
    const { own, top, bottom } = visiblePart(findings[chosen]);
    const hidden = by > 0 ? own.bottom - bottom : top - own.top;
    if (hidden > 2) {
      pane.scrollTop += by * Math.min(hidden, 0.8 * pane.clientHeight);
    } else {
      chosen = Math.max(0, Math.min(chosen + by, findings.length - 1));
      const isTall = findings[chosen].offsetHeight > pane.clientHeight;
      findings[chosen].scrollIntoView({ block: isTall ? "start" : "nearest" });
    }
    noticeView();
    refresh();
  }

  function follow() {
    const first = findings.findIndex(isInView);
    if (isInView(findings[chosen]) || first < 0) return;
    chosen = first;
    refresh();
  }

  function confirmAll() {
    const marks = marksNow();
    const otherwise = (label) => (label && label !== SAME ? label : "not same");
    const labelOf = (question, id) => (marks.has(question) ? SAME : otherwise(answerOf(item, id).label));
    answer(item.questions.flatMap((question) => question.ids.map((id) => [id, labelOf(question, id)])));
  }

  function keyAction(name) {
    if (/^\d$/.test(name)) return () => typeDigit(name);
    const wasTyping = typed !== "" && name !== "shift";
    if (wasTyping) typed = "";
    if (wasTyping && name === "enter") return () => say("That number was not whole, and marked nothing.");
    return new Map([["enter", confirmAll], ["arrowdown", () => step(1)], ["arrowup", () => step(-1)]]).get(name);
  }

  return {
    context: comments,
    subject: findings,
    choices: [confirm],
    key: keyAction,
    follow,
    undo: () => drafts.pop(),
    overtaken: () => drafts.length && drafts.push(savedMarks(item)), // Undo brings one's own marks back
    forgetDraft: () => (drafts = []),
    // The marks come back unconfirmed, so that one slip need not be marked all over again.
    undone(changes) {
      const marked = new Set(changes.filter(({ now }) => now.label === SAME).map(({ id }) => id));
      if (marked.size && !isDone(item)) drafts.push(new Set(item.questions.filter(({ ids }) => marked.has(ids[0]))));
    },
    hasDraft() {
      const [marks, saved] = [marksNow(), savedMarks(item)];
      return marks.size !== saved.size || [...marks].some((question) => !saved.has(question));
    },
    refresh() {
      const marks = marksNow();
      for (const [question, chip] of chips) chip.setAttribute("aria-pressed", marks.has(question));
      findings.forEach((card, index) => card.classList.toggle("current", index === chosen));
      confirm.replaceChildren(key("Enter"), ` Confirm ${marks.size || "no"} ${marks.size > 1 ? "matches" : "match"}`);
    },
  };
}

VIEWS.review = {
  noun: "Review",
  title: "Which findings make the people's points?",
  how: (item) => [
    "Under each finding, mark the comments whose problem it names or whose change it asks for. The rest count as not the same. ",
    element("span", "keys", key("↑"), " ", key("↓"), " choose a finding; ", key(numberOf(item, 0)), "–",
      key(numberOf(item, item.threads.length - 1)), " mark a comment; ", key("PgDn"), " scrolls both sides."),
  ],
  open: openReview,
};
