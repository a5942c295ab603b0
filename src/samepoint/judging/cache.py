"""Verdicts shared by all of a user's batches. Only the controlling process opens this."""

import contextlib
import json
import sqlite3
import time
from collections.abc import Iterable, Iterator
from dataclasses import replace
from pathlib import Path

import diskcache

from samepoint.errors import Refusal
from samepoint.judging.history import History
from samepoint.judging.identity import JudgeId
from samepoint.judging.journal import Entry, run_of
from samepoint.storage import files, stored

FOLDER = "verdicts-v1"


def rescue_folder(cache_dir: Path, judge: JudgeId) -> Path:
    """Where a job leaves the replies that it could not write to its journal."""
    return cache_dir / "rescued" / judge.digest


class VerdictCache:
    """Damage costs at most the damaged entries, and is told in `notes`."""

    def __init__(self, cache_dir: Path, judge: JudgeId, batch: Path) -> None:
        if cache_dir.is_relative_to(batch):
            raise Refusal(f"{cache_dir}: a cache inside a batch could come from anyone. Give a cache_dir outside it.")
        self.notes: set[str] = set()
        self._folder = cache_dir / FOLDER
        self._rescued = rescue_folder(cache_dir, judge)
        self._judge = judge.digest
        self._batch = batch

    def check_writable(self) -> None:
        try:
            files.check_writable(self._folder / diskcache.core.DBNAME)
        except Refusal:
            raise Refusal(f"{self._folder}: the cache cannot be written there. Give another cache_dir.") from None

    def look_up(self, keys: Iterable[str]) -> dict[str, Entry]:
        wanted = set(keys)
        found = {key: entry for key, entry in History(self._rescued).verdicts.items() if key in wanted}
        if wanted and self._folder.exists():
            with self._noting_trouble(), self._open() as cache:
                for key in wanted:
                    with self._noting_trouble():
                        if (value := cache.get(f"{self._judge}:{key}")) is not None:
                            found[key] = stored.parse(Entry, json.loads(value))
        return {key: replace(entry, key=key, source="cache") for key, entry in found.items() if entry.answered}

    def rescued(self, run: str) -> list[Entry]:
        return History(self._rescued).entries(run)

    def return_rescued(self, history: History) -> None:
        """Move replies that a full disk kept out of this batch's journals back beside them."""
        for path in self._rescued.glob("*.jsonl"):
            if history.folder / path.name in history.journals:
                files.write(history.folder / f"{path.stem}-rescued.jsonl", path.read_bytes())
                path.unlink()

    def announce(self, run: str) -> None:
        """Remember a run as this user's, so that its replies are stored even if it is killed before `store`."""
        with self._noting_trouble(), self._open_to_write() as cache:
            cache.set(self._run_key(run), "")

    def store(self, history: History) -> None:
        """Store the verdicts of announced runs. Replies that came with the batch stay out."""
        with self._noting_trouble(), self._open_to_write() as cache, cache.transact():
            for run in {run_of(path) for path in history.journals}:
                if cache.delete(self._run_key(run)):
                    for entry in history.entries(run):
                        if entry.answered and entry.source != "cache":
                            cache.set(f"{self._judge}:{entry.key}", stored.as_line(entry))

    def _run_key(self, run: str) -> str:
        return json.dumps([self._judge, str(self._batch), run])

    def _open(self) -> diskcache.Cache:
        # No WAL and no mmap, since homes are often on NFS. Text values are stored as they are, not pickled.
        return diskcache.Cache(
            str(self._folder), eviction_policy="none", cull_limit=0, sqlite_journal_mode="truncate", sqlite_mmap_size=0
        )

    def _open_to_write(self) -> diskcache.Cache:
        try:
            return self._open()
        except sqlite3.DatabaseError as error:
            if isinstance(error, sqlite3.OperationalError):  # full or read-only, not damaged
                raise
            aside = self._folder.rename(self._folder.with_name(f"{FOLDER}.damaged-{time.time_ns()}"))
            self.notes = {f"{self._folder}: the cache was damaged. It is now {aside.name}, and a new one is begun."}
            return self._open()

    @contextlib.contextmanager
    def _noting_trouble(self) -> Iterator[None]:
        try:
            yield
        except (sqlite3.Error, diskcache.Timeout, OSError) as error:
            self.notes.add(
                f"{self._folder}: the cache is damaged or cannot be used ({error}). Journals keep all replies."
            )
        except Exception:  # a damaged row can make diskcache or the JSON reader raise anything
            self.notes.add(f"{self._folder}: skipped damaged entries of the cache.")
