"""What the settings need to know of the batches before they can select reviews."""

from collections.abc import Sequence
from dataclasses import replace

from samepoint.batch.scan import Batch
from samepoint.settings import Settings


def informed(settings: Settings, batches: Sequence[Batch]) -> Settings:
    """Where batches differ, the first decides, which is the run's own."""
    latest = {name: release.arm for batch in reversed(batches) for name, release in batch.releases.latest.items()}
    releases = {release.arm for batch in batches for release in batch.releases.releases}
    return replace(settings, superseded=frozenset(releases - set(latest.values())))
