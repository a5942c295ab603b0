"""Reading a reply. A doubtful one gives no answer, since asking again costs less than a wrong figure."""

import json
import re
from collections.abc import Container
from dataclasses import dataclass
from enum import StrEnum
from typing import Any, NamedTuple

from samepoint.judging.duties import JUDGE, Duty
from samepoint.judging.requests import shape_of
from samepoint.records import LABELS, RATING_MEANINGS, Json, RatersRating, label_for
from samepoint.storage.files import too_deep

_THOUGHT = r"(?:think|thinking|thought|reasoning|analysis|reflection)"
_END_OF_THINKING = re.compile(
    rf"</(?:\w+:)?{_THOUGHT}>|\[/{_THOUGHT}\]|◁/{_THOUGHT}▷|<\|end_of_thought\|>|<\|channel\|>final<\|message\|>", re.I
)
_START_OF_THINKING = re.compile(rf"\s*[<\[◁](?:\w+:)?{_THOUGHT}[>\]▷]|\s*<\|channel\|>analysis", re.I)
_WRAPPING = re.compile(r"```(?:json)?|</?(?:answer|output|response|json|s)>|<\|\w+\|>|<end_of_turn>", re.I)
_PLEASANTRY = re.compile(r"\W*((I )?hope (this|that) helps|(please )?let me know if [\w ,']{1,80})?\W*", re.I)
_DISOWNING = re.compile(
    r"\b(wrong|incorrect|mistake|tempt\w+|naive\w*|careless|initially|at first|might|could|would be|rather than|"
    r"instead of|example|format|(look|such) (like|as)|(not|never|n't) (say|answer|reply|give|output|return))\b",
    re.I,
)
_DECLINING = re.compile(r"\W*(I\W?a?m )?(sorry|unable)\b|\W*I (apologi[sz]e|can\W?(no)?t|won\Wt|will not)\b", re.I)
_MOST_OBJECTS_TRIED = 50
LONGEST_TITLE = 200


class Problem(StrEnum):
    """Why a reply that was paid for gave no answer. Journals hold these texts."""

    CUT_OFF = "the reply was cut off at max_tokens"
    REFUSED = "the judge refused"
    EMPTY = "the reply is empty"
    NO_ANSWER = "the reply holds no verdict"
    PROMPT_CUT = "the server read only part of the prompt"

    def said_of(self, duty: Duty) -> str:
        own = {Problem.REFUSED: f"the {duty} refused", Problem.NO_ANSWER: f"the reply holds no {duty.answer}"}
        return own.get(self, self.value)


@dataclass(frozen=True, slots=True)
class ThreadVerdicts:
    """What a reply about a review says of one thread. A finding that it does not list is unrelated."""

    reason: str
    same_point: tuple[int, ...]
    related: tuple[int, ...]

    def label_of(self, finding: int) -> str:
        return label_for(finding in self.same_point, finding in self.related)


@dataclass(frozen=True, slots=True)
class FindingRating:
    reason: str
    rating: RatersRating

    def label_of(self, _choice: int) -> str:
        return self.rating


@dataclass(frozen=True, slots=True)
class FindingPoint:
    reason: str  # the point's title
    point: int  # the number of its first finding

    def label_of(self, _choice: int) -> str:
        return str(self.point)


NumberedAnswers = tuple[ThreadVerdicts, ...] | tuple[FindingRating, ...] | tuple[FindingPoint, ...]


class ParsedReply(NamedTuple):
    """A pair's label and reason, or an answer for each numbered text, in order."""

    label: str | None = None
    reason: str | None = None
    answers: NumberedAnswers | None = None


def _without_repeats(items: list[tuple[str, Any]]) -> Json:
    if len(found := {key.lower(): value for key, value in items}) < len(items):
        raise ValueError("a key is repeated")
    return found


_DECODER = json.JSONDecoder(object_pairs_hook=_without_repeats, strict=False)


class ReplyFinder:
    """Finds the one JSON object that is the model's answer. An answer has one of these keys."""

    def __init__(self, *keys: str) -> None:
        self._keys = set(keys)
        self._answer_like = re.compile(rf"({'|'.join(keys)})\W*:", re.I)

    def find(self, reply: str, quotable: str | None) -> Json | None:
        """`quotable` is what the model was shown, or None if that is not known."""
        if too_deep(reply):
            return None
        if (whole := self._only_object(reply, allow_prose=False)) is not None:
            return whole
        may_quote = quotable is None or bool(self._answer_like.search(quotable))
        *thinking, answer = _END_OF_THINKING.split(reply)
        if _START_OF_THINKING.match(answer):
            return None
        if thinking and may_quote and _END_OF_THINKING.search(quotable or "</think>"):
            return None
        return self._only_object(answer, allow_prose=not may_quote)

    def _only_object(self, text: str, allow_prose: bool) -> Json | None:
        for opening in list(re.finditer(r'\{\s*"', text))[:_MOST_OBJECTS_TRIED]:
            before = _WRAPPING.sub("", text[: opening.start()]).strip()
            if before and (not allow_prose or self._answer_like.search(before)):
                return None
            try:
                found, end = _DECODER.raw_decode(text, opening.start())
            except ValueError:
                continue
            if found.keys() & self._keys:
                return found if _stands(text[: opening.start()], text[end:]) else None
        return None


def _stands(before: str, after: str) -> bool:
    """Whatever follows may take an answer back. So may the words before it, and within a sentence it is only quoted."""
    lead, rest = _WRAPPING.sub("\n", before), _WRAPPING.sub("", after).strip()
    is_within_a_sentence = lead.rstrip(' `"')[-1:].isalnum()
    is_disowned = _DECLINING.match(lead) or _DISOWNING.search(re.split(r"[.!?]\s", lead.strip())[-1])
    return bool(_PLEASANTRY.fullmatch(rest[:200])) and not (is_within_a_sentence or is_disowned)


def read_pair(found: Json, _key: str) -> ParsedReply | None:
    label, reason = _word(found.get("label"), LABELS), found.get("reason")
    return ParsedReply(label, reason.strip()) if label and isinstance(reason, str) else None


def read_review(found: Json, key: str) -> ParsedReply | None:
    """A reply is kept whole or not at all."""
    threads, findings = shape_of(key)
    answers = []
    for entry in _in_order(found.get("threads"), threads):
        same, related = (_numbers(entry.get(name), findings) for name in ("same_point", "related"))
        if same is None or related is None or set(same) & set(related):
            return None
        answers.append(ThreadVerdicts(entry["reason"].strip(), same, related))
    return ParsedReply(answers=tuple(answers)) if answers else None


def read_ratings(found: Json, key: str) -> ParsedReply | None:
    """A reply is kept whole or not at all."""
    answers = []
    for entry in _in_order(found.get("findings"), shape_of(key)[0]):
        if not (rating := _word(entry.get("rating"), RATING_MEANINGS)):
            return None
        answers.append(FindingRating(entry["reason"].strip(), rating))
    return ParsedReply(answers=tuple(answers)) if answers else None


def read_points(found: Json, key: str) -> ParsedReply | None:
    """A reply that skips, repeats or invents a number gives no point."""
    points, expected = found.get("points"), shape_of(key)[0]
    answers: dict[int, FindingPoint] = {}
    for point in points if isinstance(points, list) else ():
        if not isinstance(point, dict) or not isinstance(title := point.get("title"), str):
            return None
        numbers = _numbers(point.get("findings"), expected)
        if numbers is None or len(numbers) < len(point["findings"]) or not answers.keys().isdisjoint(numbers):
            return None
        answers |= {number: FindingPoint(title.strip()[:LONGEST_TITLE], numbers[0]) for number in numbers}
    return ParsedReply(answers=tuple(answers[n] for n in sorted(answers))) if len(answers) == expected else None


def _word(value: object, allowed: Container[str]) -> str | None:
    word = " ".join(re.split(r"[\s_-]+", value.strip().lower())) if isinstance(value, str) else None
    return word if word in allowed else None


def _in_order(entries: object, expected: int) -> list[Json]:
    """By number. Empty if one is skipped, repeated or invented, or has no reason."""
    if not isinstance(entries, list) or not all(isinstance(entry, dict) for entry in entries):
        return []
    numbers = _numbers([entry.get("n") for entry in entries], expected) or ()
    if not len(entries) == len(numbers) == expected or not all(isinstance(e.get("reason"), str) for e in entries):
        return []
    return sorted(entries, key=lambda entry: entry["n"])


def _numbers(value: object, highest: int) -> tuple[int, ...] | None:
    if isinstance(value, list) and all(type(one) is int and 1 <= one <= highest for one in value):
        return tuple(sorted(set(value)))
    return None


def advice(problem: Problem, text: str | None, duty: Duty) -> str:
    """What to do about such replies, with the start of one."""
    easier = "; ask=pair is the easier one" if duty == JUDGE else ""
    way_out = {
        Problem.CUT_OFF: "Raise max_tokens, or lower effort.",
        Problem.REFUSED: f"Choose another {duty} for these texts.",
        Problem.EMPTY: f"Check that the model is one for chat, or choose another {duty}.",
        Problem.NO_ANSWER: f"Choose a {duty} that keeps to the reply's form{easier}.",
        Problem.PROMPT_CUT: "Raise the server's context length, such as Ollama's OLLAMA_CONTEXT_LENGTH.",
    }[problem]
    start = "" if problem is Problem.PROMPT_CUT else " ".join((text or "").split())[:120]
    return f"The reply began: `{start}`. {way_out}" if start else way_out
