"""Several reviewers can post under one login, as all do in GitHub Actions. Only their texts tell them apart."""

import re
from collections.abc import Iterator, Sequence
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
        names |= {_unit(post): name for post in shared if mark in post.comment.message}
    users = {id(post): User(names[_unit(post)], None, True) for post in shared if _unit(post) in names}
    return [replace(post, user=users[id(post)]) if id(post) in users else post for post in posts]


def _name_and_mark(option: str) -> tuple[str, str]:
    name, equals, mark = option.partition("=")
    if not (equals and name.strip()):
        raise Refusal(f"--reviewer {option}: write NAME=TEXT, where TEXT stands in that reviewer's comments.")
    return name.strip(), mark


def _unit(post: Posted) -> tuple[str, Venue, RecordId]:
    return (post.task, Venue.REVIEW, post.review_id) if post.review_id else (post.task, post.venue, post.id)


def shared_login_doubts(posts: Sequence[Posted], arms: Sequence[str]) -> Iterator[Doubt]:
    """There is none if each of its comments on the code has the same hidden marks, or the same last line."""
    own = [post for post in posts if post.user.login == ACTIONS and post.reply_to is None and post.comment.message]
    texts = [post.comment.message for post in [post for post in own if post.venue is Venue.CODE] or own]
    marks = {frozenset(re.findall(r"<!--\W*([^\d>]{1,60})", text)) or text.rpartition("\n")[2] for text in texts}
    if ACTIONS in arms and len(marks) > 1:
        yield Doubt(
            DoubtKind.SHARED_LOGIN,
            (ACTIONS,),
            f"Every workflow posts as {ACTIONS}, so this may be several reviewers. Import with --reviewer NAME=TEXT "
            "for each, where TEXT stands in its comments. --reviewer NAME= names all the rest.",
        )
