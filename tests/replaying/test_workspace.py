"""What a reviewer is given, and what it is not."""

import json
import os
import shutil
import sys
from pathlib import Path

import pytest
from batches import get
from conftest import KEY
from jsonschema import Draft202012Validator
from repositories import (
    FINDING,
    SOURCE,
    SUBMODULE,
    Bench,
    comment,
    edited,
    executable,
    findings_of,
    git,
    link,
    says,
    snapshot,
)

from samepoint.replaying.workspace import check_out

ODD_NAMES = ["-rf", "a b.py", "é.py", 'q"uote', "new\nline", "$(id)", "{out}", "*", os.fsdecode(b"\xff.py")]
BEFORE = {
    ".gitattributes": "* text eol=crlf ident\n*.py -diff\nkept export-ignore\n",
    ".gitignore": "*.py\n",
    "old.py": SOURCE.replace("statement", "step"),
    "spare.py": "unused\n",
    "kept": "$Id$\nunix\n",
}
PLAIN = {"cart.py": edited(20), "new.py": BEFORE["old.py"], "logo.png": b"\x89\0\r\n", "dos": "a\r\n"}
PLAIN |= {name: f"odd {number}\n" for number, name in enumerate(ODD_NAMES)}


@pytest.fixture
def bench(tmp_path):
    return Bench(tmp_path)


@pytest.fixture(scope="module")
def tangled(tmp_path_factory):
    """One change that has every kind of entry, checked out. A later commit is in the batch too."""
    bench = Bench(tmp_path_factory.mktemp("tangled"))
    shop, outside = bench.repository, bench.folder / "outside"
    outside.write_text("private\n")
    special = {"run": executable("true\n"), "vendor": SUBMODULE, "in": link("cart.py"), "out": link(str(outside))}
    special |= {"up": link("../../outside"), "loop": link("loop"), "old.py": None, "spare.py": None}
    base = shop.commit(BEFORE, shop.root)
    reviewed = shop.commit(PLAIN | special, base)
    bench.load([comment("pr1", reviewed, base), comment("pr2", shop.commit({"fix": "later\n"}, reviewed), reviewed)])
    bench.trees = shop.tree(base), shop.tree(reviewed)
    bench.workspace = check_out(bench.here, bench.root / "_eval/trees", *bench.trees, "Round the total")
    return bench


def test_its_two_commits_have_exactly_the_trees_of_the_merge_base_and_the_reviewed_commit(tangled):
    before, after = tangled.trees
    log = git(tangled.workspace.root, "log", "--all", "--reflog", "--format=%T %s")
    assert log.splitlines() == [f"{after} Round the total", f"{before} Before the change"]
    assert git(tangled.workspace.root, "status", "--porcelain") == ""


def test_files_have_their_stored_bytes_whatever_the_trees_attributes_say(tangled):
    files = {name: text if isinstance(text, bytes) else text.encode() for name, text in (BEFORE | PLAIN).items()}
    del files["old.py"], files["spare.py"]
    assert {name: (tangled.workspace.root / name).read_bytes() for name in files} == files


def test_it_holds_no_object_of_a_later_commit_and_no_way_to_the_batch(tangled):
    root = tangled.workspace.root
    held = git(root, "cat-file", "--batch-all-objects", "--batch-check=%(objectname)").split()
    assert set(held) == set(git(root, "rev-list", "--objects", "--no-object-names", "HEAD").split())
    assert [name for name, data in snapshot(root / ".git").items() if data and bytes(tangled.root) in data] == []


def test_the_changed_files_are_those_that_can_be_read_within_it(tangled):
    assert sorted(tangled.workspace.changed) == sorted(f"./{name}" for name in [*PLAIN, "run", "in"])


@pytest.mark.parametrize(
    "line",
    [b"+changed 20", b"rename to new.py", b"-unused", b"Binary files /dev/null and b/logo.png differ", b"+odd 4"],
)
def test_the_diff_shows_each_kind_of_change(tangled, line):
    assert line in tangled.workspace.diff.read_bytes().split(b"\n")


SPY = """\
import json, os, sys
seen = {"words": sys.argv[2:], "variables": dict(os.environ), "folder": os.getcwd(), "input": sys.stdin.read()}
seen["files"] = [open(word).read() for word in sys.argv[2:4]]
open(sys.argv[1], "w").write(json.dumps([{"message": json.dumps(seen)}]))
print("Chatter, and the key", os.environ["ANTHROPIC_API_KEY"])
"""


@pytest.fixture(scope="module")
def spied(tmp_path_factory):
    """One review, with no clone left. `seen` is what its reviewer got."""
    bench = Bench(tmp_path_factory.mktemp("spied"))
    shop = bench.repository
    bench.load([comment("pr1", shop.commit({"cart.py": edited(20), "{diff} $x": "odd\n"}, shop.root), shop.root)])
    shutil.rmtree(shop.path)
    (bench.here / "spy.py").write_text(SPY)
    command = f"{sys.executable} -I {{here}}/spy.py {{out}} {{diff}} {{schema}} {{changed}} '{{other}} $HOME; x' '*'"
    bench.reviewers({"mine": {"command": command, "env": ["ANTHROPIC_API_KEY"]}})
    variables = {"ANTHROPIC_API_KEY": KEY, "GH_TOKEN": "token", "PWD": str(bench.root), "LC_TIME": "C", "TZ": "UTC"}
    with pytest.MonkeyPatch.context() as patch:
        for name, value in variables.items():
            patch.setenv(name, value)
        assert bench.replay().complete
    bench.seen = json.loads(get(bench.cell() / "raw_answer.txt")[0]["message"])
    return bench


def test_a_reviewer_gets_the_variables_that_it_names_and_those_that_any_program_needs(spied):
    usual = {"PATH", "HOME", "USER", "LOGNAME", "SHELL", "LANG", "LANGUAGE", "TMPDIR"}
    given = {name for name in spied.seen["variables"] if not name.startswith("LC_")}
    assert given - usual == {"ANTHROPIC_API_KEY", "TZ"}
    assert spied.seen["variables"].keys() >= {"PATH", "LC_TIME"}


def test_nothing_that_a_reviewer_gets_names_the_batch_or_the_clone(spied):
    assert str(spied.folder) not in json.dumps(spied.seen)
    assert spied.seen["input"] == ""


def test_placeholders_are_filled_once_and_no_shell_reads_the_command(spied):
    assert spied.seen["words"][2:] == ["./cart.py", "./{diff} $x", "{other} $HOME; x", "*"]


def test_a_reviewer_can_read_the_diff_and_a_schema_that_an_answer_fits(spied):
    diff, schema = spied.seen["files"]
    assert "-statement 20\n+changed 20\n" in diff
    validator = Draft202012Validator(json.loads(schema))
    assert [validator.is_valid({"findings": [one]}) for one in (FINDING, {"line": 20})] == [True, False]


def test_the_workspace_and_the_temporary_folder_are_removed_afterwards(spied):
    assert not Path(spied.seen["folder"]).exists()
    assert not Path(spied.seen["variables"]["TMPDIR"]).exists()


def test_beside_an_answer_in_a_file_the_output_is_logged_without_the_key(spied):
    assert (spied.cell() / "review.log").read_text() == "Chatter, and the key [ANTHROPIC_API_KEY]\n"


def test_the_users_git_settings_change_nothing_and_run_nothing(bench, monkeypatch):
    bench.pulls(1)
    (bench.here / "post-index-change").write_text(f"#!/bin/sh\ntouch '{bench.folder}/hooked'\n")
    (bench.here / "post-index-change").chmod(0o755)
    (bench.folder / ".gitconfig").write_text(f"[core]\nhooksPath = {bench.here}\n[commit]\ngpgSign = true\n")
    monkeypatch.setenv("HOME", str(bench.folder))
    assert bench.reviewer().replay().complete
    assert not (bench.folder / "hooked").exists()


def test_a_findings_path_is_from_the_repositorys_root_however_it_was_written(bench):
    written = ["./cart.py", "b/cart.py", "$PWD/cart.py", "file://$PWD/cart.py", "/container/src/cart.py", "b/none.py"]
    answer = says([FINDING | {"file": file, "message": "See $PWD/task"} for file in written])
    bench.pulls(1).reviewer(answer.replace("'END'", "END")).replay()
    found = findings_of(bench.cell())
    assert [one["file"] for one in found] == [*["cart.py"] * 5, "b/none.py"]
    assert {one["message"] for one in found} == {"See task"}
    assert get(bench.cell() / "details.json")["findings"]["4"]["code"].endswith("\n+changed 20")
