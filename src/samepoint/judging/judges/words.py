"""local/words: word overlap alone, with nothing to download."""

from pathlib import Path

from samepoint.judging.judges.base import JudgeOptions
from samepoint.judging.judges.head import Head, ScreeningJudge
from samepoint.judging.judges.lexical import lexical_features


def version() -> str:
    return Head.load("words").version


def fetch(model_dir: Path | None) -> None:
    """There is no model."""


def open_judge(options: JudgeOptions) -> ScreeningJudge:
    return ScreeningJudge("words", Head.load("words"), lexical_features)
