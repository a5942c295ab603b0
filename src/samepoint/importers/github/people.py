"""Which posts are people's review comments."""

from collections.abc import Set

from samepoint.importers.github.accounts import Accounts
from samepoint.importers.github.commands import is_command
from samepoint.importers.github.records import Activity, Posted, Venue
from samepoint.importers.imported import Imported

LOST_TEXT = "people's comments with no text"


def leave_out(imported: Imported, why: str, post: Posted, text: str | None = None) -> None:
    where = f"{post.user.login or 'a deleted account'} on {post.task}"
    imported.leave_out(why, where, post.text if text is None else text)


def submitted(activity: Activity) -> list[Posted]:
    """A token also lists its owner's drafts, which nobody else has seen."""
    posts = activity.posts.values()
    pending = {(post.task, post.id) for post in posts if post.state == "PENDING"}
    kept = []
    for post in posts:
        if post.state == "PENDING" or (post.task, post.review_id) in pending:
            leave_out(activity.imported, "reviews that were never submitted, and their comments", post)
        else:
            kept.append(post)
    return kept


def why_no_review(post: Posted, activity: Activity, accounts: Accounts) -> str | None:
    """Whether a person or a bot wrote it."""
    author = activity.authors.get(post.task)
    if post.reply_to is not None:
        return "replies"
    if post.user.login and author is not None and accounts.of(author) == accounts.of(post.user):
        return "comments by the pull request's author"
    if post.user.login.lower() in map(str.lower, activity.imported.habits.author):
        return "comments by the logins of --author"
    return None


def why_no_thread(post: Posted, handles: Set[str]) -> str | None:
    """For a person's post. `handles` are the bots'."""
    if is_command(post.text.lower(), handles):
        return "commands to a bot"
    if post.venue is not Venue.CODE:
        return "people's reviews and conversation, which are on no file"
    return None if post.text else LOST_TEXT
