"""What `samepoint label` asks: drawn pairs or whole reviews, and then the ties."""

from collections import Counter
from collections.abc import Iterable, Sequence, Set
from dataclasses import replace
from pathlib import Path

from samepoint.batch.last_run import last_run
from samepoint.batch.layout import DRAW_FILE
from samepoint.batch.scan import Batch
from samepoint.batch.selection import to_check
from samepoint.desk import sheets
from samepoint.desk.drawing import Drawn, extend_draw
from samepoint.errors import Refusal
from samepoint.labelling.answers import Answers, Role, Voice
from samepoint.labelling.draw import NO_DRAW, Draw, read_draw
from samepoint.labelling.items import Group, Item, in_turns, items_of, shuffled
from samepoint.labelling.labels import find_pairs, label_store, majority
from samepoint.labelling.priority import ENOUGH_REVIEWS
from samepoint.records import Json, Row
from samepoint.settings import Settings, load_settings
from samepoint.storage import stored
from samepoint.wording import count


class LabelAgenda:
    def __init__(
        self, root: Path, reviews: int | None, pairs: bool, since: str | None = None, until: str | None = None
    ) -> None:
        self.store = label_store(root)
        self._root, self._reviews, self._pairs = root, reviews, pairs
        self._days = since, until
        self._settings: Settings | None = None
        self._drawn_from: tuple[Batch, Drawn] | None = None
        self._alive_in: tuple[Batch, set[str]] | None = None

    def alive(self, batch: Batch, ids: Iterable[str]) -> Set[str]:
        """Finding an id builds every pair, so those that were found stay known until the batch changes."""
        if self._alive_in is None or self._alive_in[0] is not batch:
            self._alive_in = batch, set()
        wanted, known = set(ids), self._alive_in[1]
        if unknown := wanted - known:
            known.update(find_pairs(batch, unknown))
        return wanted & known

    def about_the_dead(self, number: int) -> str:
        return (
            f"The batch has changed: the texts of {count(number, 'earlier label')} are no longer in it. "
            "Run the resheet target before the next run; it keeps the rest."
        )

    def work(self, batch: Batch, answers: Answers, who: Voice, depth: int | None) -> Json:
        drawn = self._draw(batch)
        groups, per_row = drawn.to_label, None
        if drawn.drawable_reviews and (draw := drawn.draw.reviews):
            ordered = in_turns(drawn.drawable_reviews, draw.disputed, draw.seed, len(drawn.drawable_reviews))
            answered = {item for item, answer in answers.of(who).items() if answer.value}
            # As far as this person has gone before, so that a review which they skipped is still shown.
            per_row = max(depth or 0, draw.per_row, _deepest(ordered, answered))
            groups = in_turns(drawn.drawable_reviews, draw.disputed, draw.seed, per_row)
        by_others = {
            answer.item for answer in answers.standing if answer.voice != who and answer.voice.role is Role.VOTE
        }
        asked = [
            replace(item, covered=by_others.issuperset(item.ids)) for item in items_of(groups, per_row is not None)
        ]
        return {
            "items": stored.plain([*asked, *_ties(batch, answers)]),
            "enough": ENOUGH_REVIEWS,
            "depth": per_row,
            "counts_models": True,
            "has_more": len(groups) < len(drawn.drawable_reviews),
        }

    def _draw(self, batch: Batch) -> Drawn:
        """Once for each state of the batch. It writes the sheet if there is none yet."""
        if self._drawn_from and self._drawn_from[0] is batch:
            return self._drawn_from[1]
        is_asked = to_check(batch, *self._days)
        with self.store.locked():
            earlier, labelled = read_draw(self._root), sheets.labelled_ids(self.store, self.store.files())
            self._settings = settings = self._settings or self._what_to_draw(earlier or NO_DRAW, labelled)
            drawn = extend_draw(batch, settings, earlier or NO_DRAW, labelled)
            if earlier is None and not self.store.sheet.exists():
                sheets.write_sheet(batch, settings, self.store.sheet, None, drawn, labelled)
            elif drawn.draw != earlier:
                stored.write(self._root / DRAW_FILE, drawn.draw)
        drawn = drawn.among(is_asked)
        if not drawn.to_label:
            raise Refusal(
                f"{self._root}: has no pair to label under scope={settings.scope}. Run it with scope=all first."
            )
        self._drawn_from = batch, drawn
        self._alive_in = batch, {pair.id for _, pairs in (*drawn.to_label, *drawn.drawable_reviews) for pair in pairs}
        return drawn

    def _what_to_draw(self, draw: Draw, labelled: Set[str]) -> Settings:
        """The sheet that is there, unless it is of pairs, has none open, and the last run made a ranking."""
        last = last_run(self._root)
        scope, labels = last.scope, last.labels_needed
        is_wide, reviews = scope in ("file", "all"), self._reviews
        if not self._pairs and not reviews and is_wide and (labels or draw.pairs <= labelled):
            reviews = max(draw.reviews.per_row if draw.reviews else ENOUGH_REVIEWS, labels)
        given: dict[str, object] = {"batch": self._root}
        if reviews:
            drawn_scope = draw.reviews.scope if draw.reviews else "all"
            given |= {"reviews": reviews, "scope": scope if is_wide else drawn_scope}
        elif self._pairs:
            draw = replace(draw, latest="pairs")
        if not is_wide and not reviews and labels > draw.per_arm:
            given["per_arm"] = labels
        if not reviews and not draw.per_arm and draw.latest == "pairs":
            given["scope"] = scope
        return sheets.as_drawn(load_settings(given, Path.cwd()), draw)


def _deepest(ordered: Sequence[Group], answered: Set[str]) -> int:
    """The furthest place in any row's order that holds a review with every pair answered."""
    taken, deepest = Counter[Row](), 0
    for cell, pairs in ordered:
        taken[cell.row] += 1
        if all(pair.id in answered for pair in pairs):
            deepest = max(deepest, taken[cell.row])
    return deepest


def _ties(batch: Batch, answers: Answers) -> list[Item]:
    """The settled ones too, so that they can be seen and changed."""
    decided = answers.decide(majority)
    tied = find_pairs(batch, decided.ties.keys() | decided.settled)
    return [replace(item, settles=True) for item in items_of(shuffled(tied, 0), whole=False)]
