"""No stop loses a review or leaves a process. KILL_ROUNDS=30 runs the long version of the last test."""

import os
import random
import signal
import subprocess
import time

import psutil
import pytest
from conftest import BIN, wait_until
from repositories import FINDING, Bench, says, snapshot

from samepoint.batch.lock import wait_for_reviewers

SIGNALS = (signal.SIGKILL, signal.SIGINT, signal.SIGTERM)


@pytest.fixture
def bench(tmp_path, monkeypatch):
    """Every process of its replays has `scratch`, or a folder within it, as its TMPDIR."""
    bench = Bench(tmp_path)
    bench.scratch = tmp_path / "scratch"
    bench.scratch.mkdir()
    monkeypatch.setenv("TMPDIR", str(bench.scratch))
    return bench


def processes(bench):
    def is_ours(process):
        try:
            return process.pid != os.getpid() and process.environ().get("TMPDIR", "").startswith(str(bench.scratch))
        except psutil.Error:
            return False

    return list(filter(is_ours, psutil.process_iter()))


@pytest.mark.parametrize("ending, timeout", [("echo []", 60), ("sleep 60", 0.3)])
def test_what_a_reviewer_leaves_running_ends_with_its_review(bench, ending, timeout):
    bench.pulls(1).reviewer(f"(trap '' TERM; sleep 60) &\n(setsid sleep 60 &)\n{ending}", timeout=timeout).replay()
    assert (bench.starts, processes(bench)) == (["pr1"], [])


def test_a_replay_that_is_stopped_at_any_moment_loses_no_review_repeats_none_and_leaves_no_process(bench):
    rng, rounds = random.Random(34), int(os.environ.get("KILL_ROUNDS", len(SIGNALS)))
    hang, answered = bench.folder / "hang", bench.folder / "answered"
    # One review hangs throughout, so each signal finds a reviewer and its child at work.
    script = f"sleep 600 &\n[ $TASK = pr1 -a -e '{hang}' ] && wait\n{says([FINDING])}\necho $TASK $$ >> '{answered}'"
    bench.pulls(4 * rounds).reviewer(script)
    hang.touch()
    kept, starts = {}, {}

    def answers():
        return dict(map(str.split, answered.read_text().splitlines()))

    for number in range(rounds):
        how, before = SIGNALS[number % len(SIGNALS)], bench.starts
        answered.write_text("")
        command = [BIN / "samepoint", *bench.command("-j3", limit=4)]
        with subprocess.Popen(command, cwd=bench.folder, stderr=subprocess.PIPE, text=True) as replay:
            try:
                wait_until(lambda before=before: bench.starts.count("pr1") > before.count("pr1") and answers())
                time.sleep(rng.uniform(0, 0.4))
                ended = [task for task, pid in answers().items() if not psutil.pid_exists(int(pid))]
                replay.send_signal(how)
                _, said = replay.communicate(timeout=60)
            finally:
                replay.kill()
        assert how == signal.SIGKILL or (replay.returncode, how.name in said, "Traceback" in said) == (1, True, False)
        wait_for_reviewers(bench.root)
        wait_until(lambda: not processes(bench))
        assert list(bench.scratch.glob("review-*")) == []
        finished = [task for task, _ in bench.finished]
        kept = {task: snapshot(bench.cell(task)) for task in finished} | kept
        starts = {task: bench.starts.count(task) for task in (*ended, *finished)} | starts

    hang.unlink()
    assert bench.replay().complete
    assert len(bench.finished) == 4 * rounds
    assert starts and {task: bench.starts.count(task) for task in starts} == starts
    assert {task: snapshot(bench.cell(task)) for task in kept} == kept
