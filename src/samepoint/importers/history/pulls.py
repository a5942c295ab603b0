"""Pull requests as a source gives them, before a commit is chosen for each."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from samepoint.records import Thread


class Remark(NamedTuple):
    """A person's comment, on the commit that they read."""

    commit: str
    thread: Thread


@dataclass
class Pull:
    task: str
    clone: Path | None
    title: str = ""
    # For each commit that was reviewed, in the order of the comments, what can be its base. The best comes first.
    bases: dict[str, list[str]] = field(default_factory=dict)
    remarks: list[Remark] = field(default_factory=list)
    head: str | None = None  # the last commit before the merge


MergedPulls = list[Pull]
