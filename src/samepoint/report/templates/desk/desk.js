// What every kind of item shares: the screens, moving between them, and the keys.
//
// A view, in VIEWS under its item's kind, has a `noun`, a `title`, `how(item)` and `open(item)`. That returns the
// nodes of `context`, `subject` and `choices`, with `refresh()` and `key(name)`, which gives a key's action if it has one.
// It calls `answer` with the labels. A view that keeps a draft, as review.js does, has the optional hooks too.
//
// The last script is the keeper: its `keep(changes)` resolves once they are kept, or throws why not. It calls `begin`.
const content = JSON.parse(byId("data").textContent);
const asked = content.items;
const VIEWS = {};
const SETTLING_MS = 300; // nobody reads an item in less, so a press that soon was meant for the last one

// The page is always on one of these screens, and each has its own keys. No letter takes an answer back.
const ON_AN_ITEM = {
  arrowleft: goBack, arrowright: goForward, backspace: () => undo(), n: () => byId("note").focus(), t: toggleTies,
  arrowdown: () => scrollBoth(0.5), arrowup: () => scrollBoth(-0.5), pagedown: () => scrollBoth(1), pageup: () => scrollBoth(-1),
};
const SCREENS = {
  door: {}, // the offline page asks who is there
  item: ON_AN_ITEM,
  end: { arrowleft: goBack, t: toggleTies },
};

let screen = "door";
let shown = null; // the item, on that screen
let opened = null; // what its view returned
let reading = null; // how much of it was on screen
let shownAt = 0;
let standing = { ties: [], open_ties: [] }; // what a run would count; only the server knows more

const texts = () => [...byId("item").querySelectorAll(".side > .text")];
const plural = (number, noun) => `${number} ${noun}${number === 1 ? "" : "s"}`;
const key = (name) => element("kbd", "", name);
const listOf = (item) => (item?.settles ? standing.ties : asked);
const placeOf = (item) => (item ? listOf(item).findIndex((other) => other.ids[0] === item.ids[0]) : asked.length);
const isOpen = (item) => (item.settles ? item.ids.some((id) => standing.open_ties.includes(id)) : !isDone(item) && !item.covered);

function say(text, failed = false) {
  byId("message").textContent = text;
  byId("message").classList.toggle("failed", failed);
}

// An open item is never passed. One that others have answered can be, and is still offered.
function nextAfter(item) {
  const tie = item?.settles && standing.ties.find(isOpen);
  const from = item && !item.settles ? placeOf(item) : -1;
  return tie || asked.find((other, index) => isOpen(other) || (index > from && !isDone(other))) || null;
}

function showProgress() {
  const done = asked.filter(isDone).length;
  const where = shown && `${shown.settles ? "Tie" : VIEWS[shown.kind].noun} ${placeOf(shown) + 1} of ${listOf(shown).length}`;
  const state = opened?.hasDraft?.() ? " (not confirmed)" : shown && isDone(shown) ? " (answered)" : "";
  byId("progress").textContent = [where && where + state, shown?.task, `${done} of ${asked.length} answered.`].filter(Boolean).join(" · ");
  byId("outlook").textContent = standing.sentence ?? "";
  Object.assign(byId("bar"), { max: asked.length || 1, value: done });
  const openTies = standing.ties.filter(isOpen).length;
  const aboutTies = openTies ? `settle ${plural(openTies, "tie")}` : plural(standing.ties.length, "settled tie");
  Object.assign(byId("ties"), { hidden: !standing.ties.length && !shown?.settles, textContent: `T: ${shown?.settles ? "leave the ties" : aboutTies}` });
  byId("back").disabled = placeOf(shown) <= 0;
  byId("forward").disabled = !shown || isOpen(shown);
  byId("clear").disabled = !shown?.ids.some((id) => answerOf(shown, id).label);
  if (screen === "end") byId("title").textContent = endTitle(done, openTies);
}

function endTitle(done, openTies) {
  if (!asked.length) return "This page has nothing to answer";
  if (openTies) return `${plural(openTies, "tie")} must be settled before all the answers count`;
  return done < asked.length ? "All are answered, by you or by others" : "All are answered";
}

function show(item) {
  [screen, shown, shownAt] = [item ? "item" : "end", item, performance.now()];
  document.body.dataset.screen = screen;
  document.body.dataset.kind = item?.kind ?? "";
  byId("destination").textContent = destination(item);
  byId("note").value = item ? noteOf(item) : "";
  opened = item && VIEWS[item.kind].open(item);
  if (item) {
    byId("title").textContent = item.settles ? "The labellers are split: which is right?" : VIEWS[item.kind].title;
    byId("how").replaceChildren(...VIEWS[item.kind].how(item));
    for (const id of ["context", "subject", "choices"]) byId(id).replaceChildren(...opened[id]);
    for (const id of ["item", "context", "subject"]) byId(id).scrollTop = 0;
  }
  refresh();
  scrollTo(0, 0);
  reading = item && new Reading(isDone(item) ? [] : texts());
  noticeView();
}

function refresh() {
  opened?.refresh();
  showProgress();
}

// While there is more to read, the one button in view is the one that scrolls to it.
function noticeView() {
  if (screen !== "item" || !reading) return;
  reading.notice(texts());
  byId("answering").classList.toggle("unread", !reading.isWhole);
  opened.follow?.();
}

function readOn() {
  reading.showUnread(texts());
  shownAt = performance.now();
  noticeView();
}

// A note that was begun while a save was under way keeps its item on screen.
function moveTo(item) {
  const isWriting = shown && (document.activeElement === byId("note") || typedNote() !== noteOf(shown));
  if (isWriting) refresh();
  else show(item);
  return !isWriting;
}

function go(choose) {
  byId("note").blur();
  return act(() => {
    if (opened?.hasDraft?.()) return say("Confirm these marks first, or take them back with Undo.");
    if (moveTo(choose())) say("");
  });
}

function goBack() {
  if (placeOf(shown) > 0) go(() => listOf(shown)[placeOf(shown) - 1]);
}

function goForward() {
  if (isOpen(shown)) say("Answer this one first. If people choose which to answer, the sample is no longer random.");
  else go(() => listOf(shown)[placeOf(shown) + 1] ?? asked.find(isOpen) ?? null);
}

function toggleTies() {
  if (shown?.settles) go(() => nextAfter(null));
  else if (standing.ties.length) go(() => standing.ties.find(isOpen) ?? standing.ties[0]);
}

function press(event) {
  if (event.ctrlKey || event.metaKey || event.altKey || screen === "door") return;
  if (event.target.matches("textarea, input")) {
    if (event.key === "Tab") event.preventDefault(); // or the typing would go on as answers
    if (event.key === "Escape") event.target.blur();
    return;
  }
  const name = event.key.toLowerCase();
  if (name === "enter" && event.target.matches("button, a")) return event.repeat && event.preventDefault();
  const scrolls = name === "enter" && screen === "item" && !reading.isWhole;
  const action = scrolls ? readOn : (opened?.key(name) ?? (Object.hasOwn(SCREENS[screen], name) && SCREENS[screen][name]));
  if (action) event.preventDefault();
  if (action && (!event.repeat || name.startsWith("arrow"))) action(); // a held key must not answer what nobody read
}

function scrollBoth(pages) {
  for (const id of ["item", "context", "subject"]) byId(id).scrollTop += pages * 0.8 * byId(id).clientHeight;
  noticeView();
}

function begin() {
  show(nextAfter(null));
}

byId("back").onclick = goBack;
byId("forward").onclick = goForward;
byId("ties").onclick = toggleTies;
byId("read-on").onclick = readOn;
// After a click, Enter should answer, and not press that button again.
addEventListener("click", (event) => event.detail && event.target.closest("#desk button")?.blur());
addEventListener("keydown", press);
addEventListener("scroll", noticeView, true);
addEventListener("resize", noticeView);

// For a view whose item takes one of a few answers, each with a key of its own.
function oneOf(item, meanings) {
  const choose = (label) => answer(item.ids.filter((id) => isDone(item) || !answerOf(item, id).label).map((id) => [id, label]));
  const choices = Object.entries(meanings).map(([label, meaning], index) => {
    const button = element("button", "", element("strong", "", key(index + 1), " " + label), element("span", "soft", meaning));
    return Object.assign(button, { value: label, title: meaning, onclick: (event) => event.detail > 1 || choose(label) });
  });
  return {
    choices,
    key: (name) => (/^[1-9]$/.test(name) && choices[name - 1] ? () => choose(choices[name - 1].value) : null),
    refresh() {
      for (const button of choices) button.setAttribute("aria-pressed", isDone(item) && answerOf(item, item.ids[0]).label === button.value);
    },
  };
}
