"""The things that every stage speaks of."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import Annotated, Any, NamedTuple

from pydantic import Field

from samepoint.errors import Refusal
from samepoint.storage.marks import HIDDEN, OPTIONAL, UNLESS_EMPTY, flat

Json = dict[str, Any]
Line = int | float | None  # 7 must not become 7.0 when it is read back, since keys are made of it

SAME, RELATED, UNRELATED = LABELS = ("same point", "related", "unrelated")
Verdict = Annotated[str, Field(pattern=f"^({'|'.join(LABELS)})$")]
NOT_SAME = "not same"  # a person's two-way label: related or unrelated

UNSPECIFIED = "unspecified"  # the model, where the source does not say; one name, so that arms can be compared
DEFINITIONS = {
    SAME: "The finding names the problem that the person raised, or asks for the same change.",
    RELATED: "The finding is about the same code and touches the person's concern, but argues something else.",
    UNRELATED: "The finding is about another matter.",
}

BLANKS = ("", "-", "na", "n/a", "nan", "null", "none", "#n/a")  # as programs and spreadsheets write no value
LOCATIONS = ("none", "files", "lines")  # how well a text is placed, from the vaguest


def as_typed(text: str) -> str:
    return " ".join(text.lower().replace("_", " ").replace("-", " ").split())


def parse_label(text: str, where: str) -> str | None:
    """A label as a person types it; None is a blank."""
    label = as_typed(text)
    if text.strip() and label not in (*LABELS, NOT_SAME):
        choices = ", ".join((*LABELS, NOT_SAME))
        raise Refusal(f"{where}: `{text.strip()[:60]}` is not a label. Write {choices}, or leave it blank.")
    return label or None


USEFUL, UNSURE, NOT_USEFUL = "useful", "unsure", "not useful"
RATING_MEANINGS = {
    USEFUL: "True, and worth changing the code for.",
    "trivial": "True, but not worth the author's time.",
    "wrong": "False, or not about this code.",
    "repeat": "An earlier finding of the same review says it.",
    UNSURE: "It cannot be told from what is shown.",
}
RatersRating = Annotated[str, Field(pattern=f"^({'|'.join(RATING_MEANINGS)})$")]
RATINGS = (*RATING_MEANINGS, NOT_USEFUL)  # the last is any of the four before it, from a source with only yes and no


def label_for(is_same: bool, is_related: bool) -> str:
    if is_same:
        return SAME
    return RELATED if is_related else UNRELATED


def parse_rating(text: str, where: str) -> str | None:
    """A rating as a person types it; None is a blank."""
    rating = as_typed(text)
    if text.strip() and rating not in RATINGS:
        raise Refusal(f"{where}: `{text.strip()[:60]}` is not a rating. Write {', '.join(RATINGS)}, or leave it blank.")
    return rating or None


@flat
class JudgeName(NamedTuple):
    provider: str
    model: str

    @classmethod
    def of(cls, setting: str) -> "JudgeName":
        provider, _, model = setting.strip().partition("/")
        return cls(provider, model)

    def __str__(self) -> str:
        return f"{self.provider}/{self.model}"


@flat
class Row(NamedTuple):
    arm: str
    model: str

    def __str__(self) -> str:
        return f"{self.arm} ({self.model})"


class Span(NamedTuple):
    """A range of lines. Two can be compared only in one frame, such as one side of one commit."""

    frame: str
    first: int
    last: int


Attributes = tuple[tuple[str, str], ...]


@dataclass(frozen=True, slots=True)
class Thread:
    id: int | str
    file: str
    line: Line
    comment: str | None
    code: str | None = None
    spans: tuple[Span, ...] = ()  # where `line` does not say it all
    attributes: Attributes = ()


@dataclass(frozen=True, slots=True)
class Details:
    """What a source knows of a finding beside its text. None of it enters a pair, an id or a cache key."""

    rating: Annotated[str | None, OPTIONAL] = None
    code: Annotated[str | None, OPTIONAL] = None
    replies: tuple[str, ...] = ()
    later_diff: Annotated[str | None, OPTIONAL] = None  # empty if the code did not change, and None if not known
    attributes: Attributes = ()


BARE = Details()


@dataclass(frozen=True, slots=True)
class Finding:
    """From an importer's reading to the tables."""

    file: str
    line: int | None
    text: str
    spans: tuple[Span, ...] = ()
    number: int = 0  # its place in the answer, unless an importer has kept an earlier one; it is part of a pair's id
    details: Details = BARE
    kept_id: str | None = None  # where an importer has given it another than its words would
    written_as: str | None = None  # its path in the source, if an importer has mapped that
    odd_cut: str | None = None  # the grader's cut of its message, where that is not just the start of `text`


def locations_of(text: Thread | Finding) -> str:
    """One of LOCATIONS."""
    if not text.file:
        return "none"
    return "files" if text.line is None else "lines"


class FindingPlace(NamedTuple):
    """Where a finding stands in its batch."""

    cell: str
    number: int


@dataclass(frozen=True, slots=True)
class Pair:
    """A thread and a finding. With a `problem` it cannot be judged, and its texts may be missing."""

    id: str
    thread: Any  # `thread` and `finding` are as the grader wrote them, whatever their type
    finding: Any
    credited: bool
    thread_file: str
    thread_line: Line
    file: str
    line: int | None
    comment: str | None
    finding_text: str | None
    problem: str | None = None
    code: Annotated[str | None, HIDDEN] = field(default=None, compare=False)  # under the thread
    distance: Annotated[Line, OPTIONAL] = None  # in lines, if the two are on one file


@dataclass(frozen=True, slots=True)
class Outcome:
    """A verdict, a rating or a point's number, or with `label` None the reason that there is none."""

    label: Verdict | None = None
    reason: str | None = None
    error: str | None = None
    model: str | None = None
    awaits: Annotated[bool, UNLESS_EMPTY] = False  # it has not been asked yet
    votes: Annotated[tuple[str | None, ...], UNLESS_EMPTY] = ()  # of a panel's members
    is_two_way: Annotated[bool, UNLESS_EMPTY] = False  # it was recorded as `not same`, so `unrelated` may be `related`


@dataclass(frozen=True, slots=True)
class Review:
    """Whose review a finished cell holds."""

    path: Path
    task: str
    arm: str
    model: str
    rep: int

    @property
    def name(self) -> str:
        return self.path.name

    @property
    def row(self) -> Row:
        return Row(self.arm, self.model)


@dataclass(frozen=True, slots=True)
class Cell(Review):
    """A review that can be judged. `threads` and `findings` are None where they could not be read."""

    n_threads: int | None
    n_findings: int | None
    recall: float | None
    parse_error: bool
    locations: str  # what the source says of places: lines, files or none
    credited: tuple[Pair, ...]
    cuts: tuple[tuple[str, str], ...]  # the grader's 200 characters of each credited pair's two texts
    threads: tuple[Thread, ...] | None
    findings: tuple[Finding, ...] | None
    gold_name: str
    attributes: Attributes  # of its task
    window: float
    model_resolved: str | None
    harness_version: str | None
    digest: str
    graded_at: int  # the newer mtime of grade.json and answer.txt, in nanoseconds
    cost_usd: float | None = None  # of the whole review
    seconds: float | None = None

    @property
    def is_listed(self) -> bool:
        """Whether it is a line of `import pairs`, and so nobody's review. No place could have credited its pair."""
        return self.locations == "none" and any(not pair.thread_file for pair in self.credited)


@dataclass(frozen=True, slots=True)
class JudgedCell:
    """A cell with its pairs in scope, credited ones first, and what became of each."""

    cell: Cell
    pairs: tuple[tuple[Pair, Outcome], ...]

    @property
    def credited(self) -> tuple[tuple[Pair, Outcome], ...]:
        return self.pairs[: len(self.cell.credited)]

    @property
    def counts(self) -> dict[str, int]:
        labels = [outcome.label for _, outcome in self.credited]
        return {**{label: labels.count(label) for label in LABELS}, "unjudged": labels.count(None)}

    @property
    def recall_judged(self) -> float | None:
        if self.cell.parse_error:
            return self.cell.recall
        if not self.cell.n_threads or self.cell.locations != "lines":
            return None
        counts = self.counts
        return None if counts["unjudged"] else round(counts[SAME] / self.cell.n_threads, 3)
