"""The steps that write a sheet. What they write belongs to a person, and is no rule's output."""

import contextlib
import shlex
from collections.abc import Iterable, Mapping, Sequence, Set
from dataclasses import replace
from pathlib import Path

from samepoint.batch.layout import DRAW_FILE, LABELLERS, LABELS_FILE, RESULTS
from samepoint.batch.scan import Batch, scan_batch
from samepoint.desk.carrying import carry_over
from samepoint.desk.drawing import Drawn, extend_draw
from samepoint.errors import Refusal
from samepoint.labelling.answers import Answer, Voice
from samepoint.labelling.draw import NO_DRAW, Draw, read_draw
from samepoint.labelling.items import Group, items_of, shuffled
from samepoint.labelling.labels import find_pairs, label_store
from samepoint.labelling.priority import ENOUGH_REVIEWS
from samepoint.labelling.sheet import SheetRow, sheet_format
from samepoint.labelling.store import Store
from samepoint.model_marks import BY_MODEL
from samepoint.records import Cell, Pair
from samepoint.report.label_page import offline_page
from samepoint.report.summary import SheetResult
from samepoint.settings import Settings
from samepoint.storage import files, stored
from samepoint.wording import beside, count, program_name

TOO_FEW_REVIEWS = f"Labels correct the ranking only once each reviewer has {ENOUGH_REVIEWS} reviews, or all its own."


def draw_sheet(settings: Settings) -> SheetResult:
    store = label_store(settings.batch)
    path = settings.sheet or store.sheet
    with store.locked():
        filled = _filled(store.rows(path)) if path.exists() else []
        if theirs := [row for row in filled if path != store.sheet or not row.voice.by_model]:
            raise Refusal(
                f"{path}: holds labels or notes on {count(len(theirs), 'row')}, and is left as it is. "
                "Run the resheet target to keep them, or name another file with sheet=."
            )
        return _draw_and_write(settings, path, path if path.exists() else None, _earlier_draw(settings.batch))


def redraw_sheet(settings: Settings) -> SheetResult:
    store, earlier = label_store(settings.batch), _earlier_draw(settings.batch)
    path = settings.sheet or settings.labels or store.sheet
    others = () if settings.without_labels else (settings.labels or store.sheet,)
    with store.locked():
        source = next((sheet for sheet in (path, *others) if sheet.exists() or sheet == settings.labels), None)
        return _draw_and_write(as_drawn(settings, earlier), path, source, earlier)


def _filled(rows: Iterable[Answer]) -> list[Answer]:
    return [row for row in rows if row.value or row.note]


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


def labelled_ids(store: Store, paths: Iterable[Path]) -> set[str]:
    """A draw governs the labels in every file. One that cannot be read is a run's to refuse."""
    ids: set[str] = set()
    for path in paths:
        with contextlib.suppress(Refusal):
            ids.update(row.item for row in store.rows(path) if row.value)
    return ids


def _draw_and_write(settings: Settings, path: Path, source: Path | None, earlier: Draw) -> SheetResult:
    batch, store = scan_batch(settings.batch), label_store(settings.batch)
    labelled = labelled_ids(store, {*store.files(), *filter(None, [settings.labels, source])})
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


def _rows(groups: Sequence[Group], kept: Mapping[str, Answer]) -> list[SheetRow]:
    def row(cell: Cell, pair: Pair) -> SheetRow:
        answer = kept.get(pair.id)
        return SheetRow(cell, pair, answer.value, answer.note) if answer else SheetRow(cell, pair, None, "")

    return [row(cell, pair) for cell, pairs in groups for pair in pairs]


def write_sheet(
    batch: Batch, settings: Settings, path: Path, source: Path | None, drawn: Drawn, labelled: Set[str]
) -> SheetResult:
    """`source` is the sheet whose labels are kept. The caller holds the labels' lock."""
    root, store = settings.batch, label_store(settings.batch)
    mask = batch.mask
    to_bytes, whole, page = sheet_format(path, mask), settings.reviews is not None, root / RESULTS / "label.html"
    for output in (path, page, root / DRAW_FILE):
        files.check_writable(output)
    carried = carry_over(store, source, into_own_sheet=path == store.sheet)
    alive = find_pairs(batch, {*labelled, *carried.kept})
    marked = {item: alive[item] for item in carried.kept if item in alive}
    asked, listed = _with_marked(drawn.to_label, marked, settings)
    rows = _rows(listed, carried.kept)
    content = to_bytes(rows)
    html = offline_page(items_of(asked, whole, mask), rows, store)

    # Each label is in its new place before it leaves its old one.
    copy = files.keep_dated_copy(path) if source == path and carried.source_was_filled else None
    if carried.by_model:
        store.add(store.file_of(Voice(BY_MODEL)), carried.by_model)
    files.write(path, content, durably=True)
    for file, staying in carried.staying.items():
        store.keep_only(file, staying)
    stored.write(root / DRAW_FILE, drawn.draw)
    files.write(page, html)

    kept = sum(bool(row.label) for row in rows)
    return SheetResult(
        sheet=path,
        page=page,
        copy=copy,
        kept=kept,
        dropped=store.drop_dead(alive) + sum(bool(answer.value) for answer in carried.kept.values()) - kept,
        to_label=len(rows) - kept,
        in_other_files=len((alive.keys() & labelled) - {row.pair.id for row in rows if row.label}),
        reviews=len(asked) if whole else None,
        model_labelled=sum(answer.item in alive for answer in carried.by_model),
    )


def sheet_lines(settings: Settings, result: SheetResult) -> list[str]:
    path, rows = result.sheet, result.kept + result.to_label
    reviews = "" if result.reviews is None else f" of {count(result.reviews, 'whole review')}"
    lines = [f"Wrote {path}: {count(rows, 'pair')}{reviews}, drawn for each reviewer."]
    if result.copy or result.kept or result.dropped:
        lines.append(f"Labels: {result.kept:,} kept, {result.dropped:,} dropped, {result.to_label:,} left to do.")
    if result.in_other_files:
        lines.append(f"Other files hold labels on {count(result.in_other_files, 'more pair')}, and those stay.")
    if result.model_labelled:
        lines.append(
            f"{count(result.model_labelled, 'model-labelled row')} moved to {LABELLERS}/{BY_MODEL}.tsv. "
            "Each counts until a person labels its pair."
        )
    if result.copy:
        lines.append(f"The earlier file is kept as {result.copy}.")
    if (settings.reviews or ENOUGH_REVIEWS) < ENOUGH_REVIEWS:
        lines.append(TOO_FEW_REVIEWS)
    if path.suffix.lower() == ".json":
        lines.append("dokimi's format names each pair's reviewer, so it is not blind. The page is.")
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
