"""A new repository of two commits, which holds the change and nothing that came after it."""

import os
from pathlib import Path
from typing import NamedTuple

from samepoint.storage.git import Git, as_alternate, as_lines

# These outrank the tree's own attributes, which could change a file's bytes or hide it from the diff.
_AS_STORED = "* -text -ident !eol !filter !working-tree-encoding !diff\n"
_SIGNATURE = {
    f"GIT_{role}_{key}": value
    for role in ("AUTHOR", "COMMITTER")
    for key, value in (("NAME", "author"), ("EMAIL", "author@example.invalid"), ("DATE", "2000-01-01T00:00:00Z"))
}


class Workspace(NamedTuple):
    root: Path
    diff: Path
    changed: list[str]


def check_out(folder: Path, trees: Path, before: str, after: str, title: str) -> Workspace:
    """`before` and `after` are trees of the pack in `trees`."""
    root, diff = folder / "work", folder / "change.diff"
    root.mkdir()
    git = Git(root).with_variables(**_SIGNATURE)
    git.initialise()
    (root / ".git/info").mkdir(exist_ok=True)
    (root / ".git/info/attributes").write_text(_AS_STORED)
    lending = git.with_variables(GIT_ALTERNATE_OBJECT_DIRECTORIES=as_alternate(trees))
    lending.run("pack-objects", "-q", "--revs", "--window=0", ".git/objects/pack/pack", given=as_lines([before, after]))
    first = git.text("commit-tree", before, given=b"Before the change\n")
    message = f"{title.replace(chr(0), '') or 'The change'}\n".encode(errors="replace")
    git.run("update-ref", "HEAD", git.text("commit-tree", after, "-p", first, given=message))
    git.run("read-tree", "-u", "--reset", "HEAD")
    git.run("-c", "core.quotePath=false", "diff-tree", "-p", "-M", f"--output={diff}", before, after)
    names = git.text("diff-tree", "-r", "-z", "--name-only", "--diff-filter=d", before, after).split("\0")[:-1]
    return Workspace(root, diff, [f"./{name}" for name in names if _is_a_file_within(root, name)])


def _is_a_file_within(root: Path, name: str) -> bool:
    """Not a submodule, nor a link to a file of this machine, which a reviewer would read and send away."""
    target = Path(os.path.realpath(root / name))
    return target.is_relative_to(root) and target.is_file()
