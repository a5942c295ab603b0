"""The steps in the order of the rules, without Snakemake: a run in milliseconds, for the many small cases."""

import asyncio
from pathlib import Path
from types import SimpleNamespace

from batches import Batch

from samepoint import steps
from samepoint.judging.job import carry_out
from samepoint.judging.order import read_order, write_receipt
from samepoint.settings import load_settings
from samepoint.steps.run import Run
from samepoint.steps.summary import gather_results


def _open(batch, config):
    host = SimpleNamespace(writes=True, force_all=False, runs_jobs_here=True)
    host.use_threads = host.always_build = lambda *_: None
    return Run(load_settings({"batch": batch.root if isinstance(batch, Batch) else batch, **config}, Path.cwd()), host)


class InProcess:
    def __init__(self, defaults):
        self.defaults = defaults

    def __call__(self, batch, with_report=False, **config):
        """Returns the summary; `results` then holds the long tables."""
        run = _open(batch, self.defaults | config)
        try:
            stale = [alias for alias, cell in run.cells.items() if cell.name in run.plan.stale]
            Path(run.scratch("")).mkdir(parents=True)
            steps.plan_run(run, run.scratch("plan.json"))
            for alias in stale:
                steps.extract_pairs(run, alias)
            steps.list_questions(run, run.scratch("orders.jsonl"))
            asyncio.run(self._judge(run))
            steps.store_verdicts(run, run.receipts(), run.scratch("stored"))
            for alias in stale:
                steps.collect_verdicts(run, alias)
                steps.score_cell(run, alias)
            for step in (
                steps.tabulate,
                steps.calibrate,
                steps.compare,
                *[steps.report] * with_report,
                steps.summarise,
            ):
                step(run)
            self.results = gather_results(run)
            return self.results.summary
        finally:
            # What the end of the process would do.
            run.steps_done.append("store")
            for held in filter(None, (run.journal, run._lock)):
                held.close()

    @staticmethod
    async def _judge(run):
        orders = [read_order(Path(run.scratch("orders.jsonl")), shard) for shard in range(run.plan.shards)]
        for receipt, stop in zip(run.receipts(), await asyncio.gather(*map(carry_out, orders)), strict=True):
            write_receipt(Path(receipt), stop)

    def target(self, step, batch, **config):
        step(_open(batch, self.defaults | config))
