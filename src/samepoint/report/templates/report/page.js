// Which view is shown, and what changes on a phone and on paper.
const sections = [...document.querySelectorAll(".view")];
const [phone, paper] = [matchMedia("screen and (max-width: 44rem)"), matchMedia("print")];

function showView(reviewers = []) {
  const wanted = readAddress();
  const section = sections.find((candidate) => candidate.dataset.view === wanted.view) ?? sections[0];
  const losesFocus = sections.some((other) => other !== section && other.contains(document.activeElement));
  for (const other of sections) other.hidden = other !== section;
  if (losesFocus) section.focus({ preventScroll: true });
  for (const tab of document.querySelectorAll("#views a")) {
    const view = new URLSearchParams(tab.hash.slice(1)).get("view");
    tab.ariaCurrent = view === section.dataset.view ? "page" : null;
    tab.href = addressOf({ view, of: reviewers.includes(wanted.of) && wanted.of });
  }
  return [section, { ...wanted, view: section.dataset.view }];
}

// On a phone, the warnings would push the first table off the screen.
function foldWarnings(isPrinted) {
  if (byId("warnings")) byId("warnings").open = isPrinted || !phone.matches;
}

function whenPrinting(respond) {
  addEventListener("beforeprint", () => respond(true));
  addEventListener("afterprint", () => respond(false));
  paper.addEventListener("change", () => respond(paper.matches));
}

showView();
foldWarnings(false);
phone.addEventListener("change", () => foldWarnings(false));
whenPrinting(foldWarnings);
readBatch().then((batch) => {
  const [views, made] = [viewsOf(batch), new Map()];
  let before = {};
  function show(isPrinted) {
    const [section, wanted] = showView(batch.reviewers);
    const holder = section.querySelector(".lists");
    if (holder && !made.has(holder)) made.set(holder, new Lists(holder, views[wanted.view], batch));
    made.get(holder)?.show(wanted, isPrinted);
    // Bring into sight what was asked for: the top of a view, of a list, or of its next page.
    const target = wanted.view !== before.view ? (wanted.list && wanted.view !== "fix" && holder) || byId("views") : wanted.page !== before.page && holder;
    const top = target && location.hash ? target.getBoundingClientRect().top : 0;
    if (top < 0 || top > innerHeight / 2) target.scrollIntoView();
    before = wanted;
  }
  addEventListener("hashchange", () => show(paper.matches));
  // Any other list is printed as it stands, with the folds that its reader opened.
  whenPrinting((isPrinted) => before.view === "change" && show(isPrinted));
  show(paper.matches);
});
