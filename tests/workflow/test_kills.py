"""Signals at any moment. KILL_ROUNDS=100 runs the long version of the last test."""

import contextlib
import os
import random
import shutil
import signal
import time
from collections import Counter

import pytest
from batches import Batch, sized_batch
from conftest import wait_until
from provider import Fails, Says

from samepoint.batch.lock import is_locked


def journals_in_use(batch):
    return [path for path in batch.out.glob("verdicts/*/*.jsonl") if is_locked(path)]


@pytest.mark.parametrize(
    "how, kill",
    [
        (signal.SIGINT, os.killpg),
        (signal.SIGTERM, os.kill),
        (signal.SIGHUP, os.killpg),
    ],
)
def test_a_signal_ends_the_run_without_waiting_for_calls_that_hang(run, judge, small, provider, how, kill):
    provider.script = lambda _, number: Says(hang=number == 3)
    with run.started(small, concurrency=1) as process:
        wait_until(lambda: len(provider.requests) == 3)
        kill(process.pid, how)
        _, said = process.communicate(timeout=30)  # the call would hang for 60
    assert (
        process.returncode == 1 and how.name in said and "1 call of unknown outcome" in said and "Traceback" not in said
    )
    assert judge(small)["calls"] == 2


def test_a_job_that_outlives_its_controller_starts_no_call_and_is_named(run, judge, small, provider, tmp_path):
    twin = Batch(shutil.copytree(small.root, tmp_path / "twin"))
    provider.script = lambda _, number: Says(hang=number == 2)
    with run.started(small, concurrency=1) as process:
        wait_until(lambda: len(provider.requests) == 2)
        process.kill()
        process.wait()
        assert "judge job of an earlier run (process " in run(small, code=2).complaint
        provider.wake.set()
        wait_until(lambda: not journals_in_use(small))
    assert len(provider.requests) == 2 and judge(small)["calls"] == 2 and judge(twin)["calls"] == 0


@pytest.mark.parametrize("id_recorded", [True, False])
def test_a_submitted_batch_is_collected_whatever_delivery_now_says(run, judge, small, provider, id_recorded):
    provider.batches_end = False
    if not id_recorded:
        provider.on_submit = lambda: provider.wake.wait(60) and None
    with run.started(small, delivery="batch"):
        wait_until(lambda: provider.batches)
        wait_until(lambda: not id_recorded or any('"submitted"' in path.read_text() for path in journals_in_use(small)))
    wait_until(lambda: not journals_in_use(small))
    provider.batches_end = True
    summary = judge(small)
    assert (len(provider.requests), summary["unjudged_cells"]) == (4, []) and summary["spent_usd"] == pytest.approx(
        provider.billed
    )
    assert judge(small)["calls"] == 0


def test_ctrl_c_says_what_a_submitted_batch_will_cost_and_its_options_are_not_forgotten(run, small, provider):
    provider.batches_end = False
    with run.started(small, delivery="batch", effort="low") as process:
        wait_until(lambda: provider.batches)
        os.killpg(process.pid, signal.SIGINT)
        assert "holds 4 requests in a batch, and will bill at most $0.1" in process.communicate(timeout=30)[1]
    assert "Give effort=low" in run(small, code=2).complaint


@pytest.mark.parametrize("seed", range(int(os.environ.get("KILL_ROUNDS", "2"))))
def test_kills_and_faults_change_no_result_and_repeat_no_reply(run, judge, provider, tmp_path, seed):
    rng = random.Random(seed)
    calm, batch = (sized_batch(tmp_path / name, 24, 40) for name in ("calm", "batch"))
    ask = "review" if seed % 3 == 1 else "pair"
    judge(calm, cache_dir=tmp_path / "calm-cache", ask=ask)
    provider.answered.clear()
    faults = [Fails(500), Fails(429), Says(drop=True), Says("", "max_tokens"), *[None] * 26]
    provider.latency, provider.script = 0.05, lambda *_: rng.choice(faults)
    config, cut_off = {"concurrency": 4, "shards": 1 + seed % 2, "ask": ask}, []

    for how, moment, amount in [(rng.choice([2, 9, 15]), rng.choice("sccw"), rng.random()) for _ in range(2)]:
        provider.take()
        with run.started(batch, **config) as process:
            # Shortly after the start, at some call, or while the cells are written.
            reached = {
                "s": lambda: True,
                "c": lambda amount=amount: len(provider.requests) > amount * 25,
                "w": lambda: any(batch.root.glob("*/judged.jsonl")),
            }[moment]
            wait_until(lambda reached=reached, process=process: reached() or process.poll() is not None)
            time.sleep(amount * (2.5 if moment == "s" else 0.1))
            if how == signal.SIGKILL:
                cut_off.append(time.monotonic())
            with contextlib.suppress(ProcessLookupError):
                os.killpg(process.pid, how)
            process.wait(30)
        wait_until(lambda: not journals_in_use(batch))

    provider.script = lambda *_: None
    run(batch, retry="true", **config)
    for name in ("pairs.jsonl", "judged.jsonl", "hits_judged.json", "pairs.tsv", "summary.tsv", "compare.tsv"):
        ours, theirs = ({p.parent.name: p.read_bytes() for p in one.root.glob(f"*/{name}")} for one in (batch, calm))
        assert ours == theirs != {}
    # A reply on the wire when SIGKILL lands has been sent but has not arrived.
    arrived = Counter(
        prompt
        for sent, prompt, action in provider.answered
        if action.text is None and all(abs(sent - at) > 0.25 for at in cut_off)
    )
    assert max(arrived.values()) == 1
