"""Sort what was posted into people's threads, each bot's findings, and what is left out."""

import re
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from posixpath import basename

from samepoint.batch.marker import MARKER, ReviewKey
from samepoint.batch.scan import scan_batch
from samepoint.importers import dressing
from samepoint.importers.cleaning import clean
from samepoint.importers.details import end_of_hunk, within_limits
from samepoint.importers.github import remarks
from samepoint.importers.github.accounts import Accounts, Arms
from samepoint.importers.github.bodies import PlacedItem, items_of, place_of
from samepoint.importers.github.commands import is_command
from samepoint.importers.github.notices import Sign, is_only_an_all_clear, sign_in
from samepoint.importers.github.records import Activity, Posted, RecordId, User, Venue
from samepoint.importers.imported import Comment, ImportedReview
from samepoint.importers.replies import masked
from samepoint.records import UNSPECIFIED, Details, Row, Span, Thread

_STRUCK_OUT = re.compile(r"^(?=.*(?:[✓✅☑✔]|\b(?:Resolved|Addressed)\b))(.*?)(?:<s>|~~)(.+?)(?:</s>|~~)(.*)$", re.M)
_SETTLED = re.compile(r" *(<code>[✓✅] ?(Resolved|Addressed)</code>|[✓✅] ?(Resolved|Addressed)\b|[☑✔]\ufe0f?)")
_NOTICES = "notices that a bot did not review"


@dataclass
class _Visit:
    """What one bot posted on one pull request."""

    findings: list[Comment] = field(default_factory=list)
    items: list[tuple[PlacedItem, Posted]] = field(default_factory=list)
    has_reviewed: bool = False
    has_declined: bool = False
    has_summarised: bool = False  # in the conversation, where that is posted even if the review then fails


def sort_into_reviews(activity: Activity) -> None:
    _Sorter(activity).write_reviews()


class _Sorter:
    def __init__(self, activity: Activity) -> None:
        self.activity, self.imported = activity, activity.imported
        posts, out = list(activity.posts.values()), activity.imported.out
        self.accounts = Accounts(posts, self.imported)
        self.arms = Arms(self.accounts, scan_batch(out).arms if (out / MARKER).exists() else set())
        self.handles = self.accounts.handles
        self.excluded = {login.lower() for login in self.imported.habits.author}
        self.threads: dict[str, list[Posted]] = defaultdict(list)
        self.visits: dict[tuple[str, str], _Visit] = defaultdict(_Visit)
        self.replies: dict[tuple[str, RecordId], list[Posted]] = defaultdict(list)
        for post in posts:
            if post.reply_to is not None:
                self.replies[post.task, post.reply_to].append(post)
        # GitHub wraps a reply in an empty review, which does not show that a bot ran.
        self.wrappers = {(post.task, post.review_id) for post in posts if post.reply_to is not None}
        self.wrappers -= {(post.task, post.review_id) for post in posts if post.reply_to is None}
        for post in posts:
            if why := self._take(post):
                self._leave_out(why, post)

    def _leave_out(self, why: str, post: Posted, text: str | None = None) -> None:
        where = f"{post.user.login or 'a deleted account'} on {post.task}"
        self.imported.leave_out(why, where, post.comment.message if text is None else text)

    def _is_by_the_author(self, post: Posted) -> bool:
        author = self.activity.authors.get(post.task)
        is_theirs = author is not None and self.accounts.of(author) == self.accounts.of(post.user)
        return bool(post.user.login) and is_theirs

    def _take(self, post: Posted) -> str | None:
        """Returns why it is left out, if it is."""
        text = post.comment.message
        if post.reply_to is not None:
            return "replies"
        if self._is_by_the_author(post):
            return "comments by the pull request's author"
        if post.user.login.lower() in self.excluded:
            return "comments by the logins of --author"
        if post.venue is Venue.UNSENT:
            return "reviews that were never submitted"
        if self.accounts.is_bot(post.user):
            is_a_reviewer = self.accounts.of(post.user) in self.accounts.reviewers
            return self._take_from_a_bot(post) if is_a_reviewer else self._take_from_a_bystander(post)
        if is_command(text.lower(), self.handles):
            return "commands to a bot"
        if post.venue is not Venue.CODE:
            return "people's reviews and conversation, which are on no file"
        if not text:
            return "empty comments"
        self.threads[post.task].append(post)
        return None

    def _has_cover_notes(self, bot: User) -> bool:
        return self.imported.habits.bodies == "items" and self.accounts.of(bot) in self.accounts.on_the_code

    def _take_from_a_bystander(self, post: Posted) -> str:
        """One that only ever declined to review is a reviewer all the same, and must not drop out of a gate."""
        text = post.comment.message
        if "review" in text.lower() and sign_in(text, post.user.login) is Sign.NOTICE:
            self.imported.unfinished.add(ReviewKey(post.task, post.user.login))
            return _NOTICES
        return "comments by bots that do not review"

    def _take_from_a_bot(self, post: Posted) -> str | None:
        text, is_on_code = post.comment.message, post.venue is Venue.CODE
        if not text and (post.venue is not Venue.REVIEW or (post.task, post.id) in self.wrappers):
            return "empty comments"
        visit = self.visits[post.task, self.arms.of(post.user)]
        if text and not is_on_code and self._has_cover_notes(post.user):
            return self._take_cover_note(post, visit)
        if _declines(post):
            visit.has_declined = True
            return _NOTICES
        visit.has_reviewed = True
        if self.imported.habits.edition > 1 and not is_on_code and is_only_an_all_clear(text):
            return "all-clears"
        visit.findings += [self._finding(post)] if text else []
        return None

    def _take_cover_note(self, post: Posted, visit: _Visit) -> str:
        if items := items_of(post):
            visit.items += [(item, post) for item in items]
            visit.has_reviewed = True
            return "cover notes, apart from their items"
        sign = Sign.OUTCOME if post.approves else sign_in(post.comment.message, post.user.login)
        if sign in (Sign.NOTICE, Sign.TROUBLE):
            visit.has_declined = True
            return _NOTICES
        if sign is Sign.NOTHING:
            return "remarks that do not show whether a bot reviewed"
        visit.has_summarised = True
        visit.has_reviewed |= sign is Sign.OUTCOME or post.venue is Venue.REVIEW
        return "cover notes"

    def _finding(self, post: Posted) -> Comment:
        replies = self.replies.get((post.task, post.id), ())
        by_people = [reply for reply in replies if not self.accounts.is_bot(reply.user)]
        details = Details(
            rating=post.rating,
            code=end_of_hunk(post.code or ""),
            replies=within_limits(masked(reply.comment.message, self.handles) for reply in by_people),
            later_diff=self.activity.later_diffs.get((post.task, post.place)) if post.place else None,
        )
        habits, text = self.imported.habits, post.comment.message
        as_first_posted = text if habits.raw or habits.edition == 1 else _without_strikes(text)
        return replace(post.comment, message=as_first_posted, details=details)

    def _from_items(self, visit: _Visit, threads: Sequence[Thread]) -> list[Comment]:
        """A body often lists again what stands on the code, or in an earlier body."""
        said: dict[str, list[Comment]] = defaultdict(list)
        for finding in visit.findings:
            said[basename(finding.file)].append(finding)
        # The conversation names no commit, so its lines are taken to be those that people saw.
        their_frames = sorted(
            {span.frame for thread in threads for span in thread.spans if span.frame.endswith(":RIGHT")}
        )
        found = []
        for item, post in visit.items:
            named, place = item.named, place_of(item, post)
            frames = [f"{place.commit}:RIGHT"] if place else their_frames
            spans = tuple(Span(frame, named.first, named.last) for frame in frames)
            details = Details(later_diff=self.activity.later_diffs.get((post.task, place)) if place else None)
            finding = Comment(named.file, named.last, item.text, spans, details=details)
            if any(_repeats(finding, named.first, other) for other in said[basename(named.file)]):
                self._leave_out("items that a body lists again", post, item.text)
            else:
                said[basename(named.file)].append(finding)
                found.append(finding)
        return found

    def write_reviews(self) -> None:
        imported, authors, silent = self.imported, self.activity.authors, 0
        reviewers = {arm: account for account, names in self.arms.names.items() for arm in names}
        active = {arm for _, arm in self.visits}
        for task in dict.fromkeys([*self.threads, *(post.task for post in self.activity.posts.values()), *authors]):
            threads = tuple(_thread(post) for post in self.threads.get(task, ()))
            imported.unreviewed[task] = threads
            author = self.accounts.of(authors[task]) if task in authors else None
            for arm in sorted(arm for arm in active if reviewers[arm] != author):
                visit = self.visits.get((task, arm), _Visit())
                if visit.has_declined and not visit.has_reviewed:
                    imported.unfinished.add(ReviewKey(task, arm))
                elif visit.has_reviewed or visit.has_summarised or imported.habits.silence_is_a_review:
                    findings = (*visit.findings, *self._from_items(visit, threads))
                    imported.reviews.append(ImportedReview(task, Row(arm, UNSPECIFIED), 1, threads, findings))
                    imported.unreviewed.pop(task, None)
                else:
                    silent += 1
        on_the_code = {login for account in self.accounts.on_the_code for login in self.accounts.logins(account)}
        imported.habits = replace(imported.habits, on_the_code=imported.habits.on_the_code | on_the_code)
        bystanders = [self.accounts.logins(account)[0] for account in self.accounts.bots - self.accounts.reviewers]
        self.arms.explain(imported)
        imported.doubts += remarks.possible_bots(self.threads)
        imported.notes += [
            *remarks.about_bots(imported, sorted(bystanders), silent),
            *remarks.about_people(self.threads, authors.keys(), imported.reviews),
        ]


def _declines(post: Posted) -> bool:
    """On the code, only the plainest notice is taken for one."""
    text = post.comment.message
    if post.venue is not Venue.CODE:
        return sign_in(text, post.user.login) is Sign.NOTICE
    return ("limit" in text.lower() or "quota" in text.lower()) and dressing.declines_to_review(clean(text))


def _thread(post: Posted) -> Thread:
    comment = post.comment
    return Thread(post.id, comment.file, comment.line, comment.message, post.code, comment.spans)


def _without_strikes(text: str) -> str:
    """A bot strikes out its own title once it takes the point for settled. That is no evidence, and no new text."""
    if "~~" not in text and "<s>" not in text:
        return text
    lines = text.split("\n")
    return "\n".join(
        _SETTLED.sub("", "".join(match.groups())) if len(line) < 1000 and (match := _STRUCK_OUT.match(line)) else line
        for line in lines
    )


def _repeats(item: Comment, first_line: int, other: Comment) -> bool:
    lines: Sequence[int] = [span.last for span in other.spans] or [other.line or 0]
    if not any(first_line - 2 <= line <= (item.line or 0) + 2 for line in lines):
        return False
    ours, theirs = (set(dressing.words_of(comment.message[:4000]).split()) for comment in (item, other))
    return 3 * len(ours & theirs) >= 2 * min(len(ours), len(theirs))
