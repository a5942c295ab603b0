// Nothing that was not on screen gets an answer. Each text is cut into bands, and a band is read once it was in view.
const BAND_PX = 24;

// On a phone, the two panes of a short item scroll as one.
const scrollerOf = (node) => (getComputedStyle(byId("item")).overflowY === "auto" ? byId("item") : node.closest(".pane"));

function visiblePart(node) {
  const own = node.getBoundingClientRect();
  const pane = scrollerOf(node).getBoundingClientRect();
  return { own, top: Math.max(own.top, pane.top, 0), bottom: Math.min(own.bottom, pane.bottom, innerHeight) };
}

class Reading {
  // Bands are shares of a text's height, so they outlast a turn of the phone.
  constructor(texts) {
    this.unread = texts.flatMap((text, index) => {
      const bands = Math.ceil(text.offsetHeight / BAND_PX);
      return Array.from({ length: bands }, (_, band) => ({ index, from: band / bands, to: (band + 1) / bands }));
    });
  }

  notice(texts) {
    const parts = texts.map(visiblePart);
    this.unread = this.unread.filter(({ index, from, to }) => {
      const { own, top, bottom } = parts[index];
      return own.top + from * own.height < top - 2 || own.top + to * own.height > bottom + 2;
    });
  }

  get isWhole() {
    return !this.unread.length;
  }

  showUnread(texts) {
    if (this.isWhole) return;
    const { index, from } = this.unread[0];
    const pane = scrollerOf(texts[index]);
    pane.scrollIntoView({ block: "nearest" });
    const { own } = visiblePart(texts[index]);
    const headroom = Math.min(1.5 * BAND_PX, pane.clientHeight / 4);
    pane.scrollTop += own.top + from * own.height - pane.getBoundingClientRect().top - headroom;
  }
}
