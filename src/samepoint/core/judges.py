"""Set a batch's judges side by side. It reads journals and recorded verdicts, and makes no call."""

import contextlib
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import replace

from samepoint.analysis import quality
from samepoint.analysis.evidence import Evidence, Source
from samepoint.analysis.under_a_judge import RowUnderAJudge, rows_under
from samepoint.batch.layout import RESULTS, recorded_file
from samepoint.batch.pairs import pairs_in_scope, widest_pairs
from samepoint.batch.scan import Batch, scan_batch
from samepoint.errors import Refusal
from samepoint.judging.duties import JUDGE
from samepoint.judging.history import History, read_histories
from samepoint.judging.identity import JudgeId
from samepoint.judging.panel import Recorded
from samepoint.labelling.labels import Labels, label_files, read_labels
from samepoint.records import Cell, JudgedCell, Outcome
from samepoint.report.tables import judges_rows_table, judges_table
from samepoint.settings import Scope, Settings
from samepoint.storage import files, stored

_WIDEST_FIRST: tuple[Scope, ...] = ("all", "file", "credited")


def compare_judges(settings: Settings) -> tuple[quality.JudgeComparison, list[str]]:
    """Also returns the damage and the doubts that were met."""
    root = settings.batch
    batch = scan_batch(root)
    labels = read_labels(label_files(settings), batch)
    tasks = {pair.id: cell.task for cell in batch.cells for pair in widest_pairs(cell) if not pair.problem}
    answered = {judge: one for one in read_histories(root).values() if one.verdicts and (judge := one.judge())}
    asked = {judge: history for judge, history in answered.items() if judge.duty == JUDGE}
    uses, records = Counter(map(str, asked)), {}
    for judge, history in asked.items():
        name = f"{judge} prompt={judge.prompt_version}" if uses[str(judge)] > 1 else str(judge)
        records[name] = quality.JudgeRecord(_verdicts(judge, history, batch.cells), history.usd_per_1000())
    for file in recorded_file(root, "").parent.glob("*.tsv"):
        recorded = Recorded(JudgeId("recorded", file.stem, None, None, "recorded"), root)
        verdicts = {pair: str(outcome.label) for pair, outcome in recorded.verdicts.items() if pair in tasks}
        records[str(recorded.judge)] = quality.JudgeRecord(verdicts, None)
    if not records:
        raise Refusal(f"{root}: no judge has judged this batch. Run it with each judge first.")
    comparison = quality.compare_judges(dict(sorted(records.items())), tasks, labels.final)
    comparison = replace(comparison, rows=_rows(batch, dict(sorted(records.items())), settings))
    files.write(root / RESULTS / "judges_rows.tsv", judges_rows_table(comparison))
    files.write(root / RESULTS / "judges.tsv", judges_table(comparison))
    stored.write(root / RESULTS / "judges.json", comparison)
    damage = [line for history in asked.values() for line in history.damage]
    return comparison, [*damage, *(doubt.warning for doubt in (*batch.doubts, *labels.doubts))]


def _rows(batch: Batch, records: Mapping[str, quality.JudgeRecord], settings: Settings) -> list[RowUnderAJudge]:
    """In the scope that was given, or else in the widest in which the most judges rank anyone."""

    def within(scope: Scope) -> list[RowUnderAJudge]:
        try:
            pairs = {cell.name: pairs_in_scope(cell, scope) for cell in batch.cells}
        except Refusal:  # too many pairs in that scope
            return []
        rows = []
        for name, (verdicts, _) in records.items():
            cells = [
                JudgedCell(cell, tuple((pair, Outcome(verdicts.get(pair.id))) for pair in pairs[cell.name]))
                for cell in batch.cells
            ]
            evidence = Evidence([Source(batch, cells, Labels(), None)], replace(settings, scope=scope))
            rows += (
                rows_under(name, evidence) if any(pair.id in verdicts for own in pairs.values() for pair in own) else []
            )
        return rows

    scopes = [settings.scope] if "scope" in settings.given else _WIDEST_FIRST
    return max(map(within, scopes), key=lambda rows: len({row.judge for row in rows}))


def _verdicts(judge: JudgeId, history: History, cells: Sequence[Cell]) -> dict[str, str]:
    """A request about a whole review differs from scope to scope; the widest that was answered stands."""
    verdicts = {}
    for cell in cells:
        for scope in reversed(_WIDEST_FIRST):
            with contextlib.suppress(Refusal):  # too many pairs in that scope
                for pair_id, _, slot in judge.prompt.place([cell], pairs_in_scope(cell, scope)):
                    if label := history.outcome(slot, JUDGE).label:
                        verdicts[str(pair_id)] = label
    return verdicts
