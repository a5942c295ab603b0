"""samepoint from Python."""

import asyncio
import logging
import signal
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pandas as pd
import pytest
from batches import finding, people, thread
from conftest import execute
from provider import PRICES
from releases import twins

import samepoint
from samepoint.desk.sheets import draw_sheet


def test_importing_the_package_loads_nothing_heavy():
    code = "import sys, samepoint; print(samepoint.__version__, {'pydantic', 'numpy'} & set(sys.modules))"
    assert execute([sys.executable, "-c", code]).stdout == f"{samepoint.__version__} set()\n"


def test_plan_prices_the_work_and_writes_nothing(small, defaults, provider):
    estimate = samepoint.plan(small.root, **defaults)
    assert (estimate.to_judge, provider.requests, small.out.exists()) == (4, [], False) and estimate.estimated_usd > 0


def test_the_workflow_finds_nothing_stale_after_python(judge, run, small):
    judge(small)
    before = {path: path.read_bytes() for path in small.out.glob("*.tsv")}
    run(small)
    assert {path: path.read_bytes() for path in before} == before and small.summary["stale_cells"] == 0


def test_a_run_in_a_thread_or_an_event_loop_leaves_the_process_as_it_was(judge, small):
    def state():
        return Path.cwd(), signal.getsignal(signal.SIGINT), logging.root.manager.disable

    async def in_a_notebook():
        return judge(small)["calls"]

    before = state()
    with ThreadPoolExecutor() as pool:
        assert pool.submit(asyncio.run, in_a_notebook()).result() == 4
    assert (judge(small, scope="all")["calls"], state()) == (8, before)


def test_an_early_stop_returns_and_load_gives_the_same_results(judge, small):
    summary = judge(small, max_usd=0, **PRICES)
    assert "cap" in summary["stop"] and samepoint.load(small.root).summary == summary
    assert samepoint.load(small.root).table("cells")["recall_judged"].isna().all()


def test_frames_become_a_batch_and_names_stay_text(judge, tmp_path):
    threads = pd.DataFrame({"Task": ["007", "NA"], "comment": "[topic 1]", "file": "a.py", "line": [10, None]})
    findings = pd.DataFrame({"task": ["007", "NA"], "arm": "-1", "model": "1.50", "message": ["[same 1]", None]})
    samepoint.import_table(threads=threads, findings=findings, out=tmp_path / "bots")
    judge(tmp_path / "bots", scope="all")
    assert [[line[key] for key in ("task", "arm", "model", "found")] for line in judge.table("cells")] == [
        ["007", "-1", "1.50", 1],
        ["NA", "-1", "1.50", 0],
    ]


THREADS = pd.DataFrame({"task": ["a", "b"], "comment": "[topic 1]", "tags": [["x"], ["y"]]})
FINDINGS = pd.DataFrame({"task": ["a", "b"], "arm": "bot", "message": "[same 1]", "tags": [["x"], []]})


@pytest.mark.parametrize(
    "arguments, message",
    [
        ({"findings": [FINDINGS, FINDINGS.copy()]}, "given twice"),
        ({"findings": FINDINGS.assign(message=FINDINGS.tags)}, "row 2: its message holds a list"),
        ({"findings": FINDINGS.to_dict("records")}, "pandas.DataFrame"),
        ({"findings": FINDINGS.to_dict()}, "pandas.DataFrame"),
        ({"findings": None}, "findings is not a path"),
        ({"window": "near"}, "window='near' is not valid"),
        ({"columns": ["body"]}, "columns="),
        ({"out": None}, "out=None"),
    ],
)
def test_an_odd_argument_is_a_refusal(tmp_path, arguments, message):
    with pytest.raises(samepoint.Refusal, match=message):
        samepoint.import_table(**{"threads": THREADS, "findings": FINDINGS, "out": tmp_path / "b"} | arguments)


@pytest.mark.parametrize("tasks", [THREADS.task[:1].unique(), THREADS.task[:1], {"a"}, iter(["a"])])
def test_a_number_as_text_and_names_in_any_collection_work(judge, tmp_path, tasks):
    samepoint.import_table(threads=THREADS, findings=(frame for frame in [FINDINGS]), out=tmp_path / "b", window="5")
    assert judge(tmp_path / "b", scope="all", tasks=tasks)["settings"]["tasks"] == ["a"]


@pytest.mark.parametrize("key", ["tasks", "arms", "models"])
@pytest.mark.parametrize("nothing", [THREADS.task[:0].unique(), [], (), ""])
def test_a_filter_that_kept_no_name_is_not_taken_for_all(judge, small, key, nothing):
    with pytest.raises(samepoint.Refusal, match=f"{key} is empty"):
        judge(small, **{key: nothing})


def test_a_set_of_names_gives_one_command_and_an_empty_one_skips_nothing(judge, table):
    batch, names = table(twins(12), threads=people(12)), [f"t{task:02}" for task in range(10)]
    assert f"skip_tasks={','.join(names)}" in judge(batch, skip_tasks=set(names))["command"]
    assert judge(batch, skip_tasks=set())["settings"]["skip_tasks"] == []


def test_a_carriage_return_stays_in_its_field(judge, batch):
    text = "[topic 1] prints 10%\r=1+1"
    batch.task("a", thread(1, 10, text))
    batch.cell("a", "bot", [finding(10, "\r=2+2")])
    judge.target(draw_sheet, batch)
    judge(batch)
    assert [(pair["comment"], pair["finding_text"]) for pair in judge.table("pairs")] == [(text, "\r=2+2")]


def test_what_is_not_there_is_a_refusal(judge, small):
    with pytest.raises(samepoint.Refusal, match="no finished run"):
        samepoint.load(small.root)
    judge(small)
    with pytest.raises(samepoint.Refusal, match="has no table cell"):
        judge.results.table("cell")
