"""The reviewers and the CI workflow of examples/, on the demo's invented repository."""

import json
import os
import shutil
import subprocess

import pytest
import yaml
from batches import get
from conftest import BIN, ROOT
from provider import Says, right_reply

import samepoint
from samepoint.demo_repository import build_repository
from samepoint.replaying.reviewers import read_reviewers

EXAMPLES = ROOT / "examples"


@pytest.fixture(autouse=True)
def programs(monkeypatch):
    monkeypatch.setenv("PATH", f"{BIN}:{os.environ['PATH']}")


def benchmark(folder, pulls):
    (folder / "pulls.yaml").write_text(yaml.safe_dump(pulls))
    build_repository(folder / "pulls.yaml", folder / "clone", folder / "comments.tsv")
    samepoint.import_history(threads=folder / "comments.tsv", clone=folder / "clone", out=folder / "bench")
    return folder / "bench"


def pull(file, code):
    return {"title": "A change", "file": file, "code": code, "comments": {code: "This import is unused."}}


def findings(batch):
    return samepoint.run(batch, judge="local/words", scope="all").table("findings")


@pytest.mark.skipif(not (BIN / "ruff").exists(), reason="ruff comes with the extra `lint`")
def test_ruff_reviews_the_changed_python_files_alone(tmp_path):
    batch = benchmark(tmp_path, [pull("a.py", "import os\n"), pull("b.yaml", "a: b: {\n")])
    assert samepoint.replay(batch, reviewers=EXAMPLES / "reviewers/ruff.yaml").complete
    assert findings(batch)[["task", "file"]].values.tolist() == [["shop-1", "a.py"]]


def test_the_script_gives_the_diff_to_the_sdk_and_fails_a_reply_that_was_cut_short(provider, tmp_path, monkeypatch):
    folder = shutil.copytree(EXAMPLES / "reviewers", tmp_path / "reviewers")
    reviewers = folder / "anthropic.yaml"
    reviewers.write_text(reviewers.read_text().replace("env: [", "env: [ANTHROPIC_BASE_URL, "))
    monkeypatch.setenv("ANTHROPIC_BASE_URL", provider.url)
    answer = json.dumps({"findings": [{"file": "a.py", "line": 1, "message": "os is unused."}]})
    provider.script = lambda prompt, _: Says(answer, stop="end_turn" if "+import os" in prompt else "max_tokens")
    batch = benchmark(tmp_path, [pull("a.py", "import os\n"), pull("b.py", "import re\n")])
    result = samepoint.replay(batch, reviewers=reviewers)
    assert [failed.task for failed in result.failed] == ["shop-2"]
    assert findings(batch)["task"].tolist() == ["shop-1"]
    assert get(next(batch.glob("shop-1*/result.json")))["agent"]["cost_usd"] > 0


def test_the_agents_entries_are_a_valid_reviewers_file(monkeypatch):
    monkeypatch.setenv("CODEX_API_KEY", "dummy")
    assert [one.name for one in read_reviewers(EXAMPLES / "reviewers/agents.yaml")] == ["claude-code", "codex"]


def test_the_workflow_gates_a_pull_requests_reviewer_against_mains_and_pays_once(provider, tmp_path):
    workflow = yaml.safe_load((EXAMPLES / "ci/review-gate.yml").read_text())
    assert workflow[True].keys() == {"pull_request", "push"}  # YAML reads `on` as true
    env = os.environ | workflow["env"] | {"ANTHROPIC_BASE_URL": provider.url, "GITHUB_STEP_SUMMARY": "job.md"}
    build_repository(EXAMPLES / "history/pulls.yaml", tmp_path / "candidate", tmp_path / "released" / env["COMMENTS"])
    for checkout in ("released", "candidate"):
        evals = shutil.copytree(EXAMPLES / "history", tmp_path / checkout / "evals", dirs_exist_ok=True)
        shutil.copy(evals / "thorough.yaml", evals / "reviewers.yaml")

    def matching_by_line(prompt, _):
        said, reply = [json.loads(line) for line in prompt.splitlines()], right_reply(prompt)
        threads, found = ([one[side] for one in said if side in one] for side in ("thread", "finding"))
        for thread, answer in zip(threads, reply["threads"], strict=True):
            answer["same_point"] = [finding["n"] for finding in found if finding["line"] == thread["line"]]
        return Says(json.dumps(reply))

    def job():
        steps = [step for step in workflow["jobs"]["gate"]["steps"] if "run" in step and step.get("id") != "install"]
        ended = [subprocess.run(["bash", "-eo", "pipefail", "-c", one["run"]], cwd=tmp_path, env=env) for one in steps]
        return max(one.returncode for one in ended), len(provider.take())

    provider.script = matching_by_line
    assert job() == (0, 12)
    shutil.copy(evals / "terse.json", evals / "thorough.json")
    assert job() == (3, 4)  # its other reviews are empty, or the same as before
    assert "the gate fails" in (tmp_path / "job.md").read_text()
    assert len(list(tmp_path.glob("bench/*/result.json"))) == 24
