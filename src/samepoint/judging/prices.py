"""What a call costs, and the most that it can."""

import json
from dataclasses import dataclass
from functools import lru_cache

from samepoint.judging.identity import JudgeId
from samepoint.judging.prompt import INSTRUCTIONS, REPLY_SCHEMA, Question
from samepoint.settings import Settings

LIKELY_REPLY_TOKENS = 250  # a guess: a verdict and some thinking
LIKELY_BYTES_PER_TOKEN = 3
FRAMING_TOKENS = 400  # room for what a provider adds around the messages and the schema

_FIXED_BYTES = len(INSTRUCTIONS.encode()) + len(json.dumps(REPLY_SCHEMA))


@dataclass(frozen=True)
class Prices:
    judge: JudgeId
    price_in: float | None
    price_out: float | None
    max_tokens: int

    @classmethod
    def of(cls, judge: JudgeId, settings: Settings) -> "Prices":
        return cls(judge, settings.price_in, settings.price_out, settings.max_tokens)

    @property
    def known(self) -> bool:
        return self.cost(1000, 1000, batched=False) is not None

    def cost(self, tokens_in: int, tokens_out: int, batched: bool) -> float | None:
        if self.judge.embedded:
            return 0.0
        if self.price_in is not None and self.price_out is not None:
            return (tokens_in * self.price_in + tokens_out * self.price_out) / (2e6 if batched else 1e6)
        return _listed(self.judge.provider, self.judge.model, tokens_in, tokens_out, batched)

    def worst(self, question: Question, batched: bool) -> float | None:
        """No tokenizer makes more than one token of a byte."""
        return self.cost(_size(question) + FRAMING_TOKENS, self.max_tokens, batched)

    def likely(self, question: Question, batched: bool) -> float | None:
        return self.cost(_size(question) // LIKELY_BYTES_PER_TOKEN, min(LIKELY_REPLY_TOKENS, self.max_tokens), batched)

    def estimate(self, questions: list[Question], batched: bool) -> tuple[float | None, float | None]:
        """The likely and the worst cost of asking each question once."""
        if not self.known:
            return None, None
        likely = sum(self.likely(question, batched) or 0.0 for question in questions)
        worst = sum(self.worst(question, batched) or 0.0 for question in questions)
        return round(likely, 6), round(worst, 6)


def _size(question: Question) -> int:
    return _FIXED_BYTES + len(question.prompt.encode())


@lru_cache(maxsize=8192)
def _listed(provider: str, model: str, tokens_in: int, tokens_out: int, batched: bool) -> float | None:
    from genai_prices import Usage, calc_price

    try:
        price = calc_price(
            Usage(input_tokens=tokens_in, output_tokens=tokens_out),
            model,
            provider_id=provider,
            price_context={"processing": "batch"} if batched else None,
        )
    except LookupError:
        return None
    return float(price.total_price) or None  # an entry with no prices gives 0, which is not "free"
