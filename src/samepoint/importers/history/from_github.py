"""The pull requests that were merged in some days, with people's comments at their original places."""

from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path

from samepoint.importers.github import remarks
from samepoint.importers.github.accounts import Accounts, refuse_unknown_logins
from samepoint.importers.github.people import leave_out, submitted, why_no_review, why_no_thread
from samepoint.importers.github.records import Activity, Posted, PullListing
from samepoint.importers.github.wanted import Wanted
from samepoint.importers.history.clone import check_clone
from samepoint.importers.history.pulls import MergedPulls, Pull, Remark
from samepoint.importers.imported import Imported, span_between
from samepoint.records import Thread

NO_COMMENT = "pull requests with no comment to catch"


def pulls_from_github(wanted: Wanted, clone: Path, imported: Imported) -> MergedPulls:
    from samepoint.importers.github.fetching import fetch

    check_clone(clone)
    imported.is_chosen_by_dates = True
    activity = Activity(imported)
    fetch(wanted, activity)
    refuse_unknown_logins(imported.given.get("bot", ()), {post.user.login.lower() for post in activity.posts.values()})
    posts = submitted(activity)
    accounts = Accounts(posts, imported)
    by_people: dict[str, list[Posted]] = defaultdict(list)
    by_bots: dict[str, list[Posted]] = defaultdict(list)
    handles = accounts.handles
    for post in posts:
        if accounts.of(post.user) in accounts.reviewers and post.text:
            by_bots[post.task].append(post)
        why = why_no_review(post, activity, accounts)
        why = why or ("comments by bots" if accounts.is_bot(post.user) else why_no_thread(post, handles))
        if why or post.place is None:
            leave_out(imported, why or "comments on the old side of a change", post)
        else:
            by_people[post.task].append(post)
    imported.doubts += remarks.possible_bots(by_people)
    imported.left_out[NO_COMMENT] += len(activity.listed.keys() - by_people.keys())
    return [_pull(task, clone, activity.listed[task], by_people[task], by_bots[task]) for task in sorted(by_people)]


def _pull(task: str, clone: Path, listed: PullListing, posts: Sequence[Posted], by_bots: Sequence[Posted]) -> Pull:
    # After a fast-forward, the first parent of the merge is one of the pull request's own commits.
    before_the_merge = [f"{listed.merge}^"] if listed.merge not in (None, listed.head) else []
    bases = [*before_the_merge, *filter(None, [listed.base])]
    pull = Pull(task, clone, listed.title, head=listed.head)
    for post in sorted(posts, key=_when):
        if place := post.place:
            spoke_first = str(any(_when(other) < _when(post) for other in by_bots)).lower()
            is_known = all(other.time for other in (post, *by_bots)) or not by_bots
            thread = Thread(
                id=str(post.id),  # as a table gives it, so that labels outlive an import of comments.tsv
                file=place.file,
                line=place.last,
                comment=post.text,
                code=post.code,
                spans=span_between(place.first, place.last),
                attributes=(("bot_spoke_first", spoke_first),) if is_known else (),
            )
            pull.bases.setdefault(place.commit, bases)
            pull.remarks.append(Remark(place.commit, thread))
    return pull


def _when(post: Posted) -> tuple[str, str]:
    return post.time, f"{post.id:>20}"
