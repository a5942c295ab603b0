"""Fetching a repository, through the real client, from a scripted GitHub on loopback."""

import datetime
import os
import re
import signal
import subprocess
import time

import pytest
from batches import get
from conftest import BIN, ROOT, execute, wait_until
from github import REPO, SOURCE, TOKEN, GitHub, busy_repository
from hypothesis import given
from hypothesis import strategies as st

import samepoint
from samepoint import Refusal
from samepoint.importers.github import client
from samepoint.importers.github.records import Place
from samepoint.importers.hunks import later_diffs

WORDS = ["github", "--repo", REPO, "--since", "2026-11-01"]


@pytest.fixture
def fetch(load):
    return lambda *words: load(*WORDS, *words)


def contents(root):
    return {path: path.read_bytes() for path in root.rglob("*") if path.is_file()}


def details(batch, cells="*"):
    paths = sorted(batch.root.glob(f"{cells}/details.json"))
    return [known for path in paths for known in get(path)["findings"].values()]


def test_the_readmes_commands_for_a_repository(github, provider, tmp_path):
    busy_repository(github, 9)
    block = re.search(r"```sh\n([^`]*import github --repo[^`]*)```", (ROOT / "README.md").read_text())[1]
    env = os.environ | {"PATH": f"{BIN}:{os.environ['PATH']}", "ANTHROPIC_BASE_URL": provider.url}
    env["XDG_CACHE_HOME"] = str(tmp_path / "cache")
    block = block.replace("OWNER/REPO", REPO).replace("samepoint audit bots", "samepoint audit bots --sheet sheet.tsv")
    execute(["bash", "-ec", re.sub(r"(?m)^export GH_TOKEN.*\n", "", block)], cwd=tmp_path, env=env)
    rows = get(tmp_path / "bots/_judged/summary.json")["audit"]["rows"]
    assert [(row["arm"], row["useful_share"]) for row in rows] == [("sharp[bot]", 1), ("noisy[bot]", 0)]
    assert any("+mended" in prompt and "@reviewer Mended. @reviewer missed" in prompt for prompt in provider.prompts)
    assert not any(TOKEN.encode() in content for content in contents(tmp_path).values())


def test_only_what_was_merged_in_those_days_is_fetched_and_only_once(fetch, github, load):
    busy_repository(github, 105)
    for number, merged in ((200, "2026-10-31"), (201, None), (202, "2026-11-11")):
        github.pull(number, merged=merged).comment("sharp[bot]", "Outside the days.")
    for _ in range(101):
        github.pulls[1].remark("dana", "A long conversation.")
    batch = fetch("--until", "2026-11-10")
    assert len(github.take()) == 3 + 105 * 5 + 1 and "105 pull requests" in load.said
    before = contents(batch.root)
    fetch("--until", "2026-11-10")
    assert len(github.take()) == 3 and contents(batch.root) == before
    fetch()
    assert len(github.take()) == 3 + 5 and "Fetched 1 pull request. 105 more were saved" in load.said


def test_a_refresh_brings_later_reactions_and_goes_on_after_a_stop(fetch, github):
    busy_repository(github, 12)
    fetch()
    for pull in github.pulls.values():
        pull.records[1]["reactions"]["-1"] = 5
    assert {known["rating"] for known in details(fetch(), "*sharp*")} == {"useful"}
    github.script = lambda path, _: "/12/" in path and (401, "Bad credentials")
    with pytest.raises(Refusal, match="Check the token in GH_TOKEN"):
        fetch("--refresh")
    github.script, github.requests = lambda *_: None, []
    assert {known["rating"] for known in details(fetch("--refresh"), "*sharp*")} == {"not useful"}
    assert len(github.take()) <= 1 + 4 * 3 + 3
    fetch("--refresh")
    assert len(github.take()) == 1 + 12 * 3


def test_errors_are_retried_and_a_rate_limit_holds_back_every_request(fetch, github, capsys):
    busy_repository(github, 8)
    github.latency, times = 0.05, []

    def script(_, number):
        times.append(time.time())
        spent = {"x-ratelimit-remaining": 0, "x-ratelimit-reset": time.time()}
        faults = {3: (502, "Bad gateway"), 9: (403, "Spent", spent), 30: (429, "Slow down", {"retry-after": 0})}
        return faults.get(number)

    github.script = script
    assert len(details(fetch())) == 16
    assert "Waiting until" in capsys.readouterr().err and times[8 + 8] >= times[8] + 1


@pytest.mark.parametrize("signal_number", [signal.SIGKILL, signal.SIGINT])
def test_a_stop_costs_nothing(fetch, github, tmp_path, signal_number):
    busy_repository(github, 30)
    github.latency = 0.03
    command = [BIN / "samepoint", "import", *WORDS, "--out", tmp_path / "out"]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as process:
        wait_until(lambda: len(github.requests) > 50)
        process.send_signal(signal_number)
        assert "Traceback" not in process.stderr.read() and process.wait() != 0
    assert all("later_diff" in known for known in details(fetch())) and len(github.requests) <= 2 + 30 * 5 + 4 * 3


@pytest.mark.parametrize(
    "words, variables, refusal",
    [
        ([], {"GH_TOKEN": ""}, "Set GH_TOKEN or GITHUB_TOKEN"),
        ([], {"GH_TOKEN": "another-secret-token"}, r"Bad credentials: \w+ \[token\]. Check the token"),
        ([], {"GH_TOKEN": "two words"}, "stray character"),
        ([], {"GITHUB_API_URL": "https://me:secret@127.0.0.1"}, "not a plain address"),
        (["--repo", "example/none"], {}, "knows no such repository"),
        (["--repo", "example/../.."], {}, "Give OWNER/REPO"),
        (["--since", "1/11/2026"], {}, "is not a date"),
        (["--until", "2026-10-01"], {}, "is before"),
        (["--since", "2027-01-01"], {}, "no pull request was merged"),
    ],
)
def test_a_refusal_is_one_line_and_changes_nothing(fetch, github, monkeypatch, tmp_path, words, variables, refusal):
    busy_repository(github, 2)
    before = contents(fetch().root)
    for name, value in variables.items():
        monkeypatch.setenv(name, value)
    with pytest.raises(Refusal, match=refusal) as caught:
        fetch(*words)
    assert contents(tmp_path / "out") == before and not re.search("secret|\n", str(caught.value))


@pytest.mark.parametrize("status, header", [(301, "location"), (200, "link")])
def test_the_token_goes_to_no_other_address(fetch, github, status, header):
    with GitHub() as other:
        target = f"{other.url}/repos/{REPO}/pulls"
        github.script = lambda *_: (status, [], {header: target if status == 301 else f'<{target}>; rel="next"'})
        with pytest.raises(Refusal, match="does not get the token"):
            fetch()
    assert other.requests == []


def test_a_file_that_cannot_be_compared_makes_the_later_change_unknown(fetch, github, load):
    pull = github.pull(1)
    at_last = {"gone.py": None, "a.png": b"\0\1", "huge.sql": b"x\n" * 600_000, "closed.py": b"", "é #1/a.py": b"x\n"}
    for path, content in at_last.items():
        pull.comment("lint[bot]", f"About {path}", path=path)
        github.files[pull.first, path], github.files[pull.last, path] = SOURCE.encode(), content
    pull.comment("lint[bot]", "On the old side", side="LEFT")
    pull.comment("lint[bot]", "On the last commit", original_commit_id=pull.last)
    pull.comment("lint[bot]", "Far from the change", line=100)
    pull.review("lint[bot]", "**cart.py:21**\n* An item near it.")
    github.script = lambda path, _: "closed.py" in path and (403, "Resource not accessible")
    diffs = [known.get("later_diff") for known in details(fetch())]
    assert [diff and diff[:2] for diff in diffs] == [None, None, None, None, "@@", None, "", "", "@@"]
    assert "unknown in 1 file (HTTP 403" in load.said and sum("cart.py" in path for path in github.take()) == 2
    github.script = lambda *_: None
    assert details(fetch())[3]["later_diff"] and len(github.take()) == 3


@pytest.fixture
def hasty(monkeypatch):
    monkeypatch.setattr(client, "FIRST_BACKOFF", 0.001)
    monkeypatch.setattr(client, "A_MINUTE", 0.01)


@pytest.mark.parametrize("route", ["/reviews", "/contents/"])
def test_a_limit_that_lasts_is_waited_for_ever_longer_and_then_named(fetch, github, hasty, route):
    busy_repository(github, 1)
    times = []
    github.script = lambda path, _: route in path and not times.append(time.time()) and (403, "Secondary rate limit")
    with pytest.raises(Refusal, match="That is a rate limit"):
        fetch()
    assert len(times) == client.RATE_LIMIT_ATTEMPTS and times[-1] - times[-2] >= 0.16


@pytest.mark.parametrize(
    "route, answer",
    [
        ("/reviews", (200, {})),
        ("/reviews", (200, [1])),
        ("/contents/", (200, {})),
        ("/contents/", (200, b'{"encoding": "ba')),
        ("/contents/", (200, b"<html>", {"content-type": "text/html"})),
        ("/contents/", (200, {"encoding": "base64", "content": "*!"})),
        ("/reviews", (200, [], {f"x-ratelimit-{name}": "soon" for name in ("limit", "remaining", "reset")})),
    ],
)
def test_a_reply_of_the_wrong_shape_is_retried_and_never_saved(fetch, github, hasty, route, answer):
    busy_repository(github, 1)
    github.script = lambda path, _: route in path and answer
    with pytest.raises(Refusal, match="not as GitHub's API gives it"):
        fetch()
    assert sum(route in path for path in github.take()) == client.ATTEMPTS
    github.script = lambda *_: None
    assert "+mended" in details(fetch(), "*sharp*")[0]["later_diff"]


@pytest.mark.parametrize("hidden, words", [("/contents/", ()), ("ref=z", ("--refresh",))])
def test_a_file_that_was_not_found_is_asked_for_again(fetch, github, load, hidden, words):
    busy_repository(github, 1)
    github.script = lambda path, _: hidden in path and (404, "Not Found")
    assert "later_diff" not in details(fetch(), "*sharp*")[0]
    assert ("GH_TOKEN may read contents" in load.said) == (not words)
    github.script = lambda *_: None
    assert "+mended" in details(fetch(*words), "*sharp*")[0]["later_diff"]


def test_a_damaged_saved_file_is_fetched_again_and_a_later_version_is_refused(fetch, github):
    busy_repository(github, 2)
    path = fetch().root / f"_eval/github/{REPO}/1.json"
    path.write_text("{")
    assert len(details(fetch())) == 4
    path.write_text(path.read_text().replace("samepoint_pull.v1", "samepoint_pull.v9"))
    with pytest.raises(Refusal, match="Upgrade samepoint"):
        fetch()


def test_a_saved_pull_request_of_the_first_version_opens(load):
    """tests/stored/pull-v1 must never be written again."""
    noisy, sharp = details(load("github", ROOT / "tests/stored/pull-v1/3.json"))
    assert (noisy["rating"], noisy["later_diff"], sharp["rating"]) == ("not useful", "", "useful")
    assert "+mended" in sharp["later_diff"]


def test_python_fetches_too(github, tmp_path):
    busy_repository(github, 2)
    address, since = f"https://github.example/{REPO.upper()}.git", datetime.date(2026, 11, 1)
    assert "4 findings" in samepoint.import_github(repo=address, since=since, out=tmp_path / "bots")[0]


LINES = st.lists(st.sampled_from("abcdefgh"), min_size=1, max_size=30)


@given(LINES, LINES)
def test_the_whole_later_diff_turns_the_old_file_into_the_new(old, new):
    (diff,) = later_diffs("\n".join(old), "\n".join(new), [Place("c", "f", None, None)])
    patched, at = [], 0
    for line in diff.splitlines():
        if start := re.match(r"@@ -(\d+)", line):
            patched, at = patched + old[at : int(start[1]) - 1], int(start[1]) - 1
        else:
            assert line[0] == "+" or old[at] == line[1:]
            patched, at = patched + [line[1:]] * (line[0] != "-"), at + (line[0] != "+")
    assert patched + old[at:] == new
