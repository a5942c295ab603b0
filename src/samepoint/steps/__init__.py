"""What the Snakemake files call: one function for each rule, and the run that they share."""

from samepoint.steps.cells import collect_verdicts, extract_pairs, plan_run, score_cell
from samepoint.steps.judges import compare_judges
from samepoint.steps.questions import list_questions, store_verdicts
from samepoint.steps.run import batch_directory, open_run
from samepoint.steps.sheets import draw_sheet, redraw_sheet
from samepoint.steps.tables import calibrate, compare, report, show_summary, summarise, tabulate
from samepoint.steps.terminal import own_terminal

__all__ = [
    "batch_directory",
    "calibrate",
    "collect_verdicts",
    "compare",
    "compare_judges",
    "draw_sheet",
    "extract_pairs",
    "list_questions",
    "open_run",
    "own_terminal",
    "plan_run",
    "redraw_sheet",
    "report",
    "score_cell",
    "show_summary",
    "store_verdicts",
    "summarise",
    "tabulate",
]
