"""Extend a batch's draw, for a sheet or for the served page."""

from collections.abc import Callable, Mapping, Sequence, Set
from dataclasses import dataclass

from samepoint.analysis.by_matching.sample import can_be_drawn, is_disputed
from samepoint.batch.layout import JUDGED
from samepoint.batch.pairs import pairs_in_scope
from samepoint.batch.scan import Batch
from samepoint.errors import Refusal
from samepoint.labelling.draw import Draw, draw_pairs, draw_reviews
from samepoint.labelling.items import Group, in_turns, shuffled
from samepoint.labelling.labels import find_pairs
from samepoint.records import Cell
from samepoint.settings import Settings
from samepoint.storage import stored


@dataclass(frozen=True)
class Drawn:
    draw: Draw
    to_label: Sequence[Group]  # under the settings given, in order
    drawable_reviews: Sequence[Group]  # empty for a draw of pairs

    def among(self, is_asked: Callable[[Cell], bool]) -> "Drawn":
        """Whole reviews are taken again from the head of their order, so that each row still has its number."""
        reviews = [review for review in self.drawable_reviews if is_asked(review[0])]
        if self.drawable_reviews and (order := self.draw.reviews):
            return Drawn(self.draw, in_turns(reviews, order.disputed, order.seed, order.per_row), reviews)
        return Drawn(self.draw, [pair for pair in self.to_label if is_asked(pair[0])], [])


@dataclass(frozen=True)
class _JudgedPair:
    """The part of a line of judged.jsonl that a draw needs."""

    id: str
    label: str | None


def _verdicts(cell: Cell) -> dict[str, str | None]:
    try:
        return {line.id: line.label for line in stored.read_lines(_JudgedPair, cell.path / JUDGED)}
    except (OSError, ValueError, Refusal):  # any weight is valid, if it is fixed before the labels are seen
        return {}


def _disputes(reviews: Sequence[Group], known: Mapping[str, bool]) -> dict[str, bool]:
    """A review keeps the weight that it had when a draw first saw it, even if it leaves the batch for a while."""
    new = {cell.name: is_disputed(pairs, _verdicts(cell)) for cell, pairs in reviews if cell.name not in known}
    return {**known, **new}


def extend_draw(batch: Batch, settings: Settings, earlier: Draw, labelled: Set[str]) -> Drawn:
    if settings.reviews is None:
        draw, chosen = draw_pairs(batch, settings.seed, settings.per_arm, settings.scope, labelled, earlier)
        return Drawn(draw, shuffled(find_pairs(batch, chosen), settings.seed), [])
    if not settings.wide:
        raise Refusal(f"reviews={settings.reviews} draws whole reviews, which only a wider scope has. Add scope=all.")
    seed = earlier.reviews.seed if earlier.reviews else settings.seed
    if settings.seed != seed and "seed" in settings.given:
        raise Refusal(
            f"{batch.root}: its reviews were put in order with seed={seed}, and in another order their labels would "
            "stop counting. Leave seed out."
        )
    reviews = [(cell, pairs) for cell in batch.cells if can_be_drawn(pairs := pairs_in_scope(cell, settings.scope))]
    disputed = _disputes(reviews, earlier.reviews.disputed if earlier.reviews else {})
    draw = draw_reviews(disputed, seed, settings.reviews, settings.scope, earlier)
    return Drawn(draw, in_turns(reviews, disputed, seed, settings.reviews), reviews)
