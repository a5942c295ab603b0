"""Whose a file is, by its name; and files that may be one person's under two names."""

import itertools
import re
import unicodedata
from collections.abc import Iterator
from pathlib import Path

from samepoint.errors import Refusal
from samepoint.labelling.answers import SETTLER, Answers, Role, Voice
from samepoint.model_marks import BY_MODEL

SETTLED = "settled"  # the name of a file that is no person's
TOO_MANY_TO_AGREE_ON = 30  # items; two people who work apart seldom agree on so many without fail

# What a page, a browser or a file manager adds to a name.
_ADDED = re.compile(
    r"""
      \.\d{4}-\d\d-\d\d-\d{6}(-\d+)?$      # a page's stamp
    | \s?\(\d+\)$                          # sam (1)
    | [\s_-]+copy([\s_-]?\d+)?$            # sam - Copy, sam copy 2
    | \s?\([^()]*\bcopy\b[^()]*\)$         # sam (another copy), sam (conflicted copy 2026-01-31)
    | ^copy\s(\(\d+\)\s)?of\s              # Copy of sam
    """,
    re.IGNORECASE | re.VERBOSE,
)


def voice_of(path: Path) -> Voice:
    name = path.stem
    while (shorter := _ADDED.sub("", name)) and shorter != name:
        name = shorter
    if name.lower() == SETTLED:
        return SETTLER
    return Voice(name, by_model=name.lower() == BY_MODEL)


def checked_name(name: str) -> Voice:
    voice = voice_of(Path(f"{name.strip()}.tsv"))
    letters = "".join(char for char in name.strip() if not unicodedata.category(char).startswith("M"))
    is_plain = re.fullmatch(r"\w[\w .@'\u2019\u200c\u200d-]*", letters) and len(name.encode(errors="replace")) <= 180
    if not is_plain or voice != Voice(name.strip()):
        raise Refusal(f"`{name[:80]}` cannot name a labeller's file. Give a plain name, such as sam.")
    return voice


def possible_copies(answers: Answers) -> Iterator[str]:
    """A sentence for each two names that may be one person. Where one looks like a plain copy, it is refused."""
    people = [voice for voice in answers.rows if voice.role is Role.VOTE and not voice.by_model]
    for first, second in itertools.combinations(people, 2):
        ours, theirs = ({item: said for item, said in answers.of(who).items() if said.value} for who in (first, second))
        both = [(ours[item], theirs[item]) for item in ours if item in theirs]
        if not both:
            continue
        files = " and ".join(str(answer.origin.path) for answer in both[0])
        # No two people answer one item in the same millisecond.
        if any(mine.time and mine.time.microsecond and mine.time == other.time for mine, other in both):
            raise Refusal(
                f"{files}: hold an answer from the same instant, so one is a copy and would vote twice. "
                "Remove it, or the rows that were copied."
            )
        always_agree = all(mine.value == other.value for mine, other in both)
        if _are_alike(first.key, second.key):
            message = (
                f"{files}: may be one person's, who would vote twice. "
                f"If so, remove one, or name both `{min(first.name, second.name, key=len)} (N)`. "
                "If they are two people's, give them names that are less alike."
            )
            if always_agree:
                raise Refusal(message)
            yield message
        elif always_agree and len(both) >= TOO_MANY_TO_AGREE_ON:
            yield (
                f"{files}: agree on all {len(both):,} items that they share, and count as two people's. "
                "If one is a copy, remove it."
            )


def _are_alike(first: str, second: str) -> bool:
    is_respelt = re.sub(r"[\W_]", "", first) == re.sub(r"[\W_]", "", second)
    return is_respelt or _extends(first, second) or _extends(second, first)


def _extends(longer: str, name: str) -> bool:
    """As sam-old, sam2 and `old sam` extend sam, and as samantha does not, nor rater10 rater1."""
    digits = "" if name[-1:].isdigit() else r"|\d+"
    return bool(re.fullmatch(rf"{re.escape(name)}([\W_].*{digits})|.*[\W_]{re.escape(name)}", longer))
