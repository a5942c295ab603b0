"""What a call costs, and the most that it can."""

import json
import math
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache
from urllib.parse import urlsplit

from samepoint.judging.identity import JudgeId
from samepoint.judging.journal import Entry
from samepoint.judging.judges import HostedKind, kind_of
from samepoint.judging.judges.base import Usage
from samepoint.judging.limits import reply_limit
from samepoint.judging.requests import Request, shape_of

LIKELY_REPLY_TOKENS = 250  # a guess: one answer, and some thinking
LIKELY_BYTES_PER_TOKEN = 3
FEWEST_LEARNT_FROM, MOST_LEARNT_FROM = 5, 500  # replies
FRAMING_TOKENS = 400  # room for what a provider adds around the messages and the schema
CACHE_WRITE_SURCHARGE = 0.25
REGIONAL_SURCHARGE = 0.1
_FAST_TIERS, _DEAREST_TIER = ("priority", "fast", "ultrafast"), 2.5  # times the price, where the list does not say


@dataclass(frozen=True)
class Prices:
    judge: JudgeId
    price_in: float | None
    price_out: float | None
    max_tokens: int | None
    is_one_of_several: bool = False  # the given price may then be meant for another model, and cannot lower this one's
    read_factor: float = 1.0  # these two correct the guesses, by the replies so far
    written_factor: float = 1.0

    @cached_property
    def _kind(self) -> HostedKind | None:
        kind = kind_of(self.judge.name)
        return kind if isinstance(kind, HostedKind) else None

    @property
    def known(self) -> bool:
        return self.cost(Usage(1000, 1000), batched=False) is not None

    def limit(self, key: str) -> int:
        return reply_limit(self.max_tokens, key)

    def cost(self, usage: Usage, batched: bool) -> float | None:
        read = usage.read + math.ceil(CACHE_WRITE_SURCHARGE * usage.cache_writes)
        bill = self._bill(read, usage.written, batched)
        is_regional = usage.is_regional or (urlsplit(self.judge.address or "").hostname or "").endswith(
            ".api.openai.com"
        )
        return None if bill is None else sum(bill) * self.tier_factor(usage) * (1 + REGIONAL_SURCHARGE * is_regional)

    def tier_factor(self, usage: Usage) -> float:
        if self._kind is None or usage.tier not in _FAST_TIERS:
            return 1.0
        usual, fast = (
            _listed(self._kind.price_list, self.judge.model, usage.read, usage.written, False, tier)
            for tier in (None, usage.tier)
        )
        return sum(fast) / sum(usual) if usual and fast and fast != usual else _DEAREST_TIER

    def per_million(self) -> tuple[float, float] | None:
        """Of tokens read and written, in a call of ordinary length."""
        bill = self._bill(1000, 1000, batched=False)
        return None if bill is None else (1000 * bill[0], 1000 * bill[1])

    def _bill(self, read: int, written: int, batched: bool) -> tuple[float, float] | None:
        """For the tokens read, and for those written."""
        if self._kind is None:
            return 0.0, 0.0
        bills = []
        if self.price_in is not None and self.price_out is not None:
            million = 2e6 if batched else 1e6
            bills.append((read * self.price_in / million, written * self.price_out / million))
        if not bills or self.is_one_of_several:
            listed = _listed(self._kind.price_list, self.judge.model, read, written, batched)
            bills += [(self._kind.markup() * listed[0], self._kind.markup() * listed[1])] if listed else []
        return (max(bill[0] for bill in bills), max(bill[1] for bill in bills)) if bills else None

    def worst(self, request: Request, batched: bool) -> float | None:
        """No tokenizer makes more than one token of a byte."""
        read = self._size(request) + FRAMING_TOKENS
        cache_writes = read if self._kind and self._kind.caches_unasked else 0
        is_regional = bool(self._kind and self._kind.may_be_regional)
        return self.cost(Usage(read, self.limit(request.key), cache_writes, is_regional=is_regional), batched)

    def likely(self, request: Request, batched: bool) -> float | None:
        guess = self._guess(request)
        written = min(round(guess.written * self.written_factor), self.limit(request.key))
        return self.cost(Usage(round(guess.read * self.read_factor), written), batched)

    def _guess(self, request: Request) -> Usage:
        written = LIKELY_REPLY_TOKENS + self.judge.prompt.way.tokens_an_answer * (shape_of(request.key)[0] - 1)
        return Usage(self._size(request) // LIKELY_BYTES_PER_TOKEN, written)

    def learning_from(self, entries: Iterable[Entry], requests: Mapping[str, Request]) -> "Prices":
        """The same prices, with guesses that fit the latest of these replies."""
        replies = [entry for entry in entries if entry.answered and entry.input_tokens and entry.key in requests]
        replies = replies[-MOST_LEARNT_FROM:]
        if len(replies) < FEWEST_LEARNT_FROM:
            return self
        guesses = [self._guess(requests[entry.key]) for entry in replies]
        return replace(
            self,
            read_factor=sum(entry.input_tokens or 0 for entry in replies) / sum(guess.read for guess in guesses),
            written_factor=sum(entry.output_tokens or 0 for entry in replies) / sum(guess.written for guess in guesses),
        )

    @cached_property
    def _fixed_bytes(self) -> int:
        return len(self.judge.prompt.instructions.encode()) + len(json.dumps(self.judge.prompt.way.schema))

    def _size(self, request: Request) -> int:
        return self._fixed_bytes + len(self.judge.prompt.message(request).encode())


@lru_cache(maxsize=8192)
def _listed(
    provider: str, model: str, tokens_in: int, tokens_out: int, batched: bool, tier: str | None = None
) -> tuple[float, float] | None:
    import genai_prices

    live = {"service_tier": tier} if tier else None
    try:
        price = genai_prices.calc_price(
            genai_prices.Usage(input_tokens=tokens_in, output_tokens=tokens_out),
            model,
            provider_id=provider,
            price_context={"processing": "batch"} if batched else live,
        )
    except LookupError:
        return None
    if not price.total_price:  # an entry with no prices gives 0, which is not "free"
        return None
    return float(price.total_price - price.output_price), float(price.output_price)
