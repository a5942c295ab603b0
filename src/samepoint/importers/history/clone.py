"""A person's clone. Whatever git would write to it goes to a scratch folder instead."""

import contextlib
import os
import re
import tempfile
from collections.abc import Collection, Iterator, Sequence
from pathlib import Path

from samepoint.errors import Refusal
from samepoint.storage.git import Git, GitFailed, as_alternate, as_lines

_AT_A_TIME = 100  # hashes in one fetch
_NAME = re.compile(r"[0-9a-f]{7,40}\^?")


def _with_its_settings(path: Path) -> Git:
    """They hold its origin and the way in. A hook's variables would point git at another repository."""
    elsewhere = Git(Path("/")).text("rev-parse", "--local-env-vars").split()
    kept = {name: value for name, value in os.environ.items() if name not in elsewhere or "CONFIG" in name}
    return Git(path, {**kept, "GIT_TERMINAL_PROMPT": "0", "GIT_NO_REPLACE_OBJECTS": "1", "LC_ALL": "C"})


def check_clone(path: Path) -> None:
    try:
        hashes = _with_its_settings(path).text("rev-parse", "--show-object-format")
    except (GitFailed, FileNotFoundError, NotADirectoryError) as error:
        cause = error.strerror if isinstance(error, OSError) else error
        raise Refusal(f"{path}: is no git repository that can be read ({cause}). Give a clone's folder.") from None
    if hashes != "sha1":
        raise Refusal(f"{path}: has {hashes} hashes, and only sha1 is read. Give a clone as GitHub serves it.")


class Clone:
    def __init__(self, path: Path, scratch: Path) -> None:
        self.path, self._scratch = path, scratch
        git = _with_its_settings(path)
        objects = (path / git.text("rev-parse", "--git-path", "objects")).resolve()
        self.is_shallow = git.text("rev-parse", "--is-shallow-repository") == "true"
        self._git = git.with_variables(
            GIT_OBJECT_DIRECTORY=str(scratch), GIT_ALTERNATE_OBJECT_DIRECTORIES=as_alternate(objects)
        )
        self.fetch_error: str | None = None

    def commits(self, names: Sequence[str]) -> list[str | None]:
        """Only hashes are looked up, whatever a source has given."""
        asked = [name for name in names if _NAME.fullmatch(name)]
        found = dict(zip(asked, self._git.look_up([f"{name}^{{commit}}" for name in asked]), strict=True))
        return [found.get(name) for name in names]

    def lacking(self, names: Collection[str]) -> list[str]:
        """The whole hashes among them that can be asked of its origin."""
        whole = sorted({bare for name in names if re.fullmatch(r"[0-9a-f]{40}", bare := name.removesuffix("^"))})
        return [name for name, found in zip(whole, self.commits(whole), strict=True) if found is None]

    def fetch(self, hashes: Sequence[str]) -> Iterator[int]:
        """Yields how many it has dealt with. One unknown hash fails a whole fetch, so then each is tried alone."""
        for start in range(0, len(hashes), _AT_A_TIME):
            part = hashes[start : start + _AT_A_TIME]
            if self._fetch(part) or len(part) == 1:
                yield len(part)
                continue
            for name in part:
                self._fetch([name])
                yield 1

    def _fetch(self, hashes: Sequence[str]) -> bool:
        leaves_no_trace = "--no-write-fetch-head --no-tags --no-prune --no-auto-gc --no-write-commit-graph --refmap="
        try:
            self._git.run("fetch", "--quiet", "--no-recurse-submodules", *leaves_no_trace.split(), "origin", *hashes)
        except GitFailed as error:
            self.fetch_error = re.sub(r"//[^/\s]*@", "//", str(error))  # an address may hold a token
            return False
        return True

    def merge_base(self, first: str, second: str) -> str | None:
        try:
            return self._git.text("merge-base", first, second)
        except GitFailed:
            return None

    def trees(self, *commits: str) -> list[str]:
        return self._git.text("rev-parse", *(f"{commit}^{{tree}}" for commit in commits)).split()

    def later_versions(self, commit: str, head: str) -> dict[str, tuple[str, str]]:
        """The hashes, before and after, of each file that `head` has changed or removed, by its earlier path."""
        fields = iter(
            self._git.text("diff-tree", "-r", "-z", "-M", "--diff-filter=DMRT", commit, head).split("\0")[:-1]
        )
        versions = {}
        for about in fields:
            *_, before, after, status = about.split()
            versions[next(fields)] = before, after
            if status.startswith("R"):
                next(fields)
        return versions

    def text(self, content: str) -> str:
        """Empty for a file that is gone."""
        try:
            return self._git.run("cat-file", "blob", content).decode(errors="replace") if content.strip("0") else ""
        except GitFailed:  # a submodule
            return content

    def pack(self, trees: Collection[str]) -> Path:
        base = self._scratch / "trees"
        options = ("-q", "--revs", "--delta-base-offset")
        try:
            name = self._git.text(
                "-c", "pack.packSizeLimit=0", "pack-objects", *options, str(base), given=as_lines(sorted(trees))
            )
        except GitFailed as error:
            raise Refusal(f"{self.path}: its files cannot be read ({error}). Give a whole clone.") from None
        return base.with_name(f"trees-{name}.pack")


@contextlib.contextmanager
def opened_clone(path: Path) -> Iterator[Clone]:
    with tempfile.TemporaryDirectory(prefix="samepoint-") as scratch:
        (Path(scratch) / "pack").mkdir()
        yield Clone(path, Path(scratch))
