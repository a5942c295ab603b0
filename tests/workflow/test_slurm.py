"""A real one-node Slurm. Skipped without it; docs/contributing.md says how to run this."""

import importlib.util
import os
import shutil
import signal
import subprocess

import psutil
import pytest
from batches import sized_batch
from conftest import BIN, KEY, ROOT, execute, wait_until
from provider import Says
from repositories import FINDING, Bench, says
from slurm import one_node

pytestmark = pytest.mark.skipif(
    not (
        shutil.which("slurmctld") and importlib.util.find_spec("snakemake_executor_plugin_slurm") and os.geteuid() == 0
    ),
    reason="needs root, slurm-wlm, munge and the slurm extra",
)


def test_shards_on_slurm_equal_a_local_run_and_a_cancelled_one_costs_only_its_rest(
    judge, provider, defaults, tmp_path, monkeypatch
):
    local, batch = (sized_batch(tmp_path / name, 12, 20) for name in ("local", "on slurm"))
    judge(local, cache_dir=tmp_path / "local-cache")
    provider.take()
    provider.answered.clear()
    settings = [f"{key}={value}" for key, value in defaults.items()]
    command = [
        BIN / "samepoint",
        "-j8",
        "--profile",
        "profiles/slurm",
        "--config",
        "batch=on slurm",
        "shards=2",
        "concurrency=2",
        *settings,
    ]

    with one_node() as variables:
        for name, value in variables.items():
            monkeypatch.setenv(name, value)
        provider.script = lambda _, number: Says(hang=number == 5)
        with subprocess.Popen(
            command, cwd=tmp_path, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True
        ) as first:
            wait_until(lambda: len(provider.requests) > 10, seconds=120)
            wait_until(lambda: len(execute(["squeue", "--noheader"]).stdout.splitlines()) == 1)
            job = execute(["squeue", "--noheader", "--format=%i"]).stdout.strip()
            script = execute(["scontrol", "write", "batch_script", job, "-"]).stdout
            execute(["scancel", job])
            said = first.communicate(timeout=180)[0]
        assert first.returncode == 1 and "samepoint: " in said and "Traceback" not in said, said
        assert "snakemake" in script and KEY not in script + said

        answered = set(provider.prompts) - {provider.prompts[4]}
        provider.take()
        provider.script = lambda *_: None
        execute([*command, "--verbose", "--slurm-keep-successful-logs"], cwd=tmp_path)
    assert not any(KEY.encode() in path.read_bytes() for path in tmp_path.rglob("*") if path.is_file())
    assert answered.isdisjoint(provider.prompts) and 0 < len(provider.requests) == 20 - len(answered)
    assert (batch.out / "pairs.tsv").read_bytes() == (local.out / "pairs.tsv").read_bytes()


def test_ctrl_c_cancels_the_submitted_jobs(run, small, provider, monkeypatch):
    provider.script = lambda *_: Says(hang=True)
    with one_node() as variables:
        for name, value in variables.items():
            monkeypatch.setenv(name, value)
        command = run.command(small, "--profile", "profiles/slurm")
        with subprocess.Popen(command, cwd=ROOT, stderr=subprocess.PIPE, text=True) as process:
            wait_until(lambda: provider.requests)
            process.send_signal(signal.SIGINT)
            said = process.communicate(timeout=40)[1]
        assert process.returncode == 1 and "Stopped by SIGINT" in said and "Traceback" not in said, said
        wait_until(lambda: not execute(["squeue", "--noheader"]).stdout, seconds=15)  # the calls would hang for 60


def test_each_review_is_a_job_on_slurm_and_a_cancelled_one_is_the_only_one_to_run_again(tmp_path, monkeypatch):
    bench, hang = Bench(tmp_path), tmp_path / "hang"
    hanging = f"if [ $TASK = pr2 -a -e '{hang}' ]; then echo $$ > '{hang}'; exec sleep 300; fi"
    script = f'[ "$ANTHROPIC_API_KEY" ] || exit 1\n{hanging}\n{says([FINDING])}'
    bench.pulls(3).reviewer(script, env=["ANTHROPIC_API_KEY"])
    hang.touch()
    command = [BIN / "samepoint", *bench.command("-j8", "--profile", "profiles/slurm")]

    def jobs(states):
        return execute(["squeue", "--noheader", "--format=%i", f"--states={states}"]).stdout.split()

    with one_node() as variables:
        for name, value in variables.items():
            monkeypatch.setenv(name, value)
        with subprocess.Popen(
            command, cwd=tmp_path, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True
        ) as first:
            try:
                wait_until(lambda: hang.read_text() and len(jobs("completed")) == 2, seconds=120)
                execute(["scancel", *jobs("running")])
                said = first.communicate(timeout=180)[0]
            finally:
                first.kill()
        assert first.returncode == 1 and "samepoint: " in said and "Traceback" not in said, said
        assert bench.finished == [("pr1", "mine@1"), ("pr3", "mine@1")]
        assert not psutil.pid_exists(int(hang.read_text()))

        hang.unlink()
        execute([*command, "--slurm-keep-successful-logs"], cwd=tmp_path)
        assert len(jobs("all")) == 4
    assert bench.starts == ["pr1", "pr2", "pr2", "pr3"]
    assert len(bench.finished) == 3
    assert not any(KEY.encode() in path.read_bytes() for path in tmp_path.rglob("*") if path.is_file())
