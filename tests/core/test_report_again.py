"""`samepoint report`, and what tells a run that its figures are current."""

import os
import shutil
import signal
import subprocess

import pytest
from batches import OLD, Batch, edit, finding, write_table
from conftest import BIN, execute

from samepoint.core import outputs
from samepoint.core.again import report_again
from samepoint.errors import Stopped


def test_it_goes_on_as_the_last_run_did_in_a_copy_and_with_no_key(judge, small, provider, tmp_path, monkeypatch):
    judge(small, scope="all", ask="review", rank_by="recall")
    small.label(lambda _: "related")
    copy = Batch(shutil.copytree(small.root, tmp_path / "copy"))
    shutil.rmtree(tmp_path / "cache")
    monkeypatch.delenv("ANTHROPIC_API_KEY")
    provider.take()
    for _ in range(2):
        report_again(copy.root, "samepoint")
    assert (copy.summary["settings"]["rank_by"], copy.summary["ranking"]["basis"]) == ("recall", "labels")
    assert provider.requests == [] and not (tmp_path / "cache").exists()


def test_what_awaits_a_call_gets_the_command_without_the_batchs_cache_or_address(judge, small, provider):
    before = judge(small, max_usd=1)
    small.cell("a", OLD, [finding(30, "A new text")], rep=2)
    with pytest.raises(Stopped, match=r"1 pair still to ask.* judge=anthropic/claude-opus-5-5 max_usd=1$") as stopped:
        report_again(small.root, "samepoint")
    assert provider.url not in str(stopped.value) and "cache_dir" not in str(stopped.value)
    assert small.summary == before and len(provider.requests) == 4


def test_a_gate_that_fails_is_exit_3(judge, small):
    judge(small, gate=0.5)
    assert "The gate fails" in execute([BIN / "samepoint", "report", small.root], code=3).complaint


def test_an_audit_ends_with_its_figures(load, tmp_path):
    rows = [{"task": n, "message": f"Leak {n}", "rating": "useful"} for n in range(12)]
    batch = load("table", "--findings", write_table(tmp_path / "bot.tsv", rows))
    command = [BIN / "samepoint", "audit", batch.root, "--no-browser"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server:
        server.stdout.readline()
        server.send_signal(signal.SIGINT)
        assert "bot has a useful share of 1.000" in server.stdout.read() and server.wait() == 0


def test_an_unchanged_run_computes_no_figure(judge, small, monkeypatch):
    first = judge(small, scope="all")
    monkeypatch.setattr(outputs, "analyse", None)
    assert judge(small, scope="all") == first | {"calls": 0, "spent_usd": 0, "stale_cells": 0}


@pytest.mark.parametrize(
    "change",
    [
        lambda batch: edit(batch.out / "labels.tsv", "related", "unrelated"),
        lambda batch: edit(batch.out / "cells.tsv", "0.333", "0.999"),
        lambda batch: edit(batch.out / "run/figures.json", "0.333", "0.999"),
        lambda batch: edit(batch.old / "result.json", "{", '{"agent": {"cost_usd": 2},'),
        lambda batch: edit(next(batch.root.glob("_eval/**/gold.json")), '"id": 7', '"id": 7, "severity": "High"'),
        lambda batch: (batch.root / "_eval/plan.json").write_text('{"cells": ["b__x__y__r1"]}'),
        lambda batch: write_table(batch.out / "ratings.tsv", [{"id": "f0", "rating": "useful"}]),
    ],
)
def test_a_change_is_seen_whatever_its_date(judge, small, monkeypatch, change):
    judge(small)
    small.label(lambda _: "related")
    judge(small)
    change(small)
    for path in small.root.rglob("*"):
        os.utime(path, (1, 1))
    monkeypatch.setattr(outputs, "analyse", None)
    with pytest.raises(TypeError):
        judge(small)
