"""Sort what was posted into people's threads, each bot's findings, and what is left out."""

import re
from collections import defaultdict
from dataclasses import replace
from itertools import chain

from samepoint.batch.marker import MARKER, ReviewKey
from samepoint.batch.scan import scan_batch
from samepoint.importers import dressing, outcomes
from samepoint.importers.cleaning import clean
from samepoint.importers.details import end_of_hunk, within_limits
from samepoint.importers.github import remarks
from samepoint.importers.github.accounts import Accounts, Arms, refuse_unknown_logins
from samepoint.importers.github.bodies import names_a_line_of_code, placed_items
from samepoint.importers.github.people import leave_out, submitted, why_no_review, why_no_thread
from samepoint.importers.github.records import Activity, Posted, RecordId, User, Venue
from samepoint.importers.github.shared_logins import shared_login_doubts, under_their_own_names
from samepoint.importers.github.visits import Visit
from samepoint.importers.imported import UNMEASURED, ImportedReview
from samepoint.importers.replies import masked
from samepoint.records import UNSPECIFIED, Details, Finding, Row, Thread

_STRUCK_OUT = re.compile(r"^(?=.*(?:[✓✅☑✔]|\b(?:Resolved|Addressed)\b))(.*?)(?:<s>|~~)(.+?)(?:</s>|~~)(.*)$", re.M)
_SETTLED = re.compile(r" *(<code>[✓✅] ?(Resolved|Addressed)</code>|[✓✅] ?(Resolved|Addressed)\b|[☑✔]\ufe0f?)")


def sort_into_reviews(activity: Activity) -> None:
    _Sorter(activity).write_reviews()


class _Sorter:
    def __init__(self, activity: Activity) -> None:
        self.activity, self.imported = activity, activity.imported
        logins = {post.user.login.lower() for post in activity.posts.values()}
        refuse_unknown_logins(self.imported.given.get("bot", ()), logins)
        self.posts = posts = under_their_own_names(submitted(activity), self.imported.habits)
        out = self.imported.out
        self.accounts = Accounts(posts, self.imported)
        self.arms = Arms(self.accounts, scan_batch(out).arms if (out / MARKER).exists() else set())
        self.handles = self.accounts.handles
        self.threads: dict[str, list[Posted]] = defaultdict(list)
        self.visits: dict[tuple[str, str], Visit] = defaultdict(Visit)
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
        leave_out(self.imported, why, post, text)

    def _take(self, post: Posted) -> str | None:
        """Returns why it is left out, if that is known already."""
        if why := why_no_review(post, self.activity, self.accounts):
            return why
        if self.accounts.is_bot(post.user):
            is_a_reviewer = self.accounts.of(post.user) in self.accounts.reviewers
            return self._take_from_a_bot(post) if is_a_reviewer else self._take_from_a_bystander(post)
        if why := why_no_thread(post, self.handles):
            return why
        self.threads[post.task].append(post)
        return None

    def _has_cover_notes(self, bot: User) -> bool:
        return self.imported.habits.bodies == "items" and self.accounts.of(bot) in self.accounts.on_the_code

    def _take_from_a_bystander(self, post: Posted) -> str:
        """One that only ever declined to review is a reviewer all the same, and must not drop out of a gate."""
        text = post.text
        if "review" in text.lower() and outcomes.is_a_notice(text):
            self.imported.unfinished.add(ReviewKey(post.task, post.user.login))
            return UNMEASURED
        return "comments by bots that do not review"

    def _take_from_a_bot(self, post: Posted) -> str | None:
        text = post.text
        if not text and post.venue is Venue.CODE:  # GitHub takes none, so an export has lost it
            self.imported.unfinished.add(ReviewKey(post.task, self.arms.of(post.user)))
        if not text and (post.venue is not Venue.REVIEW or (post.task, post.id) in self.wrappers):
            return "empty comments"
        visit = self.visits[post.task, self.arms.of(post.user)]
        if post.venue is Venue.CODE and not _declines(text):
            visit.findings.append(self._finding(post))
        elif post.venue is Venue.CODE or not text:
            visit.notes.append(post)
        elif self._has_cover_notes(post.user):
            self._take_cover_note(post, visit)
        else:
            self._take_whole_text(post, visit)
        return None

    def _take_cover_note(self, post: Posted, visit: Visit) -> None:
        visit.notes.append(post)
        items = placed_items(post.text)
        in_a_notice = "places in a notice" if items and outcomes.is_a_failure(post.text) else None
        for item in items:
            if why := item.left_out_as or in_a_notice:
                self._leave_out(why, post, item.text)
            else:
                visit.items.append((item, post))

    def _take_whole_text(self, post: Posted, visit: Visit) -> None:
        """It is one finding with no place. Only a line that it names, or its state, shows that the bot reviewed."""
        text, habits = post.text, self.imported.habits
        # Where the batch may have such a text as a finding already, it stays one.
        takes_all = habits.bodies == "all" or habits.edition < 3
        may_clear = not takes_all or (habits.edition > 1 and len(text.split()) <= 12)
        if outcomes.is_a_notice(text) or (may_clear and outcomes.is_all_clear(text)):
            visit.notes.append(post)
        elif post.state == "CHANGES_REQUESTED" or (
            (takes_all or names_a_line_of_code(text)) and not outcomes.may_be_a_notice(text)
        ):
            visit.findings.append(self._finding(post))
        else:
            visit.unsure.append(post)

    def _finding(self, post: Posted) -> Finding:
        replies = self.replies.get((post.task, post.id), ())
        by_people = [reply for reply in replies if not self.accounts.is_bot(reply.user)]
        details = Details(
            rating=post.rating,
            code=end_of_hunk(post.code or ""),
            replies=within_limits(masked(reply.text, self.handles) for reply in by_people),
            later_diff=self.activity.later_diffs.get((post.task, post.place)) if post.place else None,
        )
        habits, text = self.imported.habits, post.text
        as_first_posted = text if habits.raw or habits.edition == 1 else _without_strikes(text)
        return replace(post.comment, text=as_first_posted, details=details)

    def _findings_of(self, visit: Visit) -> tuple[Finding, ...]:
        taken, notes = (visit.unsure, visit.notes) if visit.findings else ([], [*visit.notes, *visit.unsure])
        findings = [*visit.findings, *map(self._finding, taken)]
        for post in notes:
            self._leave_out("cover notes, apart from their items" if post.text else "empty reviews", post)
        for finding, post, is_a_repeat in visit.item_findings(self.activity.later_diffs):
            if is_a_repeat:
                self._leave_out("items that a body lists again", post, finding.text)
            else:
                findings.append(finding)
        return tuple(findings)

    def write_reviews(self) -> None:
        imported, authors, silent = self.imported, self.activity.authors, 0
        reviewers = {arm: account for account, names in self.arms.names.items() for arm in names}
        active = {arm for _, arm in self.visits}
        for task in dict.fromkeys([*self.threads, *(post.task for post in self.activity.posts.values()), *authors]):
            threads = tuple(_thread(post) for post in self.threads.get(task, ()))
            imported.unreviewed[task] = threads
            author = self.accounts.of(authors[task]) if task in authors else None
            for arm in sorted(arm for arm in active if reviewers[arm] != author):
                visit = self.visits.get((task, arm))
                if visit and not visit.is_measured:
                    imported.unfinished.add(ReviewKey(task, arm))
                    for post in (*visit.unsure, *visit.notes, *(post for _, post in visit.items)):
                        self._leave_out(UNMEASURED, post)
                elif visit or imported.habits.silence_is_a_review:
                    findings = self._findings_of(visit or Visit())
                    imported.reviews.append(ImportedReview(task, Row(arm, UNSPECIFIED), 1, threads, findings))
                    imported.unreviewed.pop(task, None)
                else:
                    silent += 1
        on_the_code = {login for account in self.accounts.on_the_code for login in self.accounts.logins(account)}
        imported.habits = replace(imported.habits, on_the_code=imported.habits.on_the_code | on_the_code)
        bystanders = [self.accounts.logins(account)[0] for account in self.accounts.bots - self.accounts.reviewers]
        self.arms.explain(imported)
        unsure = sum(len(visit.unsure) for visit in self.visits.values() if not visit.is_measured)
        remarks.note_oddities(self.activity, self.visits, chain(*self.threads.values()))
        imported.doubts += [
            *remarks.lost_comments(imported),
            *remarks.possible_bots(self.threads),
            *shared_login_doubts(self.posts, imported.habits, active),
        ]
        imported.notes += [
            *remarks.about_bots(imported, sorted(bystanders), silent, unsure),
            *remarks.about_people(self.threads, authors.keys(), imported.reviews),
        ]


def _declines(text: str) -> bool:
    """On the code, only the plainest notice is taken for one."""
    return dressing.speaks_of_a_limit(text) and dressing.declines_to_review(clean(text))


def _thread(post: Posted) -> Thread:
    comment = post.comment
    return Thread(post.id, comment.file, comment.line, comment.text, post.code, comment.spans)


def _without_strikes(text: str) -> str:
    """A bot strikes out its own title once it takes the point for settled. That is no evidence, and no new text."""
    if "~~" not in text and "<s>" not in text:
        return text
    lines = text.split("\n")
    return "\n".join(
        _SETTLED.sub("", "".join(match.groups())) if len(line) < 1000 and (match := _STRUCK_OUT.match(line)) else line
        for line in lines
    )
