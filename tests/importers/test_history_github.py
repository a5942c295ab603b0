"""`import history --repo`, from the scripted GitHub and a repository that agrees with it."""

import pytest
from github import REPO
from repositories import SOURCE, Bench, edited, snapshot

import samepoint
from samepoint.errors import Refusal


class Hosted(Bench):
    def __init__(self, folder, github):
        super().__init__(folder)
        self.github = github

    def merged(self, number, reviewed, head=None, merge=None, base=None, **more):
        """`base` is the target branch as the pull request last saw it."""
        pull = self.github.pull(number, **more)
        pull.first, pull.last = reviewed, head or reviewed
        pull.own |= {"title": f"Change {number}", "head": {"sha": pull.last}, "merge_commit_sha": merge}
        pull.own["base"] = {"sha": base or self.repository.root}
        return pull

    def simple(self, number, **more):
        commit = self.repository.commit({"cart.py": edited(20, to=f"change {number} of")}, self.repository.root)
        return self.merged(number, commit, **more)

    def fetch(self, **options):
        options = {"clone": self.repository.path, "since": "2026-11-01", "until": "2026-11-30", **options}
        return "\n".join(samepoint.import_history(repo=REPO, out=self.root, **options))

    def column(self, name):
        return {row["comment"]: row[name] for row in self.comments}


@pytest.fixture
def hosted(tmp_path, github):
    return Hosted(tmp_path, github)


@pytest.fixture
def shop(hosted):
    return hosted.repository


@pytest.mark.parametrize("way", ["merge", "squash", "rebase", "fast-forward"])
def test_the_change_is_what_people_read_however_it_was_merged(hosted, shop, way):
    start = shop.commit({"tax.py": "rate\n"}, shop.root)
    begun = shop.commit({"notes": "first\n"}, start)
    reviewed = shop.commit({"cart.py": edited(20)}, begun)
    mended = {"notes": "first\n", "cart.py": edited(20, to="mended")}
    head = reviewed if way == "fast-forward" else shop.commit(mended, reviewed)
    main = shop.commit({"till.py": "later\n"}, start)
    merge = {
        "merge": shop.commit(mended, main, head),
        "squash": shop.commit(mended, main),
        "rebase": shop.commit(mended, shop.commit({"notes": "first\n", "cart.py": edited(20)}, main)),
        "fast-forward": head,
    }[way]
    # GitHub's own base can be older than the branch's start, so it serves only where nothing else does.
    base = start if way == "fast-forward" else shop.root
    hosted.merged(1, reviewed, head, merge, base).comment("eli", "Why a float?")
    hosted.fetch()
    (change,) = hosted.changes.values()
    assert (change["before"], change["after"], change["title"]) == (shop.tree(start), shop.tree(reviewed), "Change 1")


def test_a_commit_that_a_force_push_removed_is_fetched_once_and_then_kept(hosted, shop, tmp_path):
    reviewed = shop.commit({"cart.py": edited(20)}, shop.root, branch="fix")
    head = shop.commit({"cart.py": edited(20, to="mended")}, shop.root, branch="fix")
    merge = shop.commit({"cart.py": edited(20, to="mended")}, shop.root, head, branch="main")
    hosted.merged(1, reviewed, head, merge).comment("eli", "Why a float?")
    clone = shop.clone(tmp_path / "clone")
    before = snapshot(clone)
    hosted.fetch(clone=clone)
    assert snapshot(clone) == before
    shop.path.rename(tmp_path / "gone")
    hosted.fetch(clone=clone)
    assert [change["commit"] for change in hosted.changes.values()] == [reviewed]
    assert hosted.column("addressed") == {"Why a float?": "true"}


def test_only_peoples_own_points_on_the_new_side_are_kept_and_one_of_each_other_kind_is_shown(hosted):
    pull = hosted.simple(1)
    point = pull.comment("eli", "Why a float?")
    pull.reply(point, "fay", "I wondered too")
    pull.comment("dana", "A note to my readers")
    pull.comment("sharp[bot]", "Rename this")
    pull.comment("eli", "Neat, thanks!")
    pull.comment("eli", "Keep this line", side="LEFT")
    pull.review("eli", "Some questions below")
    said = hosted.fetch()
    assert list(hosted.column("line")) == ["Why a float?"]
    shown = ["I wondered too", "A note to my readers", "Rename this", "Neat, thanks!", "Keep this", "Some questions"]
    assert [text for text in shown if text not in said] == []


def test_a_comment_stands_at_the_lines_where_it_was_written(hosted):
    moved = {"line": 45, "start_line": 43, "original_line": 20, "original_start_line": 18}
    hosted.simple(1).comment("eli", "Why a float?", **moved)
    hosted.fetch()
    assert [(row["start_line"], row["line"]) for row in hosted.comments] == [("18", "20")]


def test_pull_requests_with_nothing_to_catch_are_counted_and_those_of_other_days_are_not(hosted):
    hosted.simple(1).comment("eli", "Why a float?")
    hosted.simple(2).comment("eli", "LGTM")
    hosted.simple(3)
    hosted.simple(4, merged="2026-10-31").comment("eli", "Too early")
    assert "pull requests with no comment to catch: 2" in hosted.fetch()
    assert hosted.column("date") == {"Why a float?": "2026-11-10"}


def test_a_comment_was_addressed_if_its_own_code_changed_before_the_merge(hosted, shop):
    other = SOURCE.replace("statement", "step")
    reviewed = shop.commit({"cart.py": edited(20, 50), "old.py": other, "spare.py": "unused\n"}, shop.root)
    fixes = {"cart.py": "added\n" + edited(50), "old.py": None, "new.py": other, "spare.py": None}
    pull = hosted.merged(1, reviewed, shop.commit(fixes, reviewed))
    pull.comment("eli", "Mended")
    pull.comment("eli", "Only moved down", line=50)
    pull.comment("eli", "Only renamed", path="old.py")
    pull.comment("eli", "Deleted", path="spare.py", line=1)
    hosted.fetch()
    expected = {"Mended": "true", "Only moved down": "false", "Only renamed": "false", "Deleted": "true"}
    assert hosted.column("addressed") == expected


def test_a_comment_says_whether_a_bot_spoke_first_where_the_times_tell(hosted):
    timed, untimed = hosted.simple(1), hosted.simple(2)
    for hour, login, text in [(1, "eli", "Before"), (2, "sharp[bot]", "Rename this"), (3, "eli", "After")]:
        timed.comment(login, text, created_at=f"2026-11-09T0{hour}:00:00Z")
    untimed.comment("sharp[bot]", "Rename that")
    untimed.comment("eli", "Some time")
    hosted.fetch()
    assert hosted.column("bot_spoke_first") == {"Before": "false", "After": "true", "Some time": ""}


def test_the_comments_of_a_fetch_come_back_from_their_table_as_they_were(hosted):
    hosted.simple(1).comment("eli", "Why a float?\n\nSee `total()`.", original_start_line=18, start_line=18)
    hosted.fetch()
    before = snapshot(hosted.root / "_eval/content"), hosted.changes
    samepoint.import_history(threads=hosted.root / "_eval/comments.tsv", out=hosted.root)
    assert (snapshot(hosted.root / "_eval/content"), hosted.changes) == before


def test_an_import_that_was_stopped_goes_on_without_fetching_a_pull_request_again(hosted, github, monkeypatch):
    def stop(*_):
        raise KeyboardInterrupt

    hosted.simple(1).comment("eli", "Why a float?")
    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr("samepoint.importers.history.building.write_reviews", stop)
        hosted.fetch()
    github.take()
    hosted.fetch()
    assert len(hosted.changes) == 1
    assert [path for path in github.take() if "/1/" in path] == []


@pytest.mark.parametrize("clone, cause", [("reviewers", "is no git repository"), (None, "--clone PATH")])
def test_a_wrong_clone_is_refused_before_github_is_asked(hosted, github, tmp_path, clone, cause):
    with pytest.raises(Refusal, match=cause):
        hosted.fetch(clone=clone and tmp_path / clone)
    assert (github.requests, hosted.root.exists()) == ([], False)


def test_fewer_days_raise_a_doubt_once_they_set_reviews_aside(hosted):
    for number, day in enumerate(("2026-11-05", "2026-11-25"), 1):
        hosted.simple(number, merged=day).comment("sam", "This total drifts.")
    hosted.fetch()
    hosted.reviewer().replay()
    assert "[dropped]" in hosted.fetch(since="2026-11-20")
