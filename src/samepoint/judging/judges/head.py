"""The fitted part of an embedded judge: a logistic head over a few features."""

import asyncio
import json
import math
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from samepoint.judging.judges.base import Reply, Usage
from samepoint.judging.judges.lexical import what_is_shared
from samepoint.judging.requests import Request
from samepoint.records import Json, label_for
from samepoint.storage import stored
from samepoint.storage.files import digest

HEADS = Path(__file__).parent / "heads"
FEATURES_VERSION = 1  # raise it when the code of any feature changes, and fit the heads again

Features = Callable[[str, str], Mapping[str, float]]


@dataclass(frozen=True)
class Head:
    """An embedded judge's coefficients."""

    intercept: float
    weights: dict[str, float]
    ceilings: dict[str, float]  # the largest value seen in fitting; the head is not trusted beyond it
    same_from: float
    related_from: float
    schema_version: Literal["samepoint_head.v1"] = "samepoint_head.v1"

    @classmethod
    def load(cls, name: str) -> "Head":
        return stored.read(cls, HEADS / f"{name}.json")

    @property
    def version(self) -> str:
        return f"{FEATURES_VERSION}-{digest(stored.plain(self))[:8]}"

    def score(self, features: Mapping[str, float]) -> float:
        terms = (weight * min(features[name], self.ceilings[name]) for name, weight in self.weights.items())
        return 1 / (1 + math.exp(-self.intercept - sum(terms)))

    def verdict(self, comment: str, finding: str, describe: Features) -> tuple[str, float, Mapping[str, float]]:
        """With the score, and the features behind it."""
        features = describe(comment, finding)
        has_words = all(any(char.isalnum() for char in text) for text in (comment, finding))
        score = self.score(features) if has_words else 0.0
        return label_for(score >= self.same_from, score >= self.related_from), score, features


@dataclass(frozen=True)
class ScreeningJudge:
    name: str
    head: Head
    features: Features

    async def ask(self, request: Request) -> Reply:
        await asyncio.sleep(0)  # the job can notice a signal only at such a moment
        answer = self._verdict(request) if request.threads else await self._points(request)
        return Reply(json.dumps(answer), self.name, Usage(0, 0))

    async def _points(self, request: Request) -> Json:
        from samepoint.judging.judges.linkage import average_linkage, each_two

        texts, scores = [finding.text for finding in request.findings], {}
        for first, second in each_two(len(texts)):
            one, other = texts[first], texts[second]
            both_ways = (self.head.verdict(*two, self.features)[1] for two in ((one, other), (other, one)))
            scores[first, second] = sum(both_ways) / 2
            if len(scores) % 100 == 0:
                await asyncio.sleep(0)
        return {
            "points": [
                {"title": " ".join(min((texts[n] for n in group), key=len).split()), "findings": [n + 1 for n in group]}
                for group in average_linkage(len(texts), scores, self.head.same_from)
            ]
        }

    def _verdict(self, request: Request) -> Json:
        texts = request.threads[0].text, request.findings[0].text
        label, score, features = self.head.verdict(*texts, self.features)
        grounds = what_is_shared(*texts)
        if "meaning" in features:
            grounds += f"; similarity of meaning {features['meaning']:.2f}"
        reason = f"Screening score {score:.2f} (same point from {self.head.same_from:.2f}): {grounds}."
        return {"label": label, "reason": reason}

    async def aclose(self) -> None:
        """Nothing is open."""
