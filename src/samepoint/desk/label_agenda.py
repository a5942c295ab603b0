"""What `samepoint label` asks: drawn pairs or whole reviews, and then the ties."""

from collections import Counter
from collections.abc import Iterable, Set
from dataclasses import replace
from pathlib import Path

from samepoint.analysis.by_matching.sample import Progress, take_sample
from samepoint.analysis.evidence import Evidence, Source
from samepoint.batch.last_run import last_run
from samepoint.batch.layout import DRAW_FILE
from samepoint.batch.scan import Batch
from samepoint.batch.selection import to_check
from samepoint.desk import sheets
from samepoint.desk.drawing import Drawn, extend_draw
from samepoint.desk.standing import AnswersStanding, further_round, in_words
from samepoint.errors import Refusal
from samepoint.labelling.answers import Answers, Role, Voice
from samepoint.labelling.draw import NO_DRAW, Draw, read_draw
from samepoint.labelling.items import Item, in_turns, items_of, shuffled
from samepoint.labelling.labels import Labels, find_pairs, label_store, majority
from samepoint.labelling.priority import ENOUGH_REVIEWS
from samepoint.records import JudgedCell, Outcome
from samepoint.settings import Settings, load_settings
from samepoint.storage import stored
from samepoint.wording import count

_UNREAD = Outcome()  # which labels count does not depend on a verdict


class LabelAgenda:
    def __init__(
        self, root: Path, reviews: int | None, pairs: bool, since: str | None = None, until: str | None = None
    ) -> None:
        self.store = label_store(root)
        self._root, self._reviews, self._pairs = root, reviews, pairs
        self._days = since, until
        self._settings: Settings | None = None
        self._drawn_from: tuple[Batch, Drawn] | None = None
        self._alive_in: tuple[Batch, dict[str, str]] | None = None

    def texts(self, batch: Batch, ids: Iterable[str]) -> dict[str, str]:
        """Finding an id builds every pair, so those that were found stay known until the batch changes."""
        if self._alive_in is None or self._alive_in[0] is not batch:
            self._alive_in = batch, {}
        wanted, known = set(ids), self._alive_in[1]
        if unknown := wanted - known.keys():
            known |= {name: pair.finding_text or "" for name, (_, pair) in find_pairs(batch, unknown).items()}
        return {name: known[name] for name in wanted if name in known}

    def about_the_dead(self, number: int) -> str:
        return (
            f"The batch has changed: the texts of {count(number, 'earlier label')} are no longer in it. "
            "Run the resheet target before the next run; it keeps the rest."
        )

    def items(self, batch: Batch, answers: Answers, who: Voice, depth: int | None) -> list[Item]:
        drawn = self._draw(batch)
        groups, order = drawn.to_label, drawn.draw.reviews if drawn.drawable_reviews else None
        if order:
            groups = in_turns(drawn.drawable_reviews, order.disputed, order.seed, max(depth or 0, order.per_row))
        votes = (answer for answer in answers.standing if answer.voice.role is Role.VOTE)
        by_others = {answer.item for answer in votes if answer.voice != who and not answer.voice.by_model}
        items = items_of(groups, order is not None, batch.mask)
        return [replace(item, covered=by_others.issuperset(item.ids)) for item in items]

    def standing(self, batch: Batch, depth: int | None) -> AnswersStanding:
        drawn, decided = self._draw(batch), self.store.read(self.store.files()).decide(majority)
        tied = find_pairs(batch, decided.ties.keys() | decided.settled)
        ties = [replace(one, settles=True) for one in items_of(shuffled(tied, 0), False, batch.mask)] if tied else []
        reviews = [JudgedCell(cell, tuple((pair, _UNREAD) for pair in pairs)) for cell, pairs in drawn.drawable_reviews]
        source = Source(batch, reviews, Labels(decided), drawn.draw)
        if not (reviews and (order := drawn.draw.reviews)):
            counted = sum(bool(source.counting_label(pair.id)) for _, (pair,) in drawn.to_label)
            return AnswersStanding(in_words(counted, "labelled pair", 0), None, ties, list(decided.ties))
        progress = take_sample(Evidence([source], Settings(batch=self._root, scope=order.scope))).progress
        sizes = Counter(review.cell.row for review in reviews)
        whole = sum(progress.values(), Progress())
        return AnswersStanding(
            in_words(whole.counted, "labelled review", whole.needed),
            further_round(max(depth or 0, order.per_row), ((progress[row].counted, sizes[row]) for row in sizes)),
            ties,
            list(decided.ties),
        )

    def _draw(self, batch: Batch) -> Drawn:
        """Once for each state of the batch. It writes the sheet if there is none yet."""
        if self._drawn_from and self._drawn_from[0] is batch:
            return self._drawn_from[1]
        selection = to_check(batch, *self._days)
        with self.store.locked():
            earlier, labelled = read_draw(self._root), sheets.labelled_ids(self.store, self.store.files())
            self._settings = settings = self._settings or self._what_to_draw(earlier or NO_DRAW, labelled)
            drawn = extend_draw(batch, settings, earlier or NO_DRAW, labelled)
            if earlier is None and not self.store.sheet.exists():
                sheets.write_sheet(batch, settings, self.store.sheet, None, drawn, labelled)
            elif drawn.draw != earlier:
                stored.write(self._root / DRAW_FILE, drawn.draw)
        drawn = drawn.among(lambda cell: selection.selects(cell.task, cell.row))
        if not drawn.to_label:
            raise Refusal(
                f"{self._root}: has no pair to label under scope={settings.scope}. Run it with scope=all first."
            )
        self._drawn_from = batch, drawn
        groups = (*drawn.to_label, *drawn.drawable_reviews)
        self._alive_in = batch, {pair.id: pair.finding_text or "" for _, pairs in groups for pair in pairs}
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
