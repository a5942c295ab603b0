"""One labeller at work on a batch: what to ask, and keeping the answers. It knows nothing of HTTP."""

import re
import tempfile
from collections.abc import Sequence, Set
from dataclasses import dataclass, replace
from datetime import UTC, datetime, timedelta
from pathlib import Path
from typing import Literal

from samepoint.batch.cells import read_optional
from samepoint.batch.layout import DRAW_FILE, LABELS_FILE, RESULTS, SUMMARY
from samepoint.batch.scan import scan_batch
from samepoint.desk import sheets
from samepoint.desk.drawing import extend_draw
from samepoint.errors import Refusal
from samepoint.labelling import store
from samepoint.labelling.draw import NO_DRAW, Draw, read_draw
from samepoint.labelling.items import Item, in_turns, items_of, shuffled
from samepoint.labelling.labels import (
    SETTLED,
    SHEETS_OWNER,
    combine,
    files_of,
    find_pairs,
    labeller_of,
    marks_by_labeller,
)
from samepoint.labelling.marks import BY_MODEL, Mark, read_marks
from samepoint.labelling.priority import ENOUGH_REVIEWS
from samepoint.settings import Settings, load_settings
from samepoint.storage import files, stored
from samepoint.wording import count

TIE = "tie:"  # before an id whose answer settles a tie, and is nobody's vote

Label = Literal["same point", "related", "unrelated", "not same"] | None


@dataclass(frozen=True)
class Answer:
    label: Label
    note: str


@dataclass(frozen=True)
class Change:
    id: str
    was: Answer  # as the page last saw it
    now: Answer


@dataclass(frozen=True)
class Work:
    items: list[Item]
    per_row: int | None  # None for pairs
    has_more: bool


class Overtaken(Refusal):
    """The answer was changed elsewhere since the page showed it."""


class Desk:
    def __init__(self, root: Path, name: str | None, reviews: int | None, pairs: bool) -> None:
        self.root, self.name = root, _checked(name) if name else SHEETS_OWNER
        self._batch = scan_batch(root)
        with store.locked(root):
            earlier, labelled = read_draw(root), sheets.labelled_ids(files_of(root))
            self._settings = settings = self._what_to_draw(earlier or NO_DRAW, labelled, reviews, pairs)
            self._drawn = drawn = extend_draw(self._batch, settings, earlier or NO_DRAW, labelled)
            if earlier is None and not (root / LABELS_FILE).exists():
                sheets.write_sheet(self._batch, settings, root / LABELS_FILE, None, drawn, labelled)
            elif drawn.draw != earlier:
                stored.write(root / DRAW_FILE, drawn.draw)
        if not drawn.to_label:
            raise Refusal(f"{root}: has no pair to label under scope={settings.scope}. Run it with scope=all first.")
        self._known = {pair.id for _, pairs in (*drawn.to_label, *drawn.drawable_reviews) for pair in pairs}
        self.stale = len(labelled - find_pairs(self._batch, labelled).keys())
        self.answers()  # a file that cannot be read is refused now, and not at the first answer

    def _what_to_draw(self, draw: Draw, labelled: Set[str], reviews: int | None, pairs: bool) -> Settings:
        """The sheet that is there, unless it is of pairs, has none open, and the last run made a ranking."""
        scope = (read_optional(self.root / RESULTS / SUMMARY).get("settings") or {}).get("scope")
        is_wide = scope in ("file", "all")
        if not pairs and not reviews and is_wide and draw.pairs <= labelled:
            reviews = draw.reviews.per_row if draw.reviews else ENOUGH_REVIEWS
        given: dict[str, object] = {"batch": self.root}
        if reviews:
            given |= {"reviews": reviews, "scope": scope if is_wide else draw.reviews.scope if draw.reviews else "all"}
        elif pairs:
            draw = replace(draw, latest="pairs")
        if not reviews and not draw.per_arm and draw.latest == "pairs":
            given["scope"] = scope
        return sheets.as_drawn(load_settings(given, Path.cwd()), draw)

    @property
    def file(self) -> Path:
        return store.own_file(self.root, self.name)

    def work(self, per_row: int | None = None) -> Work:
        """The order of the reviews is whole, so asking for more of them changes no draw."""
        groups, reviews, drawn = self._drawn.to_label, self._drawn.drawable_reviews, self._drawn.draw.reviews
        if self._settings.reviews and drawn:
            per_row = max(per_row or 0, self._settings.reviews)
            groups = in_turns(reviews, drawn.disputed, drawn.seed, per_row)
        tied = find_pairs(self._batch, combine(marks_by_labeller(files_of(self.root))).ties)
        self._known |= {TIE + name for name in tied}
        named = {name: (cell, replace(pair, id=TIE + name)) for name, (cell, pair) in tied.items()}
        ties = [replace(item, tie=True) for item in items_of(shuffled(named, 0), whole=False)]
        return Work(items_of(groups, bool(reviews)) + ties, per_row, len(groups) < len(reviews))

    def _marks(self) -> dict[str, Mark]:
        own = marks_by_labeller(path for path in files_of(self.root) if labeller_of(path) in (self.name, SETTLED))
        noted = {name: mark for name, mark in own.get(f"{self.name}/{BY_MODEL}", {}).items() if mark.time}  # in a page
        return own.get(self.name, {}) | noted | {TIE + name: mark for name, mark in own.get(SETTLED, {}).items()}

    def answers(self) -> dict[str, Answer]:
        return {name: _answer(mark) for name, mark in self._marks().items()}

    def record(self, changes: Sequence[Change]) -> None:
        """All of them or none."""
        if any(change.id not in self._known for change in changes):
            raise Refusal("This page is about pairs that the server does not have. Reload it.")
        with store.locked(self.root):
            marks = self._marks()
            for change in changes:
                if _answer(marks.get(change.id)) not in (change.was, change.now):
                    raise Overtaken("This was answered in another tab or file meanwhile. That answer is now shown.")
            self._keep({change.id: change.now for change in changes}, marks)

    def _keep(self, answers: dict[str, Answer], marks: dict[str, Mark]) -> None:
        times = {name: _time_after(marks.get(name)) for name in answers}
        for labeller, is_tie in ((self.name, False), (SETTLED, True)):
            new = [
                Mark("", name, name.removeprefix(TIE), answer.label, answer.note, times[name])
                for name, answer in answers.items()
                if name.startswith(TIE) == is_tie
            ]
            if new:
                store.add_marks(store.own_file(self.root, labeller), new)

    def load(self, filename: str, content: bytes) -> str:
        """Take in a sheet of this labeller's. It adds labels and replaces none. Returns what became of its rows."""
        with tempfile.TemporaryDirectory() as folder:
            path = Path(folder) / f"sheet{Path(filename).suffix[:10]}"
            files.write(path, content)
            try:
                loaded = {mark.id: mark for mark in read_marks(path) if (mark.label or mark.note) and not mark.by_model}
            except Refusal as error:
                raise Refusal(str(error).replace(str(path), filename)) from None
        alive = find_pairs(self._batch, loaded)
        with store.locked(self.root):
            marks = self._marks()
            have = {name: _answer(marks.get(name)) for name in alive}
            merged = {
                name: Answer(own.label or _answer(loaded[name]).label, own.note or loaded[name].note)
                for name, own in have.items()
            }
            added = {name: answer for name, answer in merged.items() if answer != have[name]}
            self._keep(added, marks)
        said = [f"Took {count(len(added), 'row')} from {filename}."]
        if differing := [loaded[name].name for name in alive if loaded[name].label not in (None, merged[name].label)]:
            said.append(f"Your answers here stand where the file differs: {', '.join(differing)}.")
        if dead := [mark.name for name, mark in loaded.items() if name not in alive]:
            said.append(f"Left out, since the batch has no such pair or its text has changed: {', '.join(dead)}.")
        return " ".join(said)


def _time_after(earlier: Mark | None) -> str:
    """Now, or just after the earlier answer if that came from a clock that runs ahead."""
    time = datetime.now(UTC)
    if earlier and earlier.time:
        time = max(time, datetime.fromisoformat(earlier.time[:19]).replace(tzinfo=UTC) + timedelta(seconds=1))
    return time.isoformat(timespec="milliseconds").replace("+00:00", "Z")


def _answer(mark: Mark | None) -> Answer:
    return Answer(mark.label, mark.note) if mark else Answer(None, "")  # type: ignore[arg-type]


def _checked(name: str) -> str:
    is_plain = re.fullmatch(r"\w[\w .@-]{0,59}", name) and labeller_of(Path(f"{name}.tsv")) == name
    if not is_plain or name.lower() in (SETTLED, BY_MODEL):
        raise Refusal(f"--name {name}: cannot name a labeller's file. Give a plain name, such as sam.")
    return name
