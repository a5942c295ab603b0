// One finding to rate, with its code and what followed.
function evidenceCard(title, ...body) {
  return element("div", "side", element("div", "soft", title), element("div", "", ...body));
}

function diffOf(text) {
  const kindOf = (line) => ({ "+": "added", "-": "removed" })[line[0]] ?? "";
  return element("pre", "diff", ...text.split("\n").map((line) => element("span", kindOf(line), line + "\n")));
}

function earlierFindings({ earlier, more_earlier: more }) {
  if (!earlier.length) return element("p", "soft", "It is the first finding of its review.");
  const title = ` ${plural(earlier.length + more, "earlier finding")} of this review${more ? `; these are the last ${earlier.length}` : ""}`;
  const cards = earlier.map(({ file, line, text }) => evidenceCard(place(file, line), prose(text)));
  return element("details", "", element("summary", "", key("E"), title), ...cards);
}

VIEWS.finding = {
  noun: "Finding",
  title: "Is this finding worth changing the code for?",
  how: () => ["Rate what it says, whoever wrote it. If you cannot tell, answer unsure."],
  open(item) {
    const { finding, replies, later_diff: later } = item;
    const earlier = earlierFindings(item);
    const evidence = [
      finding.code ? evidenceCard("The code", diffOf(finding.code)) : element("p", "warning", "The batch has no code for this finding."),
      ...replies.map((reply) => evidenceCard("A reply", prose(reply))),
      ...(later === null ? [] : [evidenceCard("How that code changed later", later ? diffOf(later) : "It did not change.")]),
      earlier,
    ];
    const choice = oneOf(item, RATINGS);
    const showEarlier = () => ((earlier.open = !earlier.open), earlier.scrollIntoView({ block: "start" }));
    return {
      ...choice,
      context: [side("Finding", finding.file, finding.line, finding.text)],
      subject: evidence,
      key: (name) => (name === "e" ? showEarlier : choice.key(name)),
    };
  },
};
