"""A job's journal: a file that only it appends to, locked while it lives."""

import json
import os
import socket
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Literal, get_args

from pydantic import Field

from samepoint.batch.layout import RESULTS
from samepoint.batch.lock import is_locked, try_lock
from samepoint.errors import Refusal
from samepoint.judging.identity import JudgeFile, JudgeId
from samepoint.judging.replies import NumberedAnswers, Problem
from samepoint.judging.requests import shape_of
from samepoint.records import Json, Verdict
from samepoint.storage import stored
from samepoint.storage.marks import OPTIONAL

JournalVersion = Literal["samepoint_journal.v1", "samepoint_journal.v2", "samepoint_journal.v3", "samepoint_journal.v4"]

JUDGE_FILE = "judge.json"
_TOKENS_OF_SLACK = 16  # some servers count their end marks beyond the limit
_OptionalText = Annotated[str | None, OPTIONAL]
_Tokens = Annotated[int | None, OPTIONAL]


@dataclass(frozen=True, slots=True)
class Header:
    """Opens a journal, and again whenever its job is restarted."""

    judge: JudgeId
    settings: Json
    host: str
    pid: int
    slurm_job: str | None
    kind: Literal["header"] = "header"
    schema_version: JournalVersion = "samepoint_journal.v1"


@dataclass(frozen=True, slots=True)
class Entry:
    """One attempt, and a value of the cache. A `failure` was not billed; one that is `lost` may have cost `usd`."""

    kind: Literal["reply", "failure", "lost"]
    key: str
    source: Literal["live", "batch", "cache"]
    label: Annotated[Verdict | None, OPTIONAL] = None
    reason: _OptionalText = None
    answers: Annotated[NumberedAnswers | None, OPTIONAL] = None  # in place of those two, for a whole review
    error: _OptionalText = None
    problem: Annotated[Problem | None, OPTIONAL] = None
    text: _OptionalText = None  # a reply that gave no verdict
    model: _OptionalText = None
    max_tokens: int = 0
    input_tokens: _Tokens = None
    output_tokens: _Tokens = None
    usd: Annotated[Annotated[float, Field(ge=0, lt=1e9)] | None, OPTIONAL] = None
    submission: _OptionalText = None
    without_schema: Annotated[bool | None, OPTIONAL] = None

    def __post_init__(self) -> None:
        whole = len(self.answers) == shape_of(self.key)[0] if self.answers else self.error is not None
        if not (self.reason is not None if self.label else whole):
            raise ValueError("an attempt has a verdict with its reason, an answer for each numbered text, or an error")

    @property
    def answered(self) -> bool:
        return bool(self.label or self.answers)

    @property
    def is_final(self) -> bool:
        """Whether asking again at once would buy nothing."""
        return self.answered or self.problem is Problem.PROMPT_CUT

    @property
    def overran(self) -> bool:
        return (self.output_tokens or 0) > self.max_tokens + _TOKENS_OF_SLACK


@dataclass(frozen=True, slots=True)
class Submission:
    """A step in the life of one of the provider's batches: intended, then submitted, then closed."""

    kind: Literal["intended", "submitted", "closed"]
    token: str
    keys: tuple[str, ...] = ()
    newest_before: _OptionalText = None  # the provider's newest batch just before this one was sent
    batch_id: _OptionalText = None


def verdicts_folder(batch: Path) -> Path:
    return batch / RESULTS / "verdicts"


def judge_folder(batch: Path, judge: JudgeId) -> Path:
    return verdicts_folder(batch) / judge.digest


def journal_path(folder: Path, run: str, job: str) -> Path:
    return folder / f"{run}.{job}.jsonl"


def run_of(path: Path) -> str:
    return path.name.partition(".")[0]


class Journal:
    def __init__(self, path: Path, judge: JudgeId, settings: Json) -> None:
        self.path = path
        path.parent.mkdir(parents=True, exist_ok=True)
        self._file = path.open("a+b", buffering=0)
        if not try_lock(self._file):
            raise Refusal(f"{path}: another job is writing this journal. Wait for it to end.")
        if self._file.tell() and os.pread(self._file.fileno(), 1, self._file.tell() - 1) != b"\n":
            self._file.write(b"\n")  # a restarted job must not append to its own torn line
        version = get_args(JournalVersion)[judge.format_version - 1]
        process = socket.gethostname(), os.getpid(), os.getenv("SLURM_JOB_ID")
        self._write(Header(judge, settings, *process, schema_version=version))

    def append(self, record: Entry | Submission) -> None:
        self._write(record)
        if isinstance(record, Submission):
            os.fsync(self._file.fileno())

    def _write(self, record: Header | Entry | Submission) -> None:
        data = stored.as_line(record).encode()
        end = self._file.seek(0, os.SEEK_END)
        try:
            while data:
                data = data[self._file.write(data) :]
        except OSError as error:
            self._file.truncate(end)  # a torn line would damage the next one too
            raise OSError(error.errno, error.strerror, str(self.path)) from None

    def close(self) -> None:
        if not self._file.closed:
            with self._file:
                os.fsync(self._file.fileno())


def describe_judge(folder: Path, judge: JudgeId) -> None:
    stored.write(folder / JUDGE_FILE, JudgeFile.of(judge))


def read_header(path: Path) -> Header | None:
    with path.open("rb") as file:
        try:
            return stored.parse(Header, json.loads(file.readline(1_000_000)))
        except ValueError:
            return None


def refuse_live_jobs(batch: Path) -> None:
    """A job can outlive its controller, and would be asked the same questions as this run's."""
    for path in verdicts_folder(batch).glob("*/*.jsonl"):
        if path.is_file() and is_locked(path):
            job = "unknown process"
            if header := read_header(path):
                job = f"process {header.pid} on {header.host}"
                job += f", Slurm job {header.slurm_job}" if header.slurm_job else ""
            raise Refusal(f"{path}: is in use by a judge job of an earlier run ({job}). Wait for it, or end it.")
