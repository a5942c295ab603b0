"""One replay: the steps before and after its jobs."""

import contextlib
import fcntl
import shutil
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from pathlib import Path
from typing import IO

from samepoint.batch.benchmark import RELEASES, Releases, Replayed
from samepoint.batch.gold import GoldShelf
from samepoint.batch.lock import wait_for_reviewers
from samepoint.batch.trees import opened_trees
from samepoint.errors import Refusal
from samepoint.importers.replayed_cells import grade_again, threads_of
from samepoint.replaying import job
from samepoint.replaying.cells import Attempt, is_finished, last_ending, take_in
from samepoint.replaying.job import ALIVE, ORDERS, RECEIPTS, REPLAY, OrderedReview, ReplayOrders, ReviewReceipt
from samepoint.replaying.plan import ReplayPlan, plan_replay
from samepoint.replaying.release_files import folder_digest
from samepoint.replaying.result import ReplayResult, result_of
from samepoint.settings import Settings
from samepoint.storage import files, stored


class Replay:
    """For a caller that holds the batch's lock. Every refusal comes as it is made."""

    def __init__(self, settings: Settings) -> None:
        batch = self.batch = settings.batch
        wait_for_reviewers(batch)
        self.shelf = GoldShelf(batch)
        self.plan = plan_replay(settings)
        self._recovered = self.plan.answered
        for review in self._recovered:
            if ended := last_ending(batch / review.cell):
                take_in(batch, review, self.plan.benchmark.changes[review.task], ended, self.shelf)
        if self._recovered:
            self.plan = plan_replay(settings)
        _check_the_batch(self.plan, self.shelf)
        stored.write(batch / RELEASES, self.plan.ledger)
        shutil.rmtree(batch / REPLAY, ignore_errors=True)
        self._seen: dict[str, ReviewReceipt] = {}
        self._alive: IO[bytes] | None = None

    def give_orders(self, path: Path) -> None:
        plan = self.plan
        (self.batch / REPLAY).mkdir(parents=True, exist_ok=True)
        self._alive = (self.batch / ALIVE).open("a+b")
        fcntl.flock(self._alive, fcntl.LOCK_EX)
        working = {review.release.arm for review in plan.wanted if is_finished(self.batch / review.cell)}

        def order(review: Replayed) -> OrderedReview:
            is_a_retry = review.cell in plan.failed_before and review.release.arm in working
            change = plan.benchmark.changes[review.task]
            return OrderedReview(review.task, review.release.arm, review.rep, change, is_a_retry)

        releases = {release.arm: replace(release, begun=frozenset()) for release in plan.releases}
        stored.write(path, ReplayOrders(plan.reviewers, releases, {one.cell: order(one) for one in plan.to_start}))

    def stop(self) -> None:
        """Each supervisor watches the lock, and ends its reviewer."""
        if self._alive:
            self._alive.close()
            with contextlib.suppress(Refusal, OSError):
                wait_for_reviewers(self.batch)

    def attempts(self) -> list[Attempt]:
        """Those that have ended so far."""
        for path in (self.batch / RECEIPTS).glob("[!.]*.json"):
            if path.name not in self._seen:
                self._seen[path.name] = stored.read(ReviewReceipt, path)
        return [receipt.attempt for receipt in list(self._seen.values()) if receipt.attempt]

    def finish(self, receipts: list[Path]) -> ReplayResult:
        self.stop()
        if arms := {review.release.arm for review in (*self.plan.to_start, *self._recovered)}:
            grade_again(self.batch, [review.cell for review in self.plan.wanted if review.release.arm in arms])
        self._record_folders_read()
        return result_of(self.plan, {path.stem: stored.read(ReviewReceipt, path) for path in receipts})

    def _record_folders_read(self) -> None:
        """A folder of prompts makes a release, and one of logs must not. Only a run tells them apart."""
        ran = {review.release.arm: self.plan.reviewers[review.release.arm] for review in self.plan.to_start}
        releases = list(self.plan.ledger.releases)
        for index, release in enumerate(releases):
            if reviewer := ran.get(release.arm):
                now = {name: folder_digest(reviewer.here / name) for name in reviewer.folders}
                releases[index] = replace(release, reads=tuple(sorted(now.items() & reviewer.folders.items())))
        stored.write(self.batch / RELEASES, Releases(tuple(releases)))

    def carry_out(self, jobs: int) -> ReplayResult:
        """With no Snakemake."""
        self.give_orders(self.batch / ORDERS)
        orders = stored.read(ReplayOrders, self.batch / ORDERS)

        def review(cell: str) -> Path:
            stored.write(path := job.receipt_path(self.batch, cell), job.review(self.batch, orders, cell, self.shelf))
            return path

        with self._stopping(jobs) as pool:
            receipts = list(pool.map(review, orders.reviews))
        return self.finish(receipts)

    @contextlib.contextmanager
    def _stopping(self, jobs: int) -> Iterator[ThreadPoolExecutor]:
        with ThreadPoolExecutor(jobs) as pool:
            try:
                yield pool
            except BaseException:
                pool.shutdown(wait=False, cancel_futures=True)
                self.stop()
                raise


def _check_the_batch(plan: ReplayPlan, shelf: GoldShelf) -> None:
    """Find now what would keep an answer from being saved."""
    tasks = sorted({review.task for review in plan.to_start})
    for task in tasks:
        threads_of(shelf, plan.batch, task)
    for review in plan.to_start:
        files.check_writable(plan.batch / review.cell / "result.json")
    if tasks:
        changes = [plan.benchmark.changes[task] for task in tasks]
        with opened_trees(plan.batch) as trees:
            if trees.lacks([tree for change in changes for tree in (change.before, change.after)]):
                raise Refusal(f"{plan.batch}: lacks some of its code. Import its history again, with --clone PATH.")
