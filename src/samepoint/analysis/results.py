"""All the figures of a run."""

from dataclasses import dataclass

from samepoint.analysis import chance, listings, rows
from samepoint.analysis.calibration import calibrate
from samepoint.analysis.comparison import compare, contrasts
from samepoint.analysis.conclusion import conclude
from samepoint.analysis.evidence import Evidence
from samepoint.analysis.quality import measure_judge, usd_per_1000
from samepoint.judging.book import Book
from samepoint.records import Json, Row


@dataclass(frozen=True)
class Results:
    """`summary` is summary.json; the rest are the lines of the long tables."""

    summary: Json
    cells: list[Json]
    pairs: list[Json]
    disagreements: list[Json]
    threads: list[Json]
    tasks: list[Json]


def analyse(evidence: Evidence, baseline: str | None, book: Book) -> Results:
    coverage, calibration = rows.coverage(evidence), calibrate(evidence)
    compared = contrasts(evidence, baseline, [Row(entry["arm"], entry["model"]) for entry in coverage])
    pairs = listings.list_pairs(evidence)
    ratings = [(pair["label"], pair["verdict"], pair["task"]) for pair in pairs if pair["label"] and pair["verdict"]]
    summary = {
        **rows.left_out(evidence),
        "rows": rows.summarise_rows(evidence),
        "coverage": coverage,
        **calibration,
        "judge_quality": {**measure_judge(ratings), "usd_per_1000": usd_per_1000(book)} if ratings else None,
        "comparisons": compare(compared),
        "conclusions": [conclude(contrast, len(compared)) for contrast in compared],
        "chance": chance.chance_credit(evidence, calibration["calibration"] or []),
        "equal_volume": [chance.equal_volume(contrast, evidence.settings.seed) for contrast in compared],
    }
    return Results(
        summary,
        cells=listings.list_cells(evidence),
        pairs=pairs,
        disagreements=listings.disagreements(pairs),
        threads=[line for contrast in compared for line in listings.list_threads(contrast)],
        tasks=[line for contrast in compared for line in listings.list_tasks(contrast)],
    )
