"""The records of GitHub's REST lists, as gh saves them."""

import json
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from enum import Enum, auto
from pathlib import Path

from samepoint.errors import Refusal
from samepoint.importers.documents import Part, checked
from samepoint.importers.imported import Comment, Imported, plain_text, pull_request_name
from samepoint.records import Span
from samepoint.storage import files
from samepoint.storage.tabular import read_text

_EXPECTED = "the output of `gh api --paginate repos/OWNER/REPO/pulls/N/comments`"


class Venue(Enum):
    CODE = auto()
    REVIEW = auto()
    UNSENT = auto()
    CONVERSATION = auto()


@dataclass(frozen=True)
class Posted:
    task: str
    id: int | str
    venue: Venue
    login: str  # empty for a deleted account
    by_bot: bool
    is_reply: bool
    comment: Comment
    code: str | None


class _User(Part):
    login: str = ""
    type: str = ""


class _Record(Part):
    id: int | str | None = None
    number: int | None = None
    user: _User = _User()
    body: str = ""
    url: str = ""
    html_url: str = ""
    pull_request_url: str = ""
    issue_url: str = ""
    state: str = ""
    in_reply_to_id: int | str | None = None
    path: str | None = None
    subject_type: str = ""
    side: str = "RIGHT"
    start_side: str = ""
    diff_hunk: str = ""
    commit_id: str = "latest"
    line: int = 0
    start_line: int = 0
    original_commit_id: str = "original"
    original_line: int = 0
    original_start_line: int = 0


def read_files(paths: Sequence[Path], imported: Imported) -> tuple[list[Posted], dict[str, str]]:
    """What was posted, and each pull request's author."""
    posted: dict[tuple[str, Venue, int | str], Posted] = {}
    authors = {}
    for path in paths:
        for number, document in enumerate(_documents(path, read_text(path, imported.reading)), 1):
            record = checked(_Record, document, f"{path}, record {number}", _EXPECTED)
            url = record.pull_request_url or record.html_url or record.issue_url or record.url
            task, venue = pull_request_name(url) if url else path.stem, _venue(record)
            login = "" if record.user.login == "ghost" else record.user.login
            if record.number is not None and record.path is None:
                authors[task] = login.lower()
            elif venue and record.id is not None:
                imported.left_out["records given twice"] += (task, venue, record.id) in posted
                imported.did_not_use("fields", record.unread)
                by_bot = record.user.type == "Bot" or login.endswith("[bot]")
                posted[task, venue, record.id] = Posted(
                    *(task, record.id, venue, login, by_bot),
                    is_reply=record.in_reply_to_id is not None,
                    comment=_comment(record),
                    code=record.diff_hunk or None,
                )
            else:
                raise Refusal(f"{path}, record {number}: is not a review comment. Give {_EXPECTED}.")
    return list(posted.values()), authors


def _venue(record: _Record) -> Venue | None:
    if record.path is not None:
        return Venue.CODE
    if record.state:
        return Venue.UNSENT if record.state == "PENDING" else Venue.REVIEW
    return Venue.CONVERSATION if record.issue_url else None


def _comment(record: _Record) -> Comment:
    """A line means something only in one commit, and on one side of its diff."""
    text, line = plain_text(record.body), record.line or record.original_line
    if record.subject_type.lower() == "file" or line <= 0:  # GitHub gives a whole file the line 1
        return Comment(record.path or "", None, text)
    one_side = record.start_side in ("", record.side)
    ranges = [(record.commit_id, record.start_line, record.line)]
    if record.original_line or record.original_commit_id == "original":
        ranges.append((record.original_commit_id, record.original_start_line, record.original_line or line))
    spans = {
        Span(f"{commit}:{record.side.upper()}", min(first, last) if first and one_side else last, last)
        for commit, first, last in ranges
        if last
    }
    return Comment(record.path or "", line, text, tuple(sorted(spans)))


def _documents(path: Path, text: str) -> Iterator[object]:
    """gh writes its pages one after another, or with --slurp inside one more list."""
    if not files.check_depth(path, text).strip():  # a pull request with no comment gives [], so the export failed
        raise Refusal(f"{path}: is empty. Give {_EXPECTED}.")
    decoder, next_value, position = json.JSONDecoder(), re.compile(r"\S"), 0
    while start := next_value.search(text, position):
        try:
            page, position = decoder.raw_decode(text, start.start())
        except ValueError as error:
            raise Refusal(f"{path}: is not valid JSON ({error}). Give {_EXPECTED}.") from None
        yield from _flatten(page)


def _flatten(value: object) -> Iterator[object]:
    if isinstance(value, list):
        for item in value:
            yield from _flatten(item)
    else:
        yield value
