"""The files that make a release. A change to one that is missed here would be gated as no change at all."""

import ast
import glob
import os
import re
from collections.abc import Iterator, Sequence
from pathlib import Path

from samepoint.errors import Refusal
from samepoint.storage import files

HERE = "{here}"
_END_OF_A_PATH = r"[\s\"',:;|&<>)=]"


def release_files(where: str, words: Sequence[str], patterns: Sequence[str], here: Path) -> set[Path]:
    """Those that the command names, the modules beside a script that it imports, and those of `files`."""
    named = [path for word in words for path in (*_named_in_full(where, word, here), *_named_after_cd(word, here))]
    found = {path for pattern in patterns for path in _matching(where, pattern, here)}
    for script in filter(Path.is_file, named):
        found |= _with_its_modules(script)
    return found


def named_folders(where: str, words: Sequence[str], here: Path) -> dict[str, str]:
    """The digest of each folder below `here` that the command names, by its path from there."""
    named = {path.resolve() for word in words for path in _named_in_full(where, word, here) if path.is_dir()}
    below = sorted(os.path.relpath(path, here.resolve()) for path in named if not here.resolve().is_relative_to(path))
    return {name: folder_digest(here / name) for name in below}


def folder_digest(folder: Path) -> str:
    return files.digest({str(path.relative_to(folder)): files.digest_of(path) for path in sorted(_files_in(folder))})


def _files_in(folder: Path) -> list[Path]:
    """But for what Python and git write there as they run."""
    paths = (path for path in folder.rglob("*") if path.is_file())
    return [path for path in paths if {"__pycache__", ".git"}.isdisjoint(path.relative_to(folder).parts)]


def _named_in_full(where: str, word: str, here: Path) -> Iterator[Path]:
    """A path can be part of a word, as in `--prompt={here}/a.md` or in a shell's line."""
    for rest in re.split(rf"{re.escape(HERE)}|{re.escape(str(here))}(?=/)", word)[1:]:
        rest = rest.lstrip("\"'")
        if not rest.startswith("/"):
            continue
        ends = [len(rest), *reversed([stop.start() for stop in re.finditer(_END_OF_A_PATH, rest)])]
        paths = (f"{here}{rest[:end]}" for end in ends)
        if (path := next(filter(os.path.exists, paths), None)) is None:
            raise Refusal(f"{where}: its command names {here}{rest[: ends[-1]]}, which is not there. Mend the path.")
        yield Path(path)


def _named_after_cd(word: str, here: Path) -> Iterator[Path]:
    """In a shell's line such as `cd {here} && python review.py`. What it redirects into is its output."""
    if change := re.search(rf"\bcd +[\"']?{re.escape(HERE)}([^\s\"';&]*)(.*)", word, re.DOTALL):
        names = re.split(_END_OF_A_PATH, re.sub(r">+ *\S+", "", change[2]))
        yield from (path for name in names if os.path.isfile(path := Path(f"{here}{change[1]}/{name}")))  # noqa: PTH113


def _with_its_modules(script: Path) -> set[Path]:
    found, unread = {script}, [script]
    while unread:
        for name in _imported_names(unread.pop()):
            candidates = [script.with_name(f"{name}.py"), *script.with_name(name).rglob("*.py")]
            new = {path for path in candidates if path.is_file()} - found
            found |= new
            unread += new
    return found


def _imported_names(path: Path) -> Iterator[str]:
    try:
        nodes = ast.walk(ast.parse(path.read_bytes())) if path.suffix == ".py" else iter(())
    except (SyntaxError, ValueError):  # the reviewer's own failure will say so
        return
    for node in nodes:
        if isinstance(node, ast.Import):
            yield from (alias.name.partition(".")[0] for alias in node.names)
        elif isinstance(node, ast.ImportFrom) and node.module:
            yield node.module.partition(".")[0]


def _matching(where: str, pattern: str, here: Path) -> list[Path]:
    """A folder stands for all that is in it."""
    matches = [here / name for name in glob.iglob(pattern.removeprefix(f"{HERE}/"), root_dir=here, recursive=True)]  # noqa: PTH207
    paths = [path for match in matches for path in (_files_in(match) if match.is_dir() else [match])]
    if not (found := [path for path in paths if path.is_file() and path.parent.name != "__pycache__"]):
        raise Refusal(f"{where}: `{pattern}` under `files` matches no file in {here}. Mend it, or take it out.")
    return found
