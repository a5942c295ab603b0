"""The step that sets a batch's judges side by side. It reads journals, and makes no call."""

import json
from collections import Counter

from samepoint import files
from samepoint.batch.layout import RESULTS
from samepoint.batch.pairs import widest_pairs
from samepoint.batch.scan import scan_batch
from samepoint.calibration.labels import join_labels, labels_path, read_marks
from samepoint.errors import Refusal
from samepoint.judging.book import read_books
from samepoint.judging.prompt import Question
from samepoint.report import screen
from samepoint.report.tables import write_table
from samepoint.steps.run import Run
from samepoint.wording import show


def compare_judges(run: Run) -> None:
    from samepoint.analysis import quality

    root, path = run.settings.batch, labels_path(run.settings)
    batch = scan_batch(root)
    labels = join_labels(read_marks(path), batch) if path else {}
    judged = {judge: book for book in read_books(root).values() if book.verdicts and (judge := book.judge())}
    if not judged:
        raise Refusal(f"{root}: no judge has judged this batch. Run it with each judge first.")
    uses = Counter(map(str, judged))
    books = {
        f"{judge}" + f" prompt={judge.prompt_version}" * (uses[str(judge)] > 1): book for judge, book in judged.items()
    }
    cases = [
        quality.Case(Question.about(pair).key, cell.task, labels.get(pair.id))
        for cell in batch.cells
        for pair in widest_pairs(cell)
        if not pair.problem
    ]
    comparison = quality.compare_judges(dict(sorted(books.items())), cases)
    write_table(root / RESULTS / "judges.tsv", comparison["judges"])
    files.write_json(root / RESULTS / "judges.json", comparison)
    if run.settings.json:
        print(json.dumps(comparison))
    else:
        damage = [line for book in books.values() for line in book.damage]
        show(screen.judges_lines(comparison) + damage + ["No pair has a label: see the sheet target."] * (not labels))
