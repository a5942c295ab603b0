"""report.html and ranking.svg: what they need beyond the summary."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from textwrap import wrap

from samepoint import measures
from samepoint.analysis.by_location.comparison import Comparison
from samepoint.analysis.by_matching.ranking import Ranking
from samepoint.analysis.by_matching.slices import Slice
from samepoint.analysis.by_rating.audit import Audit
from samepoint.analysis.listings import TaskLine
from samepoint.analysis.pairing import Sides
from samepoint.analysis.results import Analysis
from samepoint.measures import PRECISION, RANKED_RECALL, RECALL, RECALL_FOUND, RECALL_JUDGED
from samepoint.records import Row
from samepoint.report import (
    audit,
    choice,
    differences,
    history,
    listed_pairs,
    months,
    points,
    scatter,
    screen,
    sentences,
    series,
    side_by_side,
    standings,
)
from samepoint.report.pages import template
from samepoint.report.reasons import Namer, namer_for
from samepoint.report.report_data import changes, payload
from samepoint.report.scatter import Point, Scatter, reach_of
from samepoint.report.summary import Summary
from samepoint.storage.marks import Bounded
from samepoint.wording import count, printable, shortened, text_width

MOST_LISTED = 100  # in a table; the files hold the rest
MOST_DOUBTS = 4  # in the caption of a plot
MOST_VALUES = 12  # of one attribute


@dataclass(frozen=True)
class LocatedComparison:
    """A treatment against its baseline, by location."""

    sides: Sides
    comparisons: list[Comparison]
    shown: Comparison | None  # the one that is plotted
    tasks: list[TaskLine]  # those with a difference, from the largest gain down
    deltas: list[float]


def report_page(summary: Summary) -> Iterator[str]:
    figures, ranking = summary.figures, summary.figures.ranking
    baseline, name = summary.run.settings.baseline, namer_for(figures)
    has_contrasts = figures.located and sentences.ranges(figures) is None
    return template("report.html").generate(
        summary=summary,
        run=summary.run,
        figures=figures,
        ranking=ranking,
        ranked=bool(ranking and ranking.rows),
        name=name,
        reviewers={name(entry.row) for entry in figures.coverage},
        say=sentences,
        screen=screen,
        standings=standings,
        side_by_side=side_by_side,
        measures=measures,
        differences=differences,
        listed_pairs=listed_pairs,
        audit_words=audit,
        scatter=scatter,
        series=series,
        history=history,
        points=points,
        months=months,
        chosen=choice.choose(summary),
        reach=_reach(ranking) if ranking else None,
        plots=_ranking_plots(ranking, name) if ranking else [],
        audit_plot=_audit_plot(figures.audit, name) if figures.audit else None,
        has_changes=bool(changes(figures)),
        duels=[duel for duel in ranking.contrasts if baseline not in (duel.row.arm, duel.other_arm)] if ranking else [],
        beats=_beats(ranking) if ranking else {},
        slices=_slices(figures.slices),
        recalls=_recalls(figures),
        contrasts=[_contrast(sides, figures) for sides in figures.compared if has_contrasts],
        payload=payload(figures, summary.run.settings.scope),
        most=MOST_LISTED,
        most_values=MOST_VALUES,
    )


def ranking_plot(summary: Summary) -> str:
    """It will be seen apart from the report, so it says what it rests on."""
    ranking, name = summary.figures.ranking, namer_for(summary.figures)
    rows = ranking.rows if ranking else []
    labels = [shortened(printable(name(standing.row)), 48) for standing in rows]
    if ranking and rows:
        notes = [
            f"{ranking.measure.title} on {count(ranking.n_tasks, 'pull request')}, with 95% intervals. A rank is the "
            "range of places that the evidence allows; filled points could be first.",
            f"{'Screening judge' if summary.run.screening_judge else 'Judge'}: {summary.run.judge}.",
            standings.basis(ranking) or "",
            standings.overcorrected(ranking, name) or "",
            sentences.RECALL_READS_LOW if summary.figures.people_saw_bots else "",
            sentences.selection(summary.run.settings, most_named=3) or "",
        ]
    elif summary.figures.lists_pairs:
        notes = [standings.NO_REVIEWER]
    elif summary.ranking:
        notes = [summary.ranking.sentence]
    else:
        notes = ["Nobody is ranked: that needs people's comments, and scope=all."]
    doubts = summary.figures.doubts
    notes += [doubt.warning for doubt in doubts[:MOST_DOUBTS]]
    if rest := doubts[MOST_DOUBTS:]:
        notes.append(f"The report has more doubts: {', '.join(dict.fromkeys(doubt.kind for doubt in rest))}.")
    names_end = max((text_width(label, 12) for label in ("Reviewer", *labels)), default=0)
    return template("ranking.svg").render(
        ranking=ranking,
        rows=list(zip(labels, rows, strict=True)),
        ranks=standings.ranks,
        reach=_reach(ranking) if ranking else 1,
        names_end=round(names_end),
        caption=wrap(printable(" ".join(filter(None, notes))), round((names_end + 510) / 5.8)),
    )


def _reach(ranking: Ranking) -> float:
    return reach_of([standing.figures[ranking.measure] for standing in ranking.rows])


def _ranking_plots(ranking: Ranking, name: Namer) -> list[Scatter]:
    """Precision against recall, then the score against what it costs."""

    def plot(across: str, figures: Sequence[Bounded], up: measures.Measure) -> Scatter | None:
        points = [
            Point(name(standing.row), figure, standing.figures[up], standing.rank_lo == 1)
            for standing, figure in zip(ranking.rows, figures, strict=True)
        ]
        return scatter.scatter(points, across, up.title)

    plots = (
        plot("Recall", [standing.figures[RANKED_RECALL] for standing in ranking.rows], PRECISION),
        plot("USD a review", [Bounded(standing.traits.usd_per_review) for standing in ranking.rows], ranking.measure),
        plot("Seconds a review", [Bounded(own.traits.seconds_per_review) for own in ranking.rows], ranking.measure),
    )
    return [drawn for drawn in plots if drawn]


def _audit_plot(figures: Audit, name: Namer) -> Scatter | None:
    points = [Point(name(worth.row), worth.useful_per_review, worth.useful_share) for worth in figures.rows]
    return scatter.scatter(points, "Useful findings a review", "Useful share")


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


def _contrast(sides: Sides, figures: Analysis) -> LocatedComparison:
    comparisons = [entry for entry in figures.comparisons if entry.sides == sides and entry.n_tasks]
    measured = {entry.measure: entry for entry in comparisons}
    shown = next((measure for measure in (RECALL_JUDGED, RECALL_FOUND, RECALL) if measure in measured), RECALL)
    tasks = [line for line in figures.tasks if line.sides == sides and any(line.deltas.values())]
    tasks.sort(key=lambda line: -(line.deltas.get(shown) or 0))
    deltas = [delta for line in tasks if (delta := line.deltas.get(shown))]
    return LocatedComparison(sides, comparisons, measured.get(shown), tasks, deltas)
