"""What `samepoint audit` asks: each row's first findings, in the page or in a sheet."""

from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path

from samepoint.analysis.by_rating.findings import RatedFinding, list_findings
from samepoint.analysis.by_rating.survey import Survey
from samepoint.analysis.evidence import Evidence, Source
from samepoint.batch.scan import Batch
from samepoint.batch.selection import to_check
from samepoint.desk.standing import AnswersStanding, further_round, in_words
from samepoint.errors import Refusal
from samepoint.labelling.answer_files import read_file
from samepoint.labelling.answers import Answers, Voice
from samepoint.labelling.audit_items import FindingItem, FindingOrder, audit_orders, finding_items
from samepoint.labelling.labels import Labels
from samepoint.labelling.ratings import ENOUGH_RATINGS, finding_texts, rating_store, read_ratings
from samepoint.labelling.sheet import Layout, table_format
from samepoint.records import RATINGS, Json, JudgedCell
from samepoint.storage import files
from samepoint.wording import count

TOO_FEW_FINDINGS = f"An audit counts only once each reviewer has {ENOUGH_RATINGS} rated findings, or all its own."

_WIDTHS = {"id": 19, "rating": 12, "note": 22, "task": 20, "file": 22, "line": 7, "text": 70, "code": 60}
_WIDTHS |= {"replies": 40, "later_diff": 60, "earlier_findings": 60}
_SHEET = Layout("ratings", _WIDTHS, RATINGS)


class AuditAgenda:
    def __init__(self, root: Path, per_row: int, since: str | None = None, until: str | None = None) -> None:
        self.store, self._per_row, self._days = rating_store(root), per_row, (since, until)

    def _orders(self, batch: Batch) -> list[FindingOrder]:
        selection = to_check(batch, *self._days)
        return audit_orders(batch, lambda cell: selection.selects(cell.task, cell.row))

    def _items(self, batch: Batch, per_row: int) -> list[FindingItem]:
        if batch.lists_pairs:
            raise Refusal(f"{batch.root}: is a list of pairs, and has no reviewer to audit. Use `samepoint label`.")
        if items := finding_items(self._orders(batch), per_row, batch.mask):
            return items
        raise Refusal(f"{batch.root}: has no finding to rate. Import some, or name another batch.")

    def texts(self, batch: Batch, ids: Iterable[str]) -> dict[str, str]:
        return finding_texts(batch, ids)

    def about_the_dead(self, number: int) -> str:
        return f"The batch no longer has the findings of {count(number, 'earlier rating')}. Those stay in their files."

    def items(self, batch: Batch, answers: Answers, who: Voice, depth: int | None) -> list[FindingItem]:
        by_others = {answer.item for answer in answers.standing if answer.voice != who and not answer.voice.by_model}
        items = self._items(batch, max(depth or 0, self._per_row))
        return [replace(item, covered=by_others.issuperset(item.ids)) for item in items]

    def standing(self, batch: Batch, depth: int | None) -> AnswersStanding:
        ratings = read_ratings(self.store.files(), batch)
        source = Source(batch, [JudgedCell(cell, ()) for cell in batch.cells], Labels(), None, ratings=ratings)
        evidence = Evidence([source], to_check(batch, *self._days))
        survey = Survey.of(evidence, list_findings(evidence))
        needed = {one.id for own in survey.findings.values() for one in own[:ENOUGH_RATINGS] if not one.votes}
        rows = [(_distinct(survey.samples[row]), _distinct(own)) for row, own in survey.findings.items()]
        return AnswersStanding(
            in_words(len(survey.sampled_ids), "rated finding", len(needed)),
            further_round(max(depth or 0, self._per_row), rows),
        )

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


def _distinct(findings: Iterable[RatedFinding]) -> int:
    return len({finding.id for finding in findings})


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
