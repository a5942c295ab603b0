"""Every stored format fits its schema, and the docs name every setting."""

import json
import re
import shutil
import tomllib

import pytest
from batches import NEW, OLD, get
from conftest import ROOT
from jsonschema import Draft202012Validator
from provider import Fails, Says

import samepoint
from samepoint.cli import import_batch
from samepoint.core.judges import compare_judges
from samepoint.demo_repository import build_repository
from samepoint.desk.sheets import draw_sheet
from samepoint.formats import generated_files
from samepoint.judging.judges.head import HEADS
from samepoint.replaying.job import ORDERS, RECEIPTS
from samepoint.replaying.plan import plan_replay
from samepoint.replaying.supervisor import ENDED
from samepoint.settings import load_settings
from samepoint.storage.stored import as_line


def written(record):
    return json.loads(as_line(record))


def validator(name):
    return Draft202012Validator(get(ROOT / f"schemas/{name}.schema.json"))


@pytest.mark.parametrize("name", generated_files())
def test_a_generated_file_is_up_to_date(name):
    assert (ROOT / name).read_text() == generated_files()[name], "run python -m samepoint.formats"


WHERE = {
    "hits_judged": "*/hits_judged.json",
    "pairs": "*/pairs.jsonl",
    "judged": "*/judged.jsonl",
    "judge": "_judged/verdicts/*/judge.json",
    "journal": "_judged/verdicts/*/*.jsonl",
    "order": "_judged/run/*/orders.jsonl",
    **{name: f"_judged/run/{name}.json" for name in ("plan", "verdicts", "work", "figures")},
    "receipt": "_judged/run/*/receipt-*.json",
    **{name: f"_judged/{name}.json" for name in ("summary", "draw", "state", "judges", "rater", "sheet")},
}


REPLAYED = {
    "benchmark": "_eval/benchmark.json",
    "releases": "_eval/releases.json",
    "ended": f"*/{ENDED}",
    "replay_orders": ORDERS,
    "review_receipt": f"{RECEIPTS}/*.json",
}


def test_every_file_of_a_replay_fits_its_schema(tmp_path):
    example, batch = ROOT / "examples/history", tmp_path / "bench"
    build_repository(example / "pulls.yaml", tmp_path / "clone", tmp_path / "comments.tsv")
    samepoint.import_history(threads=tmp_path / "comments.tsv", clone=tmp_path / "clone", out=batch)
    settings = {"batch": batch, "reviewers": example / "terse.yaml", "limit": 1}
    validator("replay_estimate").validate(written(plan_replay(load_settings(settings, tmp_path)).estimate()))
    validator("replay").validate(written(samepoint.replay(**settings)))
    for name, pattern in REPLAYED.items():
        validator(name).validate(get(next(batch.glob(pattern))))


def test_every_file_fits_its_schema(run, judge, batch, provider, tmp_path):
    for task in "abc":
        batch.pattern(task, OLD, "su-")
        batch.pattern(task, NEW, "ssr" if task == "a" else "s--")
    provider.script = lambda prompt, number: Says("?") if "[near" in prompt else Fails(500) if number == 2 else None
    judge(batch, delivery="batch")
    validator("sheet_result").validate(written(judge.target(draw_sheet, batch, sheet=batch.out / "sheet.json")))
    batch.label(lambda _: "same point")
    validator("estimate").validate(run.estimate(batch))
    run(batch, scope="all", rater="anthropic/house")
    judge.target(compare_judges, batch)
    for name, pattern in WHERE.items():
        paths = list(batch.root.glob(pattern))
        assert paths, name
        for path in paths:
            for document in map(json.loads, path.read_text().splitlines()) if path.suffix == ".jsonl" else [get(path)]:
                validator(name).validate(document)
    import_batch(["pairs", str(ROOT / "examples/pairs/pairs.csv"), "--out", str(tmp_path / "pairs")])
    validator("import").validate(get(tmp_path / "pairs/_eval/import.json"))
    (tmp_path / "f.csv").write_text("task,message,rating,replies,rule\na,m,useful,thanks,r1\n")
    import_batch(["table", "--findings", str(tmp_path / "f.csv"), "--out", str(tmp_path / "alone")])
    validator("details").validate(get(next(tmp_path.glob("alone/*/details.json"))))
    validator("summary").validate(judge(tmp_path / "alone"))
    validator("head").validate(get(HEADS / "minilm.json"))
    validator("pull").validate(get(ROOT / "tests/stored/pull-v1/3.json"))
    (tmp_path / "f.csv").write_text("task,message\na,another\n")
    import_batch(["table", "--findings", str(tmp_path / "f.csv"), "--out", str(tmp_path / "alone")])
    validator("earlier_findings").validate(get(tmp_path / "alone/_eval/earlier_findings.json"))
    checked = {
        *WHERE,
        *REPLAYED,
        "answer",
        "strict_answer",
        "reviewers",
        "replay",
        "replay_estimate",
        "earlier_findings",
        "pull",
        "sheet_result",
        "import",
        "details",
        "head",
        "estimate",
        "config",
    }
    assert {path.name.partition(".")[0] for path in (ROOT / "schemas").iterdir()} == checked


def test_what_the_first_release_stored_still_opens(judge, small):
    """tests/stored/v1 must never be written again: it stands for what users have paid for and labelled."""
    shutil.copytree(ROOT / "tests/stored/v1", small.out)
    summary = judge(small, base_url="http://127.0.0.1:9", max_usd=0)
    assert (summary["calls"], summary["unjudged_cells"]) == (0, []) and summary["spent_usd_total"] > 0
    assert [entry["counted"] for entry in summary["calibration"]] == [2, 2]


def test_the_python_versions_are_those_of_pyproject():
    allowed = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]["requires-python"]
    first, beyond = map(int, re.findall(r"3\.(\d+)", allowed))
    assert f"Python 3.{first} to 3.{beyond - 1} " in (ROOT / "README.md").read_text()
    assert f"- python{allowed}\n" in (ROOT / "environment.yml").read_text()
