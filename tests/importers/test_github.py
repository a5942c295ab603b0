"""Saved comments from GitHub: whose they are, and which are findings. All the bots' texts here are invented."""

import shutil

import pytest
from batches import get, put
from conftest import ROOT
from github import PullRequest

import samepoint

PULL = "https://api.github.com/repos/example/shop/pulls/7"
BOT = "helper[bot]"


def recalls(summary):
    return {row["arm"]: row["recall"] for row in summary["rows"]}


def posted(number, login, body, line=40, **more):
    user = login and {"login": login, "type": "Bot" if login.endswith("[bot]") else "User"}
    place = {"path": "a.py", "line": line, "original_line": line}
    return {"id": number, "pull_request_url": PULL, "user": user, "body": body, **place, **more}


@pytest.fixture
def saved(load, tmp_path):
    def saved(records, *words):
        put(tmp_path / "comments.json", records)
        return load("github", tmp_path / "comments.json", *words)

    return saved


@pytest.mark.parametrize(
    "person, bot, credited",
    [
        ({"line": None, "original_commit_id": "a"}, {"line": 71, "original_commit_id": "a"}, 1),
        ({"line": None, "original_commit_id": "a"}, {"original_commit_id": "b"}, 0),
        ({"original_line": 9, "original_commit_id": "a"}, {"original_commit_id": "b"}, 1),
        ({}, {"line": 62, "original_line": 62, "start_line": 44, "original_start_line": 44}, 1),
        ({"subject_type": "file", "line": 1, "original_line": 1}, {"line": 2, "original_line": 2}, 0),
        ({"side": "LEFT"}, {"side": "RIGHT"}, 0),
    ],
)
def test_lines_are_compared_in_one_commit_and_on_one_side(judge, saved, person, bot, credited):
    assert judge(saved([posted(1, "person-a", "x") | person, posted(2, "lint[bot]", "y") | bot]))["pairs"] == credited


def test_deleted_accounts_are_not_the_author(judge, saved, load):
    author = {"number": 7, "url": PULL, "user": None}
    judge(saved([author, posted(1, None, "x"), posted(2, None, "y"), posted(3, "lint[bot]", "z")]))
    assert judge.table("cells")[0]["n_threads"] == 2 and "Deleted accounts wrote 2 comments" in load.said


def test_a_review_shows_that_a_bot_ran_and_a_limit_that_it_did_not(judge, saved):
    def review(login, body):
        return {"id": login, "pull_request_url": PULL, "user": {"login": login}, "state": "COMMENTED", "body": body}

    limit = "Rate limit exceeded. Please wait before requesting another review."
    bodies = [review("quiet[bot]", ""), review("wordy[bot]", "It leaks, at `a.py:3`."), review("tired[bot]", limit)]
    judge(saved([posted(1, "person-a", "x"), *bodies]))
    assert {cell["arm"]: cell["n_findings"] for cell in judge.table("cells")} == {"quiet[bot]": 0, "wordy[bot]": 1}


def test_a_bot_on_a_users_account_is_noticed_and_commands_are_no_threads(judge, saved, load):
    commands = ["bugbot run", "Please review again, @acme-reviewbot", "hey @lint can you look?", "/review"]
    records = [posted(1, "person-a", "/tmp is shared"), posted(2, "lint[bot]", "y"), posted(3, "acme-reviewbot", "z")]
    records += [posted(10 + number, "person-a", text) for number, text in enumerate(commands)]
    saved(records)
    assert "--bot acme-reviewbot" in load.said and "commands to a bot: 4" in load.said
    assert recalls(judge(saved(records, "--bot", "Acme-ReviewBot"))) == {"acme-reviewbot": 1, "lint[bot]": 1}


@pytest.fixture
def pulls():
    """Two pull requests with a thread each. The bot comments on the code of the first."""
    first, second = PullRequest(1), PullRequest(2)
    for pull in (first, second):
        pull.comment("eli", "[topic 1] The total drifts.")
    first.comment(BOT, "[same 1] Sum the cents as integers.")
    return first, second


@pytest.fixture
def reviews(saved, judge, pulls):
    def reviews(*words):
        judge(saved([record for pull in pulls for record in pull.records], *words))
        return {(cell["task"][-1], cell["arm"]): cell["n_findings"] for cell in judge.table("cells")}

    return reviews


@pytest.mark.parametrize("words", [(), ("--silence-is-a-review",), ("--bodies", "all")])
@pytest.mark.parametrize("post", [PullRequest.review, PullRequest.remark])
def test_a_notice_leaves_its_pull_request_unmeasured_and_named(reviews, pulls, judge, load, post, words):
    for pull in pulls:
        post(pull, BOT, "Helper could not review this pull request, since the diff is too large.")
    assert reviews(*words) == {("1", BOT): 1}
    assert judge.results.summary["missing_cells"] == [f"{BOT}/example/shop#2"]
    assert f'nor a clean review: {BOT} on example/shop#2: "Helper could not' in load.said


@pytest.mark.parametrize("remark, is_measured", [("## Walkthrough\n\nA cart.", False), ("No bugs found.", True)])
def test_beside_a_notice_a_summary_does_not_show_a_review_and_an_all_clear_does(reviews, pulls, remark, is_measured):
    pulls[1].remark(BOT, "You have reached your monthly quota.")
    pulls[1].remark(BOT, remark)
    assert (("2", BOT) in reviews()) == is_measured


def test_a_post_that_shows_nothing_is_unmeasured_even_where_silence_is_a_review(reviews, pulls, load):
    pulls[1].review(BOT, "Our owls are asleep today.")
    pulls[1].remark(BOT, "@dana It parses the header.")
    assert reviews("--silence-is-a-review") == {("1", BOT): 1} and "nor a clean review: 2" in load.said


@pytest.mark.parametrize(
    "posts, findings",
    [
        ([("APPROVED", "Ship it, captain")], 0),
        ([("CHANGES_REQUESTED", "")], None),
        ([("DISMISSED", "")], None),
        ([("APPROVED", "Review skipped. Approved so that you can go on.")], None),
        ([("COMMENTED", "No issues found."), ("COMMENTED", "The new total drifts.")], None),
        ([("COMMENTED", "The review crashed.\n\n- `bot/main.py:40` in run")], None),
        ([("CHANGES_REQUESTED", "The tax drifts."), ("APPROVED", "")], None),
        ([("COMMENTED", "Actionable comments posted: 2"), ("COMMENTED", "No issues found.")], None),
    ],
)
def test_a_reviews_state_comes_before_its_words(reviews, pulls, posts, findings):
    for state, body in posts:
        pulls[1].review(BOT, body, state=state)
    assert reviews().get(("2", BOT)) == findings


def test_a_bot_that_is_never_on_the_code_has_reviewed_only_where_it_names_a_line(reviews, pulls):
    pulls[0].review("prose[bot]", "The sum at `cart.py:4` drifts.")
    pulls[1].review("prose[bot]", "Our owls are asleep in `nest()` today.")
    assert reviews() == {("1", BOT): 1, ("1", "prose[bot]"): 1}


def test_a_count_of_more_findings_than_were_read_is_a_doubt(reviews, pulls, load):
    pulls[0].review(BOT, "Actionable comments posted: 3")
    assert reviews() == {("1", BOT): 1} and "count more findings than were read" in load.said


def test_nothing_of_a_pending_review_is_read(reviews, pulls, judge, tmp_path):
    draft = {"pull_request_review_id": pulls[0].review("fay", state="PENDING")["id"]}
    pulls[0].comment("fay", "Half a thought", **draft)
    pulls[0].reply(pulls[0].records[2], "fay", "An unsent reply", **draft)
    reviews()
    assert judge.table("cells")[0]["n_threads"] == 1
    assert not any("unsent" in path.read_text() for path in tmp_path.glob("out/*/details.json"))


def test_reviewers_that_share_a_login_are_a_doubt_until_they_are_told_apart(reviews, pulls, load):
    for name, pull in (("alder", pulls[0]), ("birch", pulls[1])):
        review = pull.review("github-actions[bot]", f"<!-- {name} -->")
        pull.comment("github-actions[bot]", f"A point on {pull.number}.", pull_request_review_id=review["id"])
    assert len(reviews()) == 3 and "[shared_login]" in load.said
    apart = {("1", BOT): 1, ("1", "alder"): 1, ("2", "birch"): 1}
    assert reviews("--reviewer", "birch=", "--reviewer", "alder=<!-- alder") == reviews() == apart
    assert "Warning" not in load.said


@pytest.mark.parametrize(
    "other, refusal",
    [
        (posted(1, "person-a", "x", pull_request_url=PULL.replace("shop", "store")), "after a repository's rename"),
        ({"number": 7, "author": {"login": "dana"}, "reviews": []}, "is from GraphQL"),
        ({"id": "C_1", "path": "a.py", "body": "x", "author": {"login": "lint"}}, "is from GraphQL"),
    ],
)
def test_records_that_would_be_misread_are_refused(saved, other, refusal):
    with pytest.raises(samepoint.Refusal, match=refusal):
        saved([posted(1, "person-a", "x"), posted(2, BOT, "y"), other])


def test_a_bot_with_only_notices_is_named(reviews, pulls, judge):
    pulls[0].remark("tired[bot]", "Review skipped: no credits.")
    reviews()
    assert judge.results.summary["missing_cells"] == ["tired[bot]/example/shop#1"]


def test_other_dates_do_not_turn_cover_notes_into_findings(reviews, pulls, saved, judge, load):
    pulls[0].comment("other[bot]", "Rename it.")
    pulls[1].review(BOT, "## Overview\n\n`cart.py` is added.\n\nHelper reviewed 2 files and found no bugs.")
    reviews()
    judge(saved(pulls[1].records))
    assert judge.table("cells")[0]["n_findings"] == 0 and "took other[bot] out of the batch" in load.said


def test_a_cover_note_is_no_finding_and_the_batch_remembers_bodies(reviews, pulls):
    for pull in pulls:
        pull.review(BOT, "## Overview\n\nA cart is added.")
    assert reviews() == {("1", BOT): 1}
    assert reviews("--bodies", "all") == reviews() == {("1", BOT): 2, ("2", BOT): 1}


def test_the_empty_review_around_a_reply_does_not_show_that_the_bot_ran(reviews, pulls):
    wrapper = pulls[1].review(BOT)
    pulls[1].reply(pulls[1].records[1], BOT, "You are welcome.", pull_request_review_id=wrapper["id"])
    assert reviews() == {("1", BOT): 1}


def test_items_keep_their_places_and_one_that_stands_on_the_code_is_not_counted_twice(reviews, pulls, judge):
    body = "**cart.py:20**\n* Sum the cents as integers.\n\n**cart.py:20**\n* The name hides a builtin."
    pulls[0].review(BOT, body)
    pulls[0].review(BOT, body)
    pulls[1].review(BOT, "1. `cart.py:23`: Use cents.")
    pulls[1].remark(BOT, "1. `cart.py:19-21`: [same 1] Floats drift.")
    assert reviews() == {("1", BOT): 2, ("2", BOT): 2}
    assert [pair["finding_text"][:10] for pair in judge.table("pairs")] == ["[same 1] S", "[same 1] F"]


def test_a_bots_own_pull_request_is_not_measured(saved, judge, pulls):
    own = PullRequest(3, author=BOT)
    own.comment("eli", "Why this?")
    judge(saved([*pulls[0].records, *pulls[1].records, *own.records], "--silence-is-a-review"))
    assert [cell["task"][-1] for cell in judge.table("cells")] == ["1", "2"]


@pytest.mark.parametrize("with_ids", [True, False])
def test_an_account_is_one_arm_whatever_its_logins(saved, judge, with_ids):
    first, second = PullRequest(1), PullRequest(2)
    review = first.review("copilot-reviewer[bot]", "An overview.", user_id=7)
    first.comment("Copilot", "Use cents.", user_id=7, pull_request_review_id=review["id"])
    second.review("copilot-reviewer[bot]", user_id=7)
    for record in () if with_ids else (*first.records, *second.records):
        del record["user"]["id"]
    judge(saved([*first.records, *second.records]))
    assert [(cell["arm"], cell["n_findings"]) for cell in judge.table("cells")] == [("Copilot", 1), ("Copilot", 0)]


def test_an_agent_with_the_reviewers_login_is_another_account(reviews, pulls):
    pulls[0].own["user"] |= {"login": "Copilot", "id": 99}
    for pull in pulls:
        pull.comment("Copilot", "By the agent.", user_id=99)
        pull.comment("Copilot", "By the reviewer.", user_id=7)
    assert reviews() == {("1", BOT): 1, ("1", "Copilot"): 1, ("2", "Copilot"): 1, ("2", "Copilot (99)"): 1}


@pytest.mark.parametrize(
    "text, is_a_thread",
    [
        ("@claude is right that this leaks", True),
        ("@helper's point stands", True),
        ("@helper missed the lock here", True),
        ("@claude is this safe?", False),
        ("@helper proceed", False),
    ],
)
def test_speaking_of_a_bot_is_no_command(reviews, pulls, judge, text, is_a_thread):
    pulls[0].comment("eli", text)
    reviews()
    assert judge.table("cells")[0]["n_threads"] == 1 + is_a_thread


def test_reactions_and_peoples_replies_follow_a_finding(saved, judge):
    pull = PullRequest(1)
    for up, down in ((2, 1), (1, 1), (0, 1)):
        finding = pull.comment(BOT, f"Point {up}.", up=up, down=down)
    pull.reply(finding, "dana", "@helper No: as @other said, see @eli")
    pull.reply(finding, BOT, "Noted, and withdrawn.")
    pull.remark("other[bot]", "The build is green.")
    batch = saved(pull.records)
    judge(batch)
    ratings = {line["text"]: line["source_rating"] for line in judge.table("findings")}
    assert ratings == {"Point 2.": "useful", "Point 1.": None, "Point 0.": "not useful"}
    details = get(next(batch.root.glob("*/details.json")))["findings"]["2"]
    assert details["replies"] == ["@reviewer No: as @reviewer said, see @eli"] and "later_diff" not in details


@pytest.mark.parametrize(
    "later",
    [
        "{}\n\n✅ Addressed in commits 1a2b3c4 to 5d6e7f8",
        "{}\n\n✅ Confirmed as addressed by @dana",
        "*Resolved in [`1a2b3c4`](https://example.org/c)*\n\n{}",
        "<s>{}</s> <code>✓ Resolved</code>",
    ],
)
def test_what_a_bot_adds_later_changes_no_finding(saved, judge, later):
    pull = PullRequest(1)
    pull.comment(BOT, later.format("The lock leaks."))
    judge(saved(pull.records))
    assert [(line["text"], line["source_rating"]) for line in judge.table("findings")] == [("The lock leaks.", None)]


def test_a_batch_of_the_last_release_keeps_its_findings_labels_and_verdicts(judge, load, tmp_path):
    """tests/stored/github-v2 must never be written again: version 0.2 imported and judged it."""
    stored = ROOT / "tests/stored/github-v2"
    shutil.copytree(stored / "batch", tmp_path / "out")
    summary = judge(load("github", stored / "records.json"), scope="all", judge="local/words")
    assert [pair["label"] for pair in judge.table("pairs")] == ["related"] * 4
    assert summary["calls"] == 0 and "are one account. They stay apart" in load.said


def test_a_run_leads_with_the_audit_and_says_that_recall_reads_low(saved, judge, pulls, load):
    pulls[1].comment(BOT, "Rename it.", down=1)
    batch = saved([*pulls[0].records, *pulls[1].records])
    assert load.said.endswith("scope=all") and "samepoint audit" in load.said
    screen = judge.screen(batch, scope="all")
    assert " audit " in batch.summary["next"][0]["command"]
    assert "recall reads low" in screen
    for text in ((batch.out / name).read_text() for name in ("summary.md", "report.html")):
        assert "recall reads low" in text and text.index("Useful share") < text.index("F1 (95%")


def test_python_reads_saved_files(tmp_path, pulls):
    put(tmp_path / "saved.json", pulls[0].records)
    assert "1 finding" in samepoint.import_github(files=tmp_path / "saved.json", out=tmp_path / "out")[0]


def test_a_comment_that_has_lost_its_text_leaves_a_review_unfinished_or_is_a_doubt(reviews, pulls, load):
    pulls[0].comment(BOT, "")
    pulls[1].comment(BOT, "A point.")
    pulls[1].comment("fay", "")
    assert ("1", BOT) not in reviews() and "[unread_texts]" in load.said
