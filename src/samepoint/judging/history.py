"""What a batch's journals say, read together."""

import contextlib
import json
import math
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from samepoint.judging.duties import Duty
from samepoint.judging.identity import JudgeId
from samepoint.judging.journal import (
    JUDGE_FILE,
    Entry,
    Header,
    Submission,
    read_header,
    run_of,
    verdicts_folder,
)
from samepoint.judging.requests import Slot, shape_of
from samepoint.records import Outcome
from samepoint.storage import files, stored

RUNS_BEFORE_REST = 2


class History:
    """One judge's or rater's journals."""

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
        if entry.answered:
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
                    stored.check_version(Header, record, path)
                elif record["kind"] in ("intended", "submitted", "closed"):
                    yield stored.parse(Submission, record)
                else:
                    yield stored.parse(Entry, record)
            except (ValueError, TypeError, KeyError, RecursionError):
                damaged.append(number)
        if damaged:
            self.damage.append(f"{path}: skipped {len(damaged)} damaged line(s), the first being line {damaged[0]}.")

    def outcome(self, slot: Slot, duty: Duty) -> Outcome:
        entry = self.verdicts.get(slot.key)
        if entry and entry.answers:
            answer = entry.answers[slot.answer - 1]
            return Outcome(answer.label_of(slot.choice), answer.reason, model=entry.model)
        if entry:
            return Outcome(entry.label, entry.reason, model=entry.model)
        if setback := self.last_setback(slot.key):
            return Outcome(error=setback.error)
        return Outcome(error=f"not {duty.done}: no run has asked this {duty.subject} yet", awaits=True)

    def last_setback(self, key: str) -> Entry | None:
        """A reply with no verdict tells more than a failed call."""
        setbacks = [entry for _, entry in self._setbacks.get(key, ())]
        return max(reversed(setbacks), key=lambda entry: entry.kind == "reply", default=None)

    def keeps_the_limit(self) -> bool:
        """Whether the server has replied, and in its latest run never past max_tokens."""
        replies = defaultdict(list)
        for path, entries in self.journals.items():
            for entry in entries:
                if entry.kind == "reply" and entry.source != "cache":
                    replies[run_of(path)].append(entry)
        return bool(replies) and not any(entry.overran for entry in replies[max(replies)])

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
        return [replace(one, keys=tuple(k for k in one.keys if (one.token, k) not in collected)) for one in waiting]

    @property
    def was_paid(self) -> bool:
        """Whether it has given a verdict, or a batch with some waits at the provider."""
        return bool(self.verdicts or self.open_submissions())

    def entries(self, run: str | None = None) -> list[Entry]:
        return [entry for path, entries in self.journals.items() if run in (None, run_of(path)) for entry in entries]

    def usd_per_1000(self) -> float | None:
        """What its verdicts cost when first paid for, with the replies that gave none."""
        costs = [entry.usd for entry in self.entries() if entry.kind == "reply"]
        if not self.verdicts or None in costs:
            return None
        return 1000 * sum(cost or 0 for cost in costs) / sum(math.prod(shape_of(key)) for key in self.verdicts)

    def judge(self) -> JudgeId | None:
        """From judge.json, or from a journal's header if that is damaged."""
        with contextlib.suppress(files.Unreadable):
            return stored.read(JudgeId, self.folder / JUDGE_FILE)
        headers = (read_header(path) for path in self.journals if path.is_file())
        return next((header.judge for header in headers if header), None)


def read_histories(batch: Path) -> dict[str, History]:
    """Every judge's history, by the judge's digest."""
    return {folder.name: History(folder) for folder in sorted(verdicts_folder(batch).glob("*")) if folder.is_dir()}
