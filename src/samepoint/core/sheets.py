"""The steps that draw pairs for a person. What they write belongs to that person, and is no rule's output."""

import contextlib
from dataclasses import replace
from pathlib import Path

from samepoint import files, stored
from samepoint.batch.layout import DRAW_FILE, LABELS_FILE, RESULTS
from samepoint.batch.scan import scan_batch
from samepoint.errors import Refusal
from samepoint.labelling.draw import Draw, make_draw, read_draw
from samepoint.labelling.labels import Mark, find_pairs, labels_path, read_marks
from samepoint.labelling.sheet import SheetRow, sheet_format
from samepoint.report.summary import SheetResult
from samepoint.settings import Settings
from samepoint.wording import count, program_name


def draw_sheet(settings: Settings) -> SheetResult:
    path = settings.sheet or settings.batch / LABELS_FILE
    if path.exists() and (marks := read_marks(path)):
        raise Refusal(
            f"{path}: holds labels or notes on {count(len(marks), 'row')}, and is left as it is. "
            "Run the resheet target to keep them, or name another file with sheet=."
        )
    return _write(settings, path, [], _earlier_draw(settings), keep_copy=False)


def redraw_sheet(settings: Settings) -> SheetResult:
    path = settings.sheet or settings.labels or settings.batch / LABELS_FILE
    source = path if path.exists() else labels_path(settings)
    if earlier := _earlier_draw(settings):  # what is not given again stays as it was drawn
        settings = replace(
            settings, **{k: getattr(earlier, k) for k in ("seed", "per_arm", "scope") if k not in settings.given}
        )
    return _write(settings, path, read_marks(source) if source else [], earlier, keep_copy=path.exists())


def _earlier_draw(settings: Settings) -> Draw | None:
    try:
        return read_draw(settings.batch)
    except files.Unreadable:  # it is about to be replaced
        return None


def _write(settings: Settings, path: Path, marks: list[Mark], earlier: Draw | None, keep_copy: bool) -> SheetResult:
    from samepoint.report.pages import label_page

    page, to_bytes = settings.batch / RESULTS / "label.html", sheet_format(path)
    for output in (path, page, settings.batch / DRAW_FILE):
        files.check_writable(output)
    batch = scan_batch(settings.batch)
    labels = {mark.id: mark.label for mark in marks if mark.label}
    notes: dict[str, list[str]] = {}
    for mark in marks:
        if mark.note and mark.note not in notes.setdefault(mark.id, []):
            notes[mark.id].append(mark.note)

    draw = make_draw(
        batch, settings.seed, settings.per_arm, settings.scope, labels.keys() | _labelled_elsewhere(settings), earlier
    )
    found = find_pairs(batch, draw.pairs | labels.keys() | notes.keys())
    shuffled = sorted(found, key=lambda name: files.digest(["order", settings.seed, name]))
    rows = [SheetRow(*found[name], labels.get(name), " / ".join(notes.get(name, ()))) for name in shuffled]

    content, html = to_bytes(rows), label_page(rows, settings.batch / LABELS_FILE)
    copy = files.keep_dated_copy(path) if keep_copy else None
    files.write(path, content)
    stored.write(settings.batch / DRAW_FILE, draw)
    files.write(page, html)

    kept = len(labels.keys() & found.keys())
    return SheetResult(path, page, copy, kept, len(labels) - kept, len(rows) - kept)


def _labelled_elsewhere(settings: Settings) -> set[str]:
    """A new draw also governs the labels that runs read from another file."""
    with contextlib.suppress(Refusal):
        if path := labels_path(settings):
            return {mark.id for mark in read_marks(path) if mark.label}
    return set()


def sheet_lines(settings: Settings, result: SheetResult) -> list[str]:
    path, page, copy, counts = result.sheet, result.page, result.copy, vars(result)
    lines = [
        f"Wrote {path}: {count(counts['kept'] + counts['to_label'], 'pair')}, "
        f"up to {settings.per_arm} drawn for each arm and model."
    ]
    if copy or counts["kept"] or counts["dropped"]:
        lines.append("Labels: {kept:,} kept, {dropped:,} dropped, {to_label:,} left to do.".format(**counts))
    if copy:
        lines.append(f"The earlier file is kept as {copy}.")
    if path.suffix.lower() == ".json":
        lines.append("dokimi's format names each pair's arm and model, so it is not blind. The page is.")
    if not counts["kept"] + counts["to_label"]:
        return [*lines, "No pair is in scope. Where the source has no locations, use scope=all."]
    elsewhere = "" if path == settings.batch / LABELS_FILE else f" With the sheet, add labels={path}."
    return [
        *lines,
        f"Label them in the sheet, or in a browser: {page}",
        f"Then run `{program_name()}` on the batch as before.{elsewhere}",
    ]
