"""The installed package, outside the checkout, following the docs. Its dependencies are borrowed from here."""

import os
import re
import shutil
import sys
import sysconfig

import pytest
from batches import get
from conftest import ROOT, execute

# Stands in for the person at the browser: it marks nothing in any review, or finds all wrong, then presses Ctrl-C.
LABELLER = """\
import json, os, re, signal, sys, urllib.request
try:
    fetch = urllib.request.build_opener(urllib.request.ProxyHandler({})).open
    page = json.loads(re.search('application/json">(.*)</script>', fetch(sys.argv[1]).read().decode())[1])
    ids = [id for item in page["items"] for id in item["ids"]]
    said = "wrong" if page["items"][0]["kind"] == "finding" else "not same"
    changes = [{"id": id, "was": {"label": None, "note": ""}, "now": {"label": said, "note": ""}} for id in ids]
    headers = {"Content-Type": "application/json"}
    fetch(urllib.request.Request(sys.argv[1] + "answers", json.dumps(changes).encode(), headers))
finally:
    os.kill(os.getppid(), signal.SIGINT)
"""


@pytest.fixture
def source(tmp_path):
    return shutil.copytree(
        ROOT, tmp_path / "source", ignore=shutil.ignore_patterns(".*", "__pycache__", "demo", "tests")
    )


def install(package, source):
    """Returns the new environment's commands."""
    home = source.with_name("an env")
    execute([sys.executable, "-m", "venv", "--without-pip", home])
    execute(
        [sys.executable, *"-m pip --python".split(), home / "bin/python", "install", "--quiet", "--no-deps", package]
    )
    shutil.rmtree(source)
    (next(home.glob("lib/*/site-packages")) / "borrowed.pth").write_text(sysconfig.get_path("purelib"))
    return home / "bin"


def blocks(page, language):
    return "".join(re.findall(rf"```{language}\n(.*?)```", (ROOT / page).read_text(), re.DOTALL))


def test_the_tutorial_works_from_a_wheel_in_an_empty_directory(source, tmp_path):
    execute([sys.executable, "-m", "pip", "wheel", "--quiet", "--no-deps", "--wheel-dir", tmp_path, source])
    commands, empty, labeller = install(next(tmp_path.glob("*.whl")), source), tmp_path / "empty", tmp_path / "labeller"
    empty.mkdir()
    labeller.write_text(f"#!{sys.executable}\n{LABELLER}")
    labeller.chmod(0o755)
    env = os.environ | {
        "PATH": f"{commands}:{os.environ['PATH']}",
        "BROWSER": str(labeller),
        "XDG_CACHE_HOME": str(tmp_path),
    }
    screen = execute(["bash", "-ec", blocks("docs/tutorial.md", "sh")], cwd=empty, env=env).stdout
    assert re.search(r"alder +1\u20133", screen) and "exit 3" in screen
    assert get(empty / "bots/_judged/summary.json")["ranking"]["basis"] == "labels"
    assert get(empty / "bots/_judged/summary.json")["audit"]["basis"] == "audit"
    assert get(empty / "releases/_judged/summary.json")["calls"] == 0


def test_the_package_installs_from_a_git_url(small, source, tmp_path):
    for words in ("init --quiet", "add .", "-c user.name=test -c user.email=test@example.com commit --quiet -m test"):
        execute(["git", *words.split()], cwd=source)
    commands = install(f"git+{source.as_uri()}", source)
    execute(
        [commands / "samepoint", *"-j2 --config batch=batch judge=local/words cache_dir=cache".split()], cwd=tmp_path
    )
    assert small.summary["calls"] == 4 and list(commands.parent.glob("**/_pipeline/profiles/slurm/config.yaml"))


def test_the_python_page_runs(tmp_path):
    for path in (ROOT / "examples/bots").rglob("*.csv"):
        shutil.copy(path, tmp_path)
    env = os.environ | {"XDG_CACHE_HOME": str(tmp_path)}
    assert (
        "alder leads"
        in execute([sys.executable, "-c", blocks("docs/reference/python.md", "python")], cwd=tmp_path, env=env).stdout
    )
