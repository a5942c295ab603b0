"""The batch's copy of the source code: one git pack of trees, with no commit, ref, setting or hook."""

import contextlib
import os
import shutil
import tempfile
from collections.abc import Collection, Iterator, Sequence
from pathlib import Path

from samepoint.storage.git import Git, as_lines

TREES = "_eval/trees"
LARGEST_FILE = 2**21  # bytes, of which code is shown


class Trees:
    def __init__(self, git: Git, folder: Path) -> None:
        self._git, self._packs = git, folder / "pack"

    def files(self, tree: str) -> dict[str, str | None]:
        """The hash of each file's content by its path. None for a submodule, or a file that is too large to show."""
        entries = (entry.partition(b"\t") for entry in self._git.run("ls-tree", "-rlz", tree).split(b"\0") if entry)
        files = {}
        for about, _, path in entries:
            _, kind, name, size = about.decode().split()
            files[os.fsdecode(path)] = name if kind == "blob" and int(size) <= LARGEST_FILE else None
        return files

    def text(self, content: str | None) -> str | None:
        """None for what is not text."""
        data = self._git.run("cat-file", "blob", content) if content else b"\0"
        return None if b"\0" in data else data.decode(errors="replace")

    def lacks(self, trees: Sequence[str]) -> set[str]:
        return {tree for tree, found in zip(trees, self._git.look_up(trees), strict=True) if found is None}

    def add_pack(self, pack: Path) -> None:
        """Its index comes last, since git sees no pack without one."""
        for source in (pack.with_suffix(".pack"), pack.with_suffix(".idx")):
            Path(shutil.copyfile(source, self._packs / "incoming")).replace(self._packs / source.name)

    def keep_in_one_pack(self, trees: Collection[str]) -> None:
        """Within one pack, a file's later versions are stored as differences."""
        if len(list(self._packs.glob("*.idx"))) > 1:
            base = str(self._packs / "pack")
            name = self._git.text("pack-objects", "-q", "--revs", "--delta-base-offset", base, given=as_lines([*trees]))
            for path in sorted(self._packs.iterdir()):  # an index goes before its pack
                if path.stem != f"pack-{name}":
                    path.unlink()


@contextlib.contextmanager
def opened_trees(batch: Path) -> Iterator[Trees]:
    """git runs in an empty repository of its own, so it reads nothing of the batch but objects."""
    (batch / TREES / "pack").mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(prefix="samepoint-") as scratch:
        git = Git(Path(scratch))
        git.initialise("--bare")
        folder = batch.absolute() / TREES
        yield Trees(git.with_variables(GIT_DIR=scratch, GIT_OBJECT_DIRECTORY=str(folder)), folder)
