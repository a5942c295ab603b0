"""A figure step by step, with its intervals: over releases, or over months."""

import math
from collections.abc import Sequence
from typing import NamedTuple

from samepoint.report.scatter import reach_of
from samepoint.storage.marks import Bounded
from samepoint.wording import shortened

WIDTH, HEIGHT, LEFT, TOP, BOTTOM = 320, 150, 34, 10, 126
_MOST_LABELS = 4


class Step(NamedTuple):
    name: str
    figure: Bounded
    is_firm: bool = True  # else it is drawn hollow


class DrawnStep(NamedTuple):
    step: Step
    label: str  # empty where labels would collide
    x: float
    y: Bounded


class Series(NamedTuple):
    title: str
    steps: list[DrawnStep]
    ticks: list[tuple[float, float]]  # a value, and its height

    @property
    def path(self) -> str:
        """It has a gap where a figure is unknown."""
        moves, is_drawing = [], False
        for drawn in self.steps:
            if drawn.y.value is not None:
                moves.append(f"{'L' if is_drawing else 'M'}{drawn.x} {drawn.y.value}")
            is_drawing = drawn.y.value is not None
        return "".join(moves)


def series(steps: Sequence[Step], title: str, reach: float | None = None) -> Series | None:
    """None if no step has a figure. Plots that stand side by side are given one `reach`."""
    if not (known := [step.figure for step in steps if step.figure.value is not None]):
        return None
    top, every = reach or reach_of(known), math.ceil(len(steps) / _MOST_LABELS)

    def height(value: float) -> float:
        return round(BOTTOM - (BOTTOM - TOP) * value / top, 1)

    drawn = [
        DrawnStep(
            step,
            label="" if index % every else shortened(step.name, 8),
            x=round(LEFT + (WIDTH - LEFT) * (index + 0.5) / len(steps), 1),
            y=Bounded(*(None if value is None else height(value) for value in step.figure)),
        )
        for index, step in enumerate(steps)
    ]
    return Series(title, drawn, [(top * quarter / 4, height(top * quarter / 4)) for quarter in range(5)])
