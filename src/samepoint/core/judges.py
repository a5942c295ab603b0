"""Set a batch's judges side by side. It reads journals and recorded verdicts, and makes no call."""

import contextlib
from collections import Counter
from collections.abc import Sequence

from samepoint.analysis import quality
from samepoint.batch.layout import RESULTS, recorded_file
from samepoint.batch.pairs import pairs_in_scope, widest_pairs
from samepoint.batch.scan import scan_batch
from samepoint.errors import Refusal
from samepoint.judging.duties import JUDGE
from samepoint.judging.history import History, read_histories
from samepoint.judging.identity import JudgeId
from samepoint.judging.panel import Recorded
from samepoint.labelling.labels import label_files, read_labels
from samepoint.records import Cell
from samepoint.report.tables import judges_table
from samepoint.settings import Settings
from samepoint.storage import files, stored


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
    files.write(root / RESULTS / "judges.tsv", judges_table(comparison))
    stored.write(root / RESULTS / "judges.json", comparison)
    return comparison, [*(line for history in asked.values() for line in history.damage), *labels.warnings]


def _verdicts(judge: JudgeId, history: History, cells: Sequence[Cell]) -> dict[str, str]:
    """A request about a whole review differs from scope to scope; the widest that was answered stands."""
    verdicts = {}
    for cell in cells:
        for scope in ("credited", "file", "all"):
            with contextlib.suppress(Refusal):  # too many pairs in that scope
                for pair_id, _, slot in judge.prompt.place(cell, pairs_in_scope(cell, scope)):
                    if label := history.outcome(slot, JUDGE).label:
                        verdicts[str(pair_id)] = label
    return verdicts
