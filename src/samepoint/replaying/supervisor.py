"""The process that stands over one reviewer.

It has a session of its own, so it outlives a `kill -9` of the replay: it then ends the reviewer, or saves an answer
that has just come. There is one for each review, so it imports little.
"""

import contextlib
import fcntl
import json
import os
import re
import shutil
import signal
import sys
import tempfile
import threading
import time
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Literal, NamedTuple

from samepoint.batch.lock import REVIEWING, is_locked
from samepoint.batch.trees import TREES
from samepoint.replaying import running
from samepoint.replaying.workspace import Workspace, check_out
from samepoint.schemas import PIPELINE
from samepoint.storage import files
from samepoint.storage.git import GitFailed

RAW_ANSWER, LOG, ENDED = "raw_answer.txt", "review.log", "ended.json"  # in the cell
WAS_STOPPED = 3  # as an exit code

_ALWAYS_GIVEN = re.compile("PATH|HOME|USER|LOGNAME|SHELL|TZ|LANG|LANGUAGE|LC_[A-Z]+")
_SHORTEST_SECRET = 8


class Brief(NamedTuple):
    """All that a supervisor is told."""

    cell: str  # its folder
    alive: str  # a file that the replay keeps locked
    scratch: str  # how its folder's name begins
    before: str
    after: str
    title: str
    here: str
    program: str
    words: list[str]
    made_of: dict[str, str]
    env: list[str]
    timeout: float
    exit_codes: list[int]


@dataclass(frozen=True)
class Ended:
    """A replayed cell's ended.json: how its reviewer's latest start ended."""

    failure: str | None
    seconds: float | None = None
    workspace: str | None = None  # the answer's paths may begin with it
    schema_version: Literal["samepoint_ended.v1"] = "samepoint_ended.v1"


def main() -> None:
    brief, stopping = Brief(*json.load(sys.stdin)), threading.Event()
    for number in (signal.SIGTERM, signal.SIGINT, signal.SIGHUP):
        signal.signal(number, lambda *_: stopping.set())
    cell = Path(brief.cell)
    with (cell.parent / REVIEWING).open("a+b") as reviewing:
        fcntl.flock(reviewing, fcntl.LOCK_SH)
        with tempfile.TemporaryDirectory(prefix=brief.scratch, ignore_cleanup_errors=True) as scratch:
            ended = _review(brief, Path(scratch).resolve(), stopping) if is_locked(Path(brief.alive)) else None
            if ended:
                files.write(cell / ENDED, json.dumps(asdict(ended)) + "\n", durably=True)
    os._exit(0 if ended else WAS_STOPPED)


def _review(brief: Brief, scratch: Path, stopping: threading.Event) -> Ended | None:
    """None if it was stopped."""
    cell, out = Path(brief.cell), scratch / "answer.json"
    try:
        workspace = check_out(scratch, cell.parent / TREES, brief.before, brief.after, brief.title)
    except GitFailed as error:
        return None if stopping.is_set() else Ended(f"its change could not be checked out ({error})")
    if why := _why_another_release(brief):
        return Ended(why)
    if stopping.is_set() or not is_locked(Path(brief.alive)):
        return None
    began = time.monotonic()
    try:
        process = running.start(_command(brief, workspace, out), workspace.root, _variables(brief, scratch))
    except OSError as error:
        return Ended(f"{brief.program} could not be started ({error.strerror})")
    threading.Thread(target=_stop_with_the_replay, args=(brief.alive, stopping), daemon=True).start()
    uses_out = any("{out}" in word for word in brief.words)
    output = running.watch(process, brief.timeout, out if uses_out else None, stopping)
    seconds, log = round(time.monotonic() - began, 3), _without_secrets(bytes(output.log), brief)
    # A signal to a whole job reaches the reviewer too, and what it then writes is no review.
    was_stopped = output.exit_code is None or (stopping.is_set() and is_locked(Path(brief.alive)))
    if was_stopped and not output.cut_short:
        with contextlib.suppress(OSError):
            files.write(cell / LOG, log)
        return None
    files.write(cell / RAW_ANSWER, bytes(output.answer), durably=True)
    files.write(cell / LOG, log)
    return Ended(_failure(brief, output, log), seconds, str(workspace.root))


def _stop_with_the_replay(alive: str, stopping: threading.Event) -> None:
    """The kernel frees the lock when its holder dies, on whichever machine that is."""
    with contextlib.suppress(OSError), Path(alive).open("rb") as file:
        fcntl.flock(file, fcntl.LOCK_SH)
    stopping.set()


def _command(brief: Brief, workspace: Workspace, out: Path) -> list[str]:
    schema = shutil.copyfile(PIPELINE / "schemas/strict_answer.schema.json", out.with_name("schema.json"))
    values = {"{here}": brief.here, "{diff}": str(workspace.diff), "{out}": str(out), "{schema}": str(schema)}
    words = [brief.program]
    for word in brief.words[1:]:
        filled = re.sub(r"\{[a-z]+\}", lambda match: values.get(match[0], match[0]), word)
        words += workspace.changed if word == "{changed}" else [filled]
    return words


def _variables(brief: Brief, scratch: Path) -> dict[str, str]:
    (scratch / "tmp").mkdir()
    given = {name: value for name, value in os.environ.items() if name in brief.env or _ALWAYS_GIVEN.fullmatch(name)}
    return {"TMPDIR": str(scratch / "tmp"), **given}


def _without_secrets(log: bytes, brief: Brief) -> bytes:
    """A batch is often shared."""
    for name in brief.env:
        if len(value := os.environb.get(name.encode(), b"")) >= _SHORTEST_SECRET:
            log = log.replace(value, f"[{name}]".encode())
    return log


def _why_another_release(brief: Brief) -> str | None:
    for name, digest in brief.made_of.items():
        path = Path(brief.here, name)
        if not path.is_file() or files.digest_of(path) != digest:
            return f"{name} changed during the replay, so this would be another release"
    return None


def _failure(brief: Brief, output: running.Output, log: bytes) -> str | None:
    if output.cut_short:
        return output.cut_short
    if (code := output.exit_code or 0) not in brief.exit_codes:
        last_words = log[-2000:].decode(errors="replace").strip().rpartition("\n")[2][:160]
        how = f"exit code {code}" if code >= 0 else f"signal {-code}"
        return f"it ended with {how}" + (f", saying `{last_words}`" if last_words else "")
    return _why_another_release(brief)
