"""The report's plots, as inline SVG that takes its colours from the page."""

import contextlib
import io
import re
import warnings
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from samepoint import files
from samepoint.wording import figure, printable

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

# matplotlib wants real colours; these stand for the page's variables until the SVG is written.
_COLOURS = {"ink": "#010101", "rule": "#020202", "location": "#030303", "judged": "#040404", "corrected": "#050505"}
_COLOURS |= {"good": "#060606", "bad": "#070707"}
_MARKERS = {"location": "s", "judged": "o", "corrected": "D"}
_WIDTH = 4.8


class Point(NamedTuple):
    kind: str
    value: float
    lo: float | None
    hi: float | None


def draw(recalls: Sequence[tuple[str, list[Point]]], deltas: Sequence[list[float]], memo: Path) -> list[str]:
    """The recall plot, then one plot for each list of deltas.

    Importing matplotlib would double the time of a run that changes nothing, so the last plots are kept in `memo`.
    """
    key = files.digest(Path(__file__).read_bytes(), [recalls, deltas])
    with contextlib.suppress(files.Unreadable, TypeError, KeyError):
        return list(files.read_json(memo)[key])

    import matplotlib.style

    style = {"svg.fonttype": "none", "svg.hashsalt": "samepoint", "font.size": 9.5, "text.parse_math": False}
    with matplotlib.rc_context(), warnings.catch_warnings(action="ignore"):  # of glyphs that only the browser needs
        matplotlib.style.use(["default", style])
        drawn = [_recalls(recalls), *map(_deltas, deltas)]
        plots = [_svg(plot, f"plot{number}") for number, plot in enumerate(drawn)]
    with contextlib.suppress(OSError):
        files.write_json(memo, {key: plots})
    return plots


def _axes(height: float, left: float, right: float, bottom: float) -> tuple["Figure", "Axes"]:
    from matplotlib.figure import Figure

    plot = Figure(figsize=(_WIDTH, height))
    axes = plot.add_axes((left, bottom / height, 1 - left - right, (height - bottom - 0.08) / height))
    axes.spines[:].set_visible(False)
    axes.tick_params(colors=_COLOURS["ink"], length=0)
    axes.set_axisbelow(True)
    return plot, axes


def _recalls(rows: Sequence[tuple[str, list[Point]]]) -> "Figure":
    lines = sum(len(points) + 1.6 for _, points in rows) or 1
    plot, axes = _axes(0.21 * lines + 0.6, left=0.18, right=0.12, bottom=0.5)
    beside = axes.get_yaxis_transform()
    height = 0.0
    for name, points in rows:
        label = printable(name if len(name) <= 52 else name[:51] + "…")
        axes.text(-0.25, height, label, transform=beside, va="center", weight="bold", color=_COLOURS["ink"])
        for point in points:
            height -= 1
            colour = _COLOURS[point.kind]
            if point.lo is not None and point.hi is not None:
                axes.plot([point.lo, point.hi], [height, height], color=colour, linewidth=2)
            axes.plot(point.value, height, _MARKERS[point.kind], color=colour, markersize=5.5, clip_on=False)
            axes.text(-0.25, height, point.kind, transform=beside, va="center", color=colour)
            axes.text(
                1.16, height, figure(point.value), transform=beside, va="center", ha="right", color=_COLOURS["ink"]
            )
        height -= 1.6
    reach = max((point.hi or point.value for _, points in rows for point in points), default=1)
    axes.set(xlim=(0, min(1.0, max(reach * 1.08, 0.05))), ylim=(min(height + 1, -1), 0.6), yticks=[])
    axes.set_xlabel("share of people's threads caught", color=_COLOURS["ink"])
    axes.grid(axis="x", color=_COLOURS["rule"])
    return plot


def _deltas(deltas: list[float]) -> "Figure":
    plot, axes = _axes(1.6, left=0.13, right=0.02, bottom=0.28)
    ordered = sorted(deltas, reverse=True)
    if len(ordered) <= 60:
        colours = [_COLOURS["good" if delta > 0 else "bad"] for delta in ordered]
        axes.bar([place + 0.5 for place in range(len(ordered))], ordered, width=0.8, color=colours)
    else:  # one outline for each sign: a bar for each of thousands of tasks is slow to draw and to show
        axes.stairs([max(delta, 0) for delta in ordered], fill=True, color=_COLOURS["good"])
        axes.stairs([min(delta, 0) for delta in ordered], fill=True, color=_COLOURS["bad"])
    reach = max(0.05, *(abs(delta) * 1.1 for delta in ordered))
    axes.axhline(0, color=_COLOURS["ink"], linewidth=0.8)
    axes.set(xlim=(0, max(len(ordered), 12)), ylim=(-reach, reach), xticks=[])
    axes.set_xlabel("tasks, from the largest gain to the largest loss", color=_COLOURS["ink"])
    axes.grid(axis="y", color=_COLOURS["rule"])
    return plot


def _svg(plot: "Figure", name: str) -> str:
    text = io.StringIO()
    plot.savefig(text, format="svg", transparent=True, metadata=dict.fromkeys(("Creator", "Date", "Format", "Type")))
    svg = text.getvalue().partition("<svg")[2]
    svg = re.sub(r"<style.*?</style>|font-family: [^;\"]*;?| xmlns(:\w+)?=\"[^\"]*\"", "", svg, flags=re.DOTALL)
    svg = re.sub(r'( id="|href="#|url\(#)', rf"\1{name}-", svg)  # ids must be unique in the page
    for variable, colour in _COLOURS.items():
        svg = svg.replace(f": {colour}", f": var(--{variable})")
    return f'<svg role="img"{svg}'
