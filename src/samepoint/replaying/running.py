"""Run one program within limits of time and output, and leave no process of it behind."""

import contextlib
import ctypes
import os
import selectors
import signal
import subprocess
import sys
import threading
import time
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

import psutil

LARGEST_ANSWER = 16 * 2**20  # bytes
LONGEST_LOG = 2**20  # its end is kept
TOO_LARGE = "its answer passed the limit of 16 MiB"
_GRACE = 1.5  # seconds, in which a container's client can stop its container

_SET_PDEATHSIG, _SET_CHILD_SUBREAPER = 1, 36  # of Linux's prctl


@dataclass
class Output:
    answer: bytearray = field(default_factory=bytearray)
    log: bytearray = field(default_factory=bytearray)
    exit_code: int | None = None  # None unless it ended by itself
    cut_short: str | None = None  # why, unless it was asked to stop


def _prctl(option: int, value: int) -> None:
    if sys.platform == "linux":
        ctypes.CDLL(None).prctl(option, value)


def start(words: Sequence[str], folder: Path, variables: Mapping[str, str]) -> subprocess.Popen[bytes]:
    """Call it before any thread is started. It makes this process the parent of all that the program leaves."""
    _prctl(_SET_CHILD_SUBREAPER, 1)
    return subprocess.Popen(
        words,
        cwd=folder,
        env=variables,
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        process_group=0,
        preexec_fn=lambda: _prctl(_SET_PDEATHSIG, signal.SIGKILL),
    )


def watch(process: subprocess.Popen[bytes], timeout: float, out: Path | None, stopping: threading.Event) -> Output:
    """`out` is the file that holds the answer, if its standard output does not."""
    output, deadline = Output(), time.monotonic() + timeout
    with selectors.DefaultSelector() as pipes:
        for pipe, store in ((process.stdout, output.log if out else output.answer), (process.stderr, output.log)):
            pipes.register(pipe or 0, selectors.EVENT_READ, store)
        try:
            while not (stopping.is_set() or output.cut_short) and output.exit_code is None:
                _read_some(pipes, output, 0.1 if pipes.get_map() else 0.005)
                output.exit_code = process.poll()
                if len(output.answer) > LARGEST_ANSWER or (out and out.is_file() and _is_too_large(out)):
                    output.cut_short = TOO_LARGE
                elif output.exit_code is None and time.monotonic() > deadline:
                    output.cut_short = f"it passed its timeout of {timeout:g} s"
        finally:
            _end(_descendants)
        while len(output.answer) <= LARGEST_ANSWER and _read_some(pipes, output, 0):
            pass
    if out and out.is_file():
        with out.open("rb") as file:
            output.answer += file.read(LARGEST_ANSWER + 1)
    if len(output.answer) > LARGEST_ANSWER:
        output.cut_short = TOO_LARGE
        del output.answer[LONGEST_LOG:]
    return output


def _is_too_large(path: Path) -> bool:
    with contextlib.suppress(OSError):  # the program may replace it just now
        return path.stat().st_size > LARGEST_ANSWER
    return False


def _read_some(pipes: selectors.BaseSelector, output: Output, seconds: float) -> bool:
    ready = pipes.select(seconds)
    for key, _ in ready:
        if data := os.read(key.fd, 2**16):
            key.data.extend(data)
        else:
            pipes.unregister(key.fd)
    del output.log[:-LONGEST_LOG]
    return bool(ready)


def _descendants() -> list[psutil.Process]:
    return psutil.Process().children(recursive=True)


def end_session(leader: int) -> None:
    """For when a supervisor was killed, and could not end its reviewer's processes itself."""

    def is_member(process: psutil.Process) -> bool:
        with contextlib.suppress(OSError, psutil.Error):
            return os.getsid(process.pid) == leader and process.status() != psutil.STATUS_ZOMBIE
        return False

    _end(lambda: list(filter(is_member, psutil.process_iter())))


def _end(find: Callable[[], list[psutil.Process]]) -> None:
    """All that `find` gives, until it gives none: a process can start another as it ends."""
    deadline, asked = time.monotonic() + _GRACE, set()
    while (processes := find()) and time.monotonic() < deadline + 5:  # another user's cannot be ended
        is_late = time.monotonic() > deadline
        for process in processes:
            with contextlib.suppress(psutil.Error):
                if is_late or process not in asked:
                    process.send_signal(signal.SIGKILL if is_late else signal.SIGTERM)
            asked.add(process)
        psutil.wait_procs(processes, timeout=0.05)
