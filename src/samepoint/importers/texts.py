"""Clean and split what was read, and account for what that took away."""

import re
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import cache, partial
from typing import NamedTuple

from samepoint.batch.pairs import MAX_TEXT
from samepoint.doubts import PEOPLE, DoubtKind, Oddity
from samepoint.importers.cleaning import clean
from samepoint.importers.dressing import raises_nothing
from samepoint.importers.imported import UNMEASURED, Imported, ImportedReview
from samepoint.importers.outcomes import is_a_failure, is_a_notice, is_all_clear, is_off_the_code, may_be_a_notice
from samepoint.importers.processes import map_in_processes
from samepoint.importers.replies import with_masked_replies
from samepoint.importers.splitting import split
from samepoint.records import USEFUL, Finding, Thread
from samepoint.wording import count

# What a spreadsheet or a program writes in place of a text.
_STAND_IN = re.compile(
    r"(?i:#[a-z/0]+[?!]?|n/?a|nan|null|none|nil|undefined|true|false|\[object \w+\]|err(or)?:.*)"
    r"|[\d.]+|[\[(<][A-Za-z_]+[\])>]|[\w.]+\[\]"
)
_WORD = re.compile(r"[\w`]")

_LOST_TEXT = Oddity(
    DoubtKind.UNREAD_TEXTS,
    "comment",
    "have no words, or only such as #NAME?, NULL or an error. If the export has lost their texts, restore them.",
)
_LIST = Oddity(
    DoubtKind.UNSPLIT,
    "comment",
    "list several issues, and each counts as one finding. "
    "Import with --split, or with --no-split if each comment makes one point.",
)


class Edit(NamedTuple):
    text: str
    is_review: bool
    issues: list[str]  # empty unless it lists several


def _edit(original: str, raw: bool, edition: int) -> Edit:
    tidy: Callable[[str], str] = str if raw else cache(partial(clean, edition=edition))
    text = tidy(original)
    is_wordless = edition > 2 and not _WORD.search(text)
    if not raw and (not text or is_wordless or raises_nothing(text)):
        return Edit(text, False, [])
    issues = [one for one in split(original, tidy, edition) if one] if "\n" in text or "<" in original else []
    return Edit(text, True, issues if len(issues) > 1 else [])


def _texts_of(review: ImportedReview) -> list[str]:
    return [*(one.comment or "" for one in review.threads), *(one.text for one in review.findings), *review.decided]


class _Editor:
    def __init__(self, imported: Imported, processes: int) -> None:
        self.imported, habits = imported, imported.habits
        edit = partial(_edit, raw=habits.raw, edition=habits.edition)
        texts = list(dict.fromkeys(text for review in imported.reviews for text in _texts_of(review)))
        texts += [thread.comment or "" for threads in imported.unreviewed.values() for thread in threads]
        self.edits = dict(zip(texts, map_in_processes(edit, texts, processes), strict=True))
        self.seen: Counter[str] = Counter()
        self.placed = Counter[str]()  # by arm: its comments with a file, less those without
        for review in imported.reviews:
            self.placed[review.row.arm] += sum(1 if comment.file else -1 for comment in review.findings)
        self._threads: dict[int, tuple[Thread, ...]] = {}  # a task's reviews share one tuple

    def _measured(self, original: str) -> Edit:
        edit = self.edits[original]
        self.seen["read"] += len(original)
        self.seen["removed"] += len(original) - len(edit.text)
        self.seen["cleaned"] += edit.text != original
        self.seen["long"] += len(edit.text) > MAX_TEXT
        return edit

    def _check_for_loss(self, whose: str, original: str) -> None:
        edit = self.edits[original]
        is_a_stand_in = (len(edit.text) < 40 and _STAND_IN.fullmatch(edit.text)) or not _WORD.search(edit.text)
        self.imported.oddities.observe(_LOST_TEXT, whose, bool(is_a_stand_in) and not is_all_clear(original))

    def threads(self, threads: tuple[Thread, ...]) -> tuple[Thread, ...]:
        if id(threads) not in self._threads:
            for thread in threads:
                self._check_for_loss(PEOPLE, thread.comment or "")
            texts = [_bounded(self._measured(one.comment or "").text) for one in threads]
            self.imported.left_out["comments with nothing left after cleaning"] += texts.count("")
            self._threads[id(threads)] = tuple(
                replace(one, comment=text) for one, text in zip(threads, texts, strict=True) if text
            )
        return self._threads[id(threads)]

    def findings(self, comment: Finding, review: ImportedReview) -> list[Finding]:
        edit = self._measured(comment.text)
        if comment.file or edit.is_review:  # one off the code that is all dressing is a status line
            self._check_for_loss(review.row.arm, comment.text)
        if not edit.is_review or self._is_only_an_all_clear(comment, review):
            where = f"{review.row.arm} on {review.task}"
            self.imported.leave_out("reviewers' comments with no review in them", where, comment.text)
            return []
        issues = edit.issues
        if self.imported.habits.split is None:
            self.imported.oddities.observe(_LIST, review.row.arm, bool(issues))
        if issues:
            self.seen.update(lists=1, issues=len(issues))
        texts = issues if self.imported.habits.split and issues else [edit.text]
        details = with_masked_replies(comment.details, review.row.arm)
        if len(texts) > 1 and details.rating == USEFUL:  # one useful part is enough for that, and which is not known
            details = replace(details, rating=None)
        return [Finding(comment.file, comment.line, _bounded(text), comment.spans, details=details) for text in texts]

    def _is_only_an_all_clear(self, comment: Finding, review: ImportedReview) -> bool:
        habits = self.imported.habits
        is_alone = len(review.findings) == 1 and not comment.file
        return is_alone and not habits.raw and habits.edition > 2 and is_all_clear(comment.text)

    def review(self, review: ImportedReview) -> ImportedReview:
        made = [(one.text, self.findings(one, review)) for one in review.findings]
        decided = {
            _bounded(self.edits[thread].text): {
                new.text: why[old] for old, parts in made if old in why for new in parts
            }
            for thread, why in review.decided.items()
        }
        findings = tuple(one for _, parts in made for one in parts)
        if made and not self.imported.habits.raw and self._shows_no_review(review, findings):
            self.imported.unfinished.add(review.key)
            self.seen["notices"] += len(findings)
            for finding in findings:
                self.imported.leave_out(UNMEASURED, f"{review.row.arm} on {review.task}", finding.text)
        return replace(review, threads=self.threads(review.threads), findings=findings, decided=decided)

    def _shows_no_review(self, review: ImportedReview, findings: Sequence[Finding]) -> bool:
        """It held no all-clear, and cleaning left at most notices. Where a row gives places, less makes a notice."""
        is_notice = is_a_notice
        if self.placed[review.row.arm] > 0 and not any(one.file for one in findings):
            is_notice = is_off_the_code if self.imported.habits.edition > 2 else may_be_a_notice
        loose = [finding.text for finding in findings if (finding.line or 1) == 1]  # a harness may need some line
        if any(len(text) < 100 and is_a_failure(text) for text in loose):
            return True
        has_only_notices = all(not finding.line and is_notice(finding.text) for finding in findings)
        return has_only_notices and not any(is_all_clear(comment.text) for comment in review.findings)


def _bounded(text: str) -> str:
    """One character past the limit, so that the text is still refused and never judged on its start."""
    return text[: MAX_TEXT + 1]


def cleaned_texts(imported: Imported, texts: Sequence[str]) -> dict[str, Edit]:
    edits = {text: _edit(text, imported.habits.raw, imported.habits.edition) for text in dict.fromkeys(texts)}
    if cleaned := sum(edits[text].text != text for text in texts):
        imported.notes.append(f"Cleaned {count(cleaned, 'text')} of badges, footers and the like. --raw keeps all.")
    return {text: edit._replace(text=_bounded(edit.text)) for text, edit in edits.items()}


def edit_texts(imported: Imported, processes: int) -> None:
    editor = _Editor(imported, processes)
    edited = [editor.review(review) for review in imported.reviews]
    imported.unreviewed = {task: editor.threads(threads) for task, threads in list(imported.unreviewed.items())}
    imported.set_aside_unfinished(edited)
    seen = editor.seen
    if seen["cleaned"]:
        imported.notes.append(
            f"Cleaned {count(seen['cleaned'], 'comment')} of badges, buttons, footers and the like: "
            f"{count(seen['removed'], 'character')}, {seen['removed'] / seen['read']:.0%} of the text. --raw keeps all."
        )
    if seen["lists"] and imported.habits.split:
        imported.notes.append(f"Split {count(seen['lists'], 'comment')} into {count(seen['issues'], 'finding')}.")
    elif seen["lists"]:
        imported.notes.append(
            f"In {count(seen['lists'], 'comment')} a reviewer lists several issues, {seen['issues']:,} in all. "
            "A finding is matched to one comment at most, so add --split."
        )
    if seen["notices"]:
        imported.notes.append(
            f"{count(seen['notices'], 'text')} may be a notice in place of a review. "
            "To keep one as a finding, give it a file and a line. --raw keeps all."
        )
    if seen["long"]:
        imported.notes.append(
            f"{count(seen['long'], 'text')} passed the limit of {MAX_TEXT:,} characters. "
            "Only the start is kept, and no pair with such a text is judged."
        )
