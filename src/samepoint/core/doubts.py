"""The doubts that a run can raise before it has any verdict."""

from collections.abc import Iterator, Sequence

from samepoint.batch.export_faults import export_doubts
from samepoint.batch.layout import RECORDED
from samepoint.core.inputs import Inputs
from samepoint.doubts import PEOPLE, Doubt, DoubtKind, Oddity
from samepoint.judging.judges.lexical import looks_english
from samepoint.judging.panel import Recorded
from samepoint.labelling.labels import find_pairs, label_store
from samepoint.labelling.ratings import rating_store
from samepoint.labelling.unread import unread_answers
from samepoint.records import BLANKS, Cell, Finding, Thread
from samepoint.report.tables import TABLES
from samepoint.settings import Settings

_UNPARSED = Oddity(
    DoubtKind.UNREAD_TEXTS,
    "answer",
    "hold no findings that could be read, and score 0. Mend their format, and run them again.",
)
_UNPLACED_FINDING = Oddity(
    DoubtKind.UNPLACED, "finding", "lack the place that the scope pairs by, so they can earn no credit. Use scope=all."
)
_UNPLACED_COMMENT = Oddity(
    DoubtKind.UNPLACED,
    "comment",
    "lack the place that the scope pairs by, so no reviewer can catch or miss them. Use scope=all.",
)
_FOREIGN = Oddity(
    DoubtKind.LANGUAGE,
    "text",
    "may not be in English, the only language that this judge knows. Choose a language model as the judge.",
)


def doubts_before_judging(settings: Settings, everything: Sequence[Inputs]) -> list[Doubt]:
    """`everything` is the run's own batch, then those of `also`. Reviewers that it leaves out raise no doubt."""
    cells = [cell for inputs in everything for cell in inputs.batch.cells]
    selected = [cell for cell in cells if settings.selects(cell.task, cell.row)]
    judges = everything[0].panel.members
    doubts = [*export_doubts(selected), *_unread_reviews(selected, settings.scope)]
    for inputs in everything:
        doubts += [
            *inputs.batch.doubts,
            *inputs.answers.labels.doubts,
            *inputs.answers.ratings.doubts,
            *_unread_files(settings, inputs),
        ]
    if any(member.judge.embedded for member in judges):
        doubts += _other_language(selected, everything)
    if len(everything) > 1 and any(isinstance(member, Recorded) for member in judges):
        sentence = (
            "Each batch has recorded verdicts of its own, and nothing but their name shows them to be one judge's. "
            "If they are not, the figures mix judges: run each batch alone."
        )
        doubts.append(Doubt(DoubtKind.MIXED_JUDGES, (), sentence))
    left_out = {cell.arm for cell in cells} - {cell.arm for cell in cells if settings.selects(None, cell.row)}
    return [
        doubt
        for doubt in dict.fromkeys(doubts)
        if not doubt.arms or any(settings.keeps_arm(arm) and arm not in left_out for arm in doubt.arms)
    ]


def _by_arm(cells: Sequence[Cell]) -> dict[str, list[Cell]]:
    arms: dict[str, list[Cell]] = {}
    for cell in cells:
        arms.setdefault(cell.arm, []).append(cell)
    return dict(sorted(arms.items()))


def _unread_reviews(cells: Sequence[Cell], scope: str) -> Iterator[Doubt]:
    """What scores 0 for its form, whatever it says."""

    def is_unplaced(text: Finding | Thread) -> bool:
        return scope != "all" and (text.file.lower() in BLANKS or (scope == "credited" and text.line is None))

    for arm, own in _by_arm(cells).items():
        yield from _UNPARSED.doubts(arm, sum(cell.parse_error for cell in own), len(own))
        # Where a whole row has no places, its recall is null already.
        placed = [cell for cell in own if cell.locations == "lines" or (scope, cell.locations) == ("file", "files")]
        findings = [finding for cell in placed for finding in cell.findings or ()]
        yield from _UNPLACED_FINDING.doubts(arm, sum(map(is_unplaced, findings)), len(findings))
    comments = {(cell.task, thread.id): thread for cell in cells for thread in cell.threads or ()}.values()
    if (unplaced := sum(map(is_unplaced, comments))) < len(comments):
        yield from _UNPLACED_COMMENT.doubts(PEOPLE, unplaced, len(comments))


def _unread_files(settings: Settings, inputs: Inputs) -> Iterator[Doubt]:
    batch = inputs.batch
    if not settings.without_labels:
        store, own = label_store(batch.root), (*TABLES, RECORDED)  # recorded verdicts have the form of labels
        yield from unread_answers(store, inputs.answers.labels.files, lambda ids: find_pairs(batch, ids).keys(), own)
    yield from unread_answers(rating_store(batch.root), inputs.answers.ratings.files, batch.known_findings, TABLES)


def _other_language(cells: Sequence[Cell], everything: Sequence[Inputs]) -> Iterator[Doubt]:
    pairs = {cell.path: inputs.pairs[cell.name] for inputs in everything for cell in inputs.batch.cells}
    texts = {PEOPLE: {pair.comment for cell in cells for pair in pairs[cell.path]}}
    for arm, own in _by_arm(cells).items():
        texts[arm] = {pair.finding_text for cell in own for pair in pairs[cell.path]}
    for author, written in texts.items():
        yield from _FOREIGN.doubts(author, sum(not looks_english(text) for text in written if text), len(written))
