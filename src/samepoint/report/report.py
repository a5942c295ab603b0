"""report.html: what its sections need beyond the summary."""

import math
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

from samepoint import measures
from samepoint.analysis.by_location.comparison import Comparison
from samepoint.analysis.by_matching.ranking import Ranking
from samepoint.analysis.by_matching.slices import Slice
from samepoint.analysis.by_rating.audit import Audit
from samepoint.analysis.difference.losses import ThreadKey
from samepoint.analysis.difference.record import Difference
from samepoint.analysis.listings import TaskLine, ThreadLine
from samepoint.analysis.pairing import Sides
from samepoint.analysis.results import Analysis
from samepoint.batch.pairs import MAX_TEXT
from samepoint.measures import RECALL, RECALL_FOUND, RECALL_JUDGED, Measure, Use
from samepoint.records import SAME, Json, Row
from samepoint.report import audit, differences, screen, sentences, standings
from samepoint.report.pages import template
from samepoint.report.reasons import namer
from samepoint.report.summary import Summary, WordedConclusion
from samepoint.storage.stored import Bounded

MOST_LISTED = 100  # in a list of cards or tasks; the tables and the search hold the rest
MOST_VALUES = 12  # of one attribute
_SEARCHED = (
    "id task thread arm model rep credited verdict reason error label thread_file thread_line file line comment "
    "finding_text"
)


@dataclass(frozen=True)
class LocatedComparison:
    """A treatment against its baseline, by location."""

    worded: WordedConclusion
    comparisons: list[Comparison]
    shown: Comparison | None  # the one that is plotted
    tasks: list[TaskLine]  # those with a difference, from the largest gain down
    deltas: list[float]


@dataclass(frozen=True)
class Exchange:
    """The comments behind a difference's `lost` and `gained`."""

    difference: Difference
    lost: list[ThreadLine]
    gained: list[ThreadLine]


def report_page(summary: Summary) -> str:
    figures, ranking = summary.figures, summary.figures.ranking
    baseline = summary.run.settings.baseline
    awaits = sentences.ranges(figures) is not None
    far = [pair for pair in figures.pairs if pair.verdict == SAME and not pair.credited] if figures.located else []
    return template("report.html").render(
        summary=summary,
        run=summary.run,
        figures=figures,
        ranking=ranking,
        ranked=bool(ranking and ranking.rows),
        name=namer(entry.row for entry in figures.coverage),
        say=sentences,
        screen=screen,
        standings=standings,
        measures=measures,
        ranked_measures=standings.shown_measures(ranking) if ranking else [],
        differences=differences,
        audit_words=audit,
        audit_reach=_audit_reach(figures.audit) if figures.audit else None,
        exchanges=_exchanges(figures),
        duels=[duel for duel in ranking.contrasts if baseline not in (duel.row.arm, duel.other_arm)] if ranking else [],
        awaits=awaits,
        reaches={measure: _reach(figures, measure) for measure in measures.measures(Use.RANKING)},
        beats=_beats(ranking) if ranking else {},
        slices=_slices(figures.slices),
        recalls=_recalls(figures),
        contrasts=[_contrast(entry, figures) for entry in summary.conclusions]
        if figures.located and not awaits
        else [],
        uncredited=sorted(far, key=lambda pair: (pair.distance is None, pair.distance)),
        splits=[pair for pair in figures.pairs if sentences.splits_panel(pair.votes)],
        uncaught=[thread for thread in figures.every_thread if not thread.pairs and not thread.in_doubt],
        data=_packed(figures),
        most=MOST_LISTED,
        most_values=MOST_VALUES,
    )


def _reach(figures: Analysis, measure: Measure) -> float:
    """Where a measure's axis ends: a round number past every interval."""
    rows = figures.ranking.rows if figures.ranking else []
    furthest = max((score.hi or score.value or 0 for score in (row.figures[measure] for row in rows)), default=1)
    return max(math.ceil(5 * furthest), 1) / 5


def _audit_reach(figures: Audit) -> float:
    """Where the axis of useful findings a review ends."""
    counts = [worth.useful_per_review for worth in figures.rows]
    furthest = max(count.hi or count.value or 0 for count in counts)
    step = 0.2 if furthest < 1 else 1 if furthest < 4 else 4
    return step * max(math.ceil(furthest / step), 1)


def _beats(ranking: Ranking) -> dict[Row, set[Row]]:
    beaten: dict[Row, set[Row]] = {standing.row: set() for standing in ranking.rows}
    for duel in ranking.contrasts:
        if duel.separated:
            beaten[duel.row].add(duel.other)
    return beaten


def _slices(slices: Sequence[Slice]) -> dict[str, dict[str, dict[Row, Slice]]]:
    nested: dict[str, dict[str, dict[Row, Slice]]] = defaultdict(lambda: defaultdict(dict))
    for entry in slices:
        nested[entry.by][entry.value][entry.row] = entry
    return nested


def _recalls(figures: Analysis) -> list[tuple[Row, dict[str, Bounded]]]:
    corrected = {calibration.row: calibration.corrected for calibration in figures.calibration or ()}
    rows = []
    for entry in sorted(figures.chance, key=lambda chance: chance.row.model):
        kinds = {
            "location": entry.recall,
            "judged": entry.recall_judged,
            "corrected": corrected.get(entry.row, Bounded()),
        }
        if entry.n_tasks:
            rows.append((entry.row, {kind: bar for kind, bar in kinds.items() if bar.value is not None}))
    return rows


def _contrast(worded: WordedConclusion, figures: Analysis) -> LocatedComparison:
    comparisons = [entry for entry in figures.comparisons if entry.sides == worded.sides and entry.n_tasks]
    measured = {entry.measure: entry for entry in comparisons}
    shown = next((measure for measure in (RECALL_JUDGED, RECALL_FOUND, RECALL) if measure in measured), RECALL)
    tasks = [line for line in figures.tasks if line.sides == worded.sides and any(line.deltas.values())]
    tasks.sort(key=lambda line: -(line.deltas.get(shown) or 0))
    deltas = [delta for line in tasks if (delta := line.deltas.get(shown))]
    return LocatedComparison(worded, comparisons, measured.get(shown), tasks, deltas)


def _exchanges(figures: Analysis) -> list[Exchange]:
    lines = {(line.sides, ThreadKey(line.pair.task, repr(line.pair.thread))): line for line in figures.threads}

    def listed(sides: Sides, threads: set[ThreadKey]) -> list[ThreadLine]:
        return [lines[sides, thread] for thread in sorted(threads) if (sides, thread) in lines]

    return [
        Exchange(difference, listed(difference.sides, losses.lost), listed(difference.sides, losses.gained))
        for difference in differences.overall(figures.differences)
        if (losses := difference.losses)
    ]


def _packed(figures: Analysis) -> Json:
    """For the page's script. Each distinct value stands once: under a wider scope, a text is in many pairs."""
    values: dict[tuple[type, object], int] = {}

    def packed(*items: object) -> list[int]:
        hashable = (str(item) if isinstance(item, list | dict) else item for item in items)
        return [values.setdefault((type(item), item), len(values)) for item in hashable]

    columns = _SEARCHED.split()
    pairs = [packed(*(getattr(pair, name) for name in columns)) for pair in figures.pairs]
    position = {pair.id: index for index, pair in enumerate(figures.pairs)}
    threads = [
        [
            packed(
                entry.task,
                entry.thread.id,
                entry.thread.file,
                entry.thread.line,
                (entry.thread.comment or "")[:MAX_TEXT],
            ),
            [position[name] for name in entry.pairs],
            len(entry.in_doubt),
        ]
        for entry in figures.every_thread
    ]
    return {"columns": columns, "values": [value for _, value in values], "pairs": pairs, "threads": threads}
