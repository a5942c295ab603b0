"""The steps in the order of the rules, for a run with no Snakemake."""

from samepoint.batch.cells import Graded
from samepoint.batch.layout import BRIEF, FIGURES, PLAN, SUMMARY, VERDICTS, WORK
from samepoint.core import asking, cells, outputs
from samepoint.core.account import account_for_the_work
from samepoint.core.freshness import current_figures
from samepoint.core.run import Run
from samepoint.judging.job import carry_out_here
from samepoint.report.summary import Tabulation, Work
from samepoint.storage import stored


def run_to_the_end(run: Run) -> tuple[Tabulation, Work]:
    run.make_plan(writes=True)
    return carry_out(run)


def carry_out(run: Run) -> tuple[Tabulation, Work]:
    """The plan of a run that has one."""
    plan, scratch, is_current = run.plan, run.scratch, current_figures(run) is not None
    stale = cells.begin(run, scratch / PLAN, plan.stale).stale
    asking.store_verdicts(run, carry_out_here(asking.give_orders(run, stale, jobs_run_here=True)))
    cells.list_verdicts(run, stale, scratch / VERDICTS)
    stored.write(scratch / WORK, account_for_the_work(run))
    verdicts = stored.read(cells.Verdicts, scratch / VERDICTS)
    for cell in (cell for cell in plan.inputs.batch.cells if cell.name in stale):
        paths = cells.CellFiles.of(cell)
        cells.extract_pairs(run, cell.path, Graded.of(cell.path), paths.pairs)
        cells.collect_verdicts(cell.name, paths.pairs, verdicts, paths.judged)
        cells.score_cell(run, cell, paths)
    cells.save_state(run)
    if not is_current:
        outputs.tabulate(
            run, {}, plan.inputs.answers, {name: run.results / name for name in outputs.FILES}, scratch / FIGURES
        )
    return outputs.summarise(scratch / FIGURES, scratch / WORK, run.results / SUMMARY, run.results / BRIEF)
