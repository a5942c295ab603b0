// The address says all that is shown: #view=fix&of=NAME&list=misses&q=WORDS&page=2. So Back, a reload and a link agree.
const PAGE = 10;
const readAddress = () => Object.fromEntries(new URLSearchParams(location.hash.slice(1)));
const addressOf = (state) => "#" + new URLSearchParams(Object.entries(state).filter(([, value]) => value));

function link(text, state, isCurrent) {
  const node = Object.assign(element("a", "", text), { href: addressOf(state) });
  if (isCurrent) node.setAttribute("aria-current", "true");
  return node;
}

function pager(state, page, total) {
  const first = (page - 1) * PAGE;
  const turn = (text, to, isOff) => Object.assign(element("button", "", text), {
    disabled: isOff,
    name: text,
    onclick: () => (location.hash = addressOf({ ...state, page: to > 1 && to })),
  });
  const shown = total ? `${first + 1} to ${Math.min(first + PAGE, total)} of ${total.toLocaleString("en")}` : state.q ? "Nothing matches." : "There is none.";
  const buttons = total > PAGE ? [turn("Previous", page - 1, page === 1), turn("Next", page + 1, first + PAGE >= total)] : [];
  return element("div", "controls", ...buttons, element("span", "soft shown", shown));
}

class Lists {
  constructor(holder, subjects, batch) {
    Object.assign(this, { subjects, batch });
    this.filter = Object.assign(element("select", "filter"), { ariaLabel: "Filter" });
    this.filter.onchange = () => (location.hash = addressOf({ ...this.state, q: `${this.state.q} ${this.filter.value}`.trim(), page: null }));
    this.chooser = element("select", "chooser", ...[...subjects.keys()].map((name) => new Option(name || "Any reviewer", name)));
    this.query = Object.assign(element("input", ""), { type: "search", placeholder: "Search for words, or filter by name: value" });
    [this.chooser.ariaLabel, this.query.ariaLabel] = ["Reviewer", "Search"];
    [this.title, this.tabs, this.about, this.found] = [element("h2", "printed"), element("div", "tabs"), element("p", "soft"), element("div", "found")];
    this.chooser.hidden = subjects.size < 2;
    this.chooser.onchange = () => (location.hash = addressOf({ ...this.state, of: this.chooser.value, page: null }));
    // Typing replaces the address, so that Back does not go through it letter by letter.
    this.query.oninput = () => location.replace(addressOf({ ...this.state, q: this.query.value, page: null }));
    holder.append(this.title, element("div", "controls", this.chooser, this.tabs), this.about, element("div", "controls", this.query, this.filter), this.found);
    if (batch.whatIsCut) this.found.before(element("p", "soft cut", batch.whatIsCut));
  }

  show(wanted, isPrinted) {
    const of = this.subjects.has(wanted.of) ? wanted.of : this.subjects.keys().next().value;
    if (of === undefined) return;
    if (this.of !== of) [this.of, this.lists] = [of, this.subjects.get(of)()];
    const name = Object.hasOwn(this.lists, wanted.list) ? wanted.list : Object.keys(this.lists)[0];
    // A view that is about all the reviewers keeps the chosen one for the next view.
    const isCarried = !of && this.batch.reviewers.includes(wanted.of);
    const [list, state] = [this.lists[name], (this.state = { view: wanted.view, of: isCarried ? wanted.of : of, list: name, q: wanted.q ?? "" })];
    const query = readQuery(state.q, this.batch.attributes);
    const items = search(list, query);
    const page = Math.max(1, Math.min(parseInt(wanted.page) || 1, Math.ceil(items.length / PAGE)));
    const focused = document.activeElement;
    const hadFocus = this.tabs.contains(focused) || this.found.contains(focused);
    this.chooser.value = of;
    if (this.query.value !== state.q) this.query.value = state.q;
    this.filter.replaceChildren(new Option("Filter by…", ""), ...(list.options ??= filterOptions(list)));
    Object.assign(this.filter, { value: "", hidden: !list.options.length });
    this.title.textContent = [of, list.title, state.q && `with "${state.q}"`].filter(Boolean).join(" · ");
    const stranger = wanted.of && wanted.of !== state.of ? `This report has no such list for ${wanted.of}. ${of ? `This one is for ${of}. ` : ""}` : "";
    this.about.replaceChildren(element("strong", "warning", stranger), list.about);
    this.tabs.replaceChildren(...Object.entries(this.lists).map(([key, { title, items }]) =>
      link(`${title} (${items.length.toLocaleString("en")})`, { ...state, list: key, q: null }, key === name)));
    if (isPrinted && list.printsWhole && items.length) {
      this.found.replaceChildren(line(soft(`All ${items.length.toLocaleString("en")}.`)), ...items.map(list.card));
    } else {
      const cards = items.slice((page - 1) * PAGE, page * PAGE).map(list.card);
      this.found.replaceChildren(pager(state, page, items.length), ...cards, ...(items.length > PAGE ? [pager(state, page, items.length)] : []));
    }
    this.openFolds(query.words);
    if (hadFocus) this.refocus(focused);
  }

  // Else a card would be found for no reason that can be seen.
  openFolds(words) {
    for (const card of this.found.querySelectorAll("article")) {
      const unseen = words.filter((word) => !lowered(card.textContent).includes(word));
      for (const fold of card.querySelectorAll("details.said")) fold.open = unseen.some(fold.holds);
    }
  }

  // The control that had the focus was made anew. On the last page, Next gives way to Previous.
  refocus(old) {
    const buttons = old.tagName === "BUTTON" ? [...this.found.querySelectorAll("button:enabled")] : [];
    const heir = buttons.find((button) => button.name === old.name) ?? buttons[0] ?? this.tabs.querySelector("[aria-current]");
    heir.focus({ preventScroll: true });
  }
}
