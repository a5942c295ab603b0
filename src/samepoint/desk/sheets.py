"""The steps that write a sheet. What they write belongs to a person, and is no rule's output."""

import contextlib
import shlex
from collections.abc import Mapping, Sequence, Set
from dataclasses import replace
from pathlib import Path

from samepoint.batch.layout import DRAW_FILE, LABELLERS, LABELS_FILE, RESULTS
from samepoint.batch.scan import Batch, scan_batch
from samepoint.desk.drawing import Drawn, extend_draw
from samepoint.errors import Refusal
from samepoint.labelling import store
from samepoint.labelling.draw import NO_DRAW, Draw, read_draw
from samepoint.labelling.items import Group, items_of, shuffled
from samepoint.labelling.labels import SHEETS_OWNER, files_of, find_pairs, labeller_of, marks_by_labeller
from samepoint.labelling.marks import BY_MODEL, Mark, read_marks
from samepoint.labelling.sheet import SheetRow, sheet_format
from samepoint.records import Cell, Pair
from samepoint.report.label_page import offline_page
from samepoint.report.summary import SheetResult
from samepoint.settings import Settings
from samepoint.storage import files, stored
from samepoint.wording import beside, count, program_name


def draw_sheet(settings: Settings) -> SheetResult:
    default = settings.batch / LABELS_FILE
    path = settings.sheet or default
    marks = read_marks(path) if path.exists() else []
    if theirs := [mark for mark in marks if path != default or not mark.by_model]:
        raise Refusal(
            f"{path}: holds labels or notes on {count(len(theirs), 'row')}, and is left as it is. "
            "Run the resheet target to keep them, or name another file with sheet=."
        )
    with store.locked(settings.batch):
        return _draw_and_write(settings, path, path if marks else None, _earlier_draw(settings.batch))


def redraw_sheet(settings: Settings) -> SheetResult:
    default, earlier = settings.batch / LABELS_FILE, _earlier_draw(settings.batch)
    path = settings.sheet or settings.labels or default
    others = () if settings.without_labels else (settings.labels or default,)
    with store.locked(settings.batch):
        source = next((sheet for sheet in (path, *others) if sheet.exists() or sheet == settings.labels), None)
        return _draw_and_write(as_drawn(settings, earlier), path, source, earlier)


def as_drawn(settings: Settings, draw: Draw) -> Settings:
    """What is not given again stays as it was drawn."""
    before: dict[str, object] = {}
    if draw.reviews and ("reviews" in settings.given or (draw.latest == "reviews" and "per_arm" not in settings.given)):
        before = {"seed": draw.reviews.seed, "reviews": draw.reviews.per_row, "scope": draw.reviews.scope}
    elif draw.per_arm:
        before = {"seed": draw.seed, "per_arm": draw.per_arm, "scope": draw.scope}
    return replace(settings, **{key: value for key, value in before.items() if key not in settings.given})  # type: ignore[arg-type]


def _earlier_draw(root: Path) -> Draw:
    try:
        return read_draw(root) or NO_DRAW
    except files.Unreadable:  # it is about to be replaced
        return NO_DRAW


def labelled_ids(paths: Sequence[Path]) -> set[str]:
    """A draw governs the labels in every file. One that cannot be read is a run's to refuse."""
    ids: set[str] = set()
    for path in paths:
        with contextlib.suppress(Refusal):
            ids.update(mark.id for mark in read_marks(path) if mark.label)
    return ids


def _kept_marks(source: Path | None, answers: Sequence[Path], apart: bool) -> tuple[dict[str, Mark], list[Mark]]:
    """The sheet's marks with the page's `answers` folded in, and then a model's, if those go `apart`."""
    marks = read_marks(source) if source else []
    by_model = [mark for mark in marks if apart and mark.by_model]
    kept: dict[str, Mark] = {}
    for mark in (mark for mark in marks if not (apart and mark.by_model)):
        first = kept.setdefault(mark.id, mark)
        note = " / ".join(dict.fromkeys(filter(None, (*first.note.split(" / "), *mark.note.split(" / ")))))
        kept[mark.id] = first if first is mark else replace(first, label=first.label or mark.label, note=note)
    answered = marks_by_labeller(answers)
    by_model += answered.get(f"{SHEETS_OWNER}/{BY_MODEL}", {}).values()
    for mark in answered.get(SHEETS_OWNER, {}).values():
        if mark.outranks(kept.get(mark.id)):
            kept[mark.id] = mark
    return kept, by_model


def _draw_and_write(settings: Settings, path: Path, source: Path | None, earlier: Draw) -> SheetResult:
    batch = scan_batch(settings.batch)
    labelled = labelled_ids(list(dict.fromkeys([*files_of(batch.root), *filter(None, [settings.labels, source])])))
    return write_sheet(batch, settings, path, source, extend_draw(batch, settings, earlier, labelled), labelled)


def _with_marked(
    drawn: Sequence[Group], marked: Mapping[str, tuple[Cell, Pair]], settings: Settings
) -> tuple[Sequence[Group], Sequence[Group]]:
    """What the page asks about, and what the sheet lists. Marked pairs stay on the sheet, drawn or not."""
    if settings.reviews is None:
        mixed = shuffled({pair.id: (cell, pair) for cell, (pair,) in drawn} | dict(marked), settings.seed)
        return mixed, mixed
    others = marked.keys() - {pair.id for _, pairs in drawn for pair in pairs}
    return drawn, [*drawn, *shuffled({name: marked[name] for name in others}, 0)]


def _rows(groups: Sequence[Group], marks: Mapping[str, Mark]) -> list[SheetRow]:
    return [
        SheetRow(cell, pair, *((mark.label, mark.note) if (mark := marks.get(pair.id)) else (None, "")))
        for cell, pairs in groups
        for pair in pairs
    ]


def write_sheet(
    batch: Batch, settings: Settings, path: Path, source: Path | None, drawn: Drawn, labelled: Set[str]
) -> SheetResult:
    """`source` is the sheet whose marks are kept. The caller holds the labels' lock."""
    root, to_bytes, whole = settings.batch, sheet_format(path), settings.reviews is not None
    page, is_default = root / RESULTS / "label.html", path == root / LABELS_FILE
    for output in (path, page, root / DRAW_FILE):
        files.check_writable(output)
    answers = [file for file in _labellers_files(root) if is_default and labeller_of(file) == SHEETS_OWNER]
    marks, by_model = _kept_marks(source, answers, apart=is_default)
    alive = find_pairs(batch, {*labelled, *marks})
    marked = {name: alive[name] for name, mark in marks.items() if name in alive and (mark.label or mark.note)}
    asked, listed = _with_marked(drawn.to_label, marked, settings)
    rows = _rows(listed, marks)
    content, html = to_bytes(rows), offline_page(items_of(asked, whole), rows, root / LABELLERS)

    # Each label is in its new place before it leaves its old one.
    copy = files.keep_dated_copy(path) if source == path else None
    if by_model:
        store.add_marks(store.own_file(root, BY_MODEL), by_model)
    files.write(path, content, durably=True)
    for file in answers:
        store.set_aside(file)
        file.unlink()
    stored.write(root / DRAW_FILE, drawn.draw)
    files.write(page, html)
    dropped = store.drop_dead(_labellers_files(root), alive)

    kept = sum(bool(row.label) for row in rows)
    dropped += sum(bool(mark.label) for mark in marks.values()) - kept
    return SheetResult(path, page, copy, kept, dropped, len(rows) - kept, len(asked) if whole else None, len(by_model))


def _labellers_files(root: Path) -> list[Path]:
    return [path for path in files_of(root) if path.parent == root / LABELLERS]


def sheet_lines(settings: Settings, result: SheetResult) -> list[str]:
    path, rows = result.sheet, result.kept + result.to_label
    reviews = "" if result.reviews is None else f" of {count(result.reviews, 'whole review')}"
    lines = [f"Wrote {path}: {count(rows, 'pair')}{reviews}, drawn for each arm and model."]
    if result.copy or result.kept or result.dropped:
        lines.append(f"Labels: {result.kept:,} kept, {result.dropped:,} dropped, {result.to_label:,} left to do.")
    if result.model_labelled:
        lines.append(
            f"{count(result.model_labelled, 'model-labelled row')} moved to {LABELLERS}/{BY_MODEL}.tsv. "
            "Each counts until a person labels its pair."
        )
    if result.copy:
        lines.append(f"The earlier file is kept as {result.copy}.")
    if path.suffix.lower() == ".json":
        lines.append("dokimi's format names each pair's arm and model, so it is not blind. The page is.")
    if not rows:
        return [*lines, "No pair is in scope. Where the source has no locations, use scope=all."]
    elsewhere = "" if path == settings.batch / LABELS_FILE else f" With the sheet, add labels={path}."
    serve = shlex.join([beside(program_name(), "samepoint"), "label", str(settings.batch)])
    return [
        *lines,
        f"Label them in the sheet, or in a browser: {serve}",
        f"To have someone else label them, send {result.page}",
        f"Then run `{program_name()}` on the batch as before.{elsewhere}",
    ]
