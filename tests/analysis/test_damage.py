"""A gate that fails stays closed, however its exports are damaged. Each seed is another batch and another damage."""

import os
import random
import shutil
from dataclasses import dataclass, field

import pandas as pd
import pytest
from batches import Batch, label_reviews, people, reviewed
from releases import audit, rated

import samepoint

TASKS = 24

# These can pass, since each is also what a sound batch looks like. Nothing in the batch tells the two apart.
SOUND = {
    ("by an audit", "both", "every opinion gone"): "a batch that only has an audit, and one too small to show the loss",
    ("by an audit", "both", "some opinions gone"): "the same, beside opinions that are too few to show it",
}


@dataclass
class Exports:
    threads: list | None
    findings: list
    options: dict = field(default_factory=dict)
    settings: dict = field(default_factory=dict)

    def write(self, out, **options):
        threads = self.threads and pd.DataFrame(self.threads)
        samepoint.import_table(threads=threads, findings=pd.DataFrame(self.findings), out=out, **options)
        return Batch(out)


def catching(rng, rates, hollow=""):
    """Comment k of a task is on line 20k + 20, and so is a finding that makes its point."""
    threads = [row | {"file": "src/a.py", "line": 20 * (n % 3) + 20} for n, row in enumerate(people(TASKS))]
    findings = []
    for arm, rate in rates.items():
        for task in range(TASKS):
            for row in reviewed(task, arm, [k for k in range(3) if rng.random() < rate], 1):
                line = 20 * int(row["message"][6]) + 20 if "same" in row["message"] else 900
                message = row["message"] + (hollow if arm == "new" and rng.random() < 0.85 else "")
                findings.append(row | {"message": message, "file": "/ci/x/src/a.py", "line": line})
    return threads, findings


def with_own_words(rows):
    words = {"useful": "accepted", "wrong": "declined"}
    return [{**row, "verdict": words[row.pop("rating")], "file": "src/a.py", "line": 5} for row in rows]


def failing(kind, rng):
    rating = {"columns": {"rating": "verdict"}, "useful": "accepted"}
    wide, root = {"scope": "all", "ask": "review"}, {"root": "/ci/x"}
    seed = rng.randrange(1000)
    return {
        "by location": lambda: Exports(*catching(rng, {"old": 0.8, "new": 0.25}), root),
        "whole reviews": lambda: Exports(*catching(rng, {"old": 0.8, "new": 0.25}), root, wide),
        "by labels": lambda: Exports(*catching(rng, {"old": 0.8, "new": 0.8}, " hollow"), root, wide),
        "by opinions": lambda: Exports(None, with_own_words(rated({"old": 0.8, "new": 0.2}, seed=seed)), rating),
        # The opinions show this loss, and thirty ratings a row are too few to.
        "by an audit": lambda: Exports(
            None, with_own_words(rated({"old": 0.7, "new": 0.5}, 50, 10, 0.9, seed)), rating
        ),
    }[kind]()


def of_one_row(change):
    def damage(exports, arm, rng, batch):
        own = [row for row in exports.findings if row["arm"] == arm]
        exports.findings = [row for row in exports.findings if row["arm"] != arm] + change(own, rng)

    return damage


def silent(rows):
    return [{"task": task, "arm": rows[0]["arm"], "message": ""} for task in {row["task"]: 0 for row in rows}]


def half_emptied(rows, rng):
    emptied = set(rng.sample(sorted({row["task"] for row in rows}), len({row["task"] for row in rows}) // 2))
    return [row for row in rows if row["task"] not in emptied] + silent([r for r in rows if r["task"] in emptied])


def each(change, share=1):
    return of_one_row(lambda rows, rng: [row | change(row) if rng.random() < share else row for row in rows])


def lose_comments(share):
    def damage(exports, arm, rng, batch):
        kept = set(rng.sample([f"t{task:02}" for task in range(TASKS)], round(TASKS * (1 - share))))
        exports.threads = exports.threads and [row for row in exports.threads if row["task"] in kept]

    return damage


def lose_opinions(share):
    def damage(exports, arm, rng, batch):
        for row in rng.sample(exports.findings, max(round(len(exports.findings) * share), 1)):
            row["verdict"] = ""

    return damage


def move_answers(to):
    def damage(exports, arm, rng, batch):
        for path in [*batch.out.glob("labels.tsv"), *batch.out.glob("ratings/*.tsv")]:
            kind = path.stem if path.stem == "labels" else "ratings"
            (target := batch.out / to.format(kind)).parent.mkdir(parents=True, exist_ok=True)
            shutil.move(path, target)

    return damage


def forget_threads(exports, arm, rng, batch):
    exports.threads = None


OF_A_ROW = {
    "removed": of_one_row(lambda rows, rng: []),
    "emptied": of_one_row(lambda rows, rng: silent(rows)),
    "half emptied": of_one_row(half_emptied),
    "errors for texts": of_one_row(lambda rows, rng: [row | {"message": "HTTP 503"} for row in silent(rows)]),
    "texts gone": each(lambda row: {"message": ""}),
    "some texts gone": each(lambda row: {"message": ""}, 0.4),
    "cut short": of_one_row(lambda rows, rng: rows[: rng.randrange(1, len(rows))]),
    "doubled": of_one_row(lambda rows, rng: rows * rng.randint(2, 3)),
    "other paths": each(lambda row: {"file": "lib/b.py"}),
    "some other paths": each(lambda row: {"file": row["file"].upper()}, 0.6),
    "lines gone": each(lambda row: {"line": ""}, 0.6),
}
OF_BOTH = {
    "some comments gone": lose_comments(0.3),
    "most comments gone": lose_comments(0.8),
    "no comments given": forget_threads,
    "one opinion gone": lose_opinions(0),
    "some opinions gone": lose_opinions(0.2),
    "every opinion gone": lose_opinions(1),
    "only the options forgotten": lambda *_: None,
    "answers in another format": move_answers("{}.txt"),
    "answers downloaded twice": move_answers("{} (1).tsv"),
    "answers in a subfolder": move_answers("{}/done/sam.tsv"),
}
DAMAGES = [(arm, name, how) for name, how in OF_A_ROW.items() for arm in ("old", "new")]
DAMAGES += [("both", name, how) for name, how in OF_BOTH.items()]


def passes(judge, batch, settings, gate):
    return judge(batch, baseline="old", gate=gate, **settings)["gate"]["passed"]


KINDS = ["by location", "whole reviews", "by labels", "by opinions", "by an audit"]


@pytest.mark.parametrize("seed, kind", list(enumerate(KINDS * int(os.environ.get("DAMAGE_ROUNDS", 1)))))
def test_no_damage_turns_a_failing_gate_into_a_pass(judge, tmp_path, kind, seed):
    gate, whole = ("worse", -0.05)[seed % 2], failing(kind, random.Random(seed))
    original = whole.write(tmp_path / "whole", **whole.options)
    if kind == "by labels":
        label_reviews(judge, original, 12)
    if kind == "by an audit":
        audit(judge, original, 30)
    assert not passes(judge, original, whole.settings, gate)

    opened = []
    for number, (arm, name, damage) in enumerate(DAMAGES):
        exports, batch = (
            failing(kind, random.Random(seed)),
            Batch(shutil.copytree(original.root, tmp_path / str(number))),
        )
        damage(exports, arm, random.Random(f"{seed} {name}"), batch)
        try:
            exports.write(batch.root)  # with none of its options
            if passes(judge, batch, exports.settings, gate):
                opened.append((kind, arm, name))
        except samepoint.Refusal:
            assert name != "only the options forgotten"
    assert [case for case in opened if case not in SOUND] == []
