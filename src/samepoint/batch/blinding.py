"""Reviewers' names, hidden from the people who check them. Ids are made of the texts as they were written."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterable

from samepoint.records import Cell

Mask = Callable[[str], str]

HIDDEN_NAME = "[reviewer]"
_SHORTEST_NAME = 4
# What people call a release, or a bot beside its name. In a finding these are only words.
_ORDINARY = frozenset(
    "after agent base baseline before candidate code control current default github latest main mine model next none "
    "other ours previous prompt pull release released review reviewer test theirs treatment".split()
)


def mask_of(arms: Iterable[str], cells: Iterable[Cell]) -> Mask:
    """A name can be a word too, as `cursor` is. A spelling that another reviewer uses tells nothing, and stays."""
    owners = defaultdict(set)
    for arm in arms:
        for name in _names(arm):
            owners[name].add(arm)
    if not owners:
        return str
    names = "|".join(map(re.escape, sorted(owners, key=len, reverse=True)))
    pattern = re.compile(rf"(?<![\w./])(@?)({names})(\[bot\])?(?!\w|\.\w)", re.IGNORECASE)
    words = {
        match[0]
        for cell in cells
        for finding in cell.findings or ()
        for match in pattern.finditer(finding.text)
        if match[0].isalpha() and cell.arm not in owners.get(match[2].lower(), ())
    }
    return lambda text: pattern.sub(lambda match: match[0] if match[0] in words else HIDDEN_NAME, text)


def _names(arm: str) -> set[str]:
    """Such as coderabbitai and coderabbit, of `coderabbitai[bot]`."""
    whole = re.sub(r"\[bot\]$|@[^@]*$", "", arm.lower())
    first = whole.partition("-")[0] if arm.endswith("[bot]") else whole
    names = {whole, whole.replace("-", " "), first, re.sub(r"[-_ ]?(ai|apps?)$", "", first)}
    return {name for name in names if len(name) >= _SHORTEST_NAME} - _ORDINARY
