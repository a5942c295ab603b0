"""The findings' further columns: a rating, the code and what followed, the review's cost, and attributes.

None of them is ever a reason to refuse a file. A column that does not hold what its name promises is an attribute.
"""

import contextlib
import json
import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence, Set

from samepoint.batch.marker import ReviewKey
from samepoint.doubts import Doubt, DoubtKind, is_common
from samepoint.errors import Refusal
from samepoint.importers.imported import Imported, plain_text
from samepoint.records import BARE, BLANKS, NOT_USEFUL, RATINGS, USEFUL, Attributes, Details, as_typed
from samepoint.storage.grids import Nested
from samepoint.storage.tabular import TableRow
from samepoint.wording import did_you_mean, some, way_to_name

SPENT_COLUMNS = ("cost_usd", "seconds")
DETAIL_COLUMNS = ("rating", "diff_hunk", "replies", "later_diff", *SPENT_COLUMNS)

MAX_CODE, MAX_REPLY, MAX_REPLIES, MAX_ATTRIBUTE = 4000, 2000, 10, 1000
CUT = "[cut]"

# 1,000 could be one or a thousand.
_AMOUNT = re.compile(r"\$?\s*(\d{1,9}(\.\d*|,\d{1,2}|,\d{4,})?|0,\d{3}|\.\d+|\d(\.\d+)?[eE][-+]?0?\d)")


def start_of(text: str, most: int) -> str:
    return text if len(text) <= most else f"{text[:most]} {CUT}"


def attributes_of(values: Mapping[str, str]) -> Attributes:
    return tuple((name, start_of(value.strip(), MAX_ATTRIBUTE)) for name, value in values.items() if value.strip())


def _text(row: TableRow, column: str) -> str:
    return row.values.get(column, "").strip()


def _written_rating(row: TableRow) -> str:
    text = _text(row, "rating")
    return "" if text.lower() in ("#n/a", "n/a", "nan", "null") else text


def folded(value: str) -> str:
    """pandas writes 1 as 1.0 in a column that has a blank."""
    return re.sub(r"^([-+]?\d+)[.,]0*$", r"\1", value.strip()).casefold()


def end_of_hunk(text: str) -> str | None:
    """A hunk ends at the commented line, so its end is what matters."""
    if len(text) > MAX_CODE:
        return f"{CUT}\n{text[-MAX_CODE:]}"
    return text or None


def _replies(value: str) -> tuple[str, ...]:
    """One reply, or a list of them as a frame or JSON holds it."""
    replies: Iterable[object] = value.values if isinstance(value, Nested) else [value]
    if not isinstance(value, Nested) and re.match(r'\s*\[\s*["{\]]', value):
        with contextlib.suppress(ValueError, RecursionError):
            replies = json.loads(value)
    bodies = (reply.get("body") or reply.get("text") if isinstance(reply, Mapping) else reply for reply in replies)
    return within_limits(str(body) for body in bodies if body)


def within_limits(replies: Iterable[str]) -> tuple[str, ...]:
    texts = [start_of(text, MAX_REPLY) for reply in replies if (text := plain_text(reply))]
    return (*texts[:MAX_REPLIES], CUT) if len(texts) > MAX_REPLIES else tuple(texts)


def _amounts(rows: Sequence[TableRow], reviews: Sequence[ReviewKey], column: str) -> dict[ReviewKey, float] | None:
    """By review. None unless each review's rows repeat one number, or leave it blank."""
    amounts: dict[ReviewKey, float] = {}
    for row, review in zip(rows, reviews, strict=True):
        if (text := _text(row, column)).lower() not in BLANKS:
            written = _AMOUNT.fullmatch(text)
            amount = float(written[1].replace(",", ".")) if written else None
            if amount is None or amounts.setdefault(review, amount) != amount:
                return None
    return amounts


class DetailReader:
    def __init__(self, imported: Imported) -> None:
        self._imported, self._useful = imported, {folded(value): value for value in imported.habits.useful}
        self._ratings: dict[str, Counter[str]] = defaultdict(Counter)  # as they are written, by arm
        self.spent: dict[ReviewKey, dict[str, float]] = {}  # by review
        for value in imported.habits.useful:
            if as_typed(value) in RATINGS and as_typed(value) != USEFUL:
                raise Refusal(f"--useful {value}: that is one of the six ratings, which mean themselves. Leave it out.")

    def read(
        self, source: object, rows: Sequence[TableRow], reviews: Sequence[ReviewKey], others: Set[str]
    ) -> list[Details]:
        """For each row of one table. `reviews` says whose each is, and `others` are the columns with no meaning yet."""
        columns = set(others).difference(DETAIL_COLUMNS)
        for row, review in zip(rows, reviews, strict=True):
            if written := _written_rating(row):
                self._ratings[review.arm][written] += 1
        if not self._are_ratings(source, rows, {review.arm for review in reviews}):
            columns.add("rating")
        for column in others & set(SPENT_COLUMNS):
            if (amounts := _amounts(rows, reviews, column)) is None:
                columns.add(column)
                self._note(f"{source}: {column} is not one number for each review, and is kept as an attribute.")
            for review, amount in (amounts or {}).items():
                self.spent.setdefault(review, {}).setdefault(column, amount)
        attributes = sorted(columns)
        return [self._details(row, attributes) if others else BARE for row in rows]

    def _note(self, note: str) -> None:
        self._imported.notes.append(note)

    def _strange(self, values: Iterable[str]) -> list[str]:
        """Those that are neither one of the six ratings nor named by --useful."""
        unknown = (value for value in values if as_typed(value) not in RATINGS and folded(value) not in self._useful)
        return sorted(value[:40] for value in unknown)

    def _are_ratings(self, source: object, rows: Sequence[TableRow], arms: Set[str]) -> bool:
        values = {_written_rating(row) for row in rows} - {""}
        if not (strange := self._strange(values)):
            return True
        if self._useful:
            self._note(f"{source}: taken as not useful: {some(strange, 10)}.")
            return True
        sentence = (
            f"{source}: its rating holds {some(strange)}, so it is kept as an attribute. "
            "To use it, correct those, or name the values that mean useful with --useful."
        )
        if len(strange) < len(values):  # the others are ratings, so it was meant to be used
            self._imported.doubts.append(Doubt(DoubtKind.RATING_VALUES, tuple(sorted(arms)), sentence))
        else:
            self._note(sentence)
        return False

    def _rating(self, written: str) -> str:
        if as_typed(written) in RATINGS:
            return as_typed(written)
        return USEFUL if folded(written) in self._useful else NOT_USEFUL

    def _details(self, row: TableRow, attributes: Sequence[str]) -> Details:
        written = _written_rating(row)
        rating = self._rating(written) if written and "rating" not in attributes else None
        return Details(
            rating=rating,
            code=end_of_hunk(plain_text(_text(row, "diff_hunk"))),
            replies=_replies(row.values.get("replies", "")),
            later_diff=start_of(plain_text(_text(row, "later_diff")), MAX_CODE) or None,
            attributes=attributes_of({name: _text(row, name) for name in attributes}),
        )

    def check_useful(self) -> None:
        """A misspelt or forgotten value would rate findings `not useful`."""
        written = {value for own in self._ratings.values() for value in own}
        seen = set(map(folded, written))
        absent = [given for value, given in self._useful.items() if value not in seen]
        if absent and "useful" in self._imported.given:
            if not seen:
                raise Refusal("--useful: no finding has a rating. Name its column with --column rating=NAME.")
            if len(absent) == len(self._useful):
                way_out = way_to_name(absent[0], sorted(value[:40] for value in written))
                raise Refusal(f"--useful {absent[0]}: no finding has that rating. {way_out}")
        for arm, own in sorted(self._ratings.items()) if self._useful else ():
            if (strange := self._strange(own)) and self._may_hide_useful(own, strange, absent):
                sentence = f"Of the ratings of {arm}, these are taken as not useful: {some(strange, 10)}."
                way_out = "If one means useful, add it to --useful."
                self._imported.doubts.append(Doubt(DoubtKind.RATING_VALUES, (arm,), f"{sentence} {way_out}"))

    def _may_hide_useful(self, own: Counter[str], strange: Sequence[str], absent: Sequence[str]) -> bool:
        """`own` are one reviewer's ratings, and `absent` the values of --useful that nobody has."""
        shared = set.intersection(*(set(map(folded, theirs)) for theirs in self._ratings.values()))
        unshared = sum(own[value] for value in strange if folded(value) not in shared)
        return (
            USEFUL not in map(self._rating, own)
            or (len(strange) > 1 and is_common(unshared, own.total()))  # as when a part was exported in another way
            or any(folded(value) in ("y", "yes", "true", "👍", "+1") for value in strange)
            or any(did_you_mean(name, strange) for name in absent)
        )
