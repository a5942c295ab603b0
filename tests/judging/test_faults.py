"""Kills, provider faults and full disks, mixed at random, through the core. FAULT_ROUNDS=1000 is the long version."""

import contextlib
import errno
import itertools
import multiprocessing
import os
import random
import time
from collections import Counter
from pathlib import Path

import pytest
from batches import NEW, OLD, finding, sized_batch
from provider import PRICES, Fails, Says

import samepoint
from samepoint.core.run import Run
from samepoint.judging import batched, pacing
from samepoint.judging.journal import Journal
from samepoint.settings import load_settings

PROCESSES = multiprocessing.get_context("forkserver")
PRELOADED = "api core.preload judging.judges.anthropic judging.judges.openai".split()
PROCESSES.set_forkserver_preload(
    [
        *(f"samepoint.{name}" for name in PRELOADED),
        "anthropic.resources",
        "openai.resources",
        "diskcache",
        "test_faults",
    ]
)


def batch_of_four_tasks(root):
    """A task is one call to the grouping model, and a fault should have several to meet."""
    batch = sized_batch(root, 6, 12)
    for task in "abc":
        batch.task(task)
        for arm in (OLD, NEW):
            batch.cell(task, arm, [finding(1, f"[point 1] {task} {arm[-1]}"), finding(2, f"{task} {arm[-1]} alone")])
    return batch


def disturbed_run(root, config, environment, disk_fills_after):
    os.environ.update(environment)
    batched.FIRST_POLL = 0.01
    pacing.FIRST_BACKOFF, append, appended = 0.002, Journal.append, itertools.count()

    def while_there_is_room(journal, record):
        if next(appended) >= disk_fills_after:
            raise OSError(errno.ENOSPC, "No space left on device", str(journal.path))
        append(journal, record)

    Journal.append = while_there_is_room
    with contextlib.suppress(samepoint.Refusal):
        samepoint.run(root, **config)


def recorded_prompts(batch, config):
    """Those whose replies are in a journal, in the cache or among the rescued."""
    with Run(load_settings({"batch": batch.root, **config}, Path.cwd()), "") as run:
        asked = run.make_plan(writes=False).inputs.asked
    return {member.judge.prompt.message(member.requests[key]) for member in asked for key in member.history.verdicts}


@pytest.mark.parametrize("seed", range(int(os.environ.get("FAULT_ROUNDS", "5"))))
def test_no_mix_of_faults_changes_a_result_repeats_a_reply_or_passes_the_cap(
    judge, defaults, provider, tmp_path, monkeypatch, seed
):
    monkeypatch.setattr(batched, "FIRST_POLL", 0.01)
    monkeypatch.setenv(
        "PYTHONPATH", os.pathsep.join(map(str, Path(__file__).parents[:2])), prepend=os.pathsep
    )  # for the server that forks
    rng = random.Random(seed)
    calm, batch = (batch_of_four_tasks(tmp_path / name) for name in ("calm", "batch"))
    config = defaults | PRICES | {"max_tokens": 100, "concurrency": 4, "shards": rng.choice([1, 2])}
    config |= {"ask": rng.choice(["pair", "review"]), "delivery": rng.choice(["live", "batch"])}
    config["judge"] = rng.choice(["anthropic/house", "openai/house"])
    config["rater"] = "none" if seed % 3 == 2 else f"{config['judge']}-rater"
    config["points"] = "none" if seed % 4 == 3 else f"{config['judge']}-grouper"
    judge(calm, **config | {"cache_dir": tmp_path / "calm-cache"})
    faults = [Fails(500), Fails(429), Says(drop=True, tokens=100), Says("", "max_tokens", 100), *[None] * 16]
    chance, answered = random.Random(seed), Counter()

    def script(prompt, _):
        action = chance.choice(faults)
        answered[prompt] += action is None
        return action

    provider.latency, provider.script = 0.005, script
    provider.on_submit = lambda: chance.choice([None, None, None, Fails(500)])
    for _ in range(3):
        recorded, billed, cap = recorded_prompts(batch, config), provider.billed, rng.choice([0.02, 0.04, 1])
        provider.take()
        fills_after, killed_at = rng.choice([rng.randrange(12), 999]), rng.choice([rng.randrange(1, 15), 999])
        arguments = batch.root, config | {"max_usd": cap}, dict(os.environ), fills_after
        process = PROCESSES.Process(target=disturbed_run, args=arguments)
        process.start()
        while process.is_alive() and len(provider.requests) < killed_at:
            time.sleep(0.001)
        process.join(rng.random() * 0.02)
        process.kill()
        process.join()
        time.sleep(0.03)  # what was on the wire reaches the provider
        assert process.exitcode in (0, -9)
        assert provider.billed - billed <= cap and recorded.isdisjoint(provider.take())
    recorded = recorded_prompts(batch, config)
    faults[:] = [None]
    judge(batch, retry=True, **config)
    assert recorded.isdisjoint(provider.take())
    if config["delivery"] == "batch":  # the provider keeps a batch's replies, so not even a kill may repeat one
        assert max(answered.values()) == 1
    names = ["judged.jsonl", "hits_judged.json", "pairs.tsv", "summary.tsv", "compare.tsv", "findings.tsv"]
    for name in names if config["points"] == "none" else [*names, "points.tsv"]:
        ours, theirs = ({p.parent.name: p.read_bytes() for p in one.root.glob(f"*/{name}")} for one in (batch, calm))
        assert ours == theirs != {}
