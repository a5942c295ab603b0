"""One function for each rule. Each hands its rule's paths to the core."""

import threading
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path

from samepoint.batch.layout import BRIEF, RANKING_PLOT, REPORT
from samepoint.core import asking, cells, outputs
from samepoint.core.complete import write_everything
from samepoint.core.preload import preload
from samepoint.errors import Refusal, Stopped
from samepoint.judging.order import Receipt
from samepoint.records import Outcome, Pair
from samepoint.report.judges_screen import judges_lines
from samepoint.storage import stored
from samepoint.wording import show
from samepoint.workflow.wiring import Wiring


def plan_run(wiring: Wiring, plan: str) -> None:
    cells.begin(wiring.run, Path(plan), wiring.wanted)
    for alias, cell in wiring.cells.items():
        if alias != cell.name:
            link = Path(wiring.in_batch(alias))
            link.parent.mkdir(exist_ok=True)
            link.symlink_to(f"../../../{cell.name}")


def extract_pairs(wiring: Wiring, cell: str, pairs: str) -> None:
    with wiring.writing:
        cells.write_pairs(wiring.run, wiring.cells[cell], Path(pairs))


def list_questions(wiring: Wiring, plan: str, orders: str) -> None:
    work = stored.read(cells.Rebuild, Path(plan))
    stored.write_lines(Path(orders), asking.give_orders(wiring.run, work.stale, wiring.host.runs_jobs_here))


def judge(wiring: Wiring, orders: str, shard: str, receipt: str, log: str) -> None:
    if wiring.host.is_controller:  # what the report needs loads while the judge waits for replies
        threading.Timer(1, preload, [wiring.run.settings.wide]).start()
    result = wiring.workers.carry_out(Path(orders).read_bytes().splitlines()[int(shard)], Path(log))
    try:
        stored.write(Path(receipt), result)
    except OSError:
        if result.stop and result.stop.kind == "refusal":
            raise Refusal(result.stop.message) from None
        raise


def store_verdicts(wiring: Wiring, receipts: Iterable[str], done: str) -> None:
    run = wiring.run
    asking.store_verdicts(run, [stored.read(Receipt, Path(path)) for path in receipts])
    # Only a failed job can fail a parent, and Snakemake would then write nothing more. So this one writes it first.
    if not wiring.alone and (failure := run.stop.message if run.stop else outputs.closed_gate(run)):
        with wiring.writing:
            write_everything(run)
        raise Stopped(failure)
    Path(done).touch()


def _refuse_too_early(wiring: Wiring, cell: str | None = None) -> None:
    """A parent can override a rule's inputs, and with them the order of the steps."""
    if not wiring.planned or (wiring.is_stale(cell) and not wiring.run.has_verdicts):
        raise Refusal(
            f"{wiring.run.settings.batch}: a rule was run before the verdicts were stored. "
            "Where you override a rule's inputs, keep those that it had: they set the order."
        )


def _refuse_other_labels(wiring: Wiring, inputs: Mapping[str, str | Sequence[str]]) -> None:
    """The labels are read once, for all the tables, so one rule cannot be given others."""
    named = inputs.get("labels") or []
    read = {path.resolve() for path in wiring.plan.inputs.labels.files}
    for path in [named] if isinstance(named, str) else named:
        if Path(path).resolve() not in read:
            raise Refusal(f"{path}: a rule's inputs do not choose the labels. Name it in the config, as labels=FILE.")


def collect_verdicts(wiring: Wiring, cell: str, pairs: str, judged: str) -> None:
    _refuse_too_early(wiring, cell)
    cells.write_verdicts(wiring.run, stored.read_lines(Pair, Path(pairs)), Path(judged))


def score_cell(wiring: Wiring, cell: str, judged: str, hits: str) -> None:
    cells.write_hits(wiring.run, wiring.cells[cell], stored.read_lines(Outcome, Path(judged)), Path(hits))
    wiring.scored.append(cell)
    if len(wiring.scored) >= len(wiring.wanted):
        with wiring.writing:
            cells.save_state(wiring.run)


def write_files(wiring: Wiring, inputs: Mapping[str, str | Sequence[str]], paths: Mapping[str, str]) -> None:
    """`inputs` and `paths` hold a rule's inputs and outputs, by their names there."""
    _refuse_too_early(wiring)
    _refuse_other_labels(wiring, inputs)
    outputs.write_files(wiring.run, {_FILE_OF.get(name, f"{name}.tsv"): Path(path) for name, path in paths.items()})


_FILE_OF = {"comparisons": "compare.tsv", "caught": "threads.tsv", "page": REPORT, "plot": RANKING_PLOT}


def summarise(wiring: Wiring, paths: Mapping[str, str]) -> None:
    """A parent that overrides the rule may name only the summary."""
    _refuse_too_early(wiring)
    run = wiring.run
    outputs.write_summary(run, Path(paths["summary"]), Path(paths.get("brief") or run.results / BRIEF))


def draw_sheet(wiring: Wiring, again: bool) -> None:
    from samepoint.desk import sheets

    settings = wiring.run.settings
    result = sheets.redraw_sheet(settings) if again else sheets.draw_sheet(settings)
    _tell(wiring, result, sheets.sheet_lines(settings, result))


def compare_judges(wiring: Wiring) -> None:
    from samepoint.core import judges

    comparison, damage = judges.compare_judges(wiring.run.settings)
    _tell(wiring, comparison, judges_lines(comparison) + damage)


def _tell(wiring: Wiring, result: object, lines: list[str]) -> None:
    if wiring.run.settings.json:
        print(stored.as_line(result), end="")
    else:
        show(lines)
