"""What a replay did, as a record and in words."""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from samepoint.batch.last_run import last_run
from samepoint.commands import command_line
from samepoint.replaying.cells import Attempt, is_finished
from samepoint.replaying.job import FIRST_FAILURES, ReviewReceipt
from samepoint.replaying.plan import ReplayEstimate, ReplayPlan
from samepoint.replaying.supervisor import LOG
from samepoint.storage.marks import Count, Usd
from samepoint.wording import count, some, usd

_MOST_CAUSES, _MOST_NAMED = 10, 40
_NOTHING_NEW = (
    "None was run. If you changed anything that is not named above, such as another file or a variable's value, "
    "list it under `files` or raise `version`."
)


@dataclass(frozen=True)
class FailedReview:
    arm: str
    task: str
    rep: int
    cause: str
    log: Path


@dataclass(frozen=True)
class ReplayResult:
    """What `replay` prints under json=true, and what `samepoint.replay` returns."""

    releases: dict[str, str]  # each reviewer's arm
    complete: bool
    finished: Count  # by this replay
    failed: list[FailedReview]
    left: Count  # not started: beyond the limit, or of a reviewer that was given up
    given_up: list[str]  # arms
    spent_usd: Usd  # as the reviewers report it; null if any of them does not
    schema_version: Literal["samepoint_replay.v1"] = "samepoint_replay.v1"

    @property
    def shortfall(self) -> str | None:
        if self.complete:
            return None
        parts = [f"{count(len(self.failed), 'review')} failed"] if self.failed else []
        parts += [f"{count(self.left, 'review')} did not start"] if self.left else []
        return f"{' and '.join(parts)}. The finished ones are kept. Run the same command to go on."


def result_of(plan: ReplayPlan, receipts: Mapping[str, ReviewReceipt]) -> ReplayResult:
    started = [(review, attempt) for review in plan.to_start if (attempt := receipts[review.cell].attempt)]
    skipped = [review for review in plan.to_start if receipts[review.cell].attempt is None]
    failed = [
        FailedReview(review.release.arm, review.task, review.rep, attempt.failure, plan.batch / review.cell / LOG)
        for review, attempt in started
        if attempt.failure
    ]
    costs = [attempt.cost_usd for _, attempt in started]
    return ReplayResult(
        releases={release.reviewer: release.arm for release in plan.releases},
        complete=not (failed or skipped or plan.left),
        finished=len(started) - len(failed),
        failed=failed,
        left=plan.left + len(skipped),
        given_up=sorted({review.release.arm for review in skipped}),
        spent_usd=None if None in costs else sum(cost or 0.0 for cost in costs),
    )


def cost_so_far(attempts: Iterable[Attempt]) -> str:
    costs = [attempt.cost_usd for attempt in attempts]
    known = [cost for cost in costs if cost is not None]
    if not known:
        return "no cost reported"
    return usd(sum(known)) + (f", and {len(costs) - len(known):,} with no cost reported" if None in costs else "")


def _releases(plan: ReplayPlan) -> list[str]:
    lines = []
    for release in plan.releases:
        own = [is_finished(plan.batch / review.cell) for review in plan.wanted if review.release.arm == release.arm]
        made_of = some(["its command", *release.made_of], 6)
        lines.append(f"{release.arm} has {sum(own):,} of {count(len(own), 'review')}. That release is {made_of}.")
    return lines


def estimate_lines(plan: ReplayPlan, estimate: ReplayEstimate) -> list[str]:
    if estimate.estimated_usd is None:
        price = "Their cost is not known until each reviewer has reported one: try limit=5."
    else:
        price = f"Likely cost {usd(estimate.estimated_usd)}, by what the reviewers have reported."
    beyond = f", and {estimate.left:,} beyond the limit" if estimate.left else ""
    return [*_releases(plan), f"{count(estimate.reviews, 'review')} to start{beyond}. {price}"]


def result_lines(plan: ReplayPlan, result: ReplayResult, attempts: list[Attempt], program: str) -> list[str]:
    done = f"This replay: {count(len(attempts), 'review')}, {cost_so_far(attempts)}." if attempts else _NOTHING_NEW
    lines = [*_releases(plan), done, *_failures(result.failed)]
    lines += [f"{arm} failed its first {FIRST_FAILURES} reviews, so no more were started." for arm in result.given_up]
    return [*lines, f"Next: {_judging(plan, program)}"] if result.complete else lines


def _failures(failed: list[FailedReview]) -> list[str]:
    def names(reviews: list[FailedReview]) -> str:
        return some([one.task + (f" (rep {one.rep})" if one.rep > 1 else "") for one in reviews], _MOST_NAMED)

    by_cause = defaultdict(list)
    for review in failed:
        by_cause[review.arm, review.cause].append(review)
    groups = list(by_cause.values())
    lines = [f"{own[0].arm} failed on {names(own)}: {own[0].cause}. See {own[0].log}" for own in groups[:_MOST_CAUSES]]
    rest = [review for own in groups[_MOST_CAUSES:] for review in own]
    return [*lines, f"For other causes, reviews also failed on {names(rest)}."] if rest else lines


def _judging(plan: ReplayPlan, program: str) -> str:
    """As the last run did, with the release before this one as the baseline if there is just one reviewer."""
    settings = {"scope": "all"} | last_run(plan.batch).given
    settings.pop("arms", None)
    earlier = [release.arm for release in plan.ledger.releases if release.arm in plan.ledger.superseded]
    if len(plan.ledger.latest) == 1 and earlier and settings.get("baseline") not in earlier:
        settings["baseline"] = earlier[-1]
    return command_line(program, {"batch": plan.batch, **settings})
