"""Where things lie in a batch."""

import re
from pathlib import Path

from samepoint.errors import Refusal
from samepoint.records import Row
from samepoint.storage.files import digest

RANKING_PLOT = "ranking.svg"
SAVED_PULLS = "_eval/github"
TASKS = "_eval/content/tasks"  # as importers write them
IMPORTING = "_eval/importing"  # it exists while an import writes, and so after one was stopped
RESULTS = "_judged"
PAIRS, JUDGED, HITS = CELL_OUTPUTS = ("pairs.jsonl", "judged.jsonl", "hits_judged.json")
SUMMARY, BRIEF, REPORT = "summary.json", "summary.md", "report.html"
SCRATCH = f"{RESULTS}/run"
PLAN, VERDICTS, WORK, FIGURES = "plan.json", "verdicts.json", "work.json", "figures.json"  # in SCRATCH
LABELS_FILE = f"{RESULTS}/labels.tsv"
LABELLERS = f"{RESULTS}/labels"
RECORDED = "recorded"  # among the results
RATINGS_FOLDER = f"{RESULTS}/ratings"
DRAW_FILE = f"{RESULTS}/draw.json"

DOKIMI_GRADER = "dokimi:review_replay"
IMPORT_GRADER = "samepoint:location"


def check_batch(root: Path) -> None:
    if not root.is_dir():
        raise Refusal(f"{root}: no such directory. Name a dokimi batch, or make one with `samepoint import`.")
    if not (root / "_eval").is_dir() and not any(root.glob("*/result.json")):
        raise Refusal(f"{root}: is not a batch; it has no _eval/ and no review. Name the directory that holds them.")


def refuse_half_imported(root: Path) -> None:
    if (root / IMPORTING).exists():
        raise Refusal(f"{root}: an import was stopped halfway, so its reviews do not agree. Run that import again.")


def recorded_file(root: Path, name: str) -> Path:
    return root / RESULTS / RECORDED / f"{name}.tsv"


def slug(name: str) -> str:
    return re.sub(r"[^A-Za-z0-9._-]+", "_", name).strip("_") or "x"


def arm_slug(arm: str) -> str:
    return slug(arm.replace(":", "-"))


def row_slug(row: Row) -> str:
    return f"{arm_slug(row.arm)}__{slug(row.model)}"


def task_folder(task: str) -> str:
    """An imported task can be named anything, such as a URL; its directory cannot."""
    if re.fullmatch(r"[A-Za-z0-9][A-Za-z0-9_.-]{0,79}", task) and not task.endswith(".partial"):
        return task
    return f"{slug(task).lstrip('.-')[:60] or 'x'}-{digest(task)[:8]}"
