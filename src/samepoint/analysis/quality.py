"""Judges measured against labels, on `same point` against the rest. Intervals resample whole tasks."""

import itertools
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Annotated, Literal, NamedTuple

from samepoint.analysis.under_a_judge import RowUnderAJudge
from samepoint.records import SAME
from samepoint.stats.agreement import grouped_kappa, grouped_rate
from samepoint.storage.marks import SPLICED, THREE_PLACES, Bounded, Count, Figure, flat

FLATTERY = "Choosing a judge on these labels flatters its agreement: confirm the choice on labels that it has not met."

Rate = Annotated[Bounded, THREE_PLACES]


class LabelledVerdict(NamedTuple):
    label: str
    verdict: str
    group: str


class JudgeRecord(NamedTuple):
    """What one judge has said of a batch."""

    verdicts: Mapping[str, str]  # by pair id
    usd_per_1000: float | None


@flat
@dataclass(frozen=True)
class Quality:
    labelled: Count
    groups: Count
    kappa: Rate
    false_credit: Rate
    missed_credit: Rate
    usd_per_1000: Figure


@flat
@dataclass(frozen=True)
class MeasuredJudge:
    judge: str
    judged: Count
    quality: Annotated[Quality, SPLICED]


@flat
@dataclass(frozen=True)
class BetweenJudges:
    first: str
    second: str
    pairs: Count
    agreement: Rate
    kappa: Rate


@dataclass(frozen=True)
class JudgeComparison:
    """_judged/judges.json."""

    labels: Count
    labels_in_common: Count
    judges: list[MeasuredJudge]
    between_judges: list[BetweenJudges]
    warning: str
    rows: list[RowUnderAJudge] = field(default_factory=list)
    schema_version: Literal["samepoint_judges.v1"] = "samepoint_judges.v1"


def measure_judge(labelled: Sequence[LabelledVerdict], usd_per_1000: float | None) -> Quality:
    def wrong_among(truth: bool) -> Bounded:
        among = [pair for pair in labelled if (pair.label == SAME) == truth]
        return grouped_rate([(pair.verdict == SAME) != truth for pair in among], [pair.group for pair in among])

    groups = [pair.group for pair in labelled]
    person, judge = [pair.label == SAME for pair in labelled], [pair.verdict == SAME for pair in labelled]
    kappa = grouped_kappa(person, judge, groups)
    return Quality(len(labelled), len(set(groups)), kappa, wrong_among(False), wrong_among(True), usd_per_1000)


def compare_judges(
    records: Mapping[str, JudgeRecord], groups: Mapping[str, str], labels: Mapping[str, str]
) -> JudgeComparison:
    """Every judge is measured on the same pairs: the labelled ones on which all of them have a verdict.

    `groups` gives the task of every pair, by its id.
    """
    labelled = [pair for pair in groups if pair in labels]
    active = [record for record in records.values() if any(pair in record.verdicts for pair in labelled)]
    common = [pair for pair in labelled if all(pair in record.verdicts for record in active)]

    def measured(name: str, record: JudgeRecord) -> MeasuredJudge:
        pairs = [LabelledVerdict(labels[p], record.verdicts[p], groups[p]) for p in common if p in record.verdicts]
        return MeasuredJudge(name, len(record.verdicts), measure_judge(pairs, record.usd_per_1000))

    def between(first: str, second: str) -> BetweenJudges:
        both = [pair for pair in groups if pair in records[first].verdicts and pair in records[second].verdicts]
        ours, theirs = ([records[name].verdicts[pair] == SAME for pair in both] for name in (first, second))
        tasks = [groups[pair] for pair in both]
        alike = grouped_rate([a == b for a, b in zip(ours, theirs, strict=True)], tasks)
        return BetweenJudges(first, second, len(both), alike, grouped_kappa(ours, theirs, tasks))

    return JudgeComparison(
        labels=len(labelled),
        labels_in_common=len(common) if active else 0,
        judges=[measured(name, record) for name, record in records.items()],
        between_judges=[between(*two) for two in itertools.combinations(records, 2)],
        warning=FLATTERY,
    )
