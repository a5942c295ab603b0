"""summary.md: short enough for a pull request's comment. All that comes from the batch stands in code."""

import re
from collections.abc import Sequence

from samepoint.doubts import Doubt
from samepoint.report import audit, choice, differences, listed_pairs, points, screen, sentences
from samepoint.report.reasons import namer_for
from samepoint.report.summary import Summary, Tabulation, Work
from samepoint.report.worded_table import WordedTable
from samepoint.wording import printable, shortened

LIMIT = 3000
_MOST_IN_A_SENTENCE = 1400  # room for all that the gate says
_MOST_DOUBTS = 2
_ROOM_FOR_THE_SPEND = 160
_LEFT_OUT = "The report has more."


def _code(text: str, most: int) -> str:
    """GitHub makes no link, mention or markup of a code span, and nothing here can close one."""
    shown = printable(text).replace("`", "'")
    return f"`{shown if len(shown) <= most else shown[: most - 1] + '…'}`"


def _cell(text: str) -> str:
    is_figure = re.fullmatch(r"[\d.,()%\u2013 +-]*(?:(?:to|of) [\d.,)+-]+)?", text)
    return text if is_figure else _code(shortened(text, 40).replace("\\", "/").replace("|", "¦"), 80)


def _table(grid: WordedTable, room: int) -> list[str]:
    def line(cells: Sequence[str]) -> str:
        return f"| {' | '.join(cells)} |"

    lines = [line(grid.header), line(["---" if index < grid.names else "--:" for index in range(len(grid.header))])]
    for shown, row in enumerate(grid.rows):
        lines.append(line([_cell(text) for text in row]))
        if sum(len(text) + 1 for text in lines) > room - 50:
            return [*lines[:-1], "", f"{len(grid.rows) - shown} more are in the report."]
    return lines


def _parts(summary: Summary) -> list[str | WordedTable | None]:
    """What matters most comes first, since the end is cut."""
    run, gate = summary.run, summary.gate
    if summary.figures.lists_pairs:
        return [run.stop, *listed_pairs.about_the_judge(summary.figures), listed_pairs.verdicts(summary.figures)]
    name = namer_for(summary.figures)
    measured = summary.finished
    catches = [*sentences.about_ranking(summary), None if summary.ranking else sentences.uncalibrated(summary)]
    worth, grid = sentences.about_audit(summary), screen.main_grid(summary)
    audit_tables = [table(summary.audit.figures, name) for table in (audit.table, audit.rest_table) if summary.audit]
    chosen = choice.choose(summary) if points.has_figures(summary.figures.additions) else None
    audit_first = [*worth, *audit_tables, *catches, grid]
    return [
        run.stop,
        gate.sentence if gate and not run.stop else None,
        *differences.lead(measured),
        differences.table(measured, name),
        *differences.slice_lines(measured, name),
        *sentences.releases(summary),
        *sentences.about_points(summary),
        " ".join(chosen.basis) if chosen else None,
        chosen.table if chosen else None,
        *(points.left_out(summary.figures.additions) if summary.figures.additions else ()),
        *(audit_first if summary.figures.people_saw_bots else [*catches, *worth, grid, *audit_tables]),
        *sentences.proven_by_ranking(summary),
        *sentences.proven_by_audit(summary),
        *(audit.remarks(summary.audit.figures, name) if summary.audit else ()),
    ]


def _footer(summary: Summary) -> list[str]:
    """What puts the figures in doubt is never cut."""
    run = summary.run
    basis = [f"Of the labels, {run.model_labelled:,} are model-labelled."] if run.model_labelled else []
    basis += [sentences.RECALL_READS_LOW] if summary.figures.people_saw_bots else []
    basis += filter(None, [sentences.selection(run.settings, most_named=3)])
    judge = "Screening judge" if run.screening_judge else "Judge"
    models = [f"{judge}: {_code(str(run.judge), 120)}."] if summary.figures.has_threads else []
    models += [f"Rater: {_code(str(run.rater.name), 120)}."] if run.rater else []
    return [
        *_warnings(summary.figures.doubts),
        *(_code(line, 300) for line in basis),
        *([" ".join(models)] if models else []),
    ]


def _warnings(doubts: Sequence[Doubt]) -> list[str]:
    """Every kind is named, and the first few are told."""
    kinds = ", ".join(dict.fromkeys(doubt.kind for doubt in doubts))
    told = [_code(doubt.warning, 350) for doubt in doubts[:_MOST_DOUBTS]]
    return [f"**Doubts:** {kinds}.", *told] if doubts else []


def markdown(summary: Summary) -> str:
    title = "### samepoint"
    if summary.run.stop:
        title += ": the run stopped early"
    elif summary.gate:
        title += f": the gate {'passes' if summary.gate.passed else 'fails'}"
    blocks, footer = [title], _footer(summary)
    for part in filter(None, _parts(summary)):
        room = LIMIT - _ROOM_FOR_THE_SPEND - sum(len(block) + 2 for block in (*blocks, *footer, _LEFT_OUT))
        if room < 300:
            blocks.append(_LEFT_OUT)
            break
        if isinstance(part, str):
            blocks.append(_code(part, min(room - 10, _MOST_IN_A_SENTENCE)))
        elif part.rows:
            blocks.append("\n".join(_table(part, room - 10)))
    return "\n\n".join([*blocks, *footer])


def with_the_spend(figures: Tabulation, work: Work) -> str:
    return f"{figures.brief}\n\nThis run: {sentences.spend(work.spend)}.\n"
