"""Fit the embedded judges' heads, and measure them out of fold.

    python scripts/fit_judges.py DIR [--write] [--extra FILE]

DIR holds martian.jsonl, aacr_same_lines.jsonl and any other *.jsonl, with `id`, `group`, `comment`, `finding`
and `label` on each line. Martian's ids end in the candidate's number; the rest names the found-or-not unit.
--extra takes a JSON object of further features, {name: {id: value}}, to try beside the shipped ones.
"""

import argparse
import json
import time
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np
from scipy.optimize import minimize
from scipy.special import expit

from samepoint.judging.judges import minilm
from samepoint.judging.judges.encoder import Encoder
from samepoint.judging.judges.head import HEADS
from samepoint.judging.judges.lexical import lexical_features
from samepoint.stats.agreement import grouped_kappa, kappa

MAIN, SAME_LINES = "martian", "aacr_same_lines"
FOLDS, SPLITS = 5, 20
RIDGE = 1.0
FALSE_CREDIT_IN_FITTING = 0.10
OVERLAP = ["words", "prose_words", "identifiers", "phrases", "fragments"]
ENCODER = ["meaning", "prose_meaning", "comment_covered", "finding_covered"]
FOUND, LENGTHS = ["comment_words_found", "finding_words_found"], ["comment_length", "finding_length"]

# Each judge's candidate sets of features. One is chosen inside each training fold.
WORDS = [OVERLAP, OVERLAP + FOUND, OVERLAP + LENGTHS, OVERLAP + FOUND + LENGTHS]
SHIPPED = {"words": WORDS, "minilm": [names + ENCODER for names in WORDS]}
SIMPLER = {"word overlap alone": [["words"]], "MiniLM cosine alone": [["meaning"]]}


@dataclass
class Pairs:
    rows: list[dict]
    source: np.ndarray
    same: np.ndarray
    unit: np.ndarray
    group: np.ndarray
    features: dict = field(default_factory=dict)

    def by_unit(self, values, among):
        """Whether any pair of each unit has the value."""
        size = self.unit.max() + 1
        return np.bincount(self.unit[among], values[among], size)[np.unique(self.unit[among])] > 0

    def unit_kappa(self, said, among):
        return kappa(self.by_unit(self.same, among).tolist(), self.by_unit(said, among).tolist())


def load(folder):
    rows = [
        {**json.loads(line), "source": path.stem}
        for path in sorted(folder.glob("*.jsonl"))
        for line in path.read_text(encoding="utf-8").splitlines()
    ]
    units = [row["id"].rpartition("-")[0] if row["source"] == MAIN else row["id"] for row in rows]
    return Pairs(
        rows,
        source=np.array([row["source"] for row in rows]),
        same=np.array([row["label"] == "same point" for row in rows]),
        unit=np.unique(units, return_inverse=True)[1],
        group=np.unique([row["group"] for row in rows], return_inverse=True)[1],
    )


def fit(pairs, names, train):
    """A logistic head, from the training pairs alone. Returns every pair's score, and the head."""
    values = np.column_stack([pairs.features[name] for name in names])
    mean, spread = values[train].mean(axis=0), values[train].std(axis=0)
    design, same = np.c_[np.ones(train.sum()), (values[train] - mean) / spread], pairs.same[train]

    def loss(beta):
        logits, penalised = design @ beta, np.r_[0, beta[1:]]
        value = np.logaddexp(0, logits).sum() - logits[same].sum() + RIDGE * penalised @ penalised / 2
        return value, design.T @ (expit(logits) - same) + RIDGE * penalised

    beta = minimize(loss, np.zeros(design.shape[1]), jac=True, method="L-BFGS-B").x
    weights, ceilings = beta[1:] / spread, values[train].max(axis=0)
    intercept = beta[0] - weights @ mean
    head = {
        "intercept": round(intercept, 4),
        "weights": dict(zip(names, weights.round(4).tolist(), strict=True)),
        "ceilings": dict(zip(names, ceilings.round(4).tolist(), strict=True)),
    }
    return expit(intercept + np.minimum(values, ceilings) @ weights), head


def folds(pairs, seed):
    fold = np.random.default_rng(seed).permutation(pairs.group.max() + 1)[pairs.group] % FOLDS
    return [fold == number for number in range(FOLDS)]


def inner_loss(pairs, names, train):
    total = 0.0
    for held_out in folds(pairs, seed=SPLITS):
        scores, _ = fit(pairs, names, train & ~held_out)
        total -= np.log(np.where(pairs.same, scores, 1 - scores))[train & held_out].sum()
    return total


def build(pairs, candidates, train):
    """Choose the features, the weights and both thresholds, all from the training pairs alone."""
    scores, head = fit(pairs, min(candidates, key=lambda names: inner_loss(pairs, names, train)), train)
    decoys = scores[train & (pairs.source == SAME_LINES) & ~pairs.same]
    grid = [cut for cut in np.arange(0.1, 0.96, 0.01) if np.mean(decoys >= cut) <= FALSE_CREDIT_IN_FITTING] or [0.95]
    kappas = np.array([pairs.unit_kappa(scores >= cut, train & (pairs.source == MAIN)) for cut in grid])
    # The best of a jagged curve is mostly luck, so take the best of its running mean.
    same_from = grid[np.argmax([kappas[max(index - 4, 0) : index + 5].mean() for index in range(len(grid))])]
    related_from = min(np.quantile(scores[train & pairs.same], 0.05), same_from)
    return scores, {**head, "same_from": round(same_from, 4), "related_from": round(related_from, 4)}


def out_of_fold(pairs, candidates, seed):
    said = np.zeros(len(pairs.rows), dtype=bool)
    for held_out in folds(pairs, seed):
        scores, head = build(pairs, candidates, ~held_out)
        said[held_out] = scores[held_out] >= head["same_from"]
    return said


def measure(name, pairs, candidates):
    main, decoys = pairs.source == MAIN, (pairs.source == SAME_LINES) & ~pairs.same
    splits = [out_of_fold(pairs, candidates, seed) for seed in range(SPLITS)]
    kappas = [pairs.unit_kappa(said, main) for said in splits]
    middle = splits[np.argsort(kappas)[SPLITS // 2]]
    groups = pairs.group[main][np.unique(pairs.unit[main], return_index=True)[1]]
    _, lo, hi = grouped_kappa(*(pairs.by_unit(side, main).tolist() for side in (pairs.same, middle)), groups.tolist())
    print(
        f"{name}\n  {MAIN}: kappa {np.mean(kappas):.3f}, splits {min(kappas):.3f} to {max(kappas):.3f}, "
        f"95% {lo:.2f} to {hi:.2f}"
    )
    print(f"  {SAME_LINES}: false credit {np.mean([said[decoys].mean() for said in splits]):.1%} of {decoys.sum()}")
    for source in sorted(set(pairs.source) - {MAIN, SAME_LINES}):
        among = pairs.source == source
        right = np.mean([(said == pairs.same)[among].sum() for said in splits])
        mean_kappa = np.mean([pairs.unit_kappa(said, among) for said in splits])
        print(f"  {source}: kappa {mean_kappa:.3f}, right on {right:.1f} of {among.sum()}")


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("data", type=Path)
    parser.add_argument("--write", action="store_true", help="replace the package's heads")
    parser.add_argument("--extra", type=Path, nargs="*", default=[])
    args = parser.parse_args()

    pairs, folder = load(args.data), minilm.fetch(None)
    encoder = Encoder(folder / minilm.TOKENIZER, folder / minilm.MODEL)
    for name, compute in (("words", lexical_features), ("minilm", encoder.features)):
        # Shuffled, so that a text seldom profits from having just been encoded.
        order, start = np.random.default_rng(0).permutation(len(pairs.rows)), time.perf_counter()
        features = {index: compute(pairs.rows[index]["comment"], pairs.rows[index]["finding"]) for index in order}
        print(f"local/{name}: {len(order) / (time.perf_counter() - start):.0f} pairs a second")

    pairs.features = {name: [features[index][name] for index in range(len(order))] for name in features[0]}

    for name, candidates in (SIMPLER | SHIPPED).items():
        measure(name, pairs, candidates)
    for path in args.extra:
        extra = json.loads(path.read_text())
        pairs.features |= {name: [by_id[row["id"]] for row in pairs.rows] for name, by_id in extra.items()}
        measure(f"minilm with {path.stem}", pairs, [names + list(extra) for names in SHIPPED["minilm"]])
    for name, candidates in SHIPPED.items() if args.write else ():
        _, head = build(pairs, candidates, np.ones(len(pairs.rows), dtype=bool))
        (HEADS / f"{name}.json").write_text(
            json.dumps({"schema_version": "samepoint_head.v1", **head}, indent=2) + "\n"
        )


if __name__ == "__main__":
    main()
