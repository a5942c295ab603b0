"""Which reviews are selected, where the settings alone cannot tell."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from samepoint.batch.last_run import last_run
from samepoint.batch.scan import Batch
from samepoint.commands import names_in
from samepoint.errors import Refusal
from samepoint.settings import Settings, load_settings

_SELECTING = ("arms", "baseline", "models", "tasks", "skip_tasks", "since", "until")


def to_check(batch: Batch, since: str | None = None, until: str | None = None) -> Settings:
    """They select the reviews that people are asked about, as the last run did. Days that are given replace its own."""
    chosen: dict[str, Any] = {key: value for key, value in last_run(batch.root).given.items() if key in _SELECTING}
    if (since, until) != (None, None):
        chosen |= {"since": since, "until": until}
    if not set(names_in(chosen.get("arms", ""))) <= batch.arms:  # they have been renamed, or have left
        chosen.pop("arms", None)
    settings = informed(load_settings({**chosen, "batch": batch.root}, Path()), [batch])
    refuse_an_empty_period(settings, [batch])
    return settings


def informed(settings: Settings, batches: Sequence[Batch]) -> Settings:
    """Where batches differ, the first decides, which is the run's own."""
    latest = {name: release.arm for batch in reversed(batches) for name, release in batch.releases.latest.items()}
    releases = {release.arm for batch in batches for release in batch.releases.releases}
    days = {task: day for batch in reversed(batches) for task, day in batch.days.items()}
    return replace(settings, days=days, superseded=frozenset(releases - set(latest.values())))


def refuse_an_empty_period(settings: Settings, batches: Sequence[Batch]) -> None:
    tasks = {cell.task for batch in batches for cell in batch.finished}
    if not tasks or any(map(settings.is_in_period, tasks)):
        return
    if not (days := [settings.days[task] for task in tasks & settings.days.keys()]):
        raise Refusal(
            f"{settings.batch}: no pull request has a date. Import a column `date`, or leave out since and until."
        )
    raise Refusal(f"{settings.batch}: has no pull request in those days. Give days from {min(days)} to {max(days)}.")
