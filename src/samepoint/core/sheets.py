"""The steps that write a sheet. What they write belongs to a person, and is no rule's output."""

import contextlib
import shlex
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from samepoint import files, stored
from samepoint.batch.layout import DRAW_FILE, LABELLERS, LABELS_FILE, RESULTS
from samepoint.batch.scan import scan_batch
from samepoint.core.drawing import extend_draw
from samepoint.errors import Refusal
from samepoint.labelling import store
from samepoint.labelling.draw import NO_DRAW, Draw, read_draw
from samepoint.labelling.items import items_of, shuffled
from samepoint.labelling.labels import SHEETS_OWNER, files_of, find_pairs, labeller_of, marks_by_labeller
from samepoint.labelling.marks import BY_MODEL, Mark, read_marks
from samepoint.labelling.sheet import SheetRow, sheet_format
from samepoint.report.label_page import offline_page
from samepoint.report.summary import SheetResult
from samepoint.settings import Settings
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
        return _write(settings, path, path if marks else None, _earlier_draw(settings.batch))


def redraw_sheet(settings: Settings) -> SheetResult:
    default, earlier = settings.batch / LABELS_FILE, _earlier_draw(settings.batch)
    path = settings.sheet or settings.labels or default
    others = () if settings.without_labels else (settings.labels or default,)
    with store.locked(settings.batch):
        source = next((one for one in (path, *others) if one.exists() or one == settings.labels), None)
        return _write(as_drawn(settings, earlier), path, source, earlier)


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


def _write(settings: Settings, path: Path, source: Path | None, earlier: Draw) -> SheetResult:
    root, to_bytes = settings.batch, sheet_format(path)
    page, is_default = root / RESULTS / "label.html", path == root / LABELS_FILE
    for output in (path, page, root / DRAW_FILE):
        files.check_writable(output)
    batch, every_file = (
        scan_batch(root),
        list(dict.fromkeys([*files_of(root), *filter(None, [settings.labels, source])])),
    )
    labellers = [one for one in every_file if one.parent == root / LABELLERS and one != path]
    answers = [one for one in labellers if is_default and labeller_of(one) == SHEETS_OWNER]
    marks, by_model = _kept_marks(source, answers, apart=is_default)
    labelled = labelled_ids(every_file)
    draw, groups = extend_draw(batch, settings, earlier, labelled)

    alive = find_pairs(batch, labelled | marks.keys())
    drawn = {pair.id for _, pairs in groups for pair in pairs}
    extra = {name: alive[name] for name, mark in marks.items() if name in alive and (mark.label or mark.note)}
    if settings.reviews is None:
        groups = shuffled({pair.id: (cell, pair) for cell, (pair,) in groups} | extra, settings.seed)
    listed = groups if settings.reviews is None else groups + shuffled({n: extra[n] for n in extra.keys() - drawn}, 0)
    blank = Mark("", "", "", None, "")
    rows = [
        SheetRow(cell, pair, (mark := marks.get(pair.id, blank)).label, mark.note)
        for cell, pairs in listed
        for pair in pairs
    ]
    content = to_bytes(rows)
    html = offline_page(items_of(groups, whole=settings.reviews is not None), rows, root / LABELLERS)

    # Each label is in its new place before it leaves its old one.
    copy = files.keep_dated_copy(path) if source == path else None
    if by_model:
        store.add_marks(store.own_file(root, BY_MODEL), by_model)
    files.write(path, content, durably=True)
    for one in answers:
        store.set_aside(one)
        one.unlink()
    stored.write(root / DRAW_FILE, draw)
    files.write(page, html)
    dropped = store.drop_dead([one for one in files_of(root) if one.parent == root / LABELLERS], alive)

    kept = sum(bool(row.label) for row in rows)
    dropped += sum(bool(mark.label) for mark in marks.values()) - kept
    reviews = None if settings.reviews is None else len(groups)
    return SheetResult(path, page, copy, kept, dropped, len(rows) - kept, reviews, len(by_model))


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
