"""`samepoint report`: the batch's last run once more, for new labels and ratings. It never makes a call."""

from dataclasses import replace
from pathlib import Path

from samepoint.batch.last_run import last_run
from samepoint.batch.layout import RESULTS, SUMMARY
from samepoint.core.complete import carry_out
from samepoint.core.pending import in_words
from samepoint.core.run import Run
from samepoint.core.state import STATE_FILE
from samepoint.errors import Refusal, Stopped
from samepoint.judging.judges import HostedKind, kind_of
from samepoint.report.summary import Tabulation, Work
from samepoint.settings import Settings, load_settings


def report_again(batch: Path, program: str) -> tuple[Tabulation, Work]:
    """Raises Stopped, and writes nothing, if something awaits a call."""
    with Run(_as_last_time(batch), program) as run:
        plan = run.make_plan(writes=True, calls=False)
        if plan.shards:
            awaiting = in_words(plan.count([one.open_keys() for one in plan.pending])) or "a submitted batch"
            raise Stopped(
                f"{batch}: has {awaiting} still to ask, and this makes no call. Run: {run.settings.command(program)}"
            )
        return carry_out(run)


def _as_last_time(batch: Path) -> Settings:
    last = last_run(batch)
    if last.scope is None and (batch / STATE_FILE).exists():
        raise Refusal(
            f"{batch / RESULTS / SUMMARY}: is gone, and the last run's settings with it. Run the batch again."
        )
    settings = load_settings({**last.given, "batch": batch}, batch)
    kinds = {kind for name in settings.model_names if isinstance(kind := kind_of(name), HostedKind)}
    if len(kinds) != 1:  # several providers have their addresses in variables
        return settings
    # A model's address is part of its name in the journals. It stays out of `given`, and so out of every command.
    return replace(settings, base_url=last.address or kinds.pop().default_address)
