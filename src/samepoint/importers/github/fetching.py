"""Fetch the pull requests that were merged in some days. Each is saved as it comes, so a stop costs nothing."""

import asyncio
import contextlib
import sys
import time
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from datetime import date, datetime
from pathlib import Path
from typing import NamedTuple

from rich.progress import Progress

from samepoint.batch.layout import SAVED_PULLS
from samepoint.batch.lock import lock_batch
from samepoint.errors import Refusal
from samepoint.importers.github.bodies import places_in
from samepoint.importers.github.client import IN_FLIGHT, Client, NoAnswer, NoSuchFile, connect
from samepoint.importers.github.records import Activity, Posted, PullListing, task_of, trimmed
from samepoint.importers.github.saved import LaterDiff, SavedPull, saved_path, take_in
from samepoint.importers.github.wanted import Wanted, is_named
from samepoint.importers.hunks import Place, later_diffs
from samepoint.progress import progress_bar
from samepoint.records import Json
from samepoint.storage import files, stored
from samepoint.wording import count, printable

_LISTS = ("pulls/{}/comments", "pulls/{}/reviews", "issues/{}/comments")
_A_DAY = 24 * 3600


class _MergedPull(NamedTuple):
    repository: str
    number: int
    listed: PullListing
    record: Json


def fetch(wanted: Wanted, activity: Activity) -> None:
    """In a thread with its own event loop, since the caller may be inside one."""
    repositories, days = wanted.repositories(), wanted.days()
    with progress_bar() as bar, contextlib.closing(asyncio.new_event_loop()) as loop, ThreadPoolExecutor(1) as pool:
        work = loop.create_task(_fetch(repositories, days, wanted, activity, bar))
        try:
            pool.submit(loop.run_until_complete, work).result()
        finally:
            loop.call_soon_threadsafe(work.cancel)
            pool.submit(loop.run_until_complete, loop.shutdown_asyncgens())  # the lists that were left half read


async def _fetch(
    repositories: Sequence[str], days: tuple[date, date], wanted: Wanted, activity: Activity, bar: Progress
) -> None:
    out, task = activity.imported.out, bar.add_task("Fetching pull requests", total=None)
    async with connect(lambda line: print(printable(line), file=sys.stderr, flush=True)) as client:
        pulls = [pull for repository in repositories for pull in await _merged(client, repository, *days)]
        if not pulls:
            raise Refusal(f"{', '.join(repositories)}: no pull request was merged in those days. Give other dates.")
        bar.update(task, total=len(pulls))
        out.mkdir(parents=True, exist_ok=True)
        with lock_batch(out), _refreshing(out, wanted.refresh) as stale_before:
            fetcher = _Fetcher(client, activity, stale_before, wanted.later_diffs)
            await fetcher.take_all(pulls, lambda: bar.advance(task))
    activity.imported.notes += fetcher.notes(len(pulls))


async def _merged(client: Client, repository: str, first: date, last: date) -> list[_MergedPull]:
    """GitHub has no filter by date, so the list is read from the latest update back to the first day."""
    route, records = f"/repos/{repository}/pulls?state=closed&sort=updated&direction=desc&per_page=100", []
    try:
        async for record in client.records(route):
            if _day(record["updated_at"]) < first:
                break
            records.append(_listed(repository, record, first, last))
        if len(records) >= 100:  # one that was updated meanwhile has moved to the first page
            again = client.records(route)
            records += [_listed(repository, await anext(again), first, last) for _ in range(100)]
    except NoAnswer as trouble:
        if trouble.status == 404:
            way_out = f"Check its name, and that the token in {client.variable} may read it."
            raise Refusal(f"--repo {repository}: {client.base_url} knows no such repository. {way_out}") from None
        raise _stopped(client, repository, trouble) from None
    except (LookupError, TypeError, ValueError, StopAsyncIteration):
        raise Refusal(f"{client.base_url}: does not answer as GitHub's API does. Check GITHUB_API_URL.") from None
    return [pull for _, pull in sorted({pull.number: pull for pull in records if pull}.items())]


def _listed(repository: str, record: Json, first: date, last: date) -> _MergedPull | None:
    if not record["merged_at"] or not first <= _day(record["merged_at"]) <= last:
        return None
    base = (record.get("base") or {}).get("sha")
    listed = PullListing(str(record.get("title") or ""), record["head"]["sha"], base, record.get("merge_commit_sha"))
    return _MergedPull(repository, int(record["number"]), listed, trimmed(record | {"body": ""}))


def _day(timestamp: str) -> date:
    return datetime.fromisoformat(timestamp).date()


def _stopped(client: Client, what: str, trouble: NoAnswer) -> Refusal:
    is_refused = trouble.status is not None and trouble.status < 429
    way_out = f"Check the token in {client.variable}, then run" if is_refused else "When GitHub is well again, run"
    way_out = "That is a rate limit, and it has lasted. In an hour, run" if trouble.is_a_limit else way_out
    return Refusal(f"{what}: {client.base_url} gave {trouble}. {way_out} the same command: what was fetched is saved.")


@contextlib.contextmanager
def _refreshing(out: Path, refresh: bool) -> Iterator[float]:
    """The time before which a saved pull request is stale. A refresh that was stopped within a day goes on."""
    if not refresh:
        yield 0.0
        return
    began = out / SAVED_PULLS / "refresh-began"
    if not began.exists() or time.time() - began.stat().st_mtime > _A_DAY:
        files.write(began, "")
    yield began.stat().st_mtime
    began.unlink()


class _Fetcher:
    def __init__(self, client: Client, activity: Activity, stale_before: float, with_later_diffs: bool) -> None:
        self._client, self._activity, self._stale_before = client, activity, stale_before
        self._with_later_diffs = with_later_diffs
        self._fetched = 0
        self._unread_files: list[str] = []  # why

    async def take_all(self, pulls: Sequence[_MergedPull], advance: Callable[[], None]) -> None:
        queue = iter(pulls)

        async def work() -> None:
            for pull in queue:
                await self._take(pull)
                advance()

        try:
            async with asyncio.TaskGroup() as workers:
                for _ in range(IN_FLIGHT):
                    workers.create_task(work())
        except ExceptionGroup as troubles:
            raise troubles.exceptions[0] from None
        # They came in any order, and the batch must not depend on that.
        self._activity.posts = dict(sorted(self._activity.posts.items(), key=lambda entry: entry[1].task))

    def notes(self, pulls: int) -> list[str]:
        notes = [f"Fetched {count(self._fetched, 'pull request')}."]
        if saved := pulls - self._fetched:
            notes[0] += f" {saved:,} more were saved before; --refresh fetches those again, for later reactions."
        if self._unread_files:
            notes.append(
                f"The later change is unknown in {count(len(self._unread_files), 'file')} ({self._unread_files[0]}). "
                f"Check that the token in {self._client.variable} may read contents. Importing again asks for those."
            )
        return notes

    async def _take(self, pull: _MergedPull) -> None:
        path = saved_path(self._activity.imported.out, pull.repository, pull.number)
        saved = _read_saved(path)
        try:
            if saved is None or saved.fetched < self._stale_before:
                # A merged pull request's commits stay as they are, so its known diffs do too.
                known = [later for later in saved.later_diffs if later.diff is not None] if saved else []
                saved = SavedPull(await self._records(pull), known, time.time())
                posts = take_in(saved, path, self._activity)  # first, since it refuses a record of the wrong shape
                stored.write_lines(path, [saved])
                self._fetched += 1
            else:
                posts = take_in(saved, path, self._activity)
            self._activity.listed[task_of(pull.record)] = pull.listed
            if self._with_later_diffs:
                await self._add_later_diffs(pull, posts, saved, path)
        except NoAnswer as trouble:
            raise _stopped(self._client, f"{pull.repository}#{pull.number}", trouble) from None

    async def _records(self, pull: _MergedPull) -> list[Json]:
        routes = (f"/repos/{pull.repository}/{route.format(pull.number)}?per_page=100" for route in _LISTS)
        return [pull.record, *[trimmed(one) for route in routes async for one in self._client.records(route)]]

    async def _add_later_diffs(self, pull: _MergedPull, posts: Sequence[Posted], saved: SavedPull, path: Path) -> None:
        known = {later.place for later in saved.later_diffs}
        by_file: dict[str, dict[Place, None]] = defaultdict(dict)
        bots = self._activity.imported.habits.bot
        for post in (post for post in posts if post.user.is_bot or is_named(post.user.login, bots)):
            for place in (place for place in places_in(post) if place not in known):
                by_file[place.file][place] = None
        diffs: dict[Place, str | None] = {}
        try:
            for file, places in by_file.items():
                diffs |= await self._later_diffs(pull, file, list(places))
        finally:
            if diffs:
                added = [LaterDiff(*place, diff) for place, diff in diffs.items()]
                stored.write_lines(path, [replace(saved, later_diffs=[*saved.later_diffs, *added])])
        self._activity.later_diffs |= {(posts[0].task, place): diff for place, diff in diffs.items()}

    async def _later_diffs(self, pull: _MergedPull, file: str, places: Sequence[Place]) -> dict[Place, str | None]:
        diffs: dict[Place, str | None] = {place: "" for place in places if place.commit == pull.listed.head}
        commits = list(dict.fromkeys(place.commit for place in places if place not in diffs))
        versions: dict[str, str | None] = {}
        try:
            for commit in [pull.listed.head, *commits] if commits else ():
                with contextlib.suppress(NoSuchFile):
                    versions[commit] = await self._client.file_at(pull.repository, file, commit)
        except NoAnswer as trouble:
            if trouble.status in (None, 401) or trouble.is_a_limit:
                raise
            self._unread_files.append(str(trouble))
            return diffs
        if commits and not versions:  # so nothing shows that the token may read it, and nothing is saved
            self._unread_files.append("not found at any commit")
            return diffs
        for commit in commits:
            own = [place for place in places if place.commit == commit]
            before, after = versions.get(commit), versions.get(pull.listed.head)
            found = [None] * len(own) if before is None or after is None else later_diffs(before, after, own)
            diffs |= dict(zip(own, found, strict=True))
        return diffs


def _read_saved(path: Path) -> SavedPull | None:
    """One that is damaged is fetched again."""
    with contextlib.suppress(files.Unreadable):
        return stored.read(SavedPull, path)
    return None
