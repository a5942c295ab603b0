"""Which reviews run, what becomes of one that fails, and that a finished one is never paid for twice."""

import json
import shutil

import pytest
from batches import get
from conftest import BIN, execute
from repositories import FINDING, Bench, comment, edited, findings_of, says, snapshot

import samepoint
from samepoint.replaying.plan import plan_replay
from samepoint.replaying.running import LARGEST_ANSWER, LONGEST_LOG
from samepoint.settings import load_settings

PAID = says({"findings": [FINDING], "cost_usd": 0.25})


@pytest.fixture
def bench(tmp_path):
    return Bench(tmp_path)


def estimate(bench, **settings):
    values = {"batch": bench.root, "reviewers": bench.here / "reviewers.yaml", **settings}
    return plan_replay(load_settings(values, bench.folder)).estimate()


def recall(cell):
    return get(cell / "grade.json")["metrics"]["recall"]


def test_a_review_is_a_cell_with_its_cost_its_raw_answer_and_its_log(bench):
    done = bench.pulls(1).reviewer(f"echo Thinking >&2\n{PAID}", model="small").replay()
    cell = bench.cell()
    assert (done.complete, done.finished, done.spent_usd, done.releases) == (True, 1, 0.25, {"mine": "mine@1"})
    assert get(cell / "raw_answer.txt") == {"findings": [FINDING], "cost_usd": 0.25}
    assert (cell / "review.log").read_text() == "Thinking\n"
    result = get(cell / "result.json")
    assert (result["model"], result["agent"]["cost_usd"], recall(cell)) == ("small", 0.25, 1)


def test_a_further_replay_runs_only_the_new_pull_requests_and_reps(bench):
    bench.pulls(1).reviewer().replay()
    assert bench.pulls(1).replay().finished == 1
    assert bench.replay(reps=2).finished == 2
    assert bench.replay().finished == 0
    assert bench.starts == ["pr1", "pr1", "pr2", "pr2"]


def test_a_limit_leaves_each_reviewer_with_the_same_pull_requests(bench):
    bench.pulls(3).reviewer().reviewers({name: {"command": "sh {here}/mine.sh"} for name in "ab"})
    done = bench.replay(limit=2)
    assert (done.complete, done.left, done.spent_usd) == (False, 4, None)
    assert bench.finished == [("pr1", "a@1"), ("pr1", "b@1")]


def test_the_estimate_rests_on_what_the_reviewer_has_reported_in_any_release(bench):
    bench.pulls(3).reviewer(PAID)
    assert (estimate(bench).reviews, estimate(bench).estimated_usd) == (3, None)
    bench.replay(limit=1)
    assert (estimate(bench).reviews, estimate(bench).estimated_usd) == (2, 0.5)
    bench.reviewer(PAID, version="next")
    assert (estimate(bench).estimated_usd, estimate(bench, limit=1).estimated_usd) == (0.75, 0.25)


def test_a_dry_run_counts_the_reviews_and_starts_none(bench):
    before = snapshot(bench.pulls(2).reviewer().root / "_eval")
    done = execute([BIN / "samepoint", *bench.command("-n", json="true")], cwd=bench.folder)
    said = json.loads(done.stdout)
    assert (said["reviews"], said["estimated_usd"], said["releases"]) == (2, None, {"mine": "mine@1"})
    assert (bench.starts, snapshot(bench.root / "_eval")) == ([], before)


def test_the_command_names_a_failure_goes_on_with_the_others_and_exits_1(bench, judge):
    bench.pulls(2).reviewer(f'[ $TASK = pr1 ] && echo "Out of quota" >&2 && exit 7\n{PAID}')
    done = execute([BIN / "samepoint", *bench.command("-j2")], code=1, cwd=bench.folder)
    assert "mine@1 failed on pr1: it ended with exit code 7, saying `Out of quota`" in done.text
    assert (bench.cell() / "review.log").read_text() == "Out of quota\n"
    assert bench.finished == [("pr2", "mine@1")]
    assert judge(bench.root)["missing_cells"] == [bench.cell().name]


@pytest.mark.parametrize(
    "script, entry, cause",
    [
        ("echo []; exit 1", {}, "exit code 1"),
        ("echo []", {"exit_codes": [1]}, "exit code 0"),
        ("echo []; sleep 60", {"timeout": 0.2}, "timeout of 0.2 s"),
        ("echo Looks fine", {}, "not JSON"),
        ("echo []", {"arguments": "{out}"}, "no answer"),
        ("yes", {}, "limit of 16 MiB"),
        (f"head -c {LARGEST_ANSWER + 1} /dev/zero > $1; sleep 60", {"arguments": "{out}"}, "limit of 16 MiB"),
        ("echo >> $0; echo []", {}, "mine.sh changed during the replay"),
    ],
)
def test_a_review_that_fails_says_why_and_makes_no_cell(bench, script, entry, cause):
    done = bench.pulls(1).reviewer(script, **entry).replay()
    assert [cause in failure.cause for failure in done.failed] == [True]
    assert (done.complete, bench.finished) == (False, [])
    assert (bench.cell() / "raw_answer.txt").stat().st_size <= LONGEST_LOG


def test_an_answer_of_the_largest_size_is_read_and_only_the_end_of_a_long_log_is_kept(bench):
    answer = f"printf []; head -c {LARGEST_ANSWER - 2} /dev/zero | tr '\\0' ' '"
    script = f"head -c {3 * LONGEST_LOG} /dev/zero >&2; echo Last >&2; {answer}; exit 1"
    assert bench.pulls(1).reviewer(script, exit_codes=[0, 1]).replay().complete
    log = (bench.cell() / "review.log").read_bytes()
    assert (len(log), log[-5:]) == (LONGEST_LOG, b"Last\n")


def test_text_that_is_not_unicode_does_not_lose_a_review(bench):
    odd = says([{"file": "\ud800\0.py", "line": 1, "message": "Half \ud83d of a pair", "rule": "\udfff"}, FINDING])
    assert bench.pulls(1).reviewer(f"printf 'Caf\\351\\n```json\\n'\n{odd}\necho '```'").replay().complete
    assert len(findings_of(bench.cell())) == 2


def test_a_failure_counts_its_cost_and_is_tried_again_by_the_next_replay(bench):
    broke = says({"is_error": True, "result": "Overloaded", "total_cost_usd": 0.5})
    bench.pulls(2).reviewer(f"if [ $TASK = pr1 -a ! -e '{bench.folder}/mended' ]; then\n{broke}\nelse\n{PAID}\nfi")
    assert bench.replay().spent_usd == 0.75
    (bench.folder / "mended").touch()
    assert bench.replay().complete
    assert bench.starts == ["pr1", "pr1", "pr2"]


def test_a_reviewer_whose_first_five_fail_starts_no_more_and_the_others_go_on(bench):
    bench.pulls(6).reviewer("exit 1")
    bench.reviewers({"mine": {"command": "sh {here}/mine.sh"}, "sound": {"command": "echo []"}})
    done = bench.replay(jobs=1)
    assert (len(bench.starts), done.given_up, done.left, done.finished) == (5, ["mine@1"], 1, 6)


def test_a_reviewer_that_has_worked_once_is_not_given_up(bench):
    done = bench.pulls(7).reviewer("[ $TASK = pr1 ] && echo []").replay(jobs=1)
    assert (len(done.failed), done.given_up) == (6, [])


def test_a_change_makes_the_next_release_and_a_change_back_finds_the_earlier_one(bench):
    bench.pulls(1)
    arms = [bench.reviewer(f"echo [] # {text}").replay().releases["mine"] for text in "abac"]
    assert (arms, len(bench.starts)) == (["mine@1", "mine@2", "mine@1", "mine@3"], 3)


def test_moving_the_reviewers_and_the_batch_changes_nothing(bench):
    bench.pulls(1).reviewer().replay()
    bench.here, bench.root = bench.here.rename(bench.folder / "a: b"), bench.root.rename(bench.folder / 'c:"d')
    assert (bench.replay(reps=2).releases, len(bench.starts)) == ({"mine": "mine@1"}, 2)
    assert len(bench.finished) == 2


def test_a_lost_list_of_releases_gives_no_release_the_reviews_of_another(bench):
    bench.pulls(1).reviewer().replay()
    (bench.root / "_eval/releases.json").unlink()
    assert bench.reviewer("echo []").replay().releases == {"mine": "mine@2"}


def test_a_finished_review_is_graded_against_the_comments_as_they_now_are(bench):
    (row,) = bench.pulls(1).rows
    bench.reviewer().replay()
    bench.load([row, row | {"comment": "Close the file", "line": 50}])
    assert (recall(bench.cell()), bench.replay().finished) == (0.5, 0)


def test_a_finished_review_comes_back_with_its_pull_request_even_with_no_clone(bench):
    bench.pulls(2).reviewer().replay()
    before = snapshot(bench.cell())
    bench.load(bench.rows[1:])
    assert bench.finished == [("pr2", "mine@1")]
    shutil.rmtree(bench.repository.path)
    bench.load(bench.rows, clone=None)
    assert (snapshot(bench.cell()), bench.replay().finished) == (before, 0)


def test_another_commit_of_a_pull_request_is_reviewed_anew_and_the_first_review_is_kept(bench):
    shop = bench.pulls(1).repository
    bench.reviewer().replay()
    bench.load([comment("pr1", shop.commit({"cart.py": edited(21), "task": "amended"}, shop.root), shop.root)])
    bench.replay()
    bench.load(bench.rows)
    bench.replay()
    assert (bench.starts, bench.finished) == (["amended", "pr1"], [("pr1", "mine@1")])


def test_a_finished_review_outlives_the_import_of_another_reviewers_findings(bench):
    bench.pulls(1).reviewer().replay()
    (bench.folder / "found.csv").write_text("task,arm,file,line,message\npr1,hosted,cart.py,20,Rename this\n")
    samepoint.import_table(findings=bench.folder / "found.csv", out=bench.root, add=True)
    bench.load(bench.rows, add=True)
    assert (bench.finished, bench.replay().finished) == ([("pr1", "hosted"), ("pr1", "mine@1")], 0)


def test_an_answer_that_came_just_before_a_stop_is_taken_in_and_not_asked_for_again(bench, monkeypatch):
    def stop(*_):
        raise KeyboardInterrupt

    bench.pulls(1).reviewer()
    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr("samepoint.replaying.cells.write_replayed_cell", stop)
        bench.replay()
    assert estimate(bench).reviews == 0
    assert bench.replay().complete
    assert (bench.starts, bench.finished) == (["pr1"], [("pr1", "mine@1")])


def test_a_named_folder_makes_a_release_unless_the_reviewer_writes_in_it(bench):
    bench.pulls(1).reviewer(f'echo ran >> "$2/log"\n{PAID}')
    for name in ("prompts", "logs"):
        (bench.here / name).mkdir()
    bench.reviewers({"mine": {"command": "sh {here}/mine.sh {here}/prompts {here}/logs"}})
    arms = []
    for prompt in ("terse", "terse", "wordy", "terse"):
        (bench.here / "prompts/a.md").write_text(prompt)
        arms.append(bench.replay().releases["mine"])
    assert (arms, len(bench.starts)) == (["mine@1", "mine@1", "mine@2", "mine@1"], 2)
