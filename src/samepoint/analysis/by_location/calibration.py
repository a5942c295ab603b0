"""How far the judge agrees with the person in each row, and recall corrected by the labels."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from enum import Enum, auto
from pathlib import Path
from typing import Annotated

from samepoint.analysis.evidence import Evidence, Scored, Source, awaits_credited, by_task
from samepoint.measures import RECALL_JUDGED
from samepoint.records import LABELS, NOT_SAME, SAME, Outcome, Pair, Row
from samepoint.stats.agreement import agreement, kappa
from samepoint.stats.correction import Corrected, Credit, correct
from samepoint.storage.marks import HIDDEN, SPLICED, THREE_PLACES, Bounded, Count, Figure, flat

ENOUGH_LABELS = 10

LabelsAndVerdicts = Sequence[tuple[str, str]]


class Lack(Enum):
    CALLS = auto()
    NEW_PAIRS = auto()
    NEW_LABELS = auto()
    VERDICTS = auto()
    ENOUGH_LABELS = auto()
    COUNTING_LABELS = auto()
    JUDGED_RECALL = auto()
    INTERVAL = auto()
    DRAW = auto()


@dataclass(frozen=True)
class Shortfall:
    """What keeps a row's corrected recall from being whole."""

    lack: Lack
    number: int = 0
    needed: int = 0
    batch: Path | None = None  # set if it is not this run's


@flat
@dataclass(frozen=True)
class Calibration:
    row: Annotated[Row, SPLICED]
    labelled: Count
    agreement: Annotated[Bounded, THREE_PLACES]
    kappa: Annotated[float | None, THREE_PLACES]
    two_way: bool
    same_point_agreement: Annotated[Bounded, THREE_PLACES]
    same_point_kappa: Annotated[float | None, THREE_PLACES]
    confusion: dict[str, dict[str, Count]]
    same_point_confusion: dict[str, dict[str, Count]]
    recall_corrected: Figure
    corrected_lo: Figure
    corrected_hi: Figure
    counted: Count
    uncredited_labelled: Count
    uncredited_agreement: Annotated[Bounded, THREE_PLACES]
    uncredited_kappa: Annotated[float | None, THREE_PLACES]
    caveat: Annotated[Shortfall | None, HIDDEN]

    @property
    def corrected(self) -> Bounded:
        return Bounded(self.recall_corrected, self.corrected_lo, self.corrected_hi)


def labelled_pairs(cells: Sequence[Scored]) -> Iterator[tuple[Scored, Pair, Outcome, str]]:
    for scored in cells:
        for pair, outcome in scored.judged.pairs if scored.source.labels else ():
            if label := scored.source.labels.get(pair.id):
                yield scored, pair, outcome, label


def _by_source(cells: Sequence[Scored]) -> dict[Source, list[tuple[Pair, Outcome]]]:
    pairs: dict[Source, list[tuple[Pair, Outcome]]] = defaultdict(list)
    for scored in cells:
        pairs[scored.source] += [(pair, outcome) for pair, outcome in scored.judged.credited if not pair.problem]
    return pairs


def _elsewhere(source: Source) -> Path | None:
    return source.batch.root if source.prefix else None


def cannot_correct(cells: Sequence[Scored]) -> Shortfall | None:
    """Why a row's labels are not a random sample of today's judged pairs."""
    if awaits_credited(cells):
        return Shortfall(Lack.CALLS)
    for source, pairs in _by_source(cells).items():
        if (draw := source.draw_in_force) and draw.per_arm:
            ids = {pair.id for pair, _ in pairs}
            if gained := ids - draw.population:
                return Shortfall(Lack.NEW_PAIRS, len(gained), batch=_elsewhere(source))
            older_labels = (ids & draw.pairs) - draw.awaited
            if (awaited := (ids & draw.awaited) - source.labels.keys()) and older_labels & source.labels.keys():
                return Shortfall(Lack.NEW_LABELS, len(awaited), batch=_elsewhere(source))
    return None


def shortfall(cells: Sequence[Scored]) -> Shortfall | None:
    """Why its labels cannot correct a row yet."""
    if outdated := cannot_correct(cells):
        return outdated
    for source, pairs in _by_source(cells).items():
        judged = [pair for pair, outcome in pairs if outcome.label]
        if pairs and not judged:
            return Shortfall(Lack.VERDICTS)
        have, need = sum(bool(source.counting_label(pair.id)) for pair in judged), min(ENOUGH_LABELS, len(judged))
        if have < need:
            return Shortfall(Lack.ENOUGH_LABELS, have, need, _elsewhere(source))
    return None


def corrected(
    tasks: Sequence[Sequence[Scored]],
    unjudged_as: bool = False,
    with_labels: bool = True,
    weights: Sequence[float] | None = None,
) -> Corrected | None:
    """`tasks` holds one row's cells, task by task. Each batch is a stratum: its labels correct only its own pairs."""
    credits = []
    for task, reps in enumerate(tasks):
        for scored in reps:
            share = (weights[task] if weights else 1) / (len(reps) * (scored.cell.n_threads or 1))
            for pair, outcome in scored.judged.credited:
                said = outcome.label == SAME if outcome.label else unjudged_as
                if outcome.label is None or not with_labels:
                    credits.append(Credit(task, share, said, None, None))
                else:
                    label = scored.source.counting_label(pair.id)
                    credits.append(Credit(task, share, said, label == SAME if label else None, scored.source))
    return correct(credits, len(tasks)) if tasks else None


def _is_two_way(pairs: LabelsAndVerdicts) -> bool:
    """A `not same` label cannot be set against three verdicts, so one makes the whole comparison two-way."""
    return any(label == NOT_SAME for label, _ in pairs)


def _two_way(pairs: LabelsAndVerdicts) -> LabelsAndVerdicts:
    return [(SAME if label == SAME else NOT_SAME, SAME if verdict == SAME else NOT_SAME) for label, verdict in pairs]


def _columns(pairs: LabelsAndVerdicts) -> tuple[list[str], list[str]]:
    """The labels and the verdicts, in the same terms."""
    compared = _two_way(pairs) if _is_two_way(pairs) else pairs
    return [label for label, _ in compared], [verdict for _, verdict in compared]


def _confusion(pairs: LabelsAndVerdicts, labels: Sequence[str], verdicts: Sequence[str]) -> dict[str, dict[str, int]]:
    table = Counter(pairs)
    return {label: {verdict: table[label, verdict] for verdict in verdicts} for label in labels}


def _calibrate_row(row: Row, cells: Sequence[Scored]) -> Calibration:
    joint = [(pair, label, outcome.label) for _, pair, outcome, label in labelled_pairs(cells) if outcome.label]
    credited = [(label, verdict) for pair, label, verdict in joint if pair.credited]
    uncredited = [(label, verdict) for pair, label, verdict in joint if not pair.credited]
    two_way = _is_two_way(credited)
    recall, counted, caveat = _corrected_recall(cells)
    return Calibration(
        row=row,
        labelled=len(credited),
        agreement=agreement(*_columns(credited)),
        kappa=kappa(*_columns(credited)),
        two_way=two_way,
        same_point_agreement=agreement(*_columns(_two_way(credited))),
        same_point_kappa=kappa(*_columns(_two_way(credited))),
        confusion=_confusion(credited, (*LABELS, NOT_SAME) if two_way else LABELS, LABELS),
        same_point_confusion=_confusion(_two_way(credited), (SAME, NOT_SAME), (SAME, NOT_SAME)),
        recall_corrected=recall.value,
        corrected_lo=recall.lo,
        corrected_hi=recall.hi,
        counted=counted,
        uncredited_labelled=len(uncredited),
        uncredited_agreement=agreement(*_columns(uncredited)),
        uncredited_kappa=kappa(*_columns(uncredited)),
        caveat=caveat,
    )


def _corrected_recall(cells: Sequence[Scored]) -> tuple[Bounded, int, Shortfall | None]:
    """The figure, the labels that it rests on, and what it lacks."""
    tasks, outdated = list(by_task(cells, RECALL_JUDGED).values()), cannot_correct(cells)
    result = None if outdated else corrected(tasks)
    if result is None:
        return Bounded(), 0, outdated or Shortfall(Lack.COUNTING_LABELS if tasks else Lack.JUDGED_RECALL)
    recall = result.estimate().as_share()
    assumed = Shortfall(Lack.DRAW) if any(scored.source.taken_as_random for scored in cells) else None
    caveat = Shortfall(Lack.INTERVAL) if recall.lo is None else assumed
    return recall, sum(sample.size for sample in result.samples), caveat


def calibrate(evidence: Evidence) -> dict[Row, Calibration]:
    return {row: _calibrate_row(row, cells) for row, cells in evidence.by_row.items() if any(labelled_pairs(cells))}


def unchecked_rows(evidence: Evidence, calibration: dict[Row, Calibration]) -> list[Row]:
    def is_checked(entry: Calibration, cells: Sequence[Scored]) -> bool:
        return bool(entry.labelled if any(scored.cell.credited for scored in cells) else entry.uncredited_labelled)

    return [
        row
        for row, cells in evidence.by_row.items()
        if not (row in calibration and is_checked(calibration[row], cells))
    ]


def differ(label: str, verdict: str | None) -> bool:
    return verdict is not None and (verdict == SAME if label == NOT_SAME else verdict != label)
