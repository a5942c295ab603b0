"""The terminal. Nothing is printed as markup, and no name or review text can carry an escape sequence."""

from collections.abc import Sequence

from rich.cells import cell_len

from samepoint.judging.spend import Spend
from samepoint.records import Json, Row
from samepoint.report import sentences
from samepoint.report.summary import Estimate, OtherWay
from samepoint.stored import parse
from samepoint.wording import count, figure, printable, some, usd, with_interval

MOST_REASONS = 6


def _table(header: Sequence[str], rows: Sequence[Sequence[object]], names: int = 2) -> list[str]:
    """The first `names` columns are set left, the figures right."""
    cells = [[printable(str(value)) for value in row] for row in (header, *rows)]
    widths = [max(map(cell_len, column)) for column in zip(*cells, strict=True)]

    def padded(column: int, text: str) -> str:
        gap = " " * (widths[column] - cell_len(text))
        return text + gap if column < names else gap + text

    return ["  ".join(padded(column, text) for column, text in enumerate(row)).rstrip() for row in cells]


def summary_lines(summary: Json, report: str) -> list[str]:
    judge = "{provider}/{model}".format(**summary["judge"])
    cells = f"{count(summary['written'], 'cell')}, {summary['stale_cells']:,} rebuilt"
    total = f" ({usd(summary['spent_usd_total'])} over all runs)" * (summary["spent_usd_total"] != summary["spent_usd"])
    blocks: list[Sequence[str | None]] = [
        [
            f"{judge}: {cells}; {sentences.spend(parse(Spend, summary))}{total}.",
            sentences.selection(summary["settings"]),
        ],
        _rows(summary),
        _calibration(summary),
        _left_out(summary),
        [sentences.uncalibrated(summary), *summary["notes"]],
        _conclusions(summary),
        [f"Report: {report}", *(f"{step['why']}: {step['command']}" for step in summary["next"])],
    ]
    filled = [[line for line in block if line] for block in blocks]
    return [line for block in filled if block for line in ["", *block]]


def _rows(summary: Json) -> list[str]:
    measures = ["recall", "recall_judged"]
    measures += ["recall_found", "recall_matched", "precision_matched"] * (summary["settings"]["scope"] != "credited")
    rows = [
        [r["arm"], r["model"], sentences.cells_read(r), r["pairs"], r["counts"]["same point"]]
        + [figure(r[measure]) for measure in measures]
        for r in summary["rows"]
    ]
    return _table(["arm", "model", "cells read", "credited", "same point", *measures], rows) if rows else []


def _calibration(summary: Json) -> list[str]:
    entries = summary["calibration"] or []
    rows = [
        [
            *(entry[key] for key in ("arm", "model", "labelled")),
            sentences.bounded(entry, "agreement"),
            figure(entry["kappa"]),
            with_interval(entry["recall_corrected"], entry["corrected_lo"], entry["corrected_hi"]),
        ]
        for entry in entries
        if entry["labelled"]
    ]
    lines = _table(["arm", "model", "labels", "agreement", "kappa", "recall_corrected"], rows) if rows else []
    for entry in entries:
        row = Row(entry["arm"], entry["model"])
        lines += [f"{row} {entry['corrected_note']}."] * bool(entry["corrected_note"])
        if labels := entry["uncredited_labelled"]:
            agreement = sentences.bounded(entry, "uncredited_agreement")
            lines.append(f"{row} has agreement {agreement} on {count(labels, 'uncredited pair')}.")
    return lines + ([sentences.judge_quality(summary["judge_quality"])] if summary["judge_quality"] else [])


def _left_out(summary: Json) -> list[str]:
    # A damaged file is the reason that most needs a name, so it is never the one folded away.
    groups = sorted(sentences.left_out(summary).items(), key=lambda group: "grade.json" not in group[0])
    lines = [f"Left out, {count(len(names), 'cell')} ({reason}): {some(names)}" for reason, names in groups]
    if len(lines) > MOST_REASONS:
        lines[MOST_REASONS:] = [f"Left out for {len(lines) - MOST_REASONS} more reasons: see summary.json."]
    for entry in summary["coverage"]:
        if (unread := sentences.unread(entry)) and (entry["read"] or not entry["no_locations"]):
            lines.append(f"{Row(entry['arm'], entry['model'])}: {count(entry['read'], 'cell')} read; {unread}.")
    if removed := summary["stale_removed"]:
        lines.append(
            f"Removed the results of {count(len(removed), 'cell')} that can no longer be judged: {some(removed)}"
        )
    return lines


def _conclusions(summary: Json) -> list[str]:
    lines = []
    for entry in summary["conclusions"]:
        lines.append(f"{entry['conclusion'].capitalize()}. {entry['sentence']}")
        lines += [f"  Warning: {warning}" for warning in entry["warnings"]]
    return lines


def estimate_lines(estimate: Estimate, stale: dict[str, str]) -> list[str]:
    lines = [f"{estimate.stale_cells:,} of {count(estimate.cells, 'cell')} stale{':' if stale else '.'}"]
    lines += [f"  {name} ({why})" for name, why in list(stale.items())[:10]]
    if len(stale) > 10:
        lines.append(f"  and {len(stale) - 10:,} more")
    lines.append(
        f"{count(estimate.pairs, 'pair')}; {count(estimate.calls, 'call')} to {estimate.judge}. {_cost(estimate)}"
    )
    if (other := estimate.other_way) and estimate.calls:
        lines.append(f"With ask={other.ask}: {count(other.calls, 'call')}. {_cost(other)}")
        if (other.estimated_usd or 0, other.calls) < (estimate.estimated_usd or 0, estimate.calls):
            lines.append(f"That is cheaper: add ask={other.ask}.")
    return lines + estimate.notes


def _cost(estimate: Estimate | OtherWay) -> str:
    if estimate.estimated_usd is None:
        return "Its price is not known: set price_in and price_out."
    return f"Likely cost {usd(estimate.estimated_usd)}; at worst {usd(estimate.worst_case_usd)} with one call each."


def judges_lines(comparison: Json) -> list[str]:
    figures = ("kappa", "false_credit", "missed_credit")
    rows = [
        [
            one["judge"],
            one["labelled"],
            *(sentences.bounded(one, name) for name in figures),
            "null" if one["usd_per_1000"] is None else usd(one["usd_per_1000"]),
        ]
        for one in comparison["judges"]
    ]
    lines = [
        f"`same point` against the rest, on the {comparison['labels_in_common']:,} of "
        f"{count(comparison['labels'], 'label')} that the judges have in common:",
        "",
    ]
    lines += _table(["judge", "labels", *figures, "per 1,000 pairs"], rows, names=1)
    between = [
        [
            one["first"],
            one["second"],
            one["pairs"],
            sentences.bounded(one, "agreement"),
            sentences.bounded(one, "kappa"),
        ]
        for one in comparison["between_judges"]
    ]
    lines += ["", *_table(["judge", "against", "pairs", "agreement", "kappa"], between)] * bool(between)
    return [*lines, "", comparison["warning"] if comparison["labels"] else "No pair has a label: see the sheet target."]
