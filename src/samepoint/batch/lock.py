"""flock on a batch or a journal. The kernel releases it when its holder dies, however that happens."""

import fcntl
import time
from pathlib import Path
from typing import IO

from samepoint.errors import Refusal

REVIEWING = "_eval/reviewing"  # each running reviewer's supervisor shares a lock on it


def try_lock(file: IO[bytes], mode: int = fcntl.LOCK_EX) -> bool:
    try:
        fcntl.flock(file, mode | fcntl.LOCK_NB)
    except BlockingIOError:
        return False
    except OSError as error:
        raise Refusal(
            f"{file.name}: this file system cannot lock files ({error.strerror}). "
            "Move the batch to one that can, or mount it with flock support."
        ) from None
    return True


def is_locked(path: Path) -> bool:
    with path.open("rb") as file:
        return not try_lock(file, fcntl.LOCK_SH)


def lock_batch(root: Path) -> IO[bytes]:
    """Take dokimi's lock; it is held until the returned file is closed."""
    path = root / "_eval" / "lock"
    path.parent.mkdir(exist_ok=True)
    file = path.open("a+b")
    if not try_lock(file):
        file.close()
        raise Refusal(f"{path}: the batch is in use by dokimi or another samepoint run. Wait for that to end.")
    return file


def wait_for_reviewers(root: Path) -> None:
    """Those of a replay that was killed take a moment to end, and one may have an answer to save."""
    if (root / REVIEWING).exists():
        with (root / REVIEWING).open("a+b") as file:
            deadline = time.monotonic() + 30
            while not try_lock(file):
                if time.monotonic() > deadline:
                    raise Refusal(f"{root}: a reviewer of an earlier replay is still running. Wait for it to end.")
                time.sleep(0.05)
