// A person's comment and one finding.
const SAME = "same point";

function commentCard(title, thread) {
  const card = side(title, thread.file, thread.line, thread.text);
  if (thread.code) card.append(element("pre", "", element("span", "", thread.code)));
  return card;
}

VIEWS.pair = {
  noun: "Pair",
  title: "Does the AI reviewer make the person's point?",
  how: () => ["The same point names the same problem, or asks for the same change."],
  open: (item) => ({
    context: item.threads.map((thread) => commentCard("Person", thread)),
    subject: item.findings.map((finding) => side("AI reviewer", finding.file, finding.line, finding.text)),
    ...oneOf(item, DEFINITIONS),
  }),
};
