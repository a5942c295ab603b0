// The address says all that is shown: #view=fix&of=NAME&list=misses&q=WORDS&page=2. So Back, a reload and a link agree.
const PAGE = 10;
const sections = [...document.querySelectorAll(".view")];
const readAddress = () => Object.fromEntries(new URLSearchParams(location.hash.slice(1)));
const addressOf = (state) => "#" + new URLSearchParams(Object.entries(state).filter(([, value]) => value));

function search(items, textsOf, query) {
  const words = query.toLowerCase().split(/\s+/).filter(Boolean);
  return words.reduce((found, word) => found.filter((item) => textsOf(item).some((text) => text.includes(word))), items);
}

function link(text, state, isCurrent) {
  const node = Object.assign(element("a", "", text), { href: addressOf(state) });
  if (isCurrent) node.setAttribute("aria-current", "true");
  return node;
}

function pager(state, page, total) {
  const first = (page - 1) * PAGE;
  const turn = (text, to, isOff) => Object.assign(element("button", "", text), {
    disabled: isOff,
    onclick: () => (location.hash = addressOf({ ...state, page: to > 1 && to })),
  });
  const shown = total ? `${first + 1} to ${Math.min(first + PAGE, total)} of ${total.toLocaleString("en")}` : state.q ? "Nothing matches." : "There is none.";
  const buttons = total > PAGE ? [turn("Previous", page - 1, page === 1), turn("Next", page + 1, first + PAGE >= total)] : [];
  return element("div", "controls", ...buttons, element("span", "soft shown", shown));
}

class Lists {
  constructor(holder, subjects) {
    this.subjects = subjects;
    this.chooser = element("select", "", ...[...subjects.keys()].map((name) => new Option(name || "Any reviewer", name)));
    this.query = Object.assign(element("input", ""), { type: "search", placeholder: "Search texts, files and attributes" });
    [this.chooser.ariaLabel, this.query.ariaLabel] = ["Reviewer", "Search"];
    [this.title, this.tabs, this.about, this.found] = [element("h2", "printed"), element("div", "tabs"), element("p", "soft"), element("div", "found")];
    this.chooser.hidden = subjects.size < 2;
    this.chooser.onchange = () => (location.hash = addressOf({ ...this.state, of: this.chooser.value, page: null }));
    // Typing replaces the address, so that Back does not go through it letter by letter.
    this.query.oninput = () => location.replace(addressOf({ ...this.state, q: this.query.value, page: null }));
    holder.append(this.title, element("div", "controls", this.chooser, this.tabs), this.about, element("div", "controls", this.query), this.found);
  }

  show(wanted) {
    const of = this.subjects.has(wanted.of) ? wanted.of : this.subjects.keys().next().value;
    if (of === undefined) return;
    if (this.state?.of !== of) this.lists = this.subjects.get(of)();
    const name = Object.hasOwn(this.lists, wanted.list) ? wanted.list : Object.keys(this.lists)[0];
    const [list, state] = [this.lists[name], (this.state = { view: wanted.view, of, list: name, q: wanted.q ?? "" })];
    const items = search(list.items, list.words, state.q);
    const page = Math.max(1, Math.min(parseInt(wanted.page) || 1, Math.ceil(items.length / PAGE)));
    this.chooser.value = of;
    if (this.query.value !== state.q) this.query.value = state.q;
    this.title.textContent = [of, list.title, state.q && `with "${state.q}"`].filter(Boolean).join(" · ");
    const stranger = wanted.of && wanted.of !== of ? `This report has no such list for ${wanted.of}. ${of ? `This one is for ${of}. ` : ""}` : "";
    this.about.replaceChildren(element("strong", "warning", stranger), list.about);
    this.tabs.replaceChildren(...Object.entries(this.lists).map(([key, { title, items }]) =>
      link(`${title} (${items.length.toLocaleString("en")})`, { ...state, list: key, q: null }, key === name)));
    const cards = items.slice((page - 1) * PAGE, page * PAGE).map(list.card);
    this.found.replaceChildren(pager(state, page, items.length), ...cards, ...(items.length > PAGE ? [pager(state, page, items.length)] : []));
  }
}

function showView() {
  const wanted = readAddress();
  const section = sections.find((candidate) => candidate.dataset.view === wanted.view) ?? sections[0];
  for (const other of sections) other.hidden = other !== section;
  for (const tab of document.querySelectorAll("#views a")) tab.ariaCurrent = tab.hash === `#view=${section.dataset.view}` ? "page" : null;
  return [section, { ...wanted, view: section.dataset.view }];
}

showView();
readBatch().then((batch) => {
  const [views, made] = [viewsOf(batch), new Map()];
  let before = {};
  function show() {
    const [section, wanted] = showView();
    const holder = section.querySelector(".lists");
    if (holder && !made.has(holder)) made.set(holder, new Lists(holder, views[wanted.view]));
    made.get(holder)?.show(wanted);
    // Bring into sight what was asked for: the top of a view, of a list, or of its next page.
    const target = wanted.view !== before.view ? (wanted.list && wanted.view !== "fix" && holder) || byId("views") : wanted.page !== before.page && holder;
    const top = target && location.hash ? target.getBoundingClientRect().top : 0;
    if (top < 0 || top > innerHeight / 2) target.scrollIntoView();
    before = wanted;
  }
  addEventListener("hashchange", show);
  show();
});
