"""One function for each rule. Each hands its rule's inputs and outputs to the core."""

import threading
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path

from samepoint.batch.cells import Graded
from samepoint.batch.layout import BRIEF, FIGURES, RANKING_PLOT, REPORT, SUMMARY, WORK
from samepoint.core import asking, cells, outputs
from samepoint.core.account import account_for_the_work
from samepoint.core.preload import preload
from samepoint.errors import Refusal, Stopped
from samepoint.judging.order import Receipt
from samepoint.report.judges_screen import judges_lines
from samepoint.storage import stored
from samepoint.wording import show
from samepoint.workflow.wiring import Wiring

Declared = Mapping[str, str | Sequence[str]]  # a rule's inputs or outputs, by their names there

_FILE_OF = {"comparisons": "compare.tsv", "caught": "threads.tsv", "page": REPORT, "plot": RANKING_PLOT}


def _paths(declared: Declared, name: str) -> list[Path]:
    named = declared.get(name) or []
    return list(map(Path, [named] if isinstance(named, str) else named))


def _path(declared: Declared, name: str, usual: Path) -> Path:
    """A parent that overrides a rule may name only some of its files."""
    return next(iter(_paths(declared, name)), usual)


def plan_run(wiring: Wiring, plan: str) -> None:
    cells.begin(wiring.run, Path(plan), wiring.wanted)
    for alias, cell in wiring.cells.items():
        if alias != cell.name:
            link = Path(wiring.in_batch(alias))
            link.parent.mkdir(exist_ok=True)
            link.symlink_to(f"../../../{cell.name}")


def extract_pairs(wiring: Wiring, cell: str, inputs: Declared, pairs: str) -> None:
    folder = wiring.cells[cell].path
    usual = Graded.of(folder)
    graded = Graded(_path(inputs, "grade", usual.grade), _path(inputs, "answer", usual.answer))
    with wiring.writing:
        cells.extract_pairs(wiring.run, folder, graded, Path(pairs))


def list_questions(wiring: Wiring, plan: str, orders: str) -> None:
    work = stored.read(cells.Rebuild, Path(plan))
    stored.write_lines(Path(orders), asking.give_orders(wiring.run, work.stale, wiring.host.runs_jobs_here))


def judge(wiring: Wiring, orders: str, shard: str, receipt: str, log: str) -> None:
    if wiring.host.is_controller:  # what the tables need loads while the judge waits for replies
        threading.Timer(1, preload, [len(wiring.wanted), wiring.run.settings.wide]).start()
    result = wiring.workers.carry_out(Path(orders).read_bytes().splitlines()[int(shard)], Path(log))
    wiring.run.stop = wiring.run.stop or result.stop  # under --until, no rule reads the receipt
    try:
        stored.write(Path(receipt), result)
    except OSError:
        if result.stop and result.stop.kind == "refusal":
            raise Refusal(result.stop.message) from None
        raise


def store_verdicts(wiring: Wiring, plan: str, receipts: Iterable[str], verdicts: str, work: str) -> None:
    run = wiring.run
    _make_room(wiring)
    asking.store_verdicts(run, [stored.read(Receipt, Path(path)) for path in receipts])
    cells.list_verdicts(run, stored.read(cells.Rebuild, Path(plan)).stale, Path(verdicts))
    stored.write(Path(work), account_for_the_work(run))
    if run.stop and not wiring.alone and not wiring.host.leads_to(wiring.scratch(FIGURES)):
        raise Stopped(run.stop.message)  # there is no `tabulate` to fail the parent


def _make_room(wiring: Wiring) -> None:
    if wiring.alone:  # a parent may have checkpoints, after which Snakemake looks at its jobs again
        wiring.host.forget_finished_cells()


def _refuse_too_early(wiring: Wiring) -> None:
    """A parent that overrides a rule's inputs can cut it off from the judge."""
    if not wiring.planned or (wiring.plan.stale and not wiring.run.has_verdicts):
        raise Refusal(
            f"{wiring.run.settings.batch}: a rule was run before the verdicts were stored. "
            "Where you override a rule's inputs, keep the others that it had."
        )


def collect_verdicts(wiring: Wiring, cell: str, inputs: Declared, judged: str) -> None:
    _refuse_too_early(wiring)
    own = wiring.cells[cell]
    cells.collect_verdicts(
        own.name, _paths(inputs, "pairs")[0], wiring.verdicts(_paths(inputs, "verdicts")), Path(judged)
    )


def score_cell(wiring: Wiring, cell: str, inputs: Declared, hits: str) -> None:
    own = wiring.cells[cell]
    usual = cells.CellFiles.of(own)
    paths = cells.CellFiles(_path(inputs, "pairs", usual.pairs), _path(inputs, "judged", usual.judged), Path(hits))
    cells.score_cell(wiring.run, own, paths)
    wiring.scored[own.name] = paths
    if len(wiring.scored) >= len(wiring.wanted):
        with wiring.writing:
            cells.save_state(wiring.run)


def tabulate(wiring: Wiring, inputs: Declared, declared: Mapping[str, str]) -> None:
    _refuse_too_early(wiring)
    wiring.release_verdicts()
    _make_room(wiring)
    run = wiring.run
    paths = {name: run.results / name for name in outputs.FILES}
    paths |= {_FILE_OF.get(name, f"{name}.tsv"): Path(path) for name, path in declared.items() if name != "figures"}
    figures = _path(declared, "figures", run.scratch / FIGURES)
    answers = wiring.answers(_paths(inputs, "labels"), _paths(inputs, "ratings"), _paths(inputs, "draw"))
    moved = wiring.moved_files({name: _paths(inputs, name) for name in cells.CellFiles._fields})
    wiring.figures = outputs.tabulate(run, moved, answers, paths, figures)
    failure = run.stop.message if run.stop else wiring.figures.closed_gate
    fails_a_parent = failure and not wiring.alone  # only a failed job can, and Snakemake then runs no other
    if fails_a_parent or not wiring.host.will_read(wiring.scratch(FIGURES)):  # else an old summary would stay
        stored.write(run.scratch / WORK, account_for_the_work(run))
        outputs.summarise(figures, run.scratch / WORK, run.results / SUMMARY, run.results / BRIEF)
    if fails_a_parent:
        wiring.host.keep_after_a_failure(path for _, path in declared.items())
        raise Stopped(failure)


def summarise(wiring: Wiring, figures: str, work: str, declared: Mapping[str, str]) -> None:
    brief = _path(declared, "brief", wiring.run.results / BRIEF)
    wiring.figures, wiring.work = outputs.summarise(Path(figures), Path(work), Path(declared["summary"]), brief)


def list_reviews(wiring: Wiring, orders: str) -> None:
    wiring.replaying.replay.give_orders(Path(orders))


def review(wiring: Wiring, orders: str, cell: str, receipt: str) -> None:
    wiring.replaying.review(orders, cell, receipt)


def replay(wiring: Wiring, receipts: Sequence[str]) -> None:
    wiring.close_bar()
    wiring.replaying.finish(receipts)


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
