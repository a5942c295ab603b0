"""The steps that touch the whole batch: the tables and the report from the cells' files, and the summary from those."""

from collections.abc import Mapping
from pathlib import Path

from samepoint.analysis.evidence import Evidence, Source
from samepoint.analysis.results import analyse
from samepoint.batch.layout import RANKING_PLOT, REPORT
from samepoint.core.account import give_account
from samepoint.core.cells import CellFiles, read_scored
from samepoint.core.freshness import with_its_fingerprint
from samepoint.core.inputs import Checks, Inputs
from samepoint.core.run import Run
from samepoint.judging.duties import GROUPER, RATER
from samepoint.records import JudgedCell
from samepoint.report import brief, screen
from samepoint.report.summary import Summary, Tabulation, Work, whole_summary
from samepoint.report.tables import TABLES
from samepoint.storage import files, stored

FILES = (*TABLES, REPORT, RANKING_PLOT)


def tabulate(
    run: Run, moved: Mapping[str, CellFiles], answers: Checks, paths: Mapping[str, Path], figures: Path
) -> Tabulation:
    """`moved` has the cells whose files are not in their usual places. `paths` says where each of FILES goes."""
    from samepoint.report.report import ranking_plot, report_page

    summary = _summary(run, moved, answers)
    for name, table in TABLES.items():
        files.write(paths[name], table.render(summary))
    files.write(paths[REPORT], report_page(summary))
    files.write(paths[RANKING_PLOT], ranking_plot(summary))
    made = Tabulation(
        fingerprint="",
        files={name: files.digest_of(path) for name, path in paths.items()},
        summary=stored.plain(summary),
        subject=screen.subject(summary),
        screen=screen.answer_lines(summary),
        brief=brief.markdown(summary),
        closed_gate=summary.gate.sentence if summary.gate and not summary.gate.passed else None,
    )
    made = with_its_fingerprint(made, run, answers)
    stored.write_lines(figures, [made])
    return made


def _summary(run: Run, moved: Mapping[str, CellFiles], answers: Checks) -> Summary:
    def source(inputs: Inputs, judged: list[JudgedCell], given: Checks, prefix: str) -> Source:
        rated, grouped = inputs.said_by(RATER), inputs.said_by(GROUPER)
        return Source(inputs.batch, judged, given.labels, given.draw, prefix, given.ratings, rated, grouped)

    plan = run.plan
    own = [read_scored(run, cell, moved.get(cell.name) or CellFiles.of(cell)) for cell in plan.inputs.batch.cells]
    sources = [source(plan.inputs, own, answers, "")]
    # Another batch's files may be of another scope, and it is never written. So its journals give its verdicts.
    sources += [
        source(other, list(map(other.judged, other.batch.cells)), other.answers, f"{other.batch.root}/")
        for other in plan.also
    ]
    evidence = Evidence(sources, plan.settings, run.stop is not None)
    doubts = [*plan.doubts, *answers.labels.doubts, *answers.ratings.doubts]
    analysis = analyse(evidence, plan.baseline, plan.criteria, plan.panel.usd_per_1000(), list(dict.fromkeys(doubts)))
    return Summary.of(give_account(run, analysis, answers), analysis)


def summarise(figures: Path, work: Path, summary: Path, markdown: Path) -> tuple[Tabulation, Work]:
    """The figures may be an earlier run's, and the work is this one's."""
    made, done = stored.read(Tabulation, figures), stored.read(Work, work)
    files.write(markdown, brief.with_the_spend(made, done))
    files.write_json(summary, whole_summary(made, done))
    return made, done
