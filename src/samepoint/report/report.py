"""report.html: what its sections need beyond the summary."""

import math
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

from samepoint import measures
from samepoint.analysis.by_location.comparison import Comparison
from samepoint.analysis.by_matching.ranking import Ranking
from samepoint.analysis.by_matching.slices import Slice
from samepoint.analysis.listings import TaskLine, ThreadLine
from samepoint.analysis.results import Analysis
from samepoint.batch.pairs import MAX_TEXT
from samepoint.measures import RECALL, RECALL_FOUND, RECALL_JUDGED, Measure, Use
from samepoint.records import SAME, Json, Row
from samepoint.report import screen, sentences, standings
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
    """A treatment against its baseline."""

    worded: WordedConclusion
    comparisons: list[Comparison]
    shown: Comparison | None  # the one that is plotted
    tasks: list[TaskLine]  # those with a difference, from the largest gain down
    deltas: list[float]
    threads: list[ThreadLine]


def report_page(summary: Summary) -> str:
    figures, ranking = summary.figures, summary.figures.ranking
    awaits = sentences.ranges(figures) is not None
    far = [one for one in figures.pairs if one.verdict == SAME and not one.credited] if figures.located else []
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
        ranked_measures=sorted(
            measures.measures(Use.RANKING), key=lambda one: not ranking or one is not ranking.measure
        ),
        awaits=awaits,
        reaches={one: _reach(figures, one) for one in measures.measures(Use.RANKING)},
        beats=_beats(ranking) if ranking else {},
        slices=_slices(figures.slices),
        recalls=_recalls(figures),
        contrasts=[_contrast(one, figures) for one in summary.conclusions] if figures.located and not awaits else [],
        uncredited=sorted(far, key=lambda pair: (pair.distance is None, pair.distance)),
        splits=[pair for pair in figures.pairs if sentences.splits_panel(pair.votes)],
        uncaught=[one for one in figures.every_thread if not one.pairs and not one.in_doubt],
        data=_packed(figures),
        most=MOST_LISTED,
        most_values=MOST_VALUES,
    )


def _reach(figures: Analysis, measure: Measure) -> float:
    """Where a measure's axis ends: a round number past every interval."""
    rows = figures.ranking.rows if figures.ranking else []
    furthest = max((one.hi or one.value or 0 for one in (row.figures[measure] for row in rows)), default=1)
    return max(math.ceil(5 * furthest), 1) / 5


def _beats(ranking: Ranking) -> dict[Row, set[Row]]:
    beaten: dict[Row, set[Row]] = {one.row: set() for one in ranking.rows}
    for duel in ranking.contrasts:
        if duel.separated:
            beaten[duel.row].add(duel.other)
    return beaten


def _slices(slices: Sequence[Slice]) -> dict[str, dict[str, dict[Row, Slice]]]:
    nested: dict[str, dict[str, dict[Row, Slice]]] = defaultdict(lambda: defaultdict(dict))
    for one in slices:
        nested[one.by][one.value][one.row] = one
    return nested


def _recalls(figures: Analysis) -> list[tuple[Row, dict[str, Bounded]]]:
    corrected = {entry.row: entry.corrected for entry in figures.calibration or ()}
    rows = []
    for one in sorted(figures.chance, key=lambda one: one.row.model):
        kinds = {"location": one.recall, "judged": one.recall_judged, "corrected": corrected.get(one.row, Bounded())}
        if one.n_tasks:
            rows.append((one.row, {kind: bar for kind, bar in kinds.items() if bar.value is not None}))
    return rows


def _contrast(worded: WordedConclusion, figures: Analysis) -> LocatedComparison:
    comparisons = [one for one in figures.comparisons if one.sides == worded.sides and one.n_tasks]
    measured = {one.measure: one for one in comparisons}
    shown = next((one for one in (RECALL_JUDGED, RECALL_FOUND, RECALL) if one in measured), RECALL)
    tasks = [line for line in figures.tasks if line.sides == worded.sides and any(line.deltas.values())]
    tasks.sort(key=lambda line: -(line.deltas.get(shown) or 0))
    deltas = [delta for line in tasks if (delta := line.deltas.get(shown))]
    threads = [line for line in figures.threads if line.sides == worded.sides]
    return LocatedComparison(worded, comparisons, measured.get(shown), tasks, deltas, threads)


def _packed(figures: Analysis) -> Json:
    """For the page's script. Each distinct value stands once: under a wider scope, a text is in many pairs."""
    values: dict[tuple[type, object], int] = {}

    def packed(*items: object) -> list[int]:
        hashable = (str(one) if isinstance(one, list | dict) else one for one in items)
        return [values.setdefault((type(one), one), len(values)) for one in hashable]

    columns = _SEARCHED.split()
    pairs = [packed(*(getattr(pair, name) for name in columns)) for pair in figures.pairs]
    position = {pair.id: index for index, pair in enumerate(figures.pairs)}
    threads = [
        [
            packed(one.task, one.thread.id, one.thread.file, one.thread.line, (one.thread.comment or "")[:MAX_TEXT]),
            [position[name] for name in one.pairs],
            len(one.in_doubt),
        ]
        for one in figures.every_thread
    ]
    return {"columns": columns, "values": [value for _, value in values], "pairs": pairs, "threads": threads}
