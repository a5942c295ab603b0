"""Which pull requests a person asked `import github` for."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date
from pathlib import Path

from samepoint.errors import Refusal

_REPOSITORY = re.compile(r"(?:https?://[^/]+/|git@[^:]+:|github\.com/)?(\w[\w-]*/(?!\.+/?$)[\w.-]+?)(?:\.git)?/?", re.A)


@dataclass(frozen=True)
class Wanted:
    """By the names of the options."""

    files: Sequence[Path]
    repo: Sequence[str]
    since: str | None
    until: str | None
    refresh: bool
    later_diffs: bool = True

    def repositories(self) -> list[str]:
        """GitHub ignores letter case in these."""
        return list(dict.fromkeys(map(_repository, self.repo)))

    def days(self) -> tuple[date, date]:
        """The first and the last, in UTC."""
        if self.since is None:
            raise Refusal("--repo needs the first day of merges to fetch. Add one, such as --since 2026-11-01.")
        first, last = _day("--since", self.since), date.max if self.until is None else _day("--until", self.until)
        if last < first:
            raise Refusal(f"--until {last} is before --since {first}. Give the earlier day as --since.")
        return first, last


def is_named(login: str, names: Sequence[str]) -> bool:
    return any(login.lower() in logins_of(name) for name in names)


def logins_of(name: str) -> set[str]:
    """What a name that was typed may stand for."""
    return {name.lower().lstrip("@") + ending for ending in ("", "[bot]")}


def _repository(text: str) -> str:
    if not (match := _REPOSITORY.fullmatch(text.strip())):
        shown = re.sub(r"//[^/]*@", "//", text)  # an address may hold a token
        raise Refusal(f"--repo {shown} is not a repository's name. Give OWNER/REPO.")
    return match[1].lower()


def _day(option: str, text: str) -> date:
    try:
        return date.fromisoformat(text.strip())
    except ValueError:
        raise Refusal(f"{option} {text} is not a date. Give YEAR-MONTH-DAY, such as 2026-11-01.") from None
