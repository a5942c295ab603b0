"""What an import from GitHub tells a person beyond its counts."""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence, Set

from samepoint.doubts import PEOPLE, Doubt, DoubtKind, Oddity
from samepoint.importers.github.commands import BOT_NAME
from samepoint.importers.github.people import LOST_TEXT
from samepoint.importers.github.records import Activity, Posted, Venue
from samepoint.importers.github.visits import Visit
from samepoint.importers.imported import Imported, ImportedReview
from samepoint.wording import count, some

_MISSING_FINDINGS = Oddity(
    DoubtKind.UNREAD_TEXTS,
    "review",
    "count more findings than were read. Save every page of the comments, or try --bodies all.",
)
_MISSING_COMMENTS = Oddity(
    DoubtKind.UNREAD_TEXTS,
    "pull request",
    "have more comments, by GitHub's count, than were saved. Save them again, with `gh api --paginate`.",
)
_NO_ACCOUNT = Oddity(
    DoubtKind.POSSIBLE_BOT, "comment", "name no account, and may be a bot's. Save them again, with the field `user`."
)


def about_bots(imported: Imported, bystanders: Sequence[str], silent: int, unsure: int) -> Iterator[str]:
    if any(kind.startswith("cover notes") for kind in imported.examples):
        yield "Of a cover note, only the items that name a place are findings. --bodies all keeps it whole."
    if unsure:
        yield (
            f"A bot that is never on the code names no line of a source file in {count(unsure, 'post')}. "
            "If those are reviews, and not notices, add --bodies all."
        )
    if bystanders:
        yield f"No review by {some(bystanders)} was found. To count a bot's conversation, add --bot LOGIN."
    if silent:
        yield (
            f"In {count(silent, 'case')} nothing shows that a bot reviewed a pull request, which is then not measured. "
            "If every bot reviewed every one, add --silence-is-a-review."
        )


def about_people(
    threads: Mapping[str, Sequence[Posted]], with_an_author: Set[str], reviews: Sequence[ImportedReview]
) -> Iterator[str]:
    if unknown := threads.keys() - with_an_author:
        yield (
            f"The author of {count(len(unknown), 'pull request')} is not known. "
            "To leave authors out, also give the output of `gh api repos/OWNER/REPO/pulls/N`."
        )
    posts = [post for own in threads.values() for post in own]
    if deleted := sum(not post.user.login for post in posts):
        yield f"Deleted accounts wrote {count(deleted, 'comment')}. Each is kept, and not taken for the author's."
    if apart := _on_other_commits(reviews):
        yield (
            f"For {count(apart, 'comment')} a bot commented only on other commits, whose lines cannot be compared. "
            "scope=file or scope=all still judges those."
        )
    if posts:
        yield "People saw the bots' comments, and seldom repeat them, so recall reads low. The audit does not."


def note_oddities(activity: Activity, visits: Mapping[tuple[str, str], Visit], threads: Iterable[Posted]) -> None:
    """`visits` are by task and arm."""
    imported = activity.imported
    saved = Counter(task for task, venue, _ in activity.posts if venue is Venue.CODE)
    for task, stated in activity.stated_comments.items():
        imported.oddities.observe(_MISSING_COMMENTS, PEOPLE, saved[task] < stated)
    for (_, arm), visit in visits.items():
        read = len(visit.findings) + len(visit.items)
        imported.oddities.observe(_MISSING_FINDINGS, arm, 0 < read < visit.stated_findings)
    for post in threads:
        imported.oddities.observe(_NO_ACCOUNT, PEOPLE, not post.user.login)


def lost_comments(imported: Imported) -> Iterator[Doubt]:
    if lost := imported.left_out[LOST_TEXT]:
        cause = f"The text is missing in {count(lost, 'comment')} by people, as by {imported.examples[LOST_TEXT]}."
        yield Doubt(DoubtKind.UNREAD_TEXTS, (), f"{cause} Save the comments again.")


def possible_bots(threads: Mapping[str, Sequence[Posted]]) -> Iterator[Doubt]:
    if suspects := _may_be_bots([post for own in threads.values() for post in own]):
        cause = f"The comments of {some(suspects, 10)} count as a person's, but may be a bot's."
        yield Doubt(DoubtKind.POSSIBLE_BOT, (), f"{cause} If so, import with --bot {suspects[0]}.")


def _may_be_bots(posts: Sequence[Posted]) -> list[str]:
    total = Counter(post.user.login for post in posts if post.user.login)
    with_state = Counter(post.user.login for post in posts if "<!--" in post.text and "`" not in post.text)
    return sorted(name for name in total if BOT_NAME.fullmatch(name.lower()) or with_state[name] > total[name] / 2)


def _on_other_commits(reviews: Sequence[ImportedReview]) -> int:
    apart = set()
    for review in reviews:
        frames = {span.frame.partition(":")[0] for finding in review.findings for span in finding.spans}
        for thread in review.threads if frames and "" not in frames else ():
            if thread.spans and frames.isdisjoint(span.frame.partition(":")[0] for span in thread.spans):
                apart.add((review.task, thread.id))
    return len(apart)
