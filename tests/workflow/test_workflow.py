"""The real command: exit codes, the screen, the lock, and Snakemake's traps."""

import fcntl
import json
import os
import pty
import re
import resource
import shutil
import subprocess
from concurrent.futures import ThreadPoolExecutor

import pytest
from batches import NEW, OLD, Batch, edit, finding, get, read_table, sized_batch
from conftest import BIN, ROOT, execute
from provider import PRICES, Fails

from samepoint.batch.lock import lock_batch
from samepoint.cli import snakemake_command
from samepoint.errors import Refusal


def test_a_dry_run_lists_and_prices_the_work_with_no_key(run, small, provider, monkeypatch):
    with monkeypatch.context() as patch:
        patch.delenv("ANTHROPIC_API_KEY")
        listing, estimate = run(small, "-n").stdout, run.estimate(small)
    assert "extract_pairs" in listing and small.new.name in listing and "4 calls" in listing
    assert provider.requests == [] and not small.out.exists() and not list(small.root.glob("*/*.jsonl"))
    assert run.estimate(small, delivery="batch")["worst_case_usd"] == pytest.approx(
        estimate["worst_case_usd"] / 2, abs=1e-6
    )
    assert json.loads(run(small, json="true").stdout) == small.summary
    assert estimate["estimated_usd"] / 4 < provider.billed < estimate["worst_case_usd"]


def test_moving_the_batch_and_forcing_everything_costs_nothing(run, small, provider, tmp_path):
    screen = run(small).text
    assert len(screen.splitlines()) < 20 and "uncalibrated" in screen and "samepoint label" in screen
    sheet = small.label(lambda _: "related").read_bytes()
    moved = Batch(small.root.rename(tmp_path / "007"))
    execute(run.command("007", "--forceall", "-s", ROOT / "Snakefile", cache_dir="new"), cwd=tmp_path)
    assert (len(provider.requests), moved.summary["stale_cells"]) == (4, 2) and (
        moved.out / "labels.tsv"
    ).read_bytes() == sheet


def test_odd_names_and_dates_are_only_data(run, tmp_path):
    batch = Batch(tmp_path / "run #2 {x}")
    cells = [batch.pattern(task, "\x1b[31m[bold]", "s") for task in ("{cell} <x>", "a\nb", "~é $(x)", "plain")]
    os.utime(cells[-1] / "grade.json", (4e9, 4e9))
    screen = run(batch).text
    assert "\x1b" not in screen and "[bold]" in screen
    assert [get(cell / "hits_judged.json")["recall_judged"] for cell in cells] == [1.0] * 4


@pytest.mark.usefixtures("local")
def test_an_empty_batch_gives_empty_tables_and_another_directory_is_left_alone(run, batch, tmp_path):
    assert "empty" in run(batch).stdout and batch.summary["rows"] == []
    (tmp_path / "plain").mkdir()
    assert "not a batch" in run(tmp_path / "plain", code=2).complaint and list((tmp_path / "plain").iterdir()) == []


def test_bad_input_is_one_line_and_exit_2(run, small, provider):
    with lock_batch(small.root):
        assert "in use" in run(small, code=2).complaint
    (small.new / "judged.jsonl").mkdir()
    done = run(small, code=2)
    assert str(small.new / "judged.jsonl") in done.complaint and len(done.text.splitlines()) == 1
    assert "LICENSE: the extension" in run(small, "resheet", code=2, labels=ROOT / "LICENSE").complaint
    assert provider.requests == []


def test_a_file_system_that_cannot_lock_is_not_called_in_use(batch, monkeypatch):
    def unsupported(*_):
        raise OSError(37, "No locks available")

    monkeypatch.setattr(fcntl, "flock", unsupported)
    with pytest.raises(Refusal, match="cannot lock"):
        lock_batch(batch.root)


def test_a_stopped_run_writes_its_tables_and_exits_1(run, small, provider):
    assert "The rest, 4 pairs" in run(small, code=1, max_usd=0.001).complaint
    assert small.summary["budget_stopped"] == [small.old.name, small.new.name]
    provider.script = lambda *_: Fails(401)
    assert "401" in run(small, code=1).complaint and small.summary["rows"][0]["recall_judged"] is None


def test_an_output_that_breaks_during_the_run_is_exit_2_with_the_spend(run, small, provider):
    obstacle = small.new / "hits_judged.json"
    provider.script = lambda *_: (obstacle / "x").mkdir(parents=True, exist_ok=True)
    complaint = run(small, code=2).complaint
    assert str(obstacle) in complaint and "4 calls, $0.0" in complaint
    shutil.rmtree(obstacle)
    run(small)
    assert len(provider.requests) == 4


@pytest.mark.usefixtures("local")
def test_a_file_that_cannot_grow_is_exit_2(run, small, monkeypatch):
    run(small)
    monkeypatch.setenv("PYTHONDONTWRITEBYTECODE", "1")  # under the limit, Python would leave half a .pyc
    (small.out / "report.html").unlink()
    done = execute(
        run.command(small), 2, preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (15_000, 15_000))
    )
    assert "report.html" in done.complaint and not list(small.out.glob("*report*"))


def test_two_sharded_runs_share_one_cache_and_each_keeps_its_limit(run, provider, tmp_path):
    provider.latency = 0.1
    batches = [sized_batch(tmp_path / str(pairs), 12, pairs) for pairs in (20, 24)]
    with ThreadPoolExecutor() as pool:
        list(pool.map(lambda batch: run(batch, shards=2, concurrency=3), batches))
    assert provider.peak <= 6 and len(provider.take()) <= 44
    for batch in batches:
        shutil.rmtree(batch.out)
        assert run.estimate(batch)["to_judge"] == 0


def test_a_terminal_shows_one_bar(run, small, provider):
    provider.latency = 0.5
    ours, theirs = pty.openpty()
    env = os.environ | {"TERM": "xterm"}
    with (
        subprocess.Popen(run.command(small), cwd=ROOT, stdout=theirs, stderr=theirs, env=env),
        os.fdopen(ours, "rb", 0) as terminal,
    ):
        shown = b""
        while b"To check the judge" not in shown:
            shown += terminal.read(9999)
    os.close(theirs)
    assert b"Judging pairs" in shown and b"Select jobs" not in shown and b"profile" not in shown


def test_a_parent_workflow_gets_the_summary_the_lock_and_the_exit_codes(run, small, provider, tmp_path):
    parent = "--snakefile", ROOT / "examples/parent/Snakefile", "--directory", tmp_path / "out"
    with lock_batch(small.root):
        assert "in use" in run(small, *parent, code=2).complaint
    assert "cap" in run(small, *parent, code=1, max_usd=0, **PRICES).complaint
    assert small.summary["stop"] and not (tmp_path / "out/headline.txt").exists()
    run(small, *parent)
    small.cell("a", NEW, [finding(10, "[same 1]"), finding(30, "[same 2]")])
    run(small, *parent)
    assert "+0.333" in (tmp_path / "out/headline.txt").read_text() and len(provider.requests) == 6


def test_a_parent_can_name_the_summary_by_the_batchs_relative_path(run, small, tmp_path):
    (tmp_path / "Snakefile").write_text(
        f'module judging:\n    snakefile: "{ROOT}/workflow/pipeline.smk"\n    config: config\nuse rule * from judging\n'
    )
    execute(run.command("batch", "batch/_judged/summary.json", judge="local/words"), cwd=tmp_path)
    assert small.summary["calls"] == 4


@pytest.mark.usefixtures("local")
def test_the_linter_finds_only_the_documented_exception(run, small):
    lints = run(small, "--lint", code=1).text
    assert set(re.findall(r"\* (.*):", lints)) == {"No log directive defined"} and "rule judge " not in lints


@pytest.mark.usefixtures("local")
def test_the_documented_rule_graph_is_the_workflows(run, small):
    dot = run(small, "--rulegraph").stdout
    names = dict(re.findall(r'(\d+)\[label = "(\w+)"', dot))
    edges = {(names[a], names[b]) for a, b in re.findall(r"(\d+) -> (\d+)", dot)}
    assert edges == set(re.findall(r"(\w+) --> (\w+)", (ROOT / "docs/architecture.md").read_text()))
    assert not small.out.exists()


def test_the_command_works_from_any_directory(small, tmp_path):
    small.cell("a", OLD, [], rep=2, status="grader_failure")
    settings = ["batch=batch", "judge=local/words", "cache_dir=cache", "shards=2"]
    screen = execute([BIN / "samepoint", "-j2", "--config", *settings], cwd=tmp_path).stdout
    assert "screening judge" in screen and "grader failure" in screen and "samepoint label" in screen


def written(batch):
    return {path.name: path.stat().st_mtime_ns for path in batch.out.iterdir() if path.suffix in (".tsv", ".html")}


@pytest.mark.usefixtures("local")
def test_a_run_that_changes_nothing_rewrites_only_its_summary_and_a_changed_label_is_seen(run, judge, small):
    judge(small)
    labels = small.label(lambda _: "related")
    run(small)
    before = written(small)
    run(small)
    assert (written(small), small.summary["stale_cells"]) == (before, 0)
    assert [line["agreement"] for line in read_table(small.out / "calibration.tsv")] == ["0.0", "0.0"]
    edit(labels, "related", "unrelated")
    os.utime(labels, (1, 1))
    run(small)
    assert [line["agreement"] for line in read_table(small.out / "calibration.tsv")] == ["1.0", "1.0"]


@pytest.mark.usefixtures("local")
def test_the_rules_declare_the_cells_the_labels_and_the_draw(run, judge, small, tmp_path):
    run(small, "sheet")
    judge(small)
    parent = "--snakefile", ROOT / "examples/parent/Snakefile", "--directory", tmp_path / "parent"  # it lists each job
    shown = run(small, "-n", "--forcerun", "judging_tabulate", *parent).text
    assert f"{small.old.name}/hits_judged.json" in shown and re.search(r"input: .*labels\.tsv.*draw\.json", shown)


@pytest.mark.usefixtures("local")
def test_a_dry_run_on_a_judged_batch_refuses_what_the_run_would(run, judge, small):
    judge(small)
    assert "is not a reviewer" in run(small, "-n", code=2, baseline="nobody").complaint


def test_one_cell_as_the_target_pays_for_that_cell_and_shows_its_spend(run, judge, small):
    target = f"{small.old.name}/hits_judged.json"
    assert "2 calls to" in run(small, target, "-n").stdout
    assert "2 calls, $0.0" in run(small, target).stdout and not (small.new / "pairs.jsonl").exists()
    assert judge(small)["stale_cells"] == 1


@pytest.mark.usefixtures("local")
def test_a_table_as_the_target_brings_the_summary_along_and_fails_a_gate_each_time(run, judge, small):
    judge(small)
    for _ in range(2):
        assert "The gate fails" in run(small, "_judged/report.html", gate=0.5, code=3).complaint
    assert small.summary["gate"]["passed"] is False and "gate fails" in (small.out / "summary.md").read_text()
    run(small, f"{small.new.name}/hits_judged.json", gate=0.5)


def test_a_stop_fails_a_run_that_makes_no_table(run, small, tmp_path):
    assert "cap" in run(small, "--until", "judge", max_usd=0, **PRICES, code=1).complaint
    wanted = f'"{small.new}/hits_judged.json"'
    parent = re.sub("input: rules.*", f"input: {wanted}", PARENT.format(root=ROOT))
    (tmp_path / "Snakefile").write_text(parent)
    execute(run.command(small, max_usd=0, **PRICES), 1, cwd=tmp_path)
    assert (tmp_path / "events").read_text().split() == ["error"]


PARENT = """
import atexit
atexit.register(open("exited", "w").write, "yes")
module judging:
    snakefile: "{root}/workflow/pipeline.smk"
    config: config
use rule * from judging as j_*
use rule tabulate from judging as j_tabulate with:
    threads: 1
rule publish:
    default_target: True
    input: rules.j_tabulate.output.summary, rules.j_tabulate.output.page
    output: "published"
    shell: "touch {{output}}; echo published >> events"
onsuccess:
    shell("echo success >> events")
onerror:
    shell("echo error >> events")
"""


def test_a_parent_overrides_rules_keeps_its_own_ending_and_is_not_rerun_for_nothing(run, small, tmp_path):
    (tmp_path / "Snakefile").write_text(PARENT.format(root=ROOT))
    execute(run.command(small, max_usd=0, **PRICES), 1, cwd=tmp_path)
    assert (tmp_path / "exited").read_text() == "yes"
    for _ in range(2):
        execute(run.command(small), cwd=tmp_path)
    assert (tmp_path / "events").read_text().split() == ["error", "published", "success"]
    assert small.summary["stop"] is None


@pytest.mark.usefixtures("local")
def test_a_rule_that_a_parent_cuts_off_from_the_judge_fails_and_gives_no_wrong_table(run, small, tmp_path):
    (tmp_path / "Snakefile").write_text(PARENT.format(root=ROOT).replace("threads: 1", 'input: "Snakefile"'))
    assert "before the verdicts" in execute(run.command(small), 1, cwd=tmp_path).text
    assert not (small.out / "calibration.tsv").exists()


BETWEEN = """
module judging:
    snakefile: "{root}/workflow/pipeline.smk"
    config: config
use rule * from judging
use rule {rule} from judging with:
    output: {key}=config["batch"] + "/{{cell}}/before"
rule change:
    input: config["batch"] + "/{{cell}}/before"
    output: config["batch"] + "/{{cell}}/{file}"
    shell: "sed '{edit}' {{input}} > {{output}}"
rule everything:
    default_target: True
    input: rules.summarise.output.summary
"""


@pytest.mark.parametrize(
    "rule, key, file, edit, recall",
    [
        ("extract_pairs", "pairs", "pairs.jsonl", "/.same /d", 0),
        ("extract_pairs", "pairs", "pairs.jsonl", "s/.same /another text/", None),
        ("collect_verdicts", "judged", "judged.jsonl", 's/\\"[a-z]*related/\\"same point/', 0.667),
        ("score_cell", "hits", "hits_judged.json", "/label/s/[a-z]*related/same point/", 0.667),
    ],
)
def test_a_parents_rule_between_ours_changes_all_that_follows_for_that_run(
    run, judge, small, tmp_path, rule, key, file, edit, recall
):
    judge(small)
    (tmp_path / "Snakefile").write_text(BETWEEN.format(root=ROOT, rule=rule, key=key, file=file, edit=edit))
    execute(run.command(small), cwd=tmp_path)
    assert [row["recall_judged"] for row in small.summary["rows"]] == [recall] * 2
    assert [row["recall_judged"] for row in judge(small)["rows"]] == [0.333] * 2


@pytest.mark.parametrize(
    "rule, key, file, edit, cause",
    [
        ("score_cell", "hits", "hits_judged.json", "/recall_judged/s/0.333/0.667/", "its recall_judged is 0.667"),
        ("score_cell", "hits", "hits_judged.json", "/unjudged/s/0/9/", "its counts is"),
        ("extract_pairs", "pairs", "pairs.jsonl", "p", "has a pair twice"),
    ],
)
def test_a_parents_change_that_no_table_could_follow_is_refused(run, small, tmp_path, rule, key, file, edit, cause):
    (tmp_path / "Snakefile").write_text(BETWEEN.format(root=ROOT, rule=rule, key=key, file=file, edit=edit))
    assert cause in execute(run.command(small), cwd=tmp_path, code=1).complaint


def test_a_parents_rule_cannot_reach_another_batch(run, small, tmp_path):
    between = BETWEEN.format(root=ROOT, rule="extract_pairs", key="pairs", file="pairs.jsonl", edit="")
    (tmp_path / "Snakefile").write_text(between)
    assert "cannot reach" in execute(run.command(small, also=tmp_path), cwd=tmp_path, code=2).complaint


AFTER_THE_VERDICTS = """
module judging:
    snakefile: "{root}/workflow/pipeline.smk"
    config: config
use rule * from judging as judging_*
use rule store_verdicts from judging as judging_store_verdicts with:
    output: verdicts="before.json", work=config["batch"] + "/_judged/run/work.json"
rule change:
    input: "before.json"
    output: config["batch"] + "/_judged/run/verdicts.json"
    shell: "sed 's/same point/related/g' {{input}} > {{output}}"
rule everything:
    default_target: True
    input: rules.judging_summarise.output.summary
"""


def test_a_parents_rule_on_the_verdicts_reaches_the_cells_that_were_up_to_date(run, judge, small, tmp_path):
    judge(small)
    (tmp_path / "Snakefile").write_text(AFTER_THE_VERDICTS.format(root=ROOT))
    execute(run.command(small), cwd=tmp_path)
    assert [row["recall_judged"] for row in small.summary["rows"]] == [0, 0]


@pytest.mark.parametrize("words", [["--profile", "profiles/slurm"], ["--profile=profiles/slurm"]])
def test_a_packaged_profile_is_found_in_either_form(words, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    assert snakemake_command(words)[-2:] == ["--profile", str(ROOT / "profiles/slurm")]
