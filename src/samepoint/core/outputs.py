"""The tables, the report and the summary. Content decides whether one is out of date, never a timestamp."""

from collections.abc import Iterable, Mapping
from pathlib import Path

from samepoint.analysis.evidence import Evidence, Source
from samepoint.analysis.results import analyse
from samepoint.batch.layout import RANKING_PLOT, REPORT
from samepoint.core.account import give_account
from samepoint.core.run import Run
from samepoint.report.brief import markdown
from samepoint.report.summary import Summary
from samepoint.report.tables import TABLES
from samepoint.storage import files, stored

PAGES = (REPORT, RANKING_PLOT)
FILES = (*TABLES, *PAGES)


def summary_of(run: Run) -> Summary:
    if run.summary is None:
        plan = run.plan
        sources = [
            Source(
                inputs.batch,
                list(map(inputs.judged, inputs.batch.cells)),
                inputs.labels,
                inputs.draw,
                prefix,
                inputs.ratings,
                inputs.rated(),
            )
            for inputs, prefix in [(plan.inputs, ""), *((other, f"{other.batch.root}/") for other in plan.also)]
        ]
        evidence = Evidence(sources, run.settings, run.stop is not None)
        analysis = analyse(evidence, plan.baseline, plan.criteria, plan.panel.usd_per_1000(), plan.doubts)
        run.summary = Summary.of(give_account(run, analysis), analysis)
    return run.summary


def _render(run: Run, name: str) -> Iterable[str]:
    if name in TABLES:
        return TABLES[name].render(summary_of(run))

    from samepoint.report.report import ranking_plot, report_page

    return [(report_page if name == REPORT else ranking_plot)(summary_of(run))]


def outdated(run: Run) -> tuple[str, ...]:
    """The files to write: all of them, only the report and its plot, or none."""

    def is_current(name: str) -> bool:
        return (run.results / name).is_file() and files.holds(run.results / name, _render(run, name))

    if run.plan.stale or not all(map(is_current, TABLES)):
        return FILES
    return () if all(map(is_current, PAGES)) else PAGES


def write_files(run: Run, paths: Mapping[str, Path]) -> None:
    """`paths` says where each of the named files goes."""
    for name, path in paths.items():
        files.write(path, _render(run, name))


def write_summary(run: Run, path: Path, brief: Path) -> None:
    files.write(brief, markdown(summary_of(run)))
    stored.write(path, summary_of(run))


def closed_gate(run: Run) -> str | None:
    """The gate's sentence, if there is one and it fails."""
    gate = summary_of(run).gate if run.settings.gate is not None else None
    return gate.sentence if gate and not gate.passed else None
