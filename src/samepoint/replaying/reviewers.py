"""The reviewers file. Every mistake in it is found before any review starts."""

import os
import re
import shlex
import shutil
from dataclasses import dataclass, field
from pathlib import Path
from typing import Annotated, Any

import yaml
from pydantic import ConfigDict, Field, with_config

from samepoint.batch.benchmark import REVIEWER_NAME
from samepoint.errors import Refusal
from samepoint.records import UNSPECIFIED
from samepoint.replaying.release_files import HERE, named_folders, release_files
from samepoint.replaying.validation import first_mistake
from samepoint.storage import files, stored
from samepoint.storage.tabular import read_text

_QUOTE_IT = "Put a text in quotes if it starts with a brace, or holds a colon or a #."
_Words = Annotated[str, Field(pattern=r"^[^\x00]*[^\s\x00][^\x00]*$")]


@with_config(ConfigDict(extra="forbid"))
@dataclass(frozen=True)
class ReviewerEntry:
    """One reviewer. docs/reference/replay.md describes the keys."""

    command: _Words | Annotated[list[Annotated[str, Field(pattern=r"^[^\x00]*$")]], Field(min_length=1)]
    files: _Words | list[_Words] = field(default_factory=list)
    version: str = ""
    model: _Words = UNSPECIFIED
    env: list[Annotated[str, Field(pattern="^[A-Za-z_][A-Za-z0-9_]*$")]] = field(default_factory=list)
    timeout: Annotated[float, Field(gt=0, le=1e7)] = 1800
    exit_codes: Annotated[list[Annotated[int, Field(ge=0, le=255)]], Field(min_length=1)] = field(
        default_factory=lambda: [0]
    )


ReviewersFile = Annotated[dict[str, ReviewerEntry], Field(min_length=1)]


@dataclass(frozen=True)
class Reviewer:
    name: str
    here: Path
    words: list[str]  # with their placeholders
    program: str  # where the first of them was found
    entry: ReviewerEntry
    made_of: dict[str, str]  # the digest of each file that makes a release, by its path from `here`
    folders: dict[str, str]  # the same for those that its command names, which it may read or write

    @property
    def digest(self) -> str:
        return files.digest([self.words, self.made_of, self.entry.model, self.entry.version])


class _Loader(yaml.SafeLoader):
    """Every value stays as it was typed, or `version: 1.10` would be 1.1. A key cannot replace an earlier one."""

    def construct_mapping(self, node: yaml.MappingNode, deep: bool = False) -> dict[Any, Any]:
        names = [key.value for key, _ in node.value]
        for index, (key, _) in enumerate(node.value):
            if key.value in names[:index]:
                raise yaml.MarkedYAMLError(problem=f"{key.value} is given twice", problem_mark=key.start_mark)
        return super().construct_mapping(node, deep)


for _kind in ("bool", "int", "float", "timestamp"):
    _Loader.add_constructor(f"tag:yaml.org,2002:{_kind}", lambda _, node: node.value)


def read_reviewers(path: Path) -> list[Reviewer]:
    try:
        document = yaml.load(read_text(path), _Loader)
    except yaml.YAMLError as error:
        mark, problem = getattr(error, "problem_mark", None), getattr(error, "problem", None) or "not valid YAML"
        raise Refusal(f"{path}{f', line {mark.line + 1}' if mark else ''}: {problem}. Mend it. {_QUOTE_IT}") from None
    entries = document.values() if isinstance(document, dict) else ()
    for entry in (entry for entry in entries if isinstance(entry, dict)):
        entry.update({key: _as_numbers(entry[key]) for key in entry.keys() & {"timeout", "exit_codes"}})
    if mistake := first_mistake("reviewers", document):
        raise Refusal(f"{path}: {mistake}. Give each reviewer's name, and under it its `command`. {_QUOTE_IT}")
    return [_reviewer(path, str(name), stored.parse(ReviewerEntry, entry)) for name, entry in document.items()]


def _as_numbers(value: object) -> object:
    if isinstance(value, list):
        return list(map(_as_numbers, value))
    return float(value) if isinstance(value, str) and re.fullmatch(r"-?\d+(\.\d+)?", value) else value


def _reviewer(path: Path, name: str, entry: ReviewerEntry) -> Reviewer:
    where, here = f"{path}: {name}", path.parent
    if not re.fullmatch(REVIEWER_NAME, name):
        raise Refusal(f"{where} cannot name a reviewer. Use up to 60 letters, digits, dots, hyphens and underscores.")
    try:
        words = shlex.split(entry.command) if isinstance(entry.command, str) else entry.command
    except ValueError as error:
        raise Refusal(f"{where}: its command cannot be split ({error}). Mend its quotes, or give a list.") from None
    if word := next((word for word in words if "{changed}" in word and word != "{changed}"), None):
        raise Refusal(f"{where}: `{word[:60]}` has {{changed}} inside it. That is several arguments, so set it apart.")
    if unset := [variable for variable in entry.env if not os.environ.get(variable)]:
        raise Refusal(f"{where} is to get the variable {unset[0]}, which is not set. Set it, or take it out of `env`.")
    program = _program(where, words[0], here)
    named = release_files(where, words, [entry.files] if isinstance(entry.files, str) else entry.files, here)
    made_of = {os.path.relpath(path, here): files.digest_of(path) for path in named}
    return Reviewer(name, here, words, program, entry, dict(sorted(made_of.items())), named_folders(where, words, here))


def _program(where: str, word: str, here: Path) -> str:
    """Found now, so that no file of a pull request can take its place."""
    name = word.replace(HERE, str(here))
    if "/" in name and not name.startswith("/"):
        raise Refusal(f"{where}: {word} would be a file of the pull request. Write {HERE}/{word.removeprefix('./')}.")
    if not (found := shutil.which(name)):
        raise Refusal(f"{where}: there is no program {name} that can be run. Install it, or mend its path or its mode.")
    return str(Path(found).absolute())
