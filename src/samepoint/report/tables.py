"""The columns of each table in _judged/."""

from collections.abc import Sequence
from pathlib import Path

from samepoint import files, tabular
from samepoint.records import Json

_WHOSE = "cell task arm model"
_TEXTS = "comment finding_text"
_PLACES = "thread_file thread_line file line distance"
_WIDE = "recall_found recall_matched precision_matched"


def _bounded(*names: str) -> str:
    return " ".join(f"{name} {name}_lo {name}_hi" for name in names)


COLUMNS = {
    "summary": "arm model cells cells_judged pairs same_point related unrelated unjudged recall recall_judged "
    "findings_per_review",
    "cells": f"{_WHOSE} rep n_threads recall recall_judged n_findings",
    "pairs": f"id {_WHOSE} thread finding credited verdict reason {_TEXTS} rep label error {_PLACES}",
    "calibration": f"arm model labelled {_bounded('agreement')} kappa recall_corrected corrected_lo corrected_hi "
    f"counted corrected_note {_bounded('same_point_agreement')} same_point_kappa uncredited_labelled "
    f"{_bounded('uncredited_agreement')} uncredited_kappa",
    "disagreements": f"id {_WHOSE} thread finding credited label verdict reason {_TEXTS}",
    "compare": "baseline treatment model measure n_tasks baseline_mean treatment_mean delta lo hi p up down tied "
    "p_holm corrected delta_unjudged_against delta_unjudged_for",
    "tasks": "baseline treatment model task recall recall_judged recall_corrected",
    "threads": "baseline treatment model task thread caught_by treatment_caught treatment_reps baseline_caught "
    f"baseline_reps id cell verdict reason label {_TEXTS} {_PLACES}",
    "judges": f"judge judged labelled groups {_bounded('kappa', 'false_credit', 'missed_credit')} usd_per_1000",
}
WIDE_COLUMNS = {"summary": _WIDE, "cells": f"found matched {_WIDE}", "tasks": _WIDE}


def write_table(path: Path, lines: Sequence[Json], wide: bool = False) -> None:
    columns = COLUMNS[path.stem].split() + WIDE_COLUMNS.get(path.stem, "").split() * wide
    files.write(path, tabular.format_table(lines, columns))


def flatten_counts(row: Json) -> Json:
    return {**row, **{label.replace(" ", "_"): number for label, number in row["counts"].items()}}
