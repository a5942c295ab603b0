"""The rows of a table that show a review to have failed, where it would otherwise score 0."""

import re
from collections import Counter
from collections.abc import Callable, Mapping, Sequence, Set
from functools import lru_cache

from samepoint.batch.marker import ReviewKey
from samepoint.importers.columns import PLACE, has_any
from samepoint.importers.details import folded
from samepoint.importers.imported import Imported
from samepoint.importers.outcomes import is_all_clear, may_be_a_notice
from samepoint.records import as_typed
from samepoint.storage.tabular import TableRow
from samepoint.wording import count

NAME_THE_TEXTS = "If the texts are in another column, name it with --column message=NAME."

_OF_A_FINDING = (*PLACE, "rating", "diff_hunk")  # a review that found nothing has none of these
_WENT_WELL = ("ok", "success", "succeeded", "completed", "complete", "done", "passed", "clean", "approved")
_IS_0_WHEN_CLEAN = re.compile(r"finding|issues|error|failed|(exit|return)_?(code|status)")
KILLED = 124  # the exit codes from here on are those of a timeout or a signal
_FEWEST_FOR_A_RULE = 3  # pull requests

_FAILED = "fail(ed|ure)|error( .*)?|time(d )?out|crashed|aborted|cancell?ed|truncated|incomplete|partial"
_UNFINISHED = re.compile(f"{_FAILED}|running|in progress|length|max tokens")

_STATUS_FIELD = "((run|review|job) ?)?status|conclusion|(finish|stop) ?reason|subtype"
_COUNT_FIELD = "(n|num|total).?(findings|issues)|(finding|issue)s?.?(count|total|found)"

_TellsOfFailure = Callable[[str, int], object]  # given a field's value, and the number of findings

_BY_FIELD: dict[str, _TellsOfFailure] = {
    _STATUS_FIELD: lambda value, found: _UNFINISHED.fullmatch(value) or (value == "skipped" and not found),
    _COUNT_FIELD: lambda value, found: value.isdecimal() and int(value[:9]) > found,
    # A linter's own rule can stand under this name too.
    "errors?( ?message)?": lambda value, _: value == "true" or may_be_a_notice(value),
    f"((is|was|has) ?)?({_FAILED})": lambda value, _: value == "true",
    "success|ok|(is ?)?complete": lambda value, _: value == "false",
    "(exit|return) ?code": lambda value, _: value.isdecimal() and len(value) == 3 and int(value) >= KILLED,
}


def _value(written: object) -> str:
    return as_typed(folded(str(written)))


@lru_cache(maxsize=256)
def _check_of(field: str) -> _TellsOfFailure | None:
    return next((tells for name, tells in _BY_FIELD.items() if re.fullmatch(name, as_typed(field))), None)


def stated_failure(fields: Mapping[str, object], found: int) -> str | None:
    """The field of a row or an answer which says that its review failed, or was cut, even if it has findings."""
    return next((name for name in fields if (tells := _check_of(name)) and tells(_value(fields[name]), found)), None)


def take_failed(lines: Sequence[TableRow], reviews: Sequence[ReviewKey], others: Set[str], imported: Imported) -> None:
    """A review that found nothing has one bare row. `others` are the columns that samepoint does not know."""
    blank = [(line, review) for line, review in zip(lines, reviews, strict=True) if not line["message"]]
    blanks, written = Counter(review for _, review in blank), [line for line in lines if line["message"]]
    usual = {name: _usual_values(name, written) for name in others if blank}
    damaged = {
        review: line
        for line, review in blank
        if blanks[review] > 1
        or has_any(line, _OF_A_FINDING)
        or any(_is_amiss(name, line.values[name], usual[name]) for name in others if has_any(line, [name]))
    }
    if damaged:
        # If no text of this file was read, its other rows prove nothing.
        imported.unfinished.update(damaged if written else reviews)
        imported.notes.append(
            f"Unfinished, since a row with no message holds something else: {count(len(damaged), 'review')}, as in "
            f"{next(iter(damaged.values())).where}. {NAME_THE_TEXTS} "
            "For a review that found nothing, give one row with no other value."
        )
    _take_stated_failures(lines, reviews, sorted(filter(_check_of, others)), imported)


def _take_stated_failures(
    lines: Sequence[TableRow], reviews: Sequence[ReviewKey], columns: Sequence[str], imported: Imported
) -> None:
    rows = list(zip(lines, reviews, strict=True)) if columns else []
    found = Counter(review for line, review in rows if line["message"])
    failed = {
        review: f"{column} in {line.where}"
        for line, review in rows
        if (column := stated_failure({name: line[name] for name in columns}, found[review]))
    }
    imported.unfinished.update(failed)
    if failed:
        imported.notes.append(
            f"Unfinished, since a column tells of a failure or of missing rows: {count(len(failed), 'review')}, as by "
            f"{next(iter(failed.values()))}. If that column means something else, rename it."
        )


def _usual_values(column: str, written: Sequence[TableRow]) -> set[str] | None:
    """Those beside the findings, if they are so few that the column tells how a run went. Else None."""
    values = {_value(line.values[column]) for line in written if has_any(line, [column])}
    is_steady = len(values) == 1 and len({line["task"] for line in written}) >= _FEWEST_FOR_A_RULE
    return values if written and (not values or is_steady or column == "status") else None


def _is_amiss(column: str, text: str, usual: Set[str] | None) -> bool:
    """Such as a text under another name, `success` turned false, or a count of findings above none."""
    value = _value(text)
    if value in _WENT_WELL or is_all_clear(text):
        return False
    if _IS_0_WHEN_CLEAN.search(column) and (value.isdecimal() or value in ("true", "false")):
        return value not in ("0", "false")
    return (usual is not None and value not in usual) or (len(value) < 20 and may_be_a_notice(value))
