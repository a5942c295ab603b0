"""The processes in which the `judge` rule's jobs run."""

import contextlib
import json
import subprocess
import sys
import threading
import time
from collections.abc import Iterable
from pathlib import Path

from samepoint.errors import Stopped
from samepoint.judging.job import GRACE
from samepoint.judging.order import Receipt
from samepoint.schemas import PIPELINE
from samepoint.storage import files, stored

_PYTHON = sys.executable  # before the host shortens it


class Workers:
    def __init__(self) -> None:
        self._spare: list[subprocess.Popen[bytes]] = []
        self._busy: list[subprocess.Popen[bytes]] = []
        self._lock = threading.Lock()
        self._stopping = False

    def warm_up(self, providers: Iterable[str]) -> None:
        self._spare.append(_start(providers))

    def dismiss_spare(self) -> None:
        while self._spare:
            self._spare.pop().kill()

    def carry_out(self, order: bytes, log: Path) -> Receipt:
        with self._lock:
            if self._stopping:
                raise Stopped("The run was stopped before this judge job began.")
            worker = self._spare.pop() if self._spare else _start(())
            self._busy.append(worker)
        receipt, said = worker.communicate(order)
        with contextlib.suppress(OSError):  # on a full disk, the receipt has the news
            files.write(log, said)
        if worker.returncode:
            raise Stopped(
                f"A judge job ended with status {worker.returncode}; see {log.absolute()}. Run again to go on."
            )
        return stored.parse(Receipt, json.loads(receipt))

    def stop(self) -> None:
        """Give the calls in flight their moment to arrive."""
        with self._lock:
            self._stopping = True
        self.dismiss_spare()
        for worker in self._busy:
            worker.terminate()
        deadline = time.monotonic() + GRACE + 1.5
        while any(worker.poll() is None for worker in self._busy) and time.monotonic() < deadline:
            time.sleep(0.05)


def _start(providers: Iterable[str]) -> subprocess.Popen[bytes]:
    # -P: nothing is to be imported from beside the script.
    command = [_PYTHON, "-P", str(PIPELINE / "scripts" / "judge.py"), *providers]
    return subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, stderr=subprocess.PIPE)
