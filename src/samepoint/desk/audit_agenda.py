"""What `samepoint audit` asks: each row's first findings, in the page or in a sheet."""

from collections.abc import Iterable, Set
from dataclasses import replace
from pathlib import Path

from samepoint.batch.scan import Batch
from samepoint.batch.selection import to_check
from samepoint.errors import Refusal
from samepoint.labelling.answer_files import read_file
from samepoint.labelling.answers import Answers, Voice
from samepoint.labelling.audit_items import FindingItem, FindingOrder, audit_orders, finding_items
from samepoint.labelling.ratings import ENOUGH_RATINGS, rating_store
from samepoint.labelling.sheet import Layout, table_format
from samepoint.records import RATINGS, Json
from samepoint.storage import files, stored
from samepoint.wording import count

TOO_FEW_FINDINGS = f"An audit counts only once each reviewer has {ENOUGH_RATINGS} rated findings, or all its own."

_WIDTHS = {"id": 19, "rating": 12, "note": 22, "task": 20, "file": 22, "line": 7, "text": 70, "code": 60}
_WIDTHS |= {"replies": 40, "later_diff": 60, "earlier_findings": 60}
_SHEET = Layout("ratings", _WIDTHS, RATINGS)


class AuditAgenda:
    def __init__(self, root: Path, per_row: int, since: str | None = None, until: str | None = None) -> None:
        self.store, self._per_row, self._days = rating_store(root), per_row, (since, until)
        self._ordered: tuple[Batch, list[FindingOrder]] | None = None

    def _orders(self, batch: Batch) -> list[FindingOrder]:
        if self._ordered is None or self._ordered[0] is not batch:
            self._ordered = batch, audit_orders(batch, to_check(batch, *self._days))
        return self._ordered[1]

    def _items(self, batch: Batch, per_row: int) -> list[FindingItem]:
        if batch.lists_pairs:
            raise Refusal(f"{batch.root}: is a list of pairs, and has no reviewer to audit. Use `samepoint label`.")
        if items := finding_items(self._orders(batch), per_row):
            return items
        raise Refusal(f"{batch.root}: has no finding to rate. Import some, or name another batch.")

    def alive(self, batch: Batch, ids: Iterable[str]) -> Set[str]:
        return set(ids) & {name for own in batch.identified.values() for name, _ in own}

    def about_the_dead(self, number: int) -> str:
        return f"The batch no longer has the findings of {count(number, 'earlier rating')}. Those stay in their files."

    def work(self, batch: Batch, answers: Answers, who: Voice, depth: int | None) -> Json:
        orders, rated = self._orders(batch), {item for item, answer in answers.of(who).items() if answer.value}
        per_row = max(depth or 0, self._per_row, _reach(orders, rated))
        by_others = {answer.item for answer in answers.standing if answer.voice != who and not answer.voice.by_model}
        items = [replace(item, covered=by_others.issuperset(item.ids)) for item in self._items(batch, per_row)]
        return {
            "items": stored.plain(items),
            "enough": ENOUGH_RATINGS,
            "depth": per_row,
            "has_more": any(len(order) > per_row for order in orders),
            "counts_models": False,
        }

    def write_sheet(self, batch: Batch, path: Path) -> list[str]:
        """Returns the lines to show."""
        to_bytes = table_format(path)
        with self.store.locked():
            if path.exists() and any(row.value or row.note for row in read_file(path, self.store.form)):
                raise Refusal(f"{path}: holds ratings or notes, and is left as it is. Name another file.")
            items = self._items(batch, self._per_row)
            content = to_bytes(list(map(_sheet_row, items)), _SHEET)
            copy = self.store.set_aside(path) if path.exists() and not files.holds(path, content) else None
            files.write(path, content)
        lines = [
            f"Wrote {path}: {count(len(items), 'finding')}, with the reviewers in turns.",
            f"Rate them from the top, and skip none: {', '.join(RATINGS[:-1])}.",
        ]
        if path != self.store.sheet and path.parent != self.store.folder:
            lines.append(
                f"Then put the file in {self.store.folder} under your own name, and run the batch. Replace no file "
                "there: `sam (2)` is Sam's too, and rows that Sam has rated already can stay blank."
            )
        if copy:
            lines.append(f"The earlier file is kept as {copy}.")
        return lines


def _reach(orders: list[FindingOrder], rated: Set[str]) -> int:
    """As far as this person has gone before, so that a finding which they skipped is still shown.

    A rating from another release can lie anywhere in an order, so it counts only if most before it are rated too.
    """
    reach = 0
    for order in orders:
        places = [place for place, name in enumerate(order, 1) if name in rated]
        reach = max([reach, *(place for so_far, place in enumerate(places, 1) if 2 * so_far > place)])
    return reach


def _sheet_row(item: FindingItem) -> Json:
    return {
        "id": item.ids[0],
        "task": item.task,
        "file": item.finding.file,
        "line": item.finding.line,
        "text": item.finding.text,
        "code": item.finding.code,
        "replies": "\n\n".join(item.replies),
        "later_diff": item.later_diff,
        "earlier_findings": "\n\n".join(other.text for other in item.earlier),
    }
