"""The kinds of thing that bots post off the code. Every text here is invented, in the shape of a real one."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from samepoint.importers.cleaning import clean
from samepoint.importers.github.bodies import placed_items
from samepoint.importers.splitting import split


def fold(title, *parts):
    content = "\n\n".join(parts)
    return f"<details>\n<summary>{title}</summary><blockquote>\n\n{content}\n\n</blockquote></details>"


def quoted(text):
    return "\n".join(f"> {line}" for line in text.split("\n"))


PROMPT = fold("🤖 Prompt for AI agents", "```\nMend a.py:10 now.\n```")
FIX = "```diff\n---\n> b.py:3\n```"
LINK = "https://github.example/o/r/blob/abc123"
INFO = "\N{INFORMATION SOURCE}\ufe0f"
BY_FILE = [
    fold("a.py (2)", "`10-12`: **Free the lock.**", PROMPT, "---", "`40`: _Style_ | _🟡 Minor_", "**A typo.**"),
    fold("web/[id].tsx: 1", "Line 7: Escape it."),
]
IN_BOLD = ["**a.py:10-12**\nFree the lock.", "**b/\u200bc.go:5**\nA typo."]
THREE = [("a.py", 10, 12, "**Free the lock.**"), ("a.py", 40, 40, "**A typo.**"), ("web/[id].tsx", 7, 7, "Escape it.")]
TWO = [("a.py", 10, 12, "Free the lock."), ("b/c.go", 5, 5, "A typo.")]
TITLED = [("a.py", 10, 12, "**Leak**\n\nFree the lock."), ("b/c.go", 5, 5, "**Word**\n\nA typo.")]
BODIES = {
    "folded by file": ("**Actionable comments posted: 1**\n\n" + fold("🧹 Nitpick comments (3)", *BY_FILE), THREE),
    "quoted": (quoted("[!CAUTION]\nSome are outside the diff.\n\n" + fold("Outside the diff: 3", *BY_FILE)), THREE),
    "with a fix": (
        fold("a.py (1)", "`3`: Free it.", fold("Proposed fix", FIX)),
        [("a.py", 3, 3, f"Free it.\n\nProposed fix\n\n{FIX}")],
    ),
    "bold places": (fold("Comments held back (2)", *IN_BOLD), TWO),
    "under a heading, in the details": (fold("Review details", "### Suppressed comments (2)", *IN_BOLD), TWO),
    "a list": ("Two things:\n\n- `a.py:10-12`: Free the lock.\n- **b/c.go:5** - A typo.\n\nThanks!", TWO),
    "numbered, with links": (
        fold(
            "<h3>Additional Comments (2)</h3>",
            f"1. `a.py`, line 10-12 ([link]({LINK}/a.py#L10-L12))\n\n   Free the lock.",
            f"2. `b/c.go`, line 5 ([link]({LINK}/b/c.go#L5))\n\n   A typo.",
        ),
        TWO,
    ),
    "permalinks": (
        f"### Helper Review\n\n{LINK}/a.py#L10-L12\n**Leak**\n\nFree the lock.\n\n---\n\n"
        f"{LINK}/b/c.go#L5\n**Word**\n\nA typo.\n\n" + fold(f"{INFO} About Helper in GitHub", "It reviews."),
        TITLED,
    ),
    "a fold each": (
        fold(
            "Missed before (2)",
            fold("**Leak**", "`a.py:10-12`", "Free the lock."),
            fold("**Word**", "`b/c.go:5`", "A typo."),
        ),
        TITLED,
    ),
    "titles, then places": (
        "**Leak**\nFile: `a.py:10-12`\n\nFree the lock.\n\n**Word**\nFile: `b/c.go:5`\n\nA typo.",
        TITLED,
    ),
    "a line each for the file and the lines": (
        "**Leak**\n**File:** `a.py`\n**Lines:** 10-12\n\nFree the lock.\n\n"
        "**Word**\n- File: b/c.go\n- Line: 5\n\nA typo.",
        TITLED,
    ),
    "after an overview and praise": (
        "### Highlights\n- `z.py:1` is neat\n\n## Overview\n\nA cart.\n\n**Issues found:**\n\n"
        "- `a.py:10-12` Free the lock.\n- `b/c.go:5` A typo.",
        TWO,
    ),
    "a table": ("| File | Line | Issue |\n|-|-|-|\n| `a.py` | 10-12 | Free the lock. |\n| b/c.go | 5 | A typo. |", TWO),
    "an overview": (
        "## Overview\n\nIt adds a cart, see `a.py:10`.\n\n- `a.py:10`: adds a lock\n\n"
        + fold("Per file", "| File | Lines | Change |\n|--|--|--|\n| a.py | 12 | New |"),
        [],
    ),
    "what the bot approved": (fold("📜 Review details", fold("🔇 Additional comments (1)", BY_FILE[0])), []),
    "what it read": (fold("📜 Review details", fold("Code graph analysis (1)", BY_FILE[1])), []),
    "repeats and prompts": (fold("♻️ Duplicate comments (2)", BY_FILE[0]) + f"\n\n{PROMPT}", []),
    "steps": ("- [x] Read `a.py:10`\n- [ ] `b.py:3`: check the totals", []),
    "kind words": ("`a.py:4`: Nice to have: a limit.", [("a.py", 4, 4, "Nice to have: a limit.")]),
    "addresses and versions": ("- Open http://localhost:8080 or example.com:443\n- Use python:3.12 at 10:30", []),
}


@pytest.mark.parametrize("name", BODIES)
def test_each_item_is_found_at_its_place(name):
    body, expected = BODIES[name]
    assert [(*item.named[:3], clean(item.text)) for item in placed_items(body) if not item.left_out_as] == expected


PARTS = ["<details>", "</details>", "<summary>a.py (1)</summary>", "`1-2`: x", "a.py:3", "```", "> ", "---", "| a |"]


@given(st.lists(st.sampled_from(PARTS + ["\n"] * 6), max_size=40).map("".join))
def test_no_body_gives_an_item_that_it_does_not_hold(body):
    items = placed_items(body)
    assert len(items) <= body.count("`1-2`") + body.count("a.py:3")
    assert all(item.text or item.left_out_as for item in items)


@pytest.mark.parametrize(
    "dressing",
    [
        "_📐 Maintainability & Code Quality_ | _🟡 Minor_ | _⚡ Quick win_",
        "**Stability** · **Major** · **Heavy lift**",
        "Category: Correctness | Severity: High | Effort: Small",
        fold(f"{INFO} Review info", "Profile: strict"),
    ],
)
def test_dressing_that_gives_a_bot_away_goes_except_in_a_batch_that_has_it(dressing):
    text = f"{dressing}\n\nThe lock leaks."
    assert clean(text) == "The lock leaks." != clean(text, edition=1)


@pytest.mark.parametrize("line", ["low | high", "`LOW` | `HIGH`", "- fixed", "Fixed in main", "*Fixed* width fails"])
def test_prose_that_looks_like_tags_or_marks_stays(line):
    assert clean(f"The lock leaks.\n\n{line}\n\nFree it.") == f"The lock leaks.\n\n{line}\n\nFree it."


@pytest.mark.parametrize(
    "rest",
    [
        "Mend these comments:\n\n- [ ] On this branch\n- [x] On a new one",
        fold("Option A: take the lock later", "So.") + "\n" + fold("Option B: use no lock at all", "Or so."),
        "There are two ways:\n\n" + fold("Take the lock much later", "So.") + fold("Use no lock at all", "Or so."),
        fold("Log", "1. opened a.py\n2. searched for the lock"),
    ],
)
def test_menus_choices_and_logs_are_not_split(rest):
    assert len(split(f"The lock leaks.\n\n{rest}", clean)) == 1 < len(split(f"The lock leaks.\n\n{rest}", clean, 1))


def test_a_fold_stays_with_its_issue():
    text = "Found 2 issues:\n\n1. A leak.\n\n" + fold("Log", "1. opened\n2. closed") + "\n\n2. A typo."
    assert split(text, clean) == ["A leak.\n\nLog\n\n1. opened\n2. closed", "A typo."]


@pytest.mark.parametrize("title", ["**Risk in {}**", "### {}", "`{}`", "{} (2)"])
def test_no_issue_spans_two_files(title):
    first, second = title.format("src/cart.py"), title.format("lock.go")
    text = f"{first}\n\n1. A vague name.\n2. Floats drift.\n\n---\n\n{second}\n\nThe lock leaks."
    expected = [f"{first}\n\nA vague name.", f"{first}\n\nFloats drift.", f"{second}\n\nThe lock leaks."]
    assert split(text, clean) == expected != split(text, clean, 2)


@pytest.mark.parametrize(
    "opening, left",
    [
        ('<img src="https://avatars.example/in/1" width="20">&nbsp; <b>Lint Bot</b>', ""),
        ("[![logo](https://lint.example/a.png)](https://lint.example) **LintBot**", ""),
        ("![High](https://lint.example/high.svg) Leak", "Leak\n\n"),
        ("![logo](https://lint.example/a.png) The total drifts here", "The total drifts here\n\n"),
    ],
)
def test_a_name_goes_with_its_avatar_and_a_title_stays(opening, left):
    assert clean(f"{opening}\n\nUse cents.") == f"{left}Use cents."
