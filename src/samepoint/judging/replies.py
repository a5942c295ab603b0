"""Reading a reply. A doubtful one gives no verdict, since asking again costs less than a wrong figure."""

import json
import re
from dataclasses import dataclass
from enum import StrEnum
from typing import Any, NamedTuple

from samepoint.judging.requests import shape_of
from samepoint.records import LABELS, Json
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
    r"instead of|example|(not|never|n't) (say|answer|reply|give|output|return))\b",
    re.I,
)
_VERDICT_LIKE = re.compile(r"(label|threads)\W*:", re.I)
_MOST_OBJECTS_TRIED = 50


class Problem(StrEnum):
    """Why a reply that was paid for gave no verdict."""

    CUT_OFF = "the reply was cut off at max_tokens"
    REFUSED = "the judge refused"
    EMPTY = "the reply is empty"
    NO_VERDICT = "the reply holds no verdict"


@dataclass(frozen=True, slots=True)
class ThreadVerdicts:
    """What a reply about a review says of one thread. A finding that it does not list is unrelated."""

    reason: str
    same_point: tuple[int, ...]
    related: tuple[int, ...]


class ParsedReply(NamedTuple):
    """A pair's label and reason, or an answer for each of a review's threads, in order."""

    label: str | None = None
    reason: str | None = None
    answers: tuple[ThreadVerdicts, ...] | None = None


def _without_repeats(items: list[tuple[str, Any]]) -> Json:
    if len(found := {key.lower(): value for key, value in items}) < len(items):
        raise ValueError("a key is repeated")
    return found


_DECODER = json.JSONDecoder(object_pairs_hook=_without_repeats, strict=False)


def find_object(reply: str, quotable: str | None) -> Json | None:
    """The one JSON object that is the judge's answer. `quotable` is what it was shown, or None if that is not known."""
    if too_deep(reply):
        return None
    may_quote = quotable is None or bool(_VERDICT_LIKE.search(quotable))
    if (whole := _only_object(reply, allow_prose=False)) is not None:
        return whole
    *thinking, answer = _END_OF_THINKING.split(reply)
    if _START_OF_THINKING.match(answer) or (thinking and may_quote and _END_OF_THINKING.search(quotable or "</think>")):
        return None
    return _only_object(answer, allow_prose=not may_quote)


def _only_object(text: str, allow_prose: bool) -> Json | None:
    for opening in list(re.finditer(r'\{\s*"', text))[:_MOST_OBJECTS_TRIED]:
        before = _WRAPPING.sub("", text[: opening.start()]).strip()
        if before and (not allow_prose or _VERDICT_LIKE.search(before)):
            return None
        try:
            found, end = _DECODER.raw_decode(text, opening.start())
        except ValueError:
            continue
        if found.keys() & {"label", "threads"}:
            # Whatever follows may take the answer back, and so may the sentence that leads up to it.
            stands = _PLEASANTRY.fullmatch(_WRAPPING.sub("", text[end:]).strip()[:200])
            return found if stands and not _DISOWNING.search(re.split(r"[.!?]\s", before)[-1]) else None
    return None


def read_pair(found: Json, _key: str) -> ParsedReply | None:
    label, reason = found.get("label"), found.get("reason")
    if not isinstance(label, str) or not isinstance(reason, str):
        return None
    label = " ".join(re.split(r"[\s_-]+", label.strip().lower()))
    return ParsedReply(label, reason.strip()) if label in LABELS else None


def read_review(found: Json, key: str) -> ParsedReply | None:
    """A reply is kept whole or not at all."""
    threads, findings = shape_of(key)
    entries, answers = found.get("threads"), {}
    if not isinstance(entries, list) or len(entries) != threads:
        return None
    for entry in entries:
        if not isinstance(entry, dict) or not isinstance(reason := entry.get("reason"), str):
            return None
        same, related = (_numbers(entry.get(name), findings) for name in ("same_point", "related"))
        thread = _numbers([entry.get("n")], threads)
        if same is None or related is None or thread is None or set(same) & set(related):
            return None
        answers[thread[0]] = ThreadVerdicts(reason.strip(), same, related)
    return ParsedReply(answers=tuple(answers[n] for n in sorted(answers))) if len(answers) == threads else None


def _numbers(value: object, highest: int) -> tuple[int, ...] | None:
    if isinstance(value, list) and all(type(one) is int and 1 <= one <= highest for one in value):
        return tuple(sorted(set(value)))
    return None


def advice(problem: Problem, text: str | None) -> str:
    """What to do about such replies, with the start of one."""
    way_out = {
        Problem.CUT_OFF: "Raise max_tokens, or lower effort.",
        Problem.REFUSED: "Choose another judge for these texts.",
        Problem.EMPTY: "Check that the model is one for chat, or choose another judge.",
        Problem.NO_VERDICT: "Choose a judge that keeps to the reply's form; ask=pair is the easier one.",
    }[problem]
    start = " ".join((text or "").split())[:120]
    return f"The reply began: `{start}`. {way_out}" if start else way_out
