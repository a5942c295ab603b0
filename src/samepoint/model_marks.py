"""A row's note, and how it says that its answer is a model's, and not a person's."""

import re
from collections.abc import Iterable, Mapping

BY_MODEL = "model-labelled"  # also the name of the file that such rows move to

_MODEL = r"model[- ](labell?ed|rated)"
_SAYS_MODEL = re.compile(rf"((this|it)('s| is| was) |(all|auto|invented( and)?) )?{_MODEL}( (by|with|using|on) .*)?")
# Claude is also a person's name, so this only raises a doubt.
_MAY_NAME_A_MODEL = re.compile(
    rf"{_MODEL}|(rated|labell?ed) by (an? )?(gpt|chatgpt|claude|gemini|llm|model|ai\b)", re.I
)
_CLAUSE_ENDS = re.compile(r"[,;:/|()\[\]\n!]|\.(?!\w)|\s[-\u2013\u2014]+\s")
# These hold what is answered about, which can have any words in it.
_SHOWN = frozenset(
    "task group file thread_file comment finding finding_text text code replies later_diff earlier_findings".split()
)


def marks_a_model(note: str) -> bool:
    """A clause of the note must say so and nothing else: a person can also write about a model's answer."""
    return mentions_a_model(note) and any(
        _SAYS_MODEL.fullmatch(clause.strip(" '\"")) for clause in _CLAUSE_ENDS.split(note.lower())
    )


def mentions_a_model(note: str) -> bool:
    return bool(note) and _MAY_NAME_A_MODEL.search(note) is not None


def joined_notes(notes: Iterable[str]) -> str:
    return " / ".join(dict.fromkeys(part for note in notes for part in note.split(" / ") if part))


def with_marks(note: str, row: Mapping[str, str]) -> str:
    """Only the note travels with an answer, so it takes in what the row's other columns say of a model."""
    if mentions_a_model(credit := f"rated by {row.get('rated_by', '').strip()}"):
        note = joined_notes([note, credit])
    short = (text.strip() for column, text in row.items() if column not in _SHOWN and len(text) < 100)
    marks = [text for text in short if _SAYS_MODEL.fullmatch(text.lower())]
    return joined_notes([note, *marks]) if marks and not marks_a_model(note) else note
