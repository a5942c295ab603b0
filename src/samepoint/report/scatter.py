"""A plot of reviewers on two axes, with each name set where it covers no other."""

import itertools
import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from samepoint.storage.marks import Bounded
from samepoint.wording import shortened, text_width

WIDTH, HEIGHT, FONT = 440, 370, 11
LEFT, RIGHT, TOP, BOTTOM = 48, 428, 14, 328
MOST_WITH_INTERVALS = 12  # more would hide the points

_LONGEST_NAME = 26
_DOT = 5  # the room around a point
_MOST_TRIED = 40  # places for one name
_DIRECTIONS = sorted((turn * math.tau / 16 for turn in range(16)), key=lambda angle: round(abs(math.sin(angle)), 6))


class Point(NamedTuple):
    name: str
    across: Bounded
    up: Bounded
    stands_out: bool = True


class Box(NamedTuple):
    left: float
    top: float
    right: float
    bottom: float

    def meets(self, other: "Box") -> bool:
        return (
            self.left < other.right and other.left < self.right and self.top < other.bottom and other.top < self.bottom
        )


@dataclass(frozen=True)
class Axis:
    title: str
    reach: float
    start: float
    end: float

    def at(self, value: float | None) -> float:
        return round(self.start + (self.end - self.start) * (value or 0) / self.reach, 1)

    @property
    def ticks(self) -> list[float]:
        return [self.reach * step / 4 for step in range(5)]


class Mark(NamedTuple):
    point: Point
    x: float
    y: float
    label: str
    box: Box


@dataclass(frozen=True)
class Scatter:
    across: Axis
    up: Axis
    marks: list[Mark]

    @property
    def has_intervals(self) -> bool:
        return len(self.marks) <= MOST_WITH_INTERVALS


def reach_of(figures: Sequence[Bounded]) -> float:
    """Where an axis ends: past every interval, at a number whose quarters are round."""
    furthest = max((figure.hi or figure.value or 0 for figure in figures), default=0) or 1
    unit = 10.0 ** math.floor(math.log10(furthest))
    return next(step * unit for step in (1, 1.2, 1.6, 2, 4, 6, 8, 10) if step * unit >= furthest - 1e-12)


def scatter(points: Sequence[Point], across: str, up: str) -> Scatter | None:
    known = [point for point in points if point.across.value is not None and point.up.value is not None]
    if len(known) < 2:
        return None
    horizontal = Axis(across, reach_of([point.across for point in known]), LEFT, RIGHT)
    vertical = Axis(up, reach_of([point.up for point in known]), BOTTOM, TOP)
    places = [(horizontal.at(point.across.value), vertical.at(point.up.value)) for point in known]
    dots = [Box(x - _DOT, y - _DOT, x + _DOT, y + _DOT) for x, y in places]
    marks: list[Mark] = []
    for point, (x, y) in zip(known, places, strict=True):
        label = shortened(point.name, _LONGEST_NAME)
        box = _room_for(x, y, text_width(label, FONT), dots, marks)
        marks.append(Mark(point, x, y, label if box else "", box or Box(x, y, x, y)))
    return Scatter(horizontal, vertical, marks)


def _room_for(x: float, y: float, width: float, dots: Sequence[Box], marks: Sequence[Mark]) -> Box | None:
    """Where it can, no name lies on the line from a point to another name, which would seem to lead to it."""
    names = [mark.box for mark in marks]
    leaders = [step for mark in marks for step in _leader(mark.x, mark.y, mark.box)]
    free = (box for box in _boxes_around(x, y, width) if not any(map(box.meets, (*dots, *names))))
    nearest = list(itertools.islice(free, _MOST_TRIED))

    def is_clear(box: Box) -> bool:
        crosses = any(step.meets(name) for step in _leader(x, y, box) for name in names)
        return not crosses and not any(map(box.meets, leaders))

    return next(itertools.chain(filter(is_clear, nearest), nearest), None)


def _leader(x: float, y: float, name: Box) -> list[Box]:
    """As a row of small boxes."""
    end = sorted((name.left, x, name.right))[1], sorted((name.top, y, name.bottom))[1]
    steps = int(math.dist((x, y), end) // _DOT)
    along = ((x + (end[0] - x) * step / steps, y + (end[1] - y) * step / steps) for step in range(2, steps))
    return [Box(across - 1, down - 1, across + 1, down + 1) for across, down in along]


def _boxes_around(x: float, y: float, width: float) -> Iterator[Box]:
    """The nearest first, and of those the ones beside the point."""
    for distance, angle in itertools.product(range(_DOT + 2, WIDTH // 2, 8), _DIRECTIONS):
        right, down = math.cos(angle), math.sin(angle)
        left, top = x + distance * right - width * (1 - right) / 2, y + distance * down - (FONT + 1) * (1 - down) / 2
        if LEFT + 2 <= left <= WIDTH - width and 0 <= top <= BOTTOM - FONT - 1:
            yield Box(*(round(edge, 1) for edge in (left, top, left + width, top + FONT + 1)))
