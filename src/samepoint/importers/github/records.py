"""The records of GitHub's REST lists. Fetched and saved ones are read alike."""

from collections.abc import Hashable
from dataclasses import dataclass, field
from enum import Enum, auto
from typing import NamedTuple

from pydantic import Field

from samepoint.errors import Refusal
from samepoint.importers.details import MAX_CODE
from samepoint.importers.documents import Part, checked
from samepoint.importers.hunks import Place
from samepoint.importers.imported import Imported, plain_text, pull_request_name
from samepoint.records import NOT_USEFUL, USEFUL, Finding, Json, Span

EXPECTED = "the output of `gh api --paginate repos/OWNER/REPO/pulls/N/comments`"

_OF_GRAPHQL = frozenset(("author", "reviews", "latestReviews", "reviewThreads", "comments", "nodes", "data"))

RecordId = int | str


class Venue(Enum):
    CODE = auto()
    REVIEW = auto()
    CONVERSATION = auto()


class User(NamedTuple):
    login: str  # empty for a deleted account
    id: int | None
    is_bot: bool


@dataclass(frozen=True, slots=True)
class Posted:
    task: str
    id: RecordId
    venue: Venue
    user: User
    comment: Finding  # its words and their place, whoever wrote them
    reply_to: RecordId | None
    review_id: RecordId | None  # of a comment on the code
    commit: str | None  # of a review
    state: str  # of a review
    place: Place | None  # where a comment on the new side of the diff was first made
    code: str | None
    rating: str | None  # by its reactions
    time: str  # as GitHub writes it, so that texts sort as times do; empty if it is not known

    @property
    def text(self) -> str:
        return self.comment.text


class PullListing(NamedTuple):
    """What the list of merged pull requests says of one. Each fetch reads it anew."""

    title: str
    head: str
    base: str | None
    merge: str | None


class _UserRecord(Part):
    login: str = ""
    id: int | None = None
    type: str = ""


class _Reactions(Part):
    up: int = Field(default=0, alias="+1")
    down: int = Field(default=0, alias="-1")

    @property
    def rating(self) -> str | None:
        if self.up == self.down:
            return None
        return USEFUL if self.up > self.down else NOT_USEFUL


class _Record(Part):
    id: int | str | None = None
    number: int | None = None
    user: _UserRecord = _UserRecord()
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
    pull_request_review_id: int | str | None = None
    reactions: _Reactions = _Reactions()
    review_comments: int = 0  # of a pull request


def trimmed(record: Json) -> Json:
    """Without the fields that nothing reads, which are most of its bytes."""
    kept = {name: value for name, value in record.items() if name in _Record.model_fields or name.endswith("_at")}
    for name, read in (("user", _UserRecord.model_fields), ("reactions", ("+1", "-1"))):
        if isinstance(kept.get(name), dict):
            kept[name] = {key: value for key, value in kept[name].items() if key in read}
    return kept


@dataclass
class Activity:
    """All that is known of some pull requests."""

    imported: Imported
    posts: dict[tuple[str, Venue, RecordId], Posted] = field(default_factory=dict)
    authors: dict[str, User] = field(default_factory=dict)  # by task
    stated_comments: dict[str, int] = field(default_factory=dict)  # by task: how many GitHub counts on its code
    later_diffs: dict[tuple[str, Place], str | None] = field(default_factory=dict)
    listed: dict[str, PullListing] = field(default_factory=dict)  # by task, of those that were fetched
    _tasks: dict[Hashable, str] = field(default_factory=dict)  # by what a rename leaves of a post

    def add(self, document: object, where: str, default_task: str) -> Posted | None:
        """None for a pull request's own record."""
        record = checked(_Record, document, where, EXPECTED)
        if any(isinstance((record.model_extra or {})[name], dict | list) for name in _OF_GRAPHQL & record.unread):
            raise Refusal(f"{where}: is from GraphQL or `gh pr view`, which do not say who is a bot. Give {EXPECTED}.")
        url = _address(record)
        task, venue = pull_request_name(url) if url else default_task, _venue(record)
        if record.number is not None and record.path is None:
            self.authors[task], self.stated_comments[task] = _user(record.user), record.review_comments
            if merged := _time(record, "merged_at"):
                self.imported.task_attributes[task] = {"date": merged[:10]}
            return None
        if venue is None or record.id is None:
            raise Refusal(f"{where}: is not a review comment. Give {EXPECTED}.")
        same_post = (task.rpartition("#")[2], venue, record.id, record.user.login, record.path, record.body[:20])
        if (earlier := self._tasks.setdefault(same_post, task)) != task and url:
            raise Refusal(
                f"{where}: is a comment on {task}, and also on {earlier}, as after a repository's rename. "
                "Give each pull request's files from one time."
            )
        self.imported.left_out["records given twice"] += (task, venue, record.id) in self.posts
        self.imported.did_not_use("fields", (name for name in record.unread if not name.endswith("_at")))
        self.posts[task, venue, record.id] = Posted(
            task=task,
            id=record.id,
            venue=venue,
            user=_user(record.user),
            comment=_comment(record),
            reply_to=record.in_reply_to_id or None,
            review_id=record.pull_request_review_id,
            commit=record.commit_id if venue is Venue.REVIEW else None,
            state=record.state.upper() if venue is Venue.REVIEW else "",
            place=_place(record),
            code=record.diff_hunk[-MAX_CODE - 1 :] or None,
            rating=record.reactions.rating,
            time=_time(record, "created_at") or _time(record, "submitted_at"),
        )
        return self.posts[task, venue, record.id]


def _address(record: _Record) -> str:
    return record.pull_request_url or record.html_url or record.issue_url or record.url


def task_of(document: Json) -> str:
    return pull_request_name(_address(checked(_Record, document, "a pull request", EXPECTED)))


def _time(record: _Record, name: str) -> str:
    return str((record.model_extra or {}).get(name) or "")


def _user(user: _UserRecord) -> User:
    if user.login in ("", "ghost"):
        return User("", None, False)
    return User(user.login, user.id, user.type == "Bot" or user.login.endswith("[bot]"))


def _place(record: _Record) -> Place | None:
    if not record.path or record.side.upper() != "RIGHT" or record.original_commit_id == "original":
        return None
    if record.subject_type.lower() == "file":
        return Place(record.original_commit_id, record.path, None, None)
    last = record.original_line
    first = record.original_start_line if record.start_side.upper() != "LEFT" else 0
    return Place(record.original_commit_id, record.path, min(first or last, last), last) if last > 0 else None


def _venue(record: _Record) -> Venue | None:
    if record.path is not None:
        return Venue.CODE
    if record.state:
        return Venue.REVIEW
    return Venue.CONVERSATION if record.issue_url else None


def _comment(record: _Record) -> Finding:
    """A line means something only in one commit, and on one side of its diff."""
    text, line = plain_text(record.body), record.line or record.original_line
    if record.subject_type.lower() == "file" or line <= 0:  # GitHub gives a whole file the line 1
        return Finding(record.path or "", None, text)
    one_side = record.start_side in ("", record.side)
    ranges = [(record.commit_id, record.start_line, record.line)]
    if record.original_line or record.original_commit_id == "original":
        ranges.append((record.original_commit_id, record.original_start_line, record.original_line or line))
    spans = {
        Span(f"{commit}:{record.side.upper()}", min(first, last) if first and one_side else last, last)
        for commit, first, last in ranges
        if last
    }
    return Finding(record.path or "", line, text, tuple(sorted(spans)))
