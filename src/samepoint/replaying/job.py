"""One job of the rule `review`. It may be on another machine, so it learns all from the replay's files."""

import contextlib
import fcntl
import json
import secrets
import shutil
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from samepoint.batch.benchmark import Change, Release, Replayed
from samepoint.batch.gold import GoldShelf
from samepoint.batch.layout import SCRATCH
from samepoint.batch.lock import is_locked
from samepoint.errors import Stopped
from samepoint.replaying.cells import Attempt, is_finished, last_ending, take_in
from samepoint.replaying.reviewers import Reviewer
from samepoint.replaying.running import end_session
from samepoint.replaying.supervisor import WAS_STOPPED, Brief, Ended
from samepoint.schemas import PIPELINE

REPLAY = f"{SCRATCH}/replay"
ORDERS, RECEIPTS, ALIVE = f"{REPLAY}/orders.json", f"{REPLAY}/receipts", f"{REPLAY}/alive"
FIRST_FAILURES = 5  # after which a reviewer with no success starts no more

_PYTHON = sys.executable  # before the host shortens it


@dataclass(frozen=True)
class OrderedReview:
    task: str
    arm: str
    rep: int
    change: Change
    is_a_retry: bool  # of a release that is known to work, so its failing again says nothing of the others


@dataclass(frozen=True)
class ReplayOrders:
    """run/replay/orders.json."""

    reviewers: dict[str, Reviewer]  # this and the next are by arm
    releases: dict[str, Release]
    reviews: dict[str, OrderedReview]  # by cell
    schema_version: Literal["samepoint_replay_orders.v1"] = "samepoint_replay_orders.v1"


@dataclass(frozen=True)
class ReviewReceipt:
    """run/replay/receipts/CELL.json. With no attempt, its reviewer had been given up."""

    attempt: Attempt | None
    schema_version: Literal["samepoint_review_receipt.v1"] = "samepoint_review_receipt.v1"


def receipt_path(batch: Path, cell: str) -> Path:
    return batch / RECEIPTS / f"{cell}.json"


def review(batch: Path, orders: ReplayOrders, cell: str, shelf: GoldShelf) -> ReviewReceipt:
    order, folder = orders.reviews[cell], batch / cell
    record = _TrackRecord(batch / REPLAY / order.arm)
    if not order.is_a_retry and record.is_hopeless():
        return ReviewReceipt(None)
    with record.starting(cell):
        if is_finished(folder):  # by a cluster job that an earlier replay had left in the queue
            return ReviewReceipt(Attempt())
        ended = _supervised(batch, cell, order.change, orders.reviewers[order.arm])
        attempt = take_in(
            batch, Replayed(cell, order.task, orders.releases[order.arm], order.rep), order.change, ended, shelf
        )
        if not (attempt.failure and order.is_a_retry):
            record.note(cell, succeeded=not attempt.failure)
    return ReviewReceipt(attempt)


class _TrackRecord:
    """How one release's reviews have fared in this replay. Jobs share nothing but files."""

    def __init__(self, folder: Path) -> None:
        self._folder, self._works = folder, folder / "works"
        folder.mkdir(exist_ok=True)

    @contextlib.contextmanager
    def starting(self, cell: str) -> Iterator[None]:
        with (self._folder / f"{cell}.started").open("a+b") as file:
            fcntl.flock(file, fcntl.LOCK_EX)
            yield

    def note(self, cell: str, succeeded: bool) -> None:
        (self._works if succeeded else self._folder / f"{cell}.failed").touch()

    def is_hopeless(self) -> bool:
        """A failure is often quicker than a review, so those that are under way are awaited."""
        if self._works.exists() or len(list(self._folder.glob("*.failed"))) < FIRST_FAILURES:
            return False
        while not self._works.exists() and any(map(is_locked, self._folder.glob("*.started"))):
            time.sleep(0.2)
        return not self._works.exists()


def _supervised(batch: Path, cell: str, change: Change, reviewer: Reviewer) -> Ended:
    entry = reviewer.entry
    brief = Brief(
        cell=str(batch / cell),
        alive=str(batch / ALIVE),
        scratch=f"review-{secrets.token_hex(6)}-",
        before=change.before,
        after=change.after,
        title=change.title,
        here=str(reviewer.here),
        program=reviewer.program,
        words=reviewer.words,
        made_of=reviewer.made_of,
        env=entry.env,
        timeout=entry.timeout,
        exit_codes=entry.exit_codes,
    )
    command = [_PYTHON, "-P", str(PIPELINE / "scripts" / "review.py")]
    with subprocess.Popen(
        command, stdin=subprocess.PIPE, stderr=subprocess.PIPE, cwd="/", start_new_session=True
    ) as job:
        _, said = job.communicate(json.dumps(brief).encode())
    if job.returncode == 0 and (ended := last_ending(batch / cell)):
        return ended
    if job.returncode != WAS_STOPPED:
        end_session(job.pid)
        for scratch in Path(tempfile.gettempdir()).glob(f"{brief.scratch}*"):
            shutil.rmtree(scratch, ignore_errors=True)
    cause = said.decode(errors="replace").strip().rpartition("\n")[2] or "it was stopped"
    raise Stopped(f"{batch / cell}: its review could not be finished ({cause}). Run the same command to go on.")
