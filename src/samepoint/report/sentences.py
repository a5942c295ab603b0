"""What the screen and the report both say about a summary."""

from collections import defaultdict

from samepoint.judging.spend import Spend
from samepoint.records import Json, Row
from samepoint.wording import count, figure, some, usd, with_interval

_FATES = {
    "unjudged": "unjudged",
    "no_gold_thread": "with no gold thread",
    "no_locations": "with no locations",
    "grader_failure": "where the grader failed",
    "unusable_grade": "with an unusable grade",
    "unfinished": "unfinished",
}


def spend(spent: Spend) -> str:
    text = f"{count(spent.calls, 'call')}, {usd(spent.spent_usd)} spent"
    if spent.unpriced_calls:
        text += f", {count(spent.unpriced_calls, 'unpriced call')} (see price_in and price_out)"
    if spent.unknown_calls:
        most = f" (at most {usd(spent.unknown_usd)})" if spent.unknown_usd else ""
        text += f", {count(spent.unknown_calls, 'call')} of unknown outcome{most}"
    return text


def selection(settings: Json) -> str | None:
    names = {"tasks": "only the tasks", "skip_tasks": "without the tasks", "models": "only the models"}
    parts = [f"{words} {', '.join(settings[key])}" for key, words in names.items() if settings[key]]
    parts += [f"with the batches {', '.join(settings['also'])}"] * bool(settings["also"])
    return f"Selection: {'; '.join(parts)}." if parts else None


def left_out(summary: Json) -> dict[str, list[str]]:
    """Cell names by the reason that they are not in the figures."""
    groups = defaultdict(list)
    for name, reason in summary["unjudged_reasons"].items():
        groups["stopped by the cap" if name in summary["budget_stopped"] else reason].append(name)
    for entry in summary["skipped_cells"]:
        groups[entry["reason"]].append(entry["cell"])
    groups["unfinished"] = summary["missing_cells"]
    groups["the host could not run the task"] = summary["unsupported_cells"]
    return {reason: names for reason, names in groups.items() if names}


def cells_read(row: Json) -> str:
    """With no locations there is no judged recall, and the cells that count are those of the wider scope."""
    read = row.get("cells_matched", 0) if row["recall"] is None else row["cells_judged"]
    return f"{read} of {row['cells']}"


def unread(entry: Json) -> str | None:
    parts = [f"{entry[fate]:,} {words}" for fate, words in _FATES.items() if entry[fate]]
    return ", ".join(parts) or None


def uncalibrated(summary: Json) -> str | None:
    rows = [Row(**row) for row in summary["uncalibrated_rows"]]
    if not rows:
        return None
    if len(rows) == len(summary["rows"]) > 1:
        return "Judged recall is uncalibrated in every row: it is one judge's opinion, and no person has checked it."
    return f"Judged recall is uncalibrated for {some(rows, len(rows))}: no pair there has both a label and a verdict."


def judge_quality(quality: Json) -> str:
    kappa, false, missed = (bounded(quality, name) for name in ("kappa", "false_credit", "missed_credit"))
    return (
        f"The judge against {count(quality['labelled'], 'label')} in {count(quality['groups'], 'group')}: "
        f"kappa {kappa}, false credit {false}, missed credit {missed}; {usd(quality['usd_per_1000'])} per 1,000 pairs."
    )


def bounded(entry: Json, name: str) -> str:
    return with_interval(entry[name], entry[f"{name}_lo"], entry[f"{name}_hi"])


def outlook(plan: Json) -> str:
    now, tasks = figure(plan["width"]), figure(plan["width_twice_tasks"])
    reach = f"This batch would detect a gain of {figure(plan['detectable_gain'])} four times in five"
    if plan["measure"] == "recall_judged":
        return f"If the judge is right, the interval is {now} wide, and {tasks} with twice the tasks. {reach}."
    helps = "labels" if plan["width_twice_labels"] < plan["width_twice_tasks"] else "tasks"
    return (
        f"More {helps} would help most: the interval is {now} wide, and would be {figure(plan['width_twice_labels'])} "
        f"with twice the labels, {figure(plan['width_all_labels'])} with every pair labelled, and {tasks} with twice "
        f"the tasks. {reach}."
    )
