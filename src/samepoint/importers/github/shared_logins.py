"""Several reviewers can post under one login, as all do in GitHub Actions. Only their texts tell them apart."""

import re
from collections.abc import Iterator, Sequence, Set
from dataclasses import replace

from samepoint.batch.marker import Habits
from samepoint.doubts import Doubt, DoubtKind
from samepoint.errors import Refusal
from samepoint.importers.github.records import Posted, RecordId, User, Venue
from samepoint.importers.github.wanted import is_named

ACTIONS = "github-actions[bot]"


def under_their_own_names(posts: Sequence[Posted], habits: Habits) -> list[Posted]:
    """By `--reviewer NAME=TEXT`. A review and its comments are one reviewer's, so a mark in any of them is enough."""
    marks = list(map(_name_and_mark, habits.reviewer))
    shared = [post for post in posts if marks and is_named(post.user.login, (ACTIONS, *habits.bot))]
    names: dict[tuple[str, Venue, RecordId], str] = {}
    for name, mark in sorted(marks, key=lambda entry: len(entry[1])):  # the longest mark has the last word
        names |= {_unit(post): name for post in shared if mark in post.text}
    users = {id(post): User(names[_unit(post)], None, True) for post in shared if _unit(post) in names}
    return [replace(post, user=users[id(post)]) if id(post) in users else post for post in posts]


def _name_and_mark(option: str) -> tuple[str, str]:
    name, equals, mark = option.partition("=")
    if not (equals and name.strip()):
        raise Refusal(f"--reviewer {option}: write NAME=TEXT, where TEXT stands in that reviewer's comments.")
    return name.strip(), mark


def _unit(post: Posted) -> tuple[str, Venue, RecordId]:
    return (post.task, Venue.REVIEW, post.review_id) if post.review_id else (post.task, post.venue, post.id)


def shared_login_doubts(posts: Sequence[Posted], habits: Habits, arms: Set[str]) -> Iterator[Doubt]:
    """There is none if each of its posts has the same hidden marks, or the same last line."""
    texts = [post.text for post in posts if post.user.login == ACTIONS and post.reply_to is None]
    marks = {frozenset(re.findall(r"<!--\W*([^\d>]{1,60})", text)) or text.rpartition("\n")[2] for text in texts} - {""}
    # A notice with no mark would leave its reviewer silent, and so at 0.
    may_be_theirs = bool(marks and habits.reviewer and habits.silence_is_a_review)
    if may_be_theirs or (ACTIONS in arms and len(marks) > 1):
        yield Doubt(
            DoubtKind.SHARED_LOGIN,
            () if may_be_theirs else (ACTIONS,),
            f"Every workflow posts as {ACTIONS}, so this may be several reviewers. Import with --reviewer NAME=TEXT "
            "for each, where TEXT stands in its comments. --reviewer NAME= names all the rest.",
        )
