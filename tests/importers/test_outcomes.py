"""What may score 0, and that nothing a bot posted goes in silence. Every text here is invented."""

import random
import re

import pytest
from batches import get, write_table
from github import PullRequest

from samepoint.batch.marker import Habits
from samepoint.errors import Refusal
from samepoint.importers.github.records import Activity
from samepoint.importers.github.reviews import sort_into_reviews
from samepoint.importers.imported import Imported
from samepoint.importers.outcomes import is_all_clear
from samepoint.storage.tabular import Reading

NOTICES = [
    "### Bad settings\n\n`.github/helper.yml` line 14: `paths` must be a list.",
    "This branch has conflicts with `main_line`. Resolve them first.",
    "Helper was unable to review this pull request because its requester has no quota left.",
    "Helper wasn't able to review any files in this change.",
    "Helper encountered an error. You can ask for a new review.",
    "> [!WARNING]\n> ## Review limit reached\n>\n> `@dana` has used this hour's reviews. The next is in 12 minutes.",
    "> [!IMPORTANT]\n> ## Review skipped\n>\n> Drafts are off. Change that in `.helper.yaml`.",
    "You've used all of your usage limits for code reviews. See your [dashboard](https://example.org).",
    "Helper Review: Something went wrong. Try again later by commenting `@helper review`.",
    "To use Helper here, [make an account](https://example.org).",
    "<h3>Lintbot couldn't run - usage limit reached</h3>",
    "This PR is too large for Helper to review.",
    "Too many files changed for review (412 files, 100 file limit).",
    "Your trial has ended. Reactivate it to go on.",
    "**Reviews are paused for this user.**",
    "Sorry @dana, your pull request is larger than the review limit of 90,000 characters",
    "**Helper skipped reviewing this pull request.** It would cost too much.",
    "The review did not run because the chosen model is gone.",
    "I don't review pull requests that bots have opened.",
    "No reviewable files.",
    "Helper is reviewing your PR.",
    "The analysis timed out after 10 minutes.",
    "We are over capacity, so there is no review this time.",
    "This workspace is out of credits.",
    "Helper could not generate any comments, because of an outage.",
    "Daily quota exhausted.",
    "## Overview\n\nHelper reviewed 0 out of 9 files and generated no comments.",
    "Too many files changed. (`412 files found`, `100 file limit`)",
    "Preparing review...",
    "Prompt is too long",
]
ALMOST_CLEAR = [
    "<!-- generated: rate limited by helper -->\n\n## Walkthrough\n\nA cart is added to `cart.py`.",
    "No issues found, because nothing could be checked out.",
    "The review crashed.\n\nIssues found: 0",
    "Our owls are asleep today. No issues found.",
    "No issues found. The model timed out.",
    "No issues found so far.",
    "No issues found. Heute wurde hier gar nichts geprüft.",
    "No issues found. <sub>Files reviewed: 0 of 14</sub>",
    "> [!CAUTION]\n> The review failed.\n\nNo issues found.",
    "## Security\n\nNo issues found.\n\n## Logic\n\nThe prices are summed as floats.",
    "## Logic\n\n`total()` sums the prices as floats.\n\n## Security\n\nNo issues found.",
    "No comments were posted.",
    "LGTM, but the lock leaks.",
    "Looks good.\n\nYou should free the lock.",
    "No security issues found.",
    "> LGTM\n\nThanks!",
    "| Review | Running |\n|--|--|\n\nNo issues found.",
    "- [x] Read the diff\n- [ ] Post the review\n\nNo issues found.",
    "## Overview\n\nA cart is added.",
    "Our provider is having an incident.\n\nNo issues found.",
    "The discount is applied twice on a refresh.\n\nNo issues found.",
    "服务暂时不可用\n\n**Actionable comments posted: 0**",
    "**Actionable comments posted: 0**\n\nThe discount is applied twice on a refresh.",
    "**Actionable comments posted: 0**\n\n<details><summary>Review failed</summary>\n\nNo model.\n</details>",
    "**Actionable comments posted: 0**\n\n<details><summary>Nitpick comments (1)</summary>\n\nVague.\n</details>",
    "## Overview\n\nThe analysis could not start.\n\n**Actionable comments posted: 0**",
    "No issues found.\n\n<sub>The key is blank, so this is a dry run.</sub>",
    "No issues found.\n\n> [!WARNING]\n> Rate limit exceeded.",
    "> Kontingent für diesen Monat aufgebraucht.\n\nNo issues found.",
    "**Actionable comments posted: 0**\n\n<details><summary>Details</summary>\n\nYou have no seat.\n</details>",
    "| Logic | ⏳ |\n|--|--|\n\nIssues found: 0",
    "## Overview\n\nA cart is added.\n\n## Bugs\n\nThe prices are summed as floats.\n\n## Security\n\nNo issues found.",
    "No issues found.\n\n```\nError: 529\n```",
    "Actionable comments posted: 0\n\n<details><summary>Details</summary>\n\nOur owls flew off with it.\n</details>",
    "## Overview\n\nThe service is down for maintenance.\n\n## Result\n\nNo issues found.",
    "Helper reviewed 3 of 250 changed files and found no issues.\n\nThe size limit was reached.",
    "No issues found.\n\n`upstream sent no reply`",
]
ALL_CLEARS = [
    "LGTM",
    "No issues found.",
    "**Actionable comments posted: 0**",
    "✅ Helper reviewed your changes and found no bugs!",
    "Helper Review: Didn't find any major issues. Keep it up!",
    "**No issues found** across 3 files",
    "3 files reviewed, no comments",
    "### Code review\n\nNo issues found. Checked for bugs and style.",
    "Hey @dana - I've reviewed your changes and they look great!",
    "## Code Review\n\nThis pull request adds error handling. I have no feedback to provide.",
    "## Overview\n\nRetries fail less.\n\nHelper reviewed 3 out of 3 changed files and generated no new comments.",
    "No actionable comments were generated in the recent review. 🎉\n\n<details>\n\n- [ ] Retry\n\n</details>",
    "No actionable comments were generated.\n\n## Walkthrough\n\nA retry limit is added, but only for errors.",
    "## Overview\n\nA cart and a tax table are added.\n\nNo issues found.\n\n<sub>Reply with your feedback.</sub>",
    "<sub>5 files reviewed, no comments</sub>\n\n<sub>[Edit the review settings](https://example.org)</sub>",
    "> [!WARNING]\n> ## Rate limit exceeded\n>\n> Please wait.\n\nNo issues found.\n\nGenerated with Helper Code",
    "**Actionable comments posted: 0**\n\n<details><summary>Files skipped (1)</summary>\n\n* `a.lock`\n</details>",
    "> [!TIP]\n> Looks good to me! 👍",
    "I reviewed all 6 changed files and found no issues.",
    "Helper reviewed 3 of 3 files and found no issues.\n\nYour trial ends in a week.",
    "Helper reviewed 2 of 3 files and found no issues.\n\n<details><summary>Files skipped</summary>a.lock</details>",
    "No issues found.\n\n**Commit:** `fe12ab9`\n\n## Walkthrough\n\n```mermaid\ngraph TD\n```",
    "## Walkthrough\n\nA cart is added.\n\n## Changes\n\nThe tax moves to a table.\n\nNo issues found.",
]
BANNER = "> [!NOTE]\n> ## Reviews paused\n>\n> The branch is too busy, so new commits wait.\n\n"


@pytest.mark.parametrize("text", NOTICES + ALMOST_CLEAR + ALL_CLEARS)
def test_only_an_explicit_all_clear_is_one_and_a_banner_changes_nothing(text):
    assert is_all_clear(text) == is_all_clear(BANNER + text) == (text in ALL_CLEARS)


def sorted_out(pulls, tmp_path, **habits):
    activity = Activity(Imported("github", Reading(), tmp_path, Habits(**habits), {}, adds=False))
    for record in (record for pull in pulls for record in pull.records):
        activity.add(record, "records", "task")
    sort_into_reviews(activity)
    return activity.imported


@pytest.mark.parametrize("is_on_the_code", [True, False])
def test_no_notice_scores_0(tmp_path, is_on_the_code):
    pulls = [PullRequest(number) for number in range(len(NOTICES) + 1)]
    (pulls[0].comment if is_on_the_code else pulls[0].review)("helper[bot]", "`a.py:3`: It drifts.")
    for pull, notice in zip(pulls[1:], NOTICES, strict=True):
        pull.review("helper[bot]", notice)
    imported = sorted_out(pulls, tmp_path, silence_is_a_review=True)
    assert [review.task[-2:] for review in imported.reviews] == ["#0"] and len(imported.unfinished) == len(NOTICES)


@pytest.mark.parametrize("remark, is_measured", [(None, True), ("Our owls are asleep.", False), ("LGTM", True)])
def test_an_empty_review_does_not_outweigh_what_the_bot_wrote_beside_it(tmp_path, remark, is_measured):
    pulls = [PullRequest(0), PullRequest(1)]
    pulls[0].comment("helper[bot]", "It drifts.")
    pulls[1].review("helper[bot]")
    if remark:
        pulls[1].remark("helper[bot]", remark)
    assert bool(sorted_out(pulls, tmp_path).unfinished) != is_measured


@pytest.mark.parametrize("post", [PullRequest.remark, PullRequest.review])
@pytest.mark.parametrize("all_clear", ["No issues found.", "**Actionable comments posted: 0**"])
@pytest.mark.parametrize(
    "beside, is_measured",
    [
        ("The lock is never released.", False),
        ("## Summary\n\nThe lock is never released.", False),
        ("> [!CAUTION]\n> `total()` sums floats.", False),
        ("The review route returns 500 when `token` is empty.", False),
        ("<!-- walk -->\n## Walkthrough\n\nA limit is added to `total()`.", True),
        ("<details>\n<summary>📝 Walkthrough</summary>\n\nA limit is added.\n\n</details>", True),
        ("> [!NOTE]\n> ## Reviews paused", True),
        ("The review failed. Try again later.", True),
    ],
)
def test_an_all_clear_does_not_outweigh_what_may_be_a_finding(tmp_path, post, all_clear, beside, is_measured):
    pulls = [PullRequest(0), PullRequest(1)]
    pulls[0].comment("helper[bot]", "It drifts.")
    pulls[1].review("helper[bot]", all_clear)
    post(pulls[1], "helper[bot]", beside)
    assert bool(sorted_out(pulls, tmp_path).unfinished) != is_measured


@pytest.mark.parametrize(
    "text, is_measured",
    [
        *((text, True) for text in ("", "Nothing from me.", "Passt.", "This PR adds a retry limit.")),
        *((text, False) for text in ("Rate limit exceeded.", "Error: 503", "No review was made, not today.")),
        *((text, False) for text in ("Reviews are paused.", "This workspace is suspended.")),
    ],
)
def test_an_approval_scores_0_unless_it_opens_with_trouble(tmp_path, text, is_measured):
    pulls = [PullRequest(0), PullRequest(1)]
    pulls[0].comment("helper[bot]", "It drifts.")
    pulls[1].review("helper[bot]", text, state="APPROVED")
    assert bool(sorted_out(pulls, tmp_path).unfinished) != is_measured


@pytest.mark.parametrize(
    "title, findings",
    [
        *((title, 1) for title in ("Duplicate charge", "Fixed salt", "Not fixed", "Secret logs", "Unsaved changes")),
        *((title, 0) for title in ("Duplicate comments (1)", "Previously resolved issues", "Key changes", "Fixed")),
    ],
)
def test_a_findings_title_is_not_taken_for_that_of_a_section(tmp_path, title, findings):
    pulls = [PullRequest(0), PullRequest(1)]
    pulls[0].comment("helper[bot]", "It drifts.")
    pulls[1].review("helper[bot]", f"### {title}\n\n- `cart.py:12`: It runs twice.", state="APPROVED")
    assert len(sorted_out(pulls, tmp_path).reviews[1].findings) == findings


@pytest.mark.parametrize("beside, findings", [("## Walkthrough\n\nA cart.", [1, 0]), ("The lock leaks.", [1])])
def test_a_bot_that_is_never_on_the_code_is_clear_beside_its_walkthrough(tmp_path, beside, findings):
    pulls = [PullRequest(0), PullRequest(1)]
    pulls[0].review("helper[bot]", "`a.py:3`: It drifts.")
    pulls[1].review("helper[bot]", "No issues found.")
    pulls[1].remark("helper[bot]", beside)
    assert [len(review.findings) for review in sorted_out(pulls, tmp_path).reviews] == findings


PARTS = [
    "`a.py:{}`: Free it.",
    "- `b.py:{}` Nice work, though it leaks.",
    "- [ ] Read `c.py:{}`",
    "`d.py:{}`",
    "| File | Line | Change |\n|-|-|-|\n| e.py | {} | New |",
    "<details>\n<summary>Duplicate comments (1)</summary>\n\n`f.py:{}`: Again.\n\n</details>",
    "<details>\n<summary><s>The lock leaks here</s></summary>\n\n`g.py:{}`\n\nFree it now.\n\n</details>",
    "## Overview",
    "## Issues",
    "No issues found.",
]
PLACELESS = [text for text in NOTICES + ALL_CLEARS if "line 14" not in text]


def random_pull(rng, number, lines):
    """Each part of a body that names a place has a line of its own, from `lines`."""
    pull = PullRequest(number)
    if number == 0:
        pull.comment("helper[bot]", "It drifts.")
    for _ in range(rng.randrange(8)):
        login = rng.choice(["helper[bot]", "helper[bot]", "prose[bot]", "dana", "eli"])
        text = rng.choice(["", "@helper review", "`total()` drifts.", *rng.sample(PLACELESS, 2)])
        earlier = {"pull_request_review_id": rng.choice([None, *(one["id"] for one in pull.lists["pulls/reviews"])])}
        state = rng.choice(["COMMENTED", "APPROVED", "CHANGES_REQUESTED", "PENDING"])
        match rng.randrange(5):
            case 0 if login != "prose[bot]":
                pull.comment(login, text, **earlier)
            case 1:
                pull.reply({"id": 1}, login, text, **earlier)
            case 2:
                pull.review(login, text, state=state)
            case 3:
                pull.remark("build[bot]" if login == "prose[bot]" else login, text)
            case _:
                parts = [part.format(next(lines)) if "{}" in part else part for part in rng.choices(PARTS, k=4)]
                pull.review("helper[bot]", "\n\n---\n\n".join(parts))
    return pull


@pytest.mark.parametrize("seed", range(40))
def test_each_record_and_each_placed_part_is_a_finding_a_thread_or_a_named_omission(tmp_path, seed):
    rng, lines = random.Random(seed), iter(range(1000, 9000, 10))
    pulls = [random_pull(rng, number, lines) for number in range(6)]
    records = [record for pull in pulls for record in pull.records[1:]]
    parts = sum(len(re.findall(r"\b[1-8]\d\d0\b", record["body"])) for record in records)
    imported = sorted_out(pulls, tmp_path)
    findings = sum(len(review.findings) for review in imported.reviews)
    threads = sum(map(len, imported.threads_by_task().values()))
    assert findings + threads + imported.left_out.total() == len(records) + parts
    assert imported.examples.keys() == (+imported.left_out).keys()


def unfinished(load, tmp_path, *further):
    """The tasks of these rows that are not measured, beside 40 reviews with a finding on a line."""
    usual = {"message": "It leaks.", "file": "a.py", "line": 3, "success": "true", "n_findings": 1}
    usual |= dict.fromkeys(("status", "exit_code", "stop_reason", "timed_out", "findings.count"), "")
    rows = [usual | {"task": f"t{number}", "title": f"Change {number}"} for number in range(40)]
    rows += [dict.fromkeys(rows[0], "") | {"task": f"x{number}", **row} for number, row in enumerate(further)]
    batch = load("table", "--findings", write_table(tmp_path / "f.tsv", rows))
    return sorted(int(key["task"][1:]) for key in get(batch.root / "_eval/import.json")["imports"][0]["unfinished"])


def test_an_empty_row_is_unfinished_where_another_column_tells_of_a_failure(load, tmp_path):
    clean = {"success": "true", "n_findings": 0, "title": "Another change"}
    assert unfinished(load, tmp_path, clean, clean | {"success": "false"}, clean | {"n_findings": 4}) == [1, 2]


def test_a_failure_that_was_given_the_first_line_of_a_file_is_no_finding(load, tmp_path):
    assert unfinished(load, tmp_path, {"message": "Review failed: rate limit", "file": "a.py", "line": 1}) == [0]


def test_a_text_with_no_place_and_no_code_is_no_review_where_the_reviewer_gives_places(load, tmp_path):
    texts = ["Die Prüfung entfällt.", "You are #7 in line.", "`close()` is not called.", "Looks good. Safe to merge."]
    assert unfinished(load, tmp_path, *({"message": text} for text in texts)) == [0, 1]
    assert "41 findings" in load.said


@pytest.mark.parametrize(
    "told",
    [
        {"success": "FALSE"},
        {"status": "timed_out"},
        {"exit_code": "137.0"},
        {"stop_reason": "max_tokens"},
        {"timed_out": True},
    ],
)
def test_a_review_that_failed_part_way_is_unfinished(load, tmp_path, told):
    found = {"message": "It leaks.", "file": "a.py", "line": 3}
    assert unfinished(load, tmp_path, found | told, found | {"exit_code": 1}) == [0]


@pytest.mark.parametrize("column", ["n_findings", "findings.count"])
def test_a_review_with_fewer_rows_than_it_counts_is_unfinished(load, tmp_path, column):
    assert unfinished(load, tmp_path, {"message": "It leaks.", "file": "a.py", "line": 3, column: 2}) == [0]


def test_a_table_of_failed_reviews_is_refused_for_that(load, tmp_path):
    rows = [{"task": "a", "message": "It leaks.", "status": "failed"}]
    with pytest.raises(Refusal, match="every review is marked as failed"):
        load("table", "--findings", write_table(tmp_path / "f.tsv", rows))
