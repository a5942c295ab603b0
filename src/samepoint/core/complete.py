"""The steps in the order of the rules, for a run with no Snakemake."""

from samepoint.batch.layout import BRIEF, HITS, JUDGED, PAIRS, PLAN, SUMMARY
from samepoint.core import asking, cells, outputs
from samepoint.core.run import Run
from samepoint.judging.job import carry_out_here


def run_to_the_end(run: Run) -> None:
    plan = run.make_plan(writes=True)
    work = cells.begin(run, run.scratch / PLAN, plan.stale)
    receipts = carry_out_here(asking.give_orders(run, work.stale, jobs_run_here=True))
    asking.store_verdicts(run, receipts)
    write_everything(run)


def write_everything(run: Run) -> None:
    """All that follows the verdicts."""
    names = outputs.outdated(run)
    for cell in run.plan.inputs.batch.cells:
        if cell.name in run.plan.stale:
            pairs = cells.write_pairs(run, cell, cell.path / PAIRS)
            cells.write_hits(run, cell, cells.write_verdicts(run, pairs, cell.path / JUDGED), cell.path / HITS)
    cells.save_state(run)
    outputs.write_files(run, {name: run.results / name for name in names})
    outputs.write_summary(run, run.results / SUMMARY, run.results / BRIEF)
