"""The words for a batch from `import pairs`, which measures the judge and has no reviewer."""

from collections import Counter

from samepoint.analysis.results import Analysis
from samepoint.records import LABELS
from samepoint.report import sentences
from samepoint.report.worded_table import WordedTable

_UNLABELLED = "No pair has both a label and a verdict, so nothing measures the judge."
_BY_A_MODEL = "Every label is model-labelled: no person has checked the judge."


def about_the_judge(figures: Analysis) -> list[str]:
    if figures.judge_quality is None:
        return [_UNLABELLED]
    return [*sentences.agreement(figures), *([] if figures.by_a_person else [_BY_A_MODEL])]


def verdicts(figures: Analysis) -> WordedTable:
    counted = Counter(dict.fromkeys(LABELS, 0))
    counted.update(pair.verdict or "not judged" for pair in figures.pairs)
    return WordedTable(["Verdict", "Pairs"], [[verdict, f"{pairs:,}"] for verdict, pairs in counted.items()])
