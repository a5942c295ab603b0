"""`import history --threads`."""

import shutil

import pytest
from batches import write_table
from conftest import BIN, execute
from repositories import SUBMODULE, Bench, Repository, comment, edited, git, link, snapshot

import samepoint
from samepoint.errors import Refusal
from samepoint.importers.history.praise import is_only_praise


@pytest.fixture
def bench(tmp_path):
    return Bench(tmp_path)


@pytest.fixture
def shop(bench):
    return bench.repository


def texts(bench):
    return [row["comment"] for row in bench.comments]


def test_a_change_starts_at_the_merge_base_however_far_the_base_has_moved(bench, shop):
    reviewed, later = shop.commit({"cart.py": edited(20)}, shop.root), shop.commit({"tax.py": "rate\n"}, shop.root)
    bench.load([comment("pr1", reviewed, later, title="Round the total")])
    trees = {"before": shop.tree(shop.root), "after": shop.tree(reviewed)}
    assert bench.changes == {"pr1": {"commit": reviewed, "base": later, "title": "Round the total", **trees}}


def test_what_a_branch_merged_from_its_base_is_no_part_of_its_change(bench, shop):
    own, later = shop.commit({"cart.py": edited(20)}, shop.root), shop.commit({"tax.py": "rate\n"}, shop.root)
    bench.load([comment("pr1", shop.commit({"tax.py": "rate\n"}, own, later), later)])
    assert bench.changes["pr1"]["before"] == shop.tree(later)


def test_the_commit_with_most_comments_is_chosen_and_the_other_comments_are_counted(bench, shop):
    first = shop.commit({"cart.py": edited(20)}, shop.root)
    second = shop.commit({"cart.py": edited(20, 30)}, first)
    places = [(first, "Too early"), (second, "Why a float?"), (second[:9].upper(), "Name this")]
    said = bench.load([comment("pr1", commit, shop.root, text) for commit, text in places])
    assert (bench.changes["pr1"]["commit"], texts(bench)) == (second, ["Why a float?", "Name this"])
    assert "comments on other commits: 1" in said and "Too early" in said


def test_a_tie_goes_to_the_earlier_commit_and_praise_does_not_break_it(bench, shop):
    first = shop.commit({"cart.py": edited(20)}, shop.root)
    second = shop.commit({"cart.py": edited(20, 30)}, first)
    places = [(second, "Name this"), (second, "Nice!"), (first, "Why a float?")]
    said = bench.load([comment("pr1", commit, shop.root, text) for commit, text in places])
    assert texts(bench) == ["Why a float?"]
    assert "only thanks or praise: 1" in said


def test_a_row_with_no_comment_is_a_pull_request_but_one_with_only_praise_is_none(bench, shop):
    commit = shop.commit({"cart.py": edited(20)}, shop.root)
    said = bench.load(
        [{"task": "clean", "commit": commit, "base": shop.root}, comment("praised", commit, shop.root, "LGTM")]
    )
    assert (list(bench.changes), bench.threads("clean")) == (["clean"], [])
    assert "pull requests with no comment to catch: 1" in said


@pytest.mark.parametrize(
    "text",
    ["Nice", "LGTM!", "Thanks for fixing this.", "Good catch, thank you", "👍🏽", ":+1:", "+1", "Looks good to me :)"],
)
def test_thanks_and_praise_are_known(text):
    assert is_only_praise(text)


@pytest.mark.parametrize(
    "text",
    [
        "Nice, but this leaks the handle",
        "Test this, thanks",
        "Is this good?",
        "Not good",
        "This is so much work",
        "size +1",
        "Thanks! `None` here",
        "A test would be nice",
        "👎",
        "很好，但是会死锁",  # noqa: RUF001
        "",
    ],
)
def test_a_comment_that_may_ask_for_something_is_no_praise(text):
    assert not is_only_praise(text)


def test_a_pull_request_that_cannot_be_replayed_is_named_with_the_cause(bench, shop):
    commit, stranger = shop.commit({"cart.py": edited(20)}, shop.root), shop.commit({"other.py": "x\n"})
    pulls = {"good": (commit, shop.root), "lost": ("f" * 40, shop.root), "in": (commit, commit)}
    said = bench.load([comment(task, *pair) for task, pair in (pulls | {"apart": (stranger, commit)}).items()])
    assert list(bench.changes) == ["good"]
    assert "cannot be had: lost" in said
    assert "already holds it: in" in said
    assert "no history with their base: apart" in said


def test_a_force_pushed_commit_is_fetched_from_the_origin_and_the_clone_stays_as_it_was(bench, shop, tmp_path):
    reviewed = shop.commit({"cart.py": edited(20)}, shop.root, branch="fix")
    shop.commit({"cart.py": edited(21)}, shop.root, branch="fix")
    clone = shop.clone(tmp_path / "a clone: mine")
    before = snapshot(clone)
    assert reviewed not in git(clone, "cat-file", "--batch-all-objects", "--batch-check")
    bench.load([comment("pr1", reviewed, shop.root), comment("lost", "f" * 40, shop.root)], clone=clone)
    assert {task: change["after"] for task, change in bench.changes.items()} == {"pr1": shop.tree(reviewed)}
    assert snapshot(clone) == before


def test_the_variables_of_a_hook_do_not_lead_to_another_repository(bench, shop, tmp_path, monkeypatch):
    monkeypatch.setenv("GIT_DIR", str(Repository(tmp_path / "other").path / ".git"))
    assert list(bench.pulls(1).changes) == ["pr1"]


def test_each_row_can_name_a_clone_of_its_own(bench, shop, tmp_path):
    other = Repository(tmp_path / "other")
    ours, theirs = shop.commit({"cart.py": edited(20)}, shop.root), other.commit({"cart.py": edited(19)}, other.root)
    bench.load([comment("ours", ours, shop.root), comment("theirs", theirs, other.root, clone=other.path)])
    assert bench.changes["theirs"]["after"] == other.tree(theirs)
    assert bench.reviewer().replay().finished == 2


def test_a_comment_gets_the_code_under_it_only_where_that_is_text_of_the_repository(bench, shop, tmp_path):
    (tmp_path / "outside").write_text("private\n")
    files = {"cart.py": edited(1), "é 1.py": "accent\n", "logo.png": b"\x89\0\n", "vendor": SUBMODULE}
    commit = shop.commit(files | {"out": link(str(tmp_path / "outside"))}, shop.root)
    bench.load([comment("pr1", commit, shop.root, f"On {name}", file=name, line=1) for name in [*files, "out"]])
    code = {thread["file"]: thread.get("diff_hunk", "").rpartition("\n")[2] for thread in bench.threads("pr1")}
    assert code == {
        "cart.py": "+changed 1",
        "é 1.py": "+accent",
        "logo.png": "",
        "vendor": "",
        "out": f"+{tmp_path / 'outside'}",
    }


def test_comments_on_files_that_their_commit_lacks_raise_a_doubt(bench, shop):
    commit = shop.commit({"cart.py": edited(20)}, shop.root)
    said = bench.load([comment(f"pr{number}", commit, shop.root, file="src/till.py") for number in range(6)])
    assert "is not in the commit that they name, as for src/till.py in pr0" in said


def test_a_file_that_many_pull_requests_have_is_stored_once(bench):
    bench.pulls(1).pulls(2)
    (index,) = bench.root.glob("_eval/trees/pack/*.idx")
    objects = git(bench.repository.path, "show-index", given=index.read_bytes()).splitlines()
    assert len(objects) == 4 + 2 + 3  # the trees, the versions of cart.py, and each one's own file


@pytest.fixture
def varied(bench, shop):
    commit = shop.commit({"cart.py": edited(20)}, shop.root)
    rows = [
        comment("pr1", commit, shop.root, '=SUM(a)\tis "wrong"\nhere', start_line=18, severity="High"),
        comment("pr1", commit, shop.root, "The file is too long", line="", title="-1 from the café"),
        {"task": "pr2", "commit": commit, "base": shop.root, "date": "2026-11-10"},
    ]
    bench.load(rows)
    return bench


def test_importing_its_own_comments_changes_nothing_and_needs_no_clone(varied):
    shutil.rmtree(varied.repository.path)
    before = snapshot(varied.root)
    samepoint.import_history(threads=varied.root / "_eval/comments.tsv", out=varied.root)
    assert snapshot(varied.root) == before


def test_the_table_of_comments_has_a_further_column_only_for_an_attribute_that_was_given(varied):
    assert list(varied.comments[0])[-2:] == ["date", "severity"]


def test_a_person_can_strike_out_one_comment_and_add_another_with_no_hashes(varied):
    kept, _, clean = varied.comments
    path = write_table(varied.root / "_eval/comments.tsv", [kept, clean, {"task": "pr1", "comment": "Add a test"}])
    typed = path.read_bytes()
    samepoint.import_history(threads=path, out=varied.root)
    assert [thread["comment"] for thread in varied.threads("pr1")] == ['=SUM(a)\tis "wrong"\nhere', "Add a test"]
    assert varied.threads("pr1")[0]["id"] == kept["id"]
    assert [copy.read_bytes() for copy in varied.root.glob("_eval/earlier_comments/*")] == [typed]


def test_add_keeps_the_pull_requests_that_the_batch_has(bench):
    first, second = bench.pulls(2).rows
    bench.load([first])
    assert list(bench.changes) == ["pr1"]
    bench.load([second], add=True)
    assert [row["task"] for row in bench.comments] == ["pr1", "pr2"]


@pytest.mark.parametrize(
    "mistake, cause",
    [
        ({"commit": "--all"}, "Give a commit's hash"),
        ({"base": "main"}, "Give a commit's hash"),
        ({"base": "f" * 40}, "has another base"),
    ],
)
def test_a_mistake_in_the_table_is_refused_and_makes_no_batch(bench, shop, mistake, cause):
    row = comment("pr1", shop.commit({"cart.py": edited(20)}, shop.root), shop.root)
    with pytest.raises(Refusal, match=cause):
        bench.load([row, row | {"comment": "Another"} | mistake])
    assert not bench.root.exists()


@pytest.mark.parametrize(
    "clone, cause",
    [
        ("reviewers", "is no git repository"),
        ("absent", "is no git repository"),
        ("threads.tsv", "is no git repository"),
        ("shallow", "is a shallow clone, with no merge base for pr2.*--unshallow"),
        (None, "Give a clone with --clone"),
    ],
)
def test_a_clone_that_cannot_serve_gets_one_line_and_leaves_the_batch_as_it_was(bench, shop, tmp_path, clone, cause):
    before = snapshot(bench.pulls(1).root)
    row = comment("pr2", shop.commit({"a": "1"}, shop.root), shop.commit({"b": "2"}, shop.root, branch="main"))
    shop.clone(tmp_path / "shallow", "--depth=1", "--no-single-branch")
    with pytest.raises(Refusal, match=rf"\A.*{cause}.*\Z"):
        bench.load([row], clone=clone and tmp_path / clone)
    assert snapshot(bench.root) == before


def test_a_shallow_clone_stays_as_it_was_when_a_commit_is_fetched(bench, shop, tmp_path):
    tip = shop.commit({"tax.py": "rate\n"}, shop.root, branch="main")
    clone = shop.clone(tmp_path / "shallow", "--depth=1")
    before = snapshot(clone)
    bench.load([comment("pr1", shop.commit({"cart.py": edited(20)}, tip), tip)], clone=clone)
    assert bench.changes["pr1"]["before"] == shop.tree(tip)
    assert snapshot(clone) == before


def test_the_command_says_in_one_line_that_git_is_missing(bench, shop, monkeypatch):
    before = snapshot(bench.pulls(1).root)
    monkeypatch.setenv("PATH", str(bench.here))
    words = ["--threads", bench.folder / "threads.tsv", "--clone", shop.path, "--out", bench.root]
    done = execute([BIN / "samepoint", "import", "history", *words], code=2)
    assert done.text.splitlines() == ["samepoint: git: no such program on PATH. Install git 2.30 or later."]
    assert snapshot(bench.root) == before
