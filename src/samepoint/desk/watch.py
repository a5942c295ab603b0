"""Notice that a batch has changed while a page is open, without reading it again for every answer."""

import contextlib
from pathlib import Path

from samepoint.batch.details import DETAILS
from samepoint.batch.scan import Batch, scan_batch


class Watch:
    def __init__(self, root: Path) -> None:
        self._root = root
        self._stamps = self._read_stamps()
        self._batch = scan_batch(root)

    def batch(self) -> Batch:
        """As it is now. It is the same object for as long as no file of it was touched."""
        if (stamps := self._read_stamps()) != self._stamps:
            self._batch, self._stamps = scan_batch(self._root), stamps
        return self._batch

    def _read_stamps(self) -> dict[Path, tuple[int, int]]:
        cells = [
            cell / name
            for cell in self._root.glob("*/")
            for name in ("answer.txt", "grade.json", "result.json", DETAILS)
        ]
        stamps = {}
        for path in (*cells, *(self._root / "_eval/content").rglob("*.json")):
            with contextlib.suppress(OSError):
                status = path.stat()
                stamps[path] = status.st_ctime_ns, status.st_size
        return stamps
