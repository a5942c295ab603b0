"""The ways of asking. Each is one entry of `WAYS`: its requests, its instructions, and how its reply is read."""

import json
from collections.abc import Callable, Iterable, Iterator, Sequence, Set
from dataclasses import dataclass
from functools import cached_property

from samepoint.judging import instructions, requests
from samepoint.judging.duties import GROUPER, JUDGE, RATER, Duty
from samepoint.judging.replies import ParsedReply, ReplyFinder, read_pair, read_points, read_ratings, read_review
from samepoint.judging.requests import Placement, Request, Text
from samepoint.records import LABELS, RATING_MEANINGS, Cell, Json, Pair, Row
from samepoint.storage.files import digest

_LINE_BREAKS = {code: f"\\u{code:04x}" for code in (0x85, 0x2028, 0x2029)}  # those that JSON leaves alone


@dataclass(frozen=True)
class Way:
    duty: Duty
    unit: str  # what one call is about
    place: Callable[[Sequence[Cell], Sequence[Pair], bool], Iterator[Placement]]
    instructions: instructions.Instructions
    schema: Json
    finder: ReplyFinder
    read: Callable[[Json, str], ParsedReply | None]
    numbered: bool = True
    gather: Callable[[Sequence[Cell], Set[Row]], Iterator[Sequence[Cell]]] = requests.each_review  # for one `place`
    tokens_an_answer: int = 100  # a guess at what each further one adds to a reply


def _object(**properties: Json) -> Json:
    return {"type": "object", "properties": properties, "required": list(properties), "additionalProperties": False}


def _list(items: Json) -> Json:
    return {"type": "array", "items": items}


_NUMBER, _TEXT = {"type": "integer"}, {"type": "string"}
_VERDICTS = ReplyFinder("label", "threads")

WAYS = {
    "pair": Way(
        duty=JUDGE,
        unit="pair",
        place=requests.one_for_each_pair,
        instructions=instructions.FOR_A_PAIR,
        schema=_object(reason=_TEXT, label={**_TEXT, "enum": list(LABELS)}),
        finder=_VERDICTS,
        read=read_pair,
        numbered=False,
    ),
    "review": Way(
        duty=JUDGE,
        unit="review",
        place=requests.one_for_the_review,
        instructions=instructions.FOR_A_REVIEW,
        schema=_object(
            threads=_list(_object(n=_NUMBER, reason=_TEXT, same_point=_list(_NUMBER), related=_list(_NUMBER)))
        ),
        finder=_VERDICTS,
        read=read_review,
    ),
    "rating": Way(
        duty=RATER,
        unit="review",
        place=requests.one_for_the_findings,
        instructions=instructions.FOR_RATINGS,
        schema=_object(
            findings=_list(_object(n=_NUMBER, reason=_TEXT, rating={**_TEXT, "enum": list(RATING_MEANINGS)}))
        ),
        finder=ReplyFinder("findings", "rating"),
        read=read_ratings,
    ),
    "points": Way(
        duty=GROUPER,
        unit="pull request",
        place=requests.one_for_the_task,
        instructions=instructions.FOR_POINTS,
        schema=_object(points=_list(_object(title=_TEXT, findings=_list(_NUMBER)))),
        finder=ReplyFinder("points"),
        read=read_points,
        gather=requests.first_reviews_of_each_task,
        tokens_an_answer=25,
    ),
}


@dataclass(frozen=True)
class Prompt:
    """How one model is asked."""

    ask: str = "pair"
    rubric: str | None = None
    with_code: bool = False

    @property
    def way(self) -> Way:
        return WAYS[self.ask]

    @cached_property
    def instructions(self) -> str:
        return self.way.instructions.text(self.with_code, self.rubric)

    @cached_property
    def version(self) -> str:
        sample = Request("", (Text("a", 1, "b\n"),), (Text("c", 2, "é"),))
        return "1-" + digest(self.instructions, self.way.schema, self.message(sample))[:8]

    def place(self, cells: Sequence[Cell], pairs: Iterable[Pair]) -> Iterator[Placement]:
        """The requests about reviews that `way.gather` has put together. `pairs` are those in scope."""
        return self.way.place(cells, [pair for pair in pairs if not pair.problem], self.with_code)

    def message(self, request: Request) -> str:
        lines = [_line("earlier", None, text) for text in request.earlier]
        for name, texts in (("thread", request.threads), ("finding", request.findings)):
            lines += [_line(name, number if self.way.numbered else None, text) for number, text in enumerate(texts, 1)]
        return "\n".join(lines)

    def read(self, reply: str, key: str, request: Request | None) -> ParsedReply | None:
        """There is no default answer. `request` is None where its texts are no longer known."""
        texts = (*request.earlier, *request.threads, *request.findings) if request else ()
        found = self.way.finder.find(reply, " ".join(part for text in texts for part in text.parts) or None)
        return None if found is None else self.way.read(found, key)


def _line(name: str, number: int | None, shown: Text) -> str:
    """JSON escapes every line break, so no text can pass for another line."""
    about = {"n": number, "file": shown.file, "line": shown.line, "code": shown.code, "replies": shown.replies}
    content = {key: value for key, value in about.items() if value not in ("", None, ())}
    if shown.later_diff is not None:  # an empty one says that nothing changed
        content["later_diff"] = shown.later_diff
    data = json.dumps({name: content | {"text": shown.text}}, ensure_ascii=False).translate(_LINE_BREAKS)
    return data.encode("utf-8", "backslashreplace").decode()  # a lone surrogate becomes its JSON escape
