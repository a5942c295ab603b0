"""Clean and split what was read, and account for what that took away."""

from collections import Counter
from dataclasses import replace
from functools import cache

from samepoint.batch.pairs import MAX_TEXT
from samepoint.importers.cleaning import clean
from samepoint.importers.dressing import raises_nothing
from samepoint.importers.imported import Comment, Imported, ImportedReview
from samepoint.importers.splitting import split
from samepoint.records import Thread
from samepoint.wording import count


class _Editor:
    def __init__(self, imported: Imported, raw: bool, splits: bool) -> None:
        self.left_out, self.raw, self.splits = imported.left_out, raw, splits
        self.tidy = cache(str if raw else clean)
        self.issues = cache(lambda text: [one for one in split(text, self.tidy) if one])
        self.seen: Counter[str] = Counter()
        self._threads: dict[int, tuple[Thread, ...]] = {}  # a task's reviews share one tuple

    def _measured(self, text: str) -> str:
        tidied = self.tidy(text)
        self.seen.update(read=len(text), removed=len(text) - len(tidied), cleaned=tidied != text)
        self.seen["long"] += len(tidied) > MAX_TEXT
        return tidied

    def threads(self, threads: tuple[Thread, ...]) -> tuple[Thread, ...]:
        if id(threads) not in self._threads:
            texts = [_bounded(self._measured(one.comment or "")) for one in threads]
            self.left_out["threads with nothing left after cleaning"] += texts.count("")
            self._threads[id(threads)] = tuple(
                replace(one, comment=text) for one, text in zip(threads, texts, strict=True) if text
            )
        return self._threads[id(threads)]

    def findings(self, comment: Comment, may_split: bool) -> list[Comment]:
        text = self._measured(comment.message)
        if not self.raw and (not text or raises_nothing(text)):
            self.left_out["reviewers' comments with no review in them"] += 1
            return []
        issues = self.issues(comment.message) if may_split and ("\n" in text or "<" in comment.message) else []
        if len(issues) > 1:
            self.seen.update(lists=1, issues=len(issues))
        texts = issues if self.splits and len(issues) > 1 else [text]
        return [
            comment if _bounded(one) == comment.message else replace(comment, message=_bounded(one)) for one in texts
        ]

    def review(self, review: ImportedReview) -> ImportedReview:
        made = [(one.message, self.findings(one, not review.listed)) for one in review.findings]
        decided = {
            _bounded(self.tidy(thread)): {new.message: why[old] for old, parts in made if old in why for new in parts}
            for thread, why in review.decided.items()
        }
        findings = tuple(one for _, parts in made for one in parts)
        return replace(review, threads=self.threads(review.threads), findings=findings, decided=decided)


def _bounded(text: str) -> str:
    """One character past the limit, so that the text is still refused and never judged on its start."""
    return text[: MAX_TEXT + 1]


def edit_texts(imported: Imported, raw: bool, splits: bool) -> None:
    editor = _Editor(imported, raw, splits)
    edited = [editor.review(review) for review in imported.reviews]
    imported.reviews = [one for one in edited if one.threads and (one.findings or not one.listed)]
    imported.did_not_use("tasks with no thread left", {r.task for r in edited} - {r.task for r in imported.reviews})
    seen = editor.seen
    if seen["cleaned"]:
        imported.notes.append(
            f"Cleaned {count(seen['cleaned'], 'comment')} of badges, buttons, footers and the like: "
            f"{count(seen['removed'], 'character')}, {seen['removed'] / seen['read']:.0%} of the text. --raw keeps all."
        )
    if seen["lists"] and splits:
        imported.notes.append(f"Split {count(seen['lists'], 'comment')} into {count(seen['issues'], 'finding')}.")
    elif seen["lists"]:
        imported.notes.append(
            f"In {count(seen['lists'], 'comment')} a reviewer lists several issues, {seen['issues']:,} in all. "
            "A finding is matched to one thread at most, so add --split."
        )
    if seen["long"]:
        imported.notes.append(
            f"{count(seen['long'], 'text')} passed the limit of {MAX_TEXT:,} characters. "
            "Only the start is kept, and no pair with such a text is judged."
        )
