"""A job's journal: a file that only it appends to, locked while it lives."""

import json
import os
import socket
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Literal

from samepoint import files
from samepoint.batch.layout import RESULTS
from samepoint.batch.lock import is_locked, try_lock
from samepoint.errors import Refusal
from samepoint.judging.identity import JudgeId
from samepoint.records import Json

JOURNAL_VERSION = "samepoint_journal.v1"
JUDGE_FILE = "judge.json"


@dataclass(frozen=True, slots=True)
class Entry:
    """One attempt. A `failure` was not billed; one that is `lost` may have been, for up to `usd`."""

    kind: Literal["reply", "failure", "lost"]
    key: str
    source: Literal["live", "batch", "cache"]
    label: str | None = None
    reason: str | None = None
    error: str | None = None
    text: str | None = None  # a reply that gave no verdict
    model: str | None = None
    max_tokens: int = 0
    input_tokens: int | None = None
    output_tokens: int | None = None
    usd: float | None = None
    submission: str | None = None


@dataclass(frozen=True, slots=True)
class Submission:
    """A step in the life of one of the provider's batches: intended, then submitted, then closed."""

    kind: Literal["intended", "submitted", "closed"]
    token: str
    keys: list[str] = field(default_factory=list)
    newest_before: str | None = None  # the provider's newest batch just before this one was sent
    batch_id: str | None = None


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
        header = {"schema_version": JOURNAL_VERSION, "kind": "header", "judge": asdict(judge), "settings": settings}
        self._write(
            {**header, "host": socket.gethostname(), "pid": os.getpid(), "slurm_job": os.getenv("SLURM_JOB_ID")}
        )

    def append(self, record: Entry | Submission) -> None:
        self._write({key: value for key, value in asdict(record).items() if value is not None})
        if isinstance(record, Submission):
            os.fsync(self._file.fileno())

    def _write(self, record: Json) -> None:
        data = json.dumps(record).encode() + b"\n"
        try:
            while data:
                data = data[self._file.write(data) :]
        except OSError as error:
            raise OSError(error.errno, error.strerror, str(self.path)) from None

    def close(self) -> None:
        if not self._file.closed:
            with self._file:
                os.fsync(self._file.fileno())


def describe_judge(folder: Path, judge: JudgeId) -> None:
    files.write_json(folder / JUDGE_FILE, {"schema_version": "samepoint_judge.v1", **asdict(judge)})


def read_header(path: Path) -> Json:
    with path.open("rb") as file:
        try:
            header = json.loads(file.readline(100_000))
        except ValueError:
            return {}
    return header if isinstance(header, dict) else {}


def refuse_live_jobs(batch: Path) -> None:
    """A job can outlive its controller, and would be asked the same questions as this run's."""
    for path in verdicts_folder(batch).glob("*/*.jsonl"):
        if path.is_file() and is_locked(path):
            header = read_header(path)
            job = f"process {header.get('pid')} on {header.get('host')}"
            job += f", Slurm job {header['slurm_job']}" if header.get("slurm_job") else ""
            raise Refusal(f"{path}: is in use by a judge job of an earlier run ({job}). Wait for it, or end it.")
