"""summary.md: short enough for a pull request's comment. All that comes from the batch stands in code."""

import re
from collections.abc import Sequence

from samepoint.report import screen, sentences, standings
from samepoint.report.summary import Summary
from samepoint.wording import printable

LIMIT = 3000
_ROOM_FOR_SENTENCES = 1500


def _code(text: str, most: int) -> str:
    """GitHub makes no link, mention or markup of a code span, and nothing here can close one."""
    shown = printable(text).replace("`", "'")
    return f"`{shown if len(shown) <= most else shown[: most - 1] + '…'}`"


def _cell(text: str) -> str:
    is_figure = re.fullmatch(r"[\d.,()\u2013 +-]*(?:(?:to|of) [\d.,)+-]+)?", text)
    name = text if len(text) <= 40 else f"{text[:19]}…{text[-20:]}"
    return text if is_figure else _code(name.replace("\\", "/").replace("|", "¦"), 80)


def _table(grid: sentences.WordedTable, room: int) -> list[str]:
    def line(cells: Sequence[str]) -> str:
        return f"| {' | '.join(cells)} |"

    lines = [line(grid.header), line(["---" if index < grid.names else "--:" for index in range(len(grid.header))])]
    for shown, row in enumerate(grid.rows):
        lines.append(line([_cell(text) for text in row]))
        if sum(len(one) + 1 for one in lines) > room - 50:
            return [*lines[:-1], "", f"{len(grid.rows) - shown} more are in the report."]
    return lines


def markdown(summary: Summary) -> str:
    run, ranking, gate = summary.run, summary.ranking, summary.gate
    title = "the run stopped early" if run.stop else gate and f"the gate {'passes' if gate.passed else 'fails'}"
    said = [run.stop, gate.sentence if gate else None]
    if ranking:
        said += [ranking.sentence, standings.basis(ranking.figures)]
    else:
        said += [*(one.sentence for one in summary.conclusions[:3]), sentences.uncalibrated(summary)]
    said += [
        f"Of the labels, {run.model_labelled:,} are model-labelled." if run.model_labelled else None,
        *run.warnings,
    ]
    lines, room = [f"### samepoint: {title}" if title else "### samepoint"], _ROOM_FOR_SENTENCES
    for sentence in filter(None, said):
        if room > 100:
            lines += ["", _code(sentence, min(room, 800))]
            room -= len(lines[-1])
    judge = "Screening judge" if run.screening_judge else "Judge"
    footer = ["", f"{judge}: {_code(str(run.judge), 120)}. This run: {sentences.spend(run.spend)}."]
    room = LIMIT - sum(len(line) + 1 for line in (*lines, *footer)) - 10
    table = _table(grid, room) if (grid := screen.main_grid(summary)).rows else []
    return "\n".join([*lines, "", *table, *footer]) + "\n"
