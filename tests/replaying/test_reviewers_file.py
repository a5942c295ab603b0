"""Mistakes in the reviewers file, and what makes a release."""

import shutil

import pytest
from repositories import Bench, snapshot

from samepoint.errors import Refusal
from samepoint.replaying.reviewers import read_reviewers


@pytest.fixture(scope="module")
def ready(tmp_path_factory):
    bench = Bench(tmp_path_factory.mktemp("ready")).pulls(1).reviewer()
    bench.before = snapshot(bench.root)
    return bench


SOUND = "mine:\n  command: sh {here}/mine.sh\n"


@pytest.mark.parametrize(
    "second, cause",
    [
        ("other:", "at other"),
        ("other: echo", "at other"),
        ("other: {model: m}", "'command' is a required"),
        ("other: {command: echo, timeot: 5}", "timeot"),
        ("other: {command: echo, timeout: soon}", "at other.timeout"),
        ("other: {command: echo, timeout: 0}", "at other.timeout"),
        ("other: {command: echo, exit_codes: [0.5]}", "at other.exit_codes"),
        ("other: {command: []}", "at other.command"),
        ("other: {command: echo, env: [A=b]}", "at other.env"),
        ("other: {command: echo, env: [GH_TOKEN]}", "GH_TOKEN, which is not set"),
        ("other: {command: echo, files: '*.md'}", "matches no file"),
        ("other: {command: no-such-reviewer}", "no program no-such-reviewer"),
        ("other: {command: '{here}/mine.sh'}", "mend its path or its mode"),
        ("other: {command: ./review.sh}", "a file of the pull request"),
        ("other: {command: 'sh {here}/absent.sh'}", "absent.sh, which is not there"),
        ("other: {command: 'echo --files={changed}'}", "set it apart"),
        ("other:\n  command: echo 'open", "cannot be split"),
        ("other:\n  command: {here}/mine.sh", "line 4.*in quotes"),
        ("mine: {command: echo}", "line 3: mine is given twice"),
        ("a/b: {command: echo}", "cannot name a reviewer"),
        ("other@2: {command: echo}", "cannot name a reviewer"),
    ],
)
def test_a_mistake_in_any_entry_is_refused_in_one_line_before_any_review(ready, second, cause):
    ready.reviewers(f"{SOUND}{second}\n")
    with pytest.raises(Refusal, match=rf"\A.*reviewers.yaml.*{cause}.*\Z"):
        ready.replay()
    assert (ready.starts, snapshot(ready.root)) == ([], ready.before)


@pytest.mark.parametrize(
    "settings, cause",
    [
        ({"max_usd": 5}, "limit=N"),
        ({"tasks": "pr1"}, "limit=N"),
        ({"reviewers": None}, "reviewers=FILE"),
        ({"reviewers": "absent.yaml"}, "absent.yaml"),
        ({"reps": 0}, "reps"),
        ({"jobs": 0}, "jobs"),
    ],
)
def test_a_setting_that_a_replay_cannot_obey_is_refused_before_any_review(ready, settings, cause):
    ready.reviewers(SOUND)
    with pytest.raises(Refusal, match=cause):
        ready.replay(**settings)
    assert ready.starts == []


def test_a_batch_that_has_lost_its_code_is_refused_before_any_review(tmp_path):
    bench = Bench(tmp_path).pulls(1).reviewer()
    shutil.rmtree(bench.root / "_eval/trees")
    with pytest.raises(Refusal, match="Import its history again"):
        bench.replay()
    bench.load(bench.rows)
    assert bench.replay().complete


ENTRY = """\
mine:
  command: sh {here}/run.sh --prompt={here}/a.md
  files: [rules]
  model: small
  version: 1.1
  timeout: 60
"""


@pytest.fixture
def here(tmp_path):
    (tmp_path / "here/rules/__pycache__").mkdir(parents=True)
    for name in ("run.sh", "a.md", "notes.md", "rules/one.py", "rules/__pycache__/one.pyc"):
        (tmp_path / "here" / name).write_text("first")
    return tmp_path / "here"


def digest(here, text=ENTRY):
    (here / "reviewers.yaml").write_text(text)
    return read_reviewers(here / "reviewers.yaml")[0].digest


@pytest.mark.parametrize(
    "old, new, is_another",
    [
        ("sh ", "sh -e ", True),
        ("small", "large", True),
        ("1.1", "1.10", True),
        ("60", "90", False),
        ("timeout: 60", "env: [PATH]", False),
        ("sh {here}/run.sh --prompt={here}/a.md", "[sh, '{here}/run.sh', '--prompt={here}/a.md']", False),
    ],
)
def test_the_command_the_model_and_the_version_make_a_release(here, old, new, is_another):
    assert (digest(here) != digest(here, ENTRY.replace(old, new))) == is_another


@pytest.mark.parametrize(
    "name, is_another",
    [
        ("run.sh", True),
        ("a.md", True),
        ("rules/one.py", True),
        ("rules/added.py", True),
        ("notes.md", False),
        ("rules/__pycache__/one.pyc", False),
    ],
)
def test_the_files_that_it_names_make_a_release(here, name, is_another):
    before = digest(here)
    (here / name).write_text("second")
    assert (digest(here) != before) == is_another
