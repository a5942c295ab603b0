"""The steps that write the tables, the report and the summary."""

import json
from pathlib import Path
from typing import TYPE_CHECKING

from samepoint import files
from samepoint.batch.layout import RESULTS
from samepoint.records import Json
from samepoint.report import screen
from samepoint.report.tables import flatten_counts, write_table
from samepoint.steps.run import Run
from samepoint.steps.summary import gather_results
from samepoint.wording import show

if TYPE_CHECKING:
    from samepoint.analysis.results import Results


def _results(run: Run) -> "Results":
    if run.results is None:
        if run.preloader:
            run.preloader.join()
        run.results = gather_results(run)
    return run.results


def _write(run: Run, **tables: list[Json]) -> None:
    for name, lines in tables.items():
        write_table(run.settings.batch / RESULTS / f"{name}.tsv", lines, wide=run.settings.scope != "credited")


def tabulate(run: Run) -> None:
    inputs = run.plan.inputs
    inputs.state.judge = run.plan.judge.digest
    inputs.state.cells = {name: record for name, record in inputs.state.cells.items() if name in inputs.pairs}
    inputs.state.write(run.settings.batch)
    results = _results(run)
    _write(run, summary=list(map(flatten_counts, results.summary["rows"])), cells=results.cells, pairs=results.pairs)


def calibrate(run: Run) -> None:
    results = _results(run)
    _write(run, calibration=results.summary["calibration"] or [], disagreements=results.disagreements)


def compare(run: Run) -> None:
    results = _results(run)
    _write(run, compare=results.summary["comparisons"], tasks=results.tasks, threads=results.threads)


def report(run: Run) -> None:
    from samepoint.report.pages import report_page

    memo = run.settings.cache_dir / "plots" / f"{files.digest(str(run.settings.batch))[:16]}.json"
    files.write(_report_path(run), report_page(_results(run), memo))


def _report_path(run: Run) -> Path:
    return run.settings.batch / RESULTS / "report.html"


def summarise(run: Run) -> None:
    files.write_json(run.settings.batch / RESULTS / "summary.json", _results(run).summary)


def show_summary(run: Run) -> None:
    run.ending.before_last_words()
    summary = _results(run).summary
    if run.settings.json:
        print(json.dumps(summary), flush=True)
    else:
        show(screen.summary_lines(summary, str(_report_path(run))))
