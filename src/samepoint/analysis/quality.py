"""Judges measured against labels, on `same point` against the rest. Intervals resample whole tasks."""

import itertools
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from samepoint.analysis.evidence import rounded
from samepoint.judging.book import Book
from samepoint.records import SAME, Json
from samepoint.stats.agreement import Bounded, grouped_kappa, grouped_rate

FLATTERY = "Choosing a judge on these labels flatters its agreement: confirm the choice on labels that it has not met."


class Case(NamedTuple):
    key: str
    group: str
    label: str | None


def _named(name: str, figure: Bounded) -> Json:
    return {name + end: rounded(value, 3) for end, value in zip(("", "_lo", "_hi"), figure, strict=True)}


def measure_judge(ratings: Sequence[tuple[str, str, str]]) -> Json:
    """`ratings` holds (label, verdict, group)."""
    person, judge = ([one[side] == SAME for one in ratings] for side in (0, 1))
    groups = [group for _, _, group in ratings]

    def wrong_among(truth: bool) -> Bounded:
        among = [index for index, said in enumerate(person) if said == truth]
        return grouped_rate([judge[index] != truth for index in among], [groups[index] for index in among])

    return {
        "labelled": len(ratings),
        "groups": len(set(groups)),
        **_named("kappa", grouped_kappa(person, judge, groups)),
        **_named("false_credit", wrong_among(False)),
        **_named("missed_credit", wrong_among(True)),
    }


def usd_per_1000(book: Book) -> float | None:
    """What its verdicts cost when first paid for, with the replies that gave none."""
    costs = [entry.usd for entry in book.entries() if entry.kind == "reply"]
    if not book.verdicts or None in costs:
        return None
    return round(1000 * sum(cost or 0 for cost in costs) / len(book.verdicts), 4)


def compare_judges(books: Mapping[str, Book], cases: Sequence[Case]) -> Json:
    """Every judge is measured on the same pairs: the labelled ones on which all of them have a verdict."""
    labelled = [case for case in cases if case.label]
    active = [book for book in books.values() if any(case.key in book.verdicts for case in labelled)]
    common = [case for case in labelled if all(case.key in book.verdicts for book in active)]

    def ratings(book: Book) -> list[tuple[str, str, str]]:
        return [(str(c.label), str(book.verdicts[c.key].label), c.group) for c in common if c.key in book.verdicts]

    return {
        "schema_version": "samepoint_judges.v1",
        "labels": len(labelled),
        "labels_in_common": len(common) if active else 0,
        "judges": [
            {"judge": name, "judged": sum(case.key in book.verdicts for case in cases)}
            | measure_judge(ratings(book))
            | {"usd_per_1000": usd_per_1000(book)}
            for name, book in books.items()
        ],
        "between_judges": [
            {"first": first, "second": second, **_between(books[first], books[second], cases)}
            for first, second in itertools.combinations(books, 2)
        ],
        "warning": FLATTERY,
    }


def _between(first: Book, second: Book, cases: Sequence[Case]) -> Json:
    both = [case for case in cases if case.key in first.verdicts and case.key in second.verdicts]
    ours, theirs = ([book.verdicts[case.key].label == SAME for case in both] for book in (first, second))
    groups = [case.group for case in both]
    alike = grouped_rate([a == b for a, b in zip(ours, theirs, strict=True)], groups)
    return {"pairs": len(both), **_named("agreement", alike), **_named("kappa", grouped_kappa(ours, theirs, groups))}
