"""How an import meets the batch that is there: which of its reviews stay, and which comments each review gets."""

import re
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence, Set
from dataclasses import dataclass, field, replace
from pathlib import Path

from samepoint.batch.benchmark import Benchmark, Releases, is_replayed
from samepoint.batch.cells import read_optional
from samepoint.batch.gold import GoldShelf
from samepoint.batch.layout import TASKS, recorded_file, slug, task_folder
from samepoint.batch.marker import Import, Marker
from samepoint.batch.scan import scan_batch
from samepoint.doubts import DoubtKind
from samepoint.errors import Refusal
from samepoint.importers.finding_history import KnownFinding, read_departed
from samepoint.importers.imported import Imported, ImportedReview
from samepoint.records import Cell, Thread
from samepoint.wording import count

Threads = Mapping[str, tuple[Thread, ...]]  # by task


@dataclass(frozen=True)
class Earlier:
    """A batch as the last import left it."""

    marker: Marker = field(default_factory=Marker)
    cells: Sequence[Cell] = ()
    threads: Threads = field(default_factory=dict)
    replayed: Sequence[Cell] = ()
    benchmark: Benchmark = field(default_factory=Benchmark)
    releases: Releases = field(default_factory=Releases)
    departed: Sequence[KnownFinding] = ()

    @classmethod
    def read(cls, out: Path, marker: Marker) -> "Earlier":
        imported, batch = marker.cells, scan_batch(out)
        cells = [cell for cell in batch.cells if cell.name in imported]
        threads = {cell.task: cell.threads or () for cell in cells}
        if marker.unreviewed:
            shelf = GoldShelf(out)
            threads |= {task: shelf.get(task, "gold.json").threads or () for task in marker.unreviewed}
        replayed = [cell for cell in batch.cells if is_replayed(cell.name)]
        return cls(marker, cells, threads, replayed, Benchmark.read(out), batch.releases, read_departed(out))


def with_its_source_known(out: Path, marker: Marker, source: str) -> Marker:
    """Before version 4 a batch recorded neither its importer nor its window, so they are told from its cells."""
    if not marker.imports or marker.imports[0].source:
        return marker
    (made,), cells = marker.imports, scan_batch(out).cells
    threads = [thread for cell in cells for thread in cell.threads or ()]
    if any(cell.is_listed for cell in cells):
        told = "pairs"
    elif marker.people_saw_bots or any(isinstance(thread.id, int) for thread in threads):
        told = "github"
    elif recorded_file(out, "martian").exists() or (source == "martian" and not any(one.file for one in threads)):
        told = "martian"
    elif source == "github" and all(re.fullmatch(r".+/.+#\d+", cell.task) for cell in cells):
        told = "github"
    else:
        told = "table"
    habits = replace(made.habits, window=int(cells[0].window)) if cells else made.habits
    return replace(marker, imports=(replace(made, source=told, habits=habits),))


def refuse_another_kind(out: Path, marker: Marker, source: str, adds: bool) -> None:
    own = marker.imports[0].source if marker.imports else source
    if own != source and "pairs" in (own, source):
        raise Refusal(
            f"{out}: was made by `import {own}`, and a list of pairs cannot share a batch with reviews, even with "
            "--add. Give another --out."
        )
    if own != source and not adds:
        raise Refusal(
            f"{out}: was made by `import {own}`, and `import {source}` would replace its reviews. "
            "Give --add to keep them and add these, or give another --out."
        )


def join(imported: Imported, earlier: Earlier) -> dict[str, ImportedReview]:
    """Give the new reviews their comments. Returns the batch's reviews that stay, by cell name, as they are now."""
    if taken := [release.arm for release in earlier.releases.releases if release.arm in imported.arms]:
        raise Refusal(f"{imported.out}: {taken[0]} is a release that was replayed. Give these reviews another name.")
    if imported.adds:
        _meet_the_batch(imported, earlier)
    elif not imported.benchmark:  # what another importer added stays
        imported.unreviewed = {task: earlier.threads.get(task, ()) for task in earlier.benchmark.changes} | (
            imported.unreviewed
        )
    new = {review.key for review in imported.reviews} | imported.unfinished
    replaced = {name for made in earlier.marker.imports if is_replaced(made, imported) for name in made.cells}
    others = {cell.name: as_review(cell) for cell in earlier.cells if cell.name not in replaced}
    if imported.adds:
        _refuse_to_mix_runs(imported, others.values())
    staying = {name: review for name, review in others.items() if review.key not in new}
    kept = {cell.task for cell in earlier.cells if cell.name not in replaced}
    if imported.adds or not imported.benchmark:
        kept.update(earlier.marker.unreviewed if imported.adds else earlier.benchmark.changes)
    for task in kept if imported.adds else kept - imported.task_attributes.keys():
        had = read_optional(imported.out / TASKS / task_folder(task) / "task.json").get("attributes", {})
        dated = {"date": had["date"]} if "date" in had else {}  # what is added cannot move it to another month
        imported.task_attributes[task] = had | imported.task_attributes.get(task, {}) | dated
    return staying


def is_replaced(made: Import, imported: Imported) -> bool:
    """Without --add, an importer replaces all that it wrote before, and nothing that another added."""
    return made.source == imported.source and not imported.adds


def _meet_the_batch(imported: Imported, earlier: Earlier) -> None:
    # A SARIF file is named after its task, and cannot hold every character of that.
    spelling = {slug(task): task for task in earlier.threads} | {task: task for task in earlier.threads}
    given = {spelling.get(task, task): threads for task, threads in imported.threads_by_task().items() if threads}
    for task, threads in given.items():
        _refuse_to_drop_comments(imported.out, task, earlier.threads.get(task, ()), threads)
    known = {
        **earlier.threads,
        **{task: _with_attributes(earlier.threads.get(task, ()), given[task]) for task in given},
    }
    tasks = {spelling.get(review.task, review.task) for review in imported.reviews}
    is_astray = bool(tasks) and tasks.isdisjoint(known) and any(earlier.threads.values())
    if is_astray and not given and not imported.people_saw_bots:
        raise Refusal(
            f"{imported.out}: has none of these pull requests, such as {min(tasks)}, and has {min(known)}. "
            "Spell them as the batch does, or give their comments with --threads."
        )

    def met(review: ImportedReview) -> ImportedReview:
        task = spelling.get(review.task, review.task)
        return replace(review, task=task, threads=known.get(task, ()))

    imported.reviews = list(map(met, imported.reviews))
    imported.unfinished = {key._replace(task=spelling.get(key.task, key.task)) for key in imported.unfinished}
    imported.unreviewed = {task: known.get(task, ()) for task in (*earlier.marker.unreviewed, *imported.unreviewed)}


def _with_attributes(old: Sequence[Thread], new: Sequence[Thread]) -> tuple[Thread, ...]:
    """A comment that is given again keeps the values that it now lacks, since --add removes nothing."""
    had = {key: dict(thread.attributes) for thread in old for key in (thread.comment, thread.id)}
    return tuple(
        replace(one, attributes=tuple(((had.get(one.id) or had.get(one.comment, {})) | dict(one.attributes)).items()))
        for one in new
    )


def _refuse_to_drop_comments(out: Path, task: str, old: Sequence[Thread], new: Sequence[Thread]) -> None:
    ids, texts = {thread.id for thread in new}, {thread.comment for thread in new}
    if lost := [thread for thread in old if thread.id not in ids and thread.comment not in texts]:
        raise Refusal(
            f"{out}: has the comment {lost[0].id} on {task}, which this source lacks, and --add removes nothing. "
            "Give all the comments of that pull request or none, or import without --add."
        )


def _refuse_to_mix_runs(imported: Imported, old: Iterable[ImportedReview]) -> None:
    """A row can be given again whole. Half of a new run beside half of an old one would be neither's figure."""
    new = {review.key: review for review in imported.reviews}
    by_row = defaultdict(list)
    for review in old:
        by_row[review.row].append(review)
    for row, reviews in by_row.items():
        is_whole = all(review.key in new or review.key in imported.unfinished for review in reviews)
        if is_whole:
            held = count(sum(len(review.findings) for review in reviews), "finding")
            imported.notes.append(f"Replaced all that {row.arm} had: {held}. Give the pages of one run as one file.")
        for review in () if is_whole else reviews:
            again = new.get(review.key)
            if review.key in imported.unfinished or (again and _said(again) != _said(review)):
                raise Refusal(
                    f"{imported.out}: has another review of {review.task} by {review.row.arm}. To replace that "
                    "reviewer, give all its reviews again. To keep both, give the new one another name or rep."
                )


def _said(review: ImportedReview) -> list[str]:
    return sorted(finding.text for finding in review.findings)


def as_review(cell: Cell) -> ImportedReview:
    if cell.threads is None or cell.findings is None:
        raise Refusal(f"{cell.path}: its findings or its comments cannot be read. Import its source again first.")
    spent = {"cost_usd": cell.cost_usd, "seconds": cell.seconds}
    known = {name: amount for name, amount in spent.items() if amount is not None}
    return ImportedReview(cell.task, cell.row, cell.rep, cell.threads, cell.findings, spent=known)


def record_import(imported: Imported, earlier: Earlier, own: Set[str], staying: Set[str]) -> tuple[Import, ...]:
    """`own` are the names of this import's cells, and `staying` those of the batch's that were kept."""
    settled = {review.key for review in imported.reviews}
    present = {review.row.arm for review in imported.reviews}
    readable = {cell.name for cell in earlier.cells}
    given_whole = present - {cell.arm for cell in earlier.cells if cell.name in staying}

    def left_of(made: Import) -> Import:
        # A cell that is damaged stays listed, so that runs go on naming it.
        cells = frozenset(name for name in made.cells - own if name in staying or name not in readable)
        standing = (doubt for doubt in made.doubts if doubt.kind is not DoubtKind.DROPPED)  # each import words it anew
        doubts = (doubt for doubt in standing if not given_whole.issuperset(doubt.arms or ("",)))
        return replace(
            made,
            habits=replace(made.habits, window=imported.habits.window),
            cells=cells,
            unfinished=tuple(key for key in made.unfinished if key not in settled),
            empty_arms=made.empty_arms - present,
            doubts=tuple(doubts),
        )

    nothing = Import(imported.source, imported.habits, frozenset())
    records = {
        made.source: nothing if is_replaced(made, imported) else left_of(made) for made in earlier.marker.imports
    }
    before = records.get(imported.source, nothing)
    records[imported.source] = Import(
        source=imported.source,
        habits=imported.habits,
        cells=before.cells.union(own),
        unfinished=tuple(sorted(imported.unfinished.union(before.unfinished))),
        empty_arms=before.empty_arms | imported.empty_arms,
        doubts=tuple(dict.fromkeys([*before.doubts, *imported.doubts])),
    )
    return tuple(records.values())
