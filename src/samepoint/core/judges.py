"""Set a batch's judges side by side. It reads journals, and makes no call."""

from collections import Counter

from samepoint import files, stored
from samepoint.analysis import quality
from samepoint.batch.layout import RESULTS
from samepoint.batch.pairs import widest_pairs
from samepoint.batch.scan import scan_batch
from samepoint.errors import Refusal
from samepoint.judging.history import read_histories
from samepoint.labelling.labels import join_labels, labels_path, read_marks
from samepoint.report.tables import judges_table
from samepoint.settings import Settings


def compare_judges(settings: Settings) -> tuple[quality.JudgeComparison, list[str]]:
    """Also returns the damage that was met."""
    root, path = settings.batch, labels_path(settings)
    batch = scan_batch(root)
    labels = join_labels(read_marks(path), batch) if path else {}
    judged = {judge: one for one in read_histories(root).values() if one.verdicts and (judge := one.judge())}
    if not judged:
        raise Refusal(f"{root}: no judge has judged this batch. Run it with each judge first.")
    uses = Counter(map(str, judged))
    pairs = [(cell.task, pair) for cell in batch.cells for pair in widest_pairs(cell) if not pair.problem]
    records = {
        f"{judge} prompt={judge.prompt_version}" if uses[str(judge)] > 1 else str(judge): quality.Record(
            {pair.id: label for _, pair in pairs if (label := history.outcome(pair).label)}, history.usd_per_1000()
        )
        for judge, history in judged.items()
    }
    comparison = quality.compare_judges(dict(sorted(records.items())), {pair.id: task for task, pair in pairs}, labels)
    files.write(root / RESULTS / "judges.tsv", judges_table(comparison))
    stored.write(root / RESULTS / "judges.json", comparison)
    return comparison, [line for history in judged.values() for line in history.damage]
