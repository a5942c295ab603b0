"""Whether the tables and the report are current. Digests tell, so nothing is computed or rendered to find out."""

from dataclasses import replace
from functools import cache
from itertools import chain
from pathlib import Path

import samepoint
from samepoint.batch.layout import FIGURES
from samepoint.core.account import notes_before_the_figures, total_spend
from samepoint.core.inputs import Checks, Inputs
from samepoint.core.run import Run
from samepoint.report.summary import Tabulation
from samepoint.storage import files, stored


def current_figures(run: Run) -> Tabulation | None:
    """The last run's, if they still hold."""
    if run.plan.stale or run.plan.shards:
        return None
    try:
        last = stored.read(Tabulation, run.scratch / FIGURES)
        is_intact = all(files.digest_of(run.results / name) == digest for name, digest in last.files.items())
    except (files.Unreadable, OSError):
        return None
    return last if is_intact and last == with_its_fingerprint(last, run, run.plan.inputs.answers) else None


def with_its_fingerprint(figures: Tabulation, run: Run, answers: Checks) -> Tabulation:
    """The figures themselves enter it, so that an edit to their file does not pass for current."""
    own = stored.as_line(replace(figures, fingerprint=""))
    return replace(figures, fingerprint=files.digest(own, _of_the_inputs(run, answers)))


def _of_the_inputs(run: Run, answers: Checks) -> str:
    """Of all that can change a table or a word of the report."""
    plan, given = run.plan, {key: value for key, value in run.settings.given.items() if key != "json"}
    return files.digest(
        _installation(),
        [run.program, repr(replace(run.settings, json=False, given=given)), plan.panel.digest],
        repr([plan.doubts, notes_before_the_figures(run), total_spend(run), run.stop]),
        [plan.inputs.state.cells.get(cell.name) for cell in plan.inputs.batch.cells],
        _of_a_batch(plan.inputs, answers),
        [_of_a_batch(other, other.answers) for other in plan.also],
        [repr(other.judged(cell).pairs) for other in plan.also for cell in other.batch.cells],
    )


def _of_a_batch(inputs: Inputs, answers: Checks) -> str:
    """Every field of a cell enters, so a new one cannot be forgotten. Its digest stands for the long texts."""
    batch = inputs.batch
    shared = {id(cell.threads): cell.threads for cell in batch.cells}  # a task's reviews have one tuple
    threads = {key: files.digest(repr(value)) for key, value in shared.items()}
    cells = (
        (
            replace(cell, credited=(), cuts=(), graded_at=0, threads=None, findings=None),
            threads[id(cell.threads)],
            [finding.details for finding in cell.findings or ()],
        )
        for cell in batch.cells
    )
    models = [member.judge.digest for member in inputs.others.values()]
    rest = stored.plain({"batch": replace(batch, cells=()), "answers": answers, "models": models})
    return files.digest([files.digest(repr(part)) for part in chain(cells, map(inputs.said_by, inputs.others))], rest)


@cache
def _installation() -> str:
    """An upgrade, or an edit to the package, makes every result out of date."""
    sources = (path for path in Path(samepoint.__file__).parent.rglob("*.*") if path.suffix != ".pyc")
    return files.digest(sorted((str(path), path.stat().st_mtime_ns) for path in sources))
