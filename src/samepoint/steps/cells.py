"""The steps that touch a cell."""

import shutil
from dataclasses import asdict, fields
from pathlib import Path

from samepoint import files
from samepoint.batch.hits import write_hits
from samepoint.batch.layout import JUDGED, PAIRS
from samepoint.records import JudgedCell, Outcome, Pair
from samepoint.steps.run import Run


def plan_run(run: Run, plan_file: str) -> None:
    plan, scratch = run.plan, Path(plan_file).parent
    for earlier in scratch.parent.iterdir():
        if earlier != scratch:
            shutil.rmtree(earlier, ignore_errors=True)
    for path in plan.leftovers:
        path.unlink(missing_ok=True)
    for alias, cell in run.cells.items():
        if alias != cell.name:
            Path(run.in_batch(alias)).symlink_to(f"../../../{cell.name}")
    files.write_json(Path(plan_file), {"schema_version": "samepoint_plan.v1", "stale": plan.stale})


def extract_pairs(run: Run, alias: str) -> None:
    cell = run.cells[alias]
    lines = ({"schema_version": "samepoint_pairs.v1", **asdict(pair)} for pair in run.plan.inputs.pairs[cell.name])
    files.write_lines(cell.path / PAIRS, lines)
    run.steps_done.append("extract")


def collect_verdicts(run: Run, alias: str) -> None:
    cell, judge = run.cells[alias], run.plan.judge
    lines = []
    for line in files.read_lines(cell.path / PAIRS):
        pair = Pair(**{field.name: line[field.name] for field in fields(Pair)})
        which = {key: line[key] for key in ("id", "thread", "finding", "credited")}
        by = {"judge": judge.brief, "prompt_version": judge.prompt_version}
        lines.append(
            {"schema_version": "samepoint_judged.v1", **which, **asdict(run.plan.inputs.book.outcome(pair)), **by}
        )
    files.write_lines(cell.path / JUDGED, lines)


def score_cell(run: Run, alias: str) -> None:
    cell, plan = run.cells[alias], run.plan
    lines = files.read_lines(cell.path / JUDGED)
    outcomes = [Outcome(**{field.name: line[field.name] for field in fields(Outcome)}) for line in lines]
    judged = JudgedCell(cell, tuple(zip(plan.inputs.pairs[cell.name], outcomes, strict=True)))
    write_hits(judged, plan.judge.brief)
    plan.inputs.state.record(judged, plan.judge)
    run.steps_done.append("score")
