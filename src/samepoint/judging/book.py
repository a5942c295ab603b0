"""What a batch's journals say, read together."""

import json
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, fields, replace
from pathlib import Path

from samepoint import files, schemas
from samepoint.judging.identity import JudgeId
from samepoint.judging.journal import (
    JOURNAL_VERSION,
    JUDGE_FILE,
    Entry,
    Submission,
    read_header,
    run_of,
    verdicts_folder,
)
from samepoint.judging.prompt import Question
from samepoint.records import LABELS, Json, Outcome, Pair

RUNS_BEFORE_REST = 2

_TEXT, _COUNT = (str, type(None)), (int, type(None))
_ENTRY_TYPES = {"key": str, "reason": _TEXT, "error": _TEXT, "model": _TEXT, "submission": _TEXT, "max_tokens": int}
_ENTRY_TYPES |= {"input_tokens": _COUNT, "output_tokens": _COUNT, "usd": (float, int, type(None))}


@dataclass
class Spend:
    calls: int = 0
    priced_usd: float = 0.0
    priced_calls: int = 0
    unpriced_calls: int = 0
    lost_calls: int = 0
    lost_usd: float = 0.0  # the most that the lost calls can have cost

    @classmethod
    def of(cls, entries: Iterable[Entry]) -> "Spend":
        spend = cls()
        for entry in entries:
            if entry.source == "cache":
                continue
            spend.calls += 1
            if entry.kind == "lost":
                spend.lost_calls += 1
                spend.lost_usd += entry.usd or 0.0
            elif entry.kind == "reply":
                spend.priced_calls += entry.usd is not None
                spend.unpriced_calls += entry.usd is None
                spend.priced_usd += entry.usd or 0.0
        return spend

    @property
    def usd(self) -> float | None:
        """Null where there were replies and none had a price."""
        return None if self.unpriced_calls and not self.priced_calls else round(self.priced_usd, 6)

    def as_keys(self) -> Json:
        """As summary.json has it."""
        known = {"calls": self.calls, "spent_usd": self.usd, "unpriced_calls": self.unpriced_calls}
        unknown_usd = None if self.lost_calls and not self.lost_usd else round(self.lost_usd, 6)
        return {**known, "unknown_calls": self.lost_calls, "unknown_usd": unknown_usd}


def parse_entry(record: object) -> Entry:
    """Raises TypeError or ValueError for anything but a sound entry."""
    if not isinstance(record, dict):
        raise TypeError("not an object")
    entry = Entry(**{field.name: record[field.name] for field in fields(Entry) if field.name in record})
    sound = (
        entry.kind in ("reply", "failure", "lost")
        and all(isinstance(getattr(entry, name), kinds) for name, kinds in _ENTRY_TYPES.items())  # type: ignore[arg-type]
        and 0 <= (entry.usd or 0) < 1e9
        and (entry.error is not None if entry.label is None else entry.label in LABELS and entry.reason is not None)
    )
    if not sound:
        raise ValueError("not an entry")
    return entry


class Book:
    """One judge's journals."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.journals: dict[Path, list[Entry]] = {}
        self.verdicts: dict[str, Entry] = {}
        self.damage: list[str] = []
        self._setbacks: dict[str, list[tuple[str, Entry]]] = defaultdict(list)
        self._submissions: dict[str, Submission] = {}
        self._closed: set[str] = set()
        self.refresh()

    def refresh(self) -> None:
        """Take in the journals that were not there before."""
        for path in sorted(set(self.folder.glob("*.jsonl")) - self.journals.keys()):
            self.journals[path] = []
            for record in self._read(path):
                if isinstance(record, Entry):
                    self.journals[path].append(record)
                    self.add(record, run_of(path))
                elif record.kind == "closed":
                    self._closed.add(record.token)
                else:
                    self._submissions[record.token] = record

    def add(self, entry: Entry, run: str) -> None:
        if entry.label:
            self.verdicts.setdefault(entry.key, entry)
        else:
            self._setbacks[entry.key].append((run, entry))

    def _read(self, path: Path) -> Iterator[Entry | Submission]:
        damaged = []
        try:
            lines = path.read_bytes().splitlines()
        except IsADirectoryError:
            lines = [b"?"]
        for number, line in enumerate(lines, 1):
            try:
                record = json.loads(line)
                if record["kind"] == "header":
                    schemas.check_version(record, JOURNAL_VERSION, path)
                elif record["kind"] in ("intended", "submitted", "closed"):
                    yield Submission(**record)
                else:
                    yield parse_entry(record)
            except (ValueError, TypeError, KeyError, RecursionError):
                damaged.append(number)
        if damaged:
            self.damage.append(f"{path}: skipped {len(damaged)} damaged line(s), the first being line {damaged[0]}.")

    def outcome(self, pair: Pair) -> Outcome:
        if pair.problem:
            return Outcome(error=f"not judged: {pair.problem}")
        key = Question.about(pair).key
        if verdict := self.verdicts.get(key):
            return Outcome(verdict.label, verdict.reason, model=verdict.model)
        if setbacks := self._setbacks.get(key):
            blanks = [entry for _, entry in setbacks if entry.kind == "reply"]
            return Outcome(error=(blanks[-1] if blanks else setbacks[-1][1]).error)
        return Outcome(error="not judged: no run has asked this pair yet")

    def had_setback(self, key: str) -> bool:
        return key in self._setbacks

    def gave_no_verdict(self, key: str) -> bool:
        return any(entry.kind == "reply" for _, entry in self._setbacks.get(key, ()))

    def rests(self, key: str, max_tokens: int) -> bool:
        setbacks = self._setbacks.get(key, ())
        runs = {run for run, entry in setbacks if entry.kind == "reply" and entry.max_tokens >= max_tokens}
        return len(runs) >= RUNS_BEFORE_REST

    def open_submissions(self) -> list[Submission]:
        """The provider's batches that are still to collect, each with the keys not yet journalled from it."""
        waiting = [submission for token, submission in self._submissions.items() if token not in self._closed]
        collected = {(entry.submission, entry.key) for entry in self.entries()} if waiting else set()
        return [replace(one, keys=[key for key in one.keys if (one.token, key) not in collected]) for one in waiting]

    def entries(self, run: str | None = None) -> list[Entry]:
        return [entry for path, entries in self.journals.items() if run in (None, run_of(path)) for entry in entries]

    def judge(self) -> JudgeId | None:
        """From judge.json, or from a journal's header if that is damaged."""
        try:
            descriptions = [files.read_json(self.folder / JUDGE_FILE)]
        except files.Unreadable:
            descriptions = []
        descriptions += [read_header(path).get("judge") for path in list(self.journals)[:3] if path.is_file()]
        for description in descriptions:
            try:
                return JudgeId(**{field.name: description[field.name] for field in fields(JudgeId)})
            except (TypeError, KeyError):
                continue
        return None


def read_books(batch: Path) -> dict[str, Book]:
    """Every judge's book, by the judge's digest."""
    return {folder.name: Book(folder) for folder in sorted(verdicts_folder(batch).glob("*")) if folder.is_dir()}
