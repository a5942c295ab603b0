"""Signs that an export is not as its owner meant it. An import and each run look for the same."""

import html
import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from posixpath import basename
from typing import Protocol
from urllib.parse import unquote

from samepoint.batch.findings import normalise_path
from samepoint.batch.repeats import repeats
from samepoint.doubts import PEOPLE, Doubt, DoubtKind, Oddity, is_common
from samepoint.records import Finding, Row, Thread
from samepoint.wording import count, shortened

FEWEST_STOCK_TEXTS = 3
_FEWEST_FOR_A_SILENT_RUN = 10  # reviews; a quiet reviewer can be silent on a few by chance
_EACH_COUNTS = "word for word, and each counts. If overlapping exports were joined, import without the repeats."
_REPEATED_FINDING = Oddity(DoubtKind.REPEATS, "finding", f"repeat another of the same review {_EACH_COUNTS}")
_REPEATED_COMMENT = Oddity(DoubtKind.REPEATS, "comment", f"repeat another on the same pull request {_EACH_COUNTS}")


class Reviewed(Protocol):
    @property
    def task(self) -> str: ...
    @property
    def row(self) -> Row: ...
    @property
    def rep(self) -> int: ...
    @property
    def threads(self) -> Sequence[Thread] | None: ...
    @property
    def findings(self) -> Sequence[Finding] | None: ...


def export_doubts(reviews: Sequence[Reviewed]) -> list[Doubt]:
    by_arm = defaultdict(list)
    for review in reviews:
        by_arm[review.row.arm].append(review)
    checks = (_other_paths, _silence, _repeated_findings, _stock_text)
    doubts = [doubt for arm, own in sorted(by_arm.items()) for check in checks for doubt in check(arm, own)]
    return [*doubts, *_repeated_comments(reviews)]


def _other_paths(arm: str, reviews: Sequence[Reviewed]) -> Iterator[Doubt]:
    """Findings whose paths have another form than people's score 0 by location."""
    if any(span.frame for review in reviews for finding in review.findings or () for span in finding.spans):
        return  # lines of a commit come from GitHub, which writes every path alike
    fitting, strangers, namesakes = 0, [], []
    for review in reviews:
        commented = {normalise_path(thread.file) for thread in review.threads or () if thread.file}
        paths = [normalise_path(finding.file) for finding in review.findings or () if finding.file] if commented else []
        others = [] if "*" in commented else [path for path in paths if path not in commented]
        fitting += len(paths) - len(others)
        if others:
            by_name = {basename(_bare(path)): path for path in commented}
            strangers.append((others[0], min(commented)))
            namesakes += [(path, by_name[name]) for path in others if (name := basename(_bare(path))) in by_name]
    respelt = [(theirs, ours) for theirs, ours in namesakes if _may_be_one_file(theirs, ours)]
    if strangers and not fitting:
        cause = f"No finding of {arm} is on a file that a person commented on, so none can be credited by location."
    elif is_common(len(respelt), fitting + len(respelt)):
        cause = f"{count(len(respelt), 'finding')} of {arm} seem to name a commented file in another form."
    else:
        return
    theirs, ours = (respelt or namesakes or strangers)[0]
    example = f"It writes {theirs[:200]} where people have {ours[:200]}."
    yield Doubt(DoubtKind.PATHS, (arm,), f"{cause} {example} If that is only a prefix, import with --root.")


def _bare(path: str) -> str:
    """Without what an address, Markdown or a compiler's message adds to a path."""
    return re.sub(r"[:#(]L?\d[\d:,L)-]*$", "", unquote(path)[-1000:].strip("`'\"")).lower()


def _may_be_one_file(first: str, second: str) -> bool:
    shorter, longer = sorted((_bare(first), _bare(second)), key=len)
    return f"/{longer}".endswith(f"/{shorter}")


def _silence(arm: str, reviews: Sequence[Reviewed]) -> Iterator[Doubt]:
    if all(review.findings == () for review in reviews):
        way_out = "If that is not so, check its answers, or that its export has the texts under `message`."
        yield Doubt(DoubtKind.SILENT, (arm,), f"No review by {arm} has any finding. {way_out}")
    runs = Counter(review.rep for review in reviews)
    spoken = Counter(review.rep for review in reviews if review.findings != ())
    for rep in sorted(runs.keys() - spoken.keys()):
        if min(runs[rep], max(spoken.values(), default=0)) >= _FEWEST_FOR_A_SILENT_RUN:
            cause = f"In rep {rep}, no review by {arm} has any finding, though many have in another."
            yield Doubt(DoubtKind.SILENT, (arm,), f"{cause} Run that rep again, or leave it out.")


def _words(text: str | None) -> str:
    return " ".join((text or "").split())


def _letters(text: str | None) -> str:
    """The same for a copy in another encoding, if few of its characters are at risk there."""
    words = _words(html.unescape(text or "")).lower()
    plain = words.encode("ascii", "ignore").decode().replace("?", "").strip("\"'")
    return plain if len(plain) > 0.8 * len(words) else words


def _count_repeats(findings: Iterable[Finding]) -> int:
    return len(list(repeats(findings, lambda finding: _letters(finding.text))))


def _repeated_findings(arm: str, reviews: Sequence[Reviewed]) -> Iterator[Doubt]:
    """An export that was joined to itself halves a reviewer's precision, and doubles its useful findings."""
    total = sum(len(review.findings or ()) for review in reviews)
    repeated = sum(_count_repeats(review.findings or ()) for review in reviews)
    return _REPEATED_FINDING.doubts(arm, repeated, total)


def _stock_text(arm: str, reviews: Sequence[Reviewed]) -> Iterator[Doubt]:
    """As when a harness wrote an error in place of a review. That would count as a finding that caught nothing."""
    sole = [(review.task, review.findings[0]) for review in reviews if review.findings and len(review.findings) == 1]
    said = {(task, _without_ids(found.text)) for task, found in sole if found.line is None}
    uses = Counter(text for _, text in said)
    affected = len({task for task, text in said if uses[text] >= FEWEST_STOCK_TEXTS})
    if is_common(affected, tasks := len({review.task for review in reviews})):
        commonest = max(sorted(uses), key=uses.__getitem__)
        yield Doubt(
            DoubtKind.STOCK_TEXT,
            (arm,),
            f"On {affected:,} of {count(tasks, 'pull request')}, all that {arm} says is a stock text such as "
            f'"{shortened(_words(commonest), 80)}", which counts as a finding. If it is an error, run those reviews '
            "again. If it means that nothing was found, leave its message blank.",
        )


def _without_ids(text: str) -> str:
    """An error often names its request or its time: a long word of letters and several digits."""

    def masked(word: re.Match[str]) -> str:
        is_an_id = sum(map(str.isdigit, word[0])) >= 3 and any(map(str.isalpha, word[0]))
        return "…" if is_an_id else word[0]

    return re.sub(r"[\w:-]{8,}", masked, text)


def _repeated_comments(reviews: Iterable[Reviewed]) -> Iterator[Doubt]:
    """A finding matches one comment, so each copy reads as a miss."""
    latest = {review.task: review.threads for review in reviews if review.threads}
    by_task = [[thread for thread in threads if thread.comment] for threads in latest.values()]
    total = sum(map(len, by_task))
    repeated = sum(len(list(repeats(threads, lambda thread: _letters(thread.comment)))) for threads in by_task)
    return _REPEATED_COMMENT.doubts(PEOPLE, repeated, total)
