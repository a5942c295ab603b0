"""What a call costs, and the most that it can."""

import json
import math
from dataclasses import dataclass
from functools import cached_property, lru_cache

from samepoint.judging.identity import JudgeId
from samepoint.judging.judges import HostedKind, kind_of
from samepoint.judging.judges.base import Usage
from samepoint.judging.requests import Request

# Guesses: a verdict and some thinking, and what each further thread of a review adds.
LIKELY_REPLY_TOKENS, LIKELY_TOKENS_A_THREAD = 250, 100
LIKELY_BYTES_PER_TOKEN = 3
FRAMING_TOKENS = 400  # room for what a provider adds around the messages and the schema
CACHE_WRITE_SURCHARGE = 0.25


@dataclass(frozen=True)
class Prices:
    judge: JudgeId
    price_in: float | None
    price_out: float | None
    max_tokens: int

    @cached_property
    def _kind(self) -> HostedKind | None:
        kind = kind_of(self.judge.name)
        return kind if isinstance(kind, HostedKind) else None

    @property
    def known(self) -> bool:
        return self.cost(Usage(1000, 1000), batched=False) is not None

    def cost(self, usage: Usage, batched: bool) -> float | None:
        if self._kind is None:
            return 0.0
        read = usage.read + math.ceil(CACHE_WRITE_SURCHARGE * usage.cache_writes)
        if self.price_in is not None and self.price_out is not None:
            return (read * self.price_in + usage.written * self.price_out) / (2e6 if batched else 1e6)
        return _listed(self._kind.price_list, self.judge.model, read, usage.written, batched)

    def worst(self, request: Request, batched: bool) -> float | None:
        """No tokenizer makes more than one token of a byte."""
        read = self._size(request) + FRAMING_TOKENS
        return self.cost(Usage(read, self.max_tokens, read if self._kind and self._kind.caches_unasked else 0), batched)

    def likely(self, request: Request, batched: bool) -> float | None:
        reply = LIKELY_REPLY_TOKENS + LIKELY_TOKENS_A_THREAD * (len(request.threads) - 1)
        return self.cost(Usage(self._size(request) // LIKELY_BYTES_PER_TOKEN, min(reply, self.max_tokens)), batched)

    @cached_property
    def _fixed_bytes(self) -> int:
        return len(self.judge.prompt.instructions.encode()) + len(json.dumps(self.judge.prompt.way.schema))

    def _size(self, request: Request) -> int:
        return self._fixed_bytes + len(self.judge.prompt.message(request).encode())


@lru_cache(maxsize=8192)
def _listed(provider: str, model: str, tokens_in: int, tokens_out: int, batched: bool) -> float | None:
    import genai_prices

    try:
        price = genai_prices.calc_price(
            genai_prices.Usage(input_tokens=tokens_in, output_tokens=tokens_out),
            model,
            provider_id=provider,
            price_context={"processing": "batch"} if batched else None,
        )
    except LookupError:
        return None
    return float(price.total_price) or None  # an entry with no prices gives 0, which is not "free"
