"""What the judges say of a batch's pairs. One judge is a panel of one."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from samepoint.batch.layout import recorded_file
from samepoint.errors import Refusal
from samepoint.judging.asked import Asked, Material
from samepoint.judging.identity import JudgeId
from samepoint.judging.judges import RecordedKind, kind_of
from samepoint.records import NOT_SAME, RELATED, SAME, UNRELATED, JudgeName, Outcome, Pair, label_for, parse_label
from samepoint.storage import tabular
from samepoint.storage.files import digest


class Recorded:
    """Verdicts that the user brought. They are a judge's, never a person's labels."""

    def __init__(self, judge: JudgeId, batch: Path) -> None:
        self.judge, self.path = judge, recorded_file(batch, judge.model)
        if "/" in judge.model or not self.path.is_file():
            raise Refusal(f"{self.path}: no such file. Put the verdicts there, with the columns id and label.")
        self.verdicts: dict[str, Outcome] = {}
        for line in tabular.read_table(self.path, ("id", "label")):
            if label := parse_label(line["label"], line.where):
                reason = tabular.unguard(line["reason"]) or "No reason was recorded."
                outcome = Outcome(UNRELATED if label == NOT_SAME else label, reason, is_two_way=label == NOT_SAME)
                if not line["id"] or self.verdicts.setdefault(line["id"].lower(), outcome).label != outcome.label:
                    raise Refusal(f"{line.where}: has no id, or a second verdict for one. Give each pair one verdict.")

    def outcome(self, pair_id: str) -> Outcome:
        return self.verdicts.get(pair_id) or Outcome(
            error=f"not judged: recorded/{self.path.name} has no verdict for it"
        )


@dataclass(frozen=True)
class Panel:
    members: tuple[Asked | Recorded, ...]

    @classmethod
    def of(cls, judges: Sequence[JudgeId], material: Material) -> "Panel":
        def member(judge: JudgeId) -> Asked | Recorded:
            is_recorded = isinstance(kind_of(judge.name), RecordedKind)
            return Recorded(judge, material.root) if is_recorded else Asked(judge, material)

        return cls(tuple(map(member, judges)))

    @cached_property
    def judges(self) -> tuple[JudgeId, ...]:
        return tuple(member.judge for member in self.members)

    @cached_property
    def asked(self) -> tuple[Asked, ...]:
        return tuple(member for member in self.members if isinstance(member, Asked))

    @cached_property
    def setting(self) -> str:
        return ",".join(str(judge.name) for judge in self.judges)

    @cached_property
    def name(self) -> JudgeName:
        return self.judges[0].name if len(self.judges) == 1 else JudgeName("panel", self.setting)

    @cached_property
    def digest(self) -> str:
        return ",".join(judge.digest for judge in self.judges)

    @cached_property
    def prompt_version(self) -> str:
        versions = list(dict.fromkeys(judge.prompt_version for judge in self.judges))
        return versions[0] if len(versions) == 1 else f"panel-{digest(versions)[:8]}"

    def usd_per_1000(self) -> float | None:
        costs = [member.history.usd_per_1000() if isinstance(member, Asked) else None for member in self.members]
        return None if None in costs else sum(cost or 0.0 for cost in costs)

    def outcome(self, pair: Pair) -> Outcome:
        if pair.problem:
            return Outcome(error=f"not judged: {pair.problem}")
        votes = [member.outcome(pair.id) for member in self.members]
        return votes[0] if len(votes) == 1 else count_votes(votes)


def count_votes(votes: Sequence[Outcome]) -> Outcome:
    """More than half must say `same point`. A pair that lacks a vote that could turn it is unjudged."""
    cast, half = Counter(vote.label for vote in votes), len(votes) / 2
    labels = tuple(vote.label for vote in votes)
    if cast[SAME] <= half < cast[SAME] + cast[None]:
        missing = [vote for vote in votes if vote.label is None]
        return Outcome(error=missing[0].error, awaits=any(vote.awaits for vote in missing), votes=labels)
    label = label_for(cast[SAME] > half, cast[SAME] + cast[RELATED] > cast[UNRELATED])
    speaker = max(votes, key=lambda vote: (vote.label == label, vote.label not in (None, SAME)))
    return Outcome(label, f"{cast[SAME]} of {len(votes)} say same point. {speaker.reason}", votes=labels)
