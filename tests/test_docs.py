"""The manual against itself and against the program."""

import re

import pytest
from conftest import ROOT

from samepoint.settings import SYNTAX

MANUAL = sorted(ROOT.glob("docs/**/*.md"))
PAGES = [*ROOT.glob("*.md"), ROOT / "examples/README.md", *MANUAL]


def prose(page):
    return re.sub(r"(?ms)^```.*?^```", "", page.read_text())


def anchors(page):
    """As GitHub makes them."""
    titles = re.findall(r"(?m)^#+ (.*)", prose(page))
    return {re.sub(r"[^\w -]", "", title.lower()).replace(" ", "-") for title in titles}


def links(page):
    for target, anchor in re.findall(r"\]\((?!https:)([^)#]*)#?([^)]*)\)", prose(page)):
        yield (page.parent / target).resolve() if target else page, anchor


@pytest.mark.parametrize("page", PAGES, ids=lambda page: str(page.relative_to(ROOT)))
def test_each_link_leads_to_a_file_and_a_heading(page):
    broken = [
        (path, anchor) for path, anchor in links(page) if not path.exists() or (anchor and anchor not in anchors(path))
    ]
    assert broken == []


def test_the_readme_leads_to_every_page():
    assert set(MANUAL) <= {path for path, _ in links(ROOT / "README.md")}


def test_the_code_names_only_pages_that_exist():
    folders = ("src", "workflow", "scripts", "profiles", "tests")
    sources = [
        path for folder in folders for kind in ("py", "smk", "yaml") for path in (ROOT / folder).rglob(f"*.{kind}")
    ]
    named = {
        name for path in [ROOT / "Snakefile", *sources] for name in re.findall(r"docs/[\w/-]+\.md", path.read_text())
    }
    assert [name for name in named if not (ROOT / name).exists()] == []


def test_the_reference_names_every_setting():
    documented = re.findall(r"(?m)^\| (`.*?) \|", (ROOT / "docs/reference/settings.md").read_text())
    assert set(SYNTAX) <= set(re.findall(r"\w+", " ".join(documented)))
