"""Features from a sentence encoder on onnxruntime."""

from functools import lru_cache
from pathlib import Path

import numpy as np
import onnxruntime
from numpy.typing import NDArray
from tokenizers import Tokenizer

from samepoint.judging.judges.lexical import lexical_features, wording_of

WINDOW = 254  # the model was trained on 256 tokens, two of them special
_BLOCK = 512  # rows of the token-by-token table that are held at once

Vectors = NDArray[np.float32]


class Encoder:
    def __init__(self, tokenizer: Path, model: Path) -> None:
        self._tokenizer = Tokenizer.from_file(str(tokenizer)).compile()
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = 1  # more cores are used through shards
        self._session = onnxruntime.InferenceSession(str(model), options, providers=["CPUExecutionProvider"])
        self._tokens = lru_cache(maxsize=128)(self._encode)

    def _encode(self, text: str) -> Vectors:
        """A vector for every token; a long text is read window by window, never cut."""
        text = text.encode("utf-8", "replace").decode()
        first, *ids, last = self._tokenizer.encode(text, padding=None, truncation=None).ids
        parts = []
        # One text a run: int8 scales depend on the whole input, so batching would let neighbours change a verdict.
        for start in range(0, max(len(ids), 1), WINDOW):
            window = np.array([[first, *ids[start : start + WINDOW], last]], dtype=np.int64)
            feed = {
                "input_ids": window,
                "attention_mask": np.ones_like(window),
                "token_type_ids": np.zeros_like(window),
            }
            parts.append(self._session.run(None, feed)[0][0])
        return np.concatenate(parts)

    def features(self, comment: str, finding: str) -> dict[str, float]:
        a, b = self._tokens(comment), self._tokens(finding)
        return {
            **lexical_features(comment, finding),
            "meaning": _cosine(a, b),
            "prose_meaning": _cosine(self._tokens(wording_of(comment).prose), self._tokens(wording_of(finding).prose)),
            "comment_covered": _coverage(a, b),
            "finding_covered": _coverage(b, a),
        }


def _unit(vectors: Vectors) -> Vectors:
    unit: Vectors = vectors / np.linalg.norm(vectors, axis=-1, keepdims=True)
    return unit


def _cosine(first: Vectors, second: Vectors) -> float:
    return float(_unit(first.mean(axis=0)) @ _unit(second.mean(axis=0)))


def _coverage(tokens: Vectors, by: Vectors) -> float:
    """How near each token comes to its best match, weighted by its norm, which is small for filler words."""
    mine, theirs = _unit(tokens), _unit(by).T
    best = [(mine[start : start + _BLOCK] @ theirs).max(axis=1) for start in range(0, len(mine), _BLOCK)]
    return float(np.average(np.concatenate(best), weights=np.linalg.norm(tokens, axis=1)))
