"""What one bot posted on one pull request, and whether that amounts to a review."""

from collections import defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from itertools import islice
from posixpath import basename

from samepoint.importers.dressing import words_of
from samepoint.importers.github.bodies import PlacedItem, place_of
from samepoint.importers.github.records import Posted
from samepoint.importers.hunks import Place
from samepoint.importers.outcomes import belies_an_approval, holds_no_finding, is_all_clear, stated_count
from samepoint.records import Details, Finding, Span

_NEAR = 2  # lines, within which an item can repeat a finding
_MOST_COMPARED = 10  # earlier findings on one line; beyond them only an exact repeat is known


@dataclass
class Visit:
    findings: list[Finding] = field(default_factory=list)
    items: list[tuple[PlacedItem, Posted]] = field(default_factory=list)
    notes: list[Posted] = field(default_factory=list)  # the posts that gave no finding
    unsure: list[Posted] = field(default_factory=list)  # texts that could be a finding, or a notice

    @property
    def stated_findings(self) -> int:
        return max((stated_count(post.text) for post in self.notes), default=0)

    @property
    def is_measured(self) -> bool:
        """With no finding, it takes plain evidence that there was none."""
        if self.findings or any(item.named.shows_a_review for item, _ in self.items):
            return True
        if self.items or any(post.state == "CHANGES_REQUESTED" for post in self.notes):
            return False
        if not all(holds_no_finding(post.text) for post in self.unsure):
            return False
        if self.stated_findings:  # an all-clear beside them is of another commit
            return False
        if any(post.state == "APPROVED" and not belies_an_approval(post.text) for post in self.notes):
            return True
        written = [post for post in (*self.notes, *self.unsure) if post.text]
        if not written:  # an empty review says too little to outweigh any text
            return any(post.state == "COMMENTED" for post in self.notes)
        unclear = [post for post in written if not is_all_clear(post.text)]
        return len(unclear) < len(written) and all(holds_no_finding(post.text) for post in unclear)

    def item_findings(
        self, later_diffs: Mapping[tuple[str, Place], str | None]
    ) -> Iterator[tuple[Finding, Posted, bool]]:
        """Each with whether it is a repeat: a body often lists again what stands on the code, or in an earlier body."""
        said = _WordsByPlace()
        for finding in self.findings if self.items else ():
            said.add(finding)
        for item, post in self.items:
            named, place = item.named, place_of(item, post)
            spans = (Span(f"{place.commit}:RIGHT" if place else "", named.first, named.last),)
            details = Details(later_diff=later_diffs.get((post.task, place)) if place else None)
            finding = Finding(named.file, named.last, item.text, spans, details=details)
            if not (is_a_repeat := said.has(finding, named.first)):
                said.add(finding)
            yield finding, post, is_a_repeat


class _WordsByPlace:
    """The words of a visit's findings, by file and line."""

    def __init__(self) -> None:
        self._files: dict[str, dict[int, dict[frozenset[str], None]]] = defaultdict(lambda: defaultdict(dict))

    def add(self, finding: Finding) -> None:
        for line in {span.last for span in finding.spans} or {finding.line or 0}:
            self._files[basename(finding.file)][line][_words(finding)] = None

    def has(self, item: Finding, first_line: int) -> bool:
        lines, ours = self._files[basename(item.file)], _words(item)
        reach = range(first_line - _NEAR, (item.line or 0) + _NEAR + 1)
        near = [lines[line] for line in min(reach, lines, key=len) if line in reach and line in lines]
        return any(
            ours in said or any(_alike(ours, theirs) for theirs in islice(said, _MOST_COMPARED)) for said in near
        )


def _words(comment: Finding) -> frozenset[str]:
    return frozenset(words_of(comment.text[:4000]).split())


def _alike(ours: frozenset[str], theirs: frozenset[str]) -> bool:
    return 3 * len(ours & theirs) >= 2 * min(len(ours), len(theirs))
