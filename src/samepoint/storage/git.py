"""The `git` program, with nobody's settings unless they are asked for."""

import os
import shutil
import subprocess
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from samepoint.errors import Refusal

# Settings change diffs and line ends, and can name programs to run.
_NO_SETTINGS = {"GIT_CONFIG_GLOBAL": os.devnull, "GIT_CONFIG_NOSYSTEM": "1", "GIT_ATTR_NOSYSTEM": "1", "LC_ALL": "C"}


class GitFailed(Refusal):
    """Its message is git's own."""


def require_git() -> None:
    if not shutil.which("git"):
        raise Refusal("git: no such program on PATH. Install git 2.30 or later.")


def as_alternate(folder: Path) -> str:
    """For GIT_ALTERNATE_OBJECT_DIRECTORIES, in which a bare colon would end the path."""
    return '"{}"'.format(str(folder).replace("\\", "\\\\").replace('"', '\\"'))


@dataclass(frozen=True)
class Git:
    folder: Path
    variables: Mapping[str, str] = field(default_factory=lambda: {"PATH": os.environ.get("PATH", ""), **_NO_SETTINGS})

    def with_variables(self, **variables: str) -> "Git":
        return Git(self.folder, {**self.variables, **variables})

    def run(self, *words: str, given: bytes = b"") -> bytes:
        done = subprocess.run(["git", *words], input=given, capture_output=True, cwd=self.folder, env=self.variables)
        if done.returncode:
            said = done.stderr.decode(errors="replace").strip().splitlines() or [f"status {done.returncode}"]
            cause = next((line for line in said if line.startswith(("fatal:", "error:"))), said[-1])
            raise GitFailed(f"git: {cause.removeprefix('fatal: ')[:300].rstrip('.')}")
        return done.stdout

    def text(self, *words: str, given: bytes = b"") -> str:
        return os.fsdecode(self.run(*words, given=given)).removesuffix("\n")

    def look_up(self, names: Sequence[str]) -> list[str | None]:
        """The full hash of each object, or None. The names go by standard input, so none can be an option."""
        lines = self.text("cat-file", "--batch-check=%(objectname)", given=as_lines(names)).splitlines()
        return [None if " " in line else line for line in lines]

    def initialise(self, *options: str) -> None:
        self.run("init", "--quiet", "--template=", "--object-format=sha1", "--initial-branch=main", *options)


def as_lines(names: Sequence[str]) -> bytes:
    return "".join(f"{name}\n" for name in names).encode()
