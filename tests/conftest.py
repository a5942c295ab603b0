import contextlib
import json
import os
import shutil
import signal
import subprocess
import sys
import time
from pathlib import Path

import pytest
from batches import NEW, OLD, Batch, finding, thread, write_table
from github import TOKEN, GitHub
from hypothesis import settings
from provider import Provider

import samepoint
from samepoint.cli import import_batch
from samepoint.core.complete import run_to_the_end
from samepoint.core.run import Run
from samepoint.memory import collect_garbage_rarely
from samepoint.report.screen import summary_lines
from samepoint.settings import load_settings

ROOT = Path(__file__).resolve().parents[1]
BIN = Path(sys.executable).parent
KEY = "sk-dummy-0123456789"
LONG = "[topic 1] " + "The lock is taken twice here. " * 10 + "Release it before calling out."

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=150, database=None)
settings.load_profile("seeded")
collect_garbage_rarely()
# A shell starts a background job with SIGINT ignored, and the programs that tests interrupt would inherit that.
signal.signal(signal.SIGINT, signal.default_int_handler)
signal.signal(signal.SIGHUP, signal.SIG_DFL)  # and nohup ignores this one


@pytest.fixture(autouse=True)
def isolated(monkeypatch):
    """No test can reach a real provider with a real key."""
    for name in list(os.environ):
        if name.startswith(("ANTHROPIC", "OPENAI", "AWS", "CLOUD", "GOOGLE", "GH_", "GITHUB_", "PYTHONDONTWRITE")):
            monkeypatch.delenv(name)
    for name, value in {"ANTHROPIC_API_KEY": KEY, "OPENAI_API_KEY": KEY, "NO_PROXY": "127.0.0.1"}.items():
        monkeypatch.setenv(name, value)


@pytest.fixture
def provider():
    with Provider() as server:
        yield server


@pytest.fixture
def github(monkeypatch):
    monkeypatch.setattr("samepoint.importers.github.client.FIRST_BACKOFF", 0.002)
    with GitHub() as server:
        monkeypatch.setenv("GITHUB_API_URL", server.url)
        monkeypatch.setenv("GH_TOKEN", TOKEN)
        yield server


@pytest.fixture
def defaults(provider, tmp_path):
    return {"judge": "anthropic/claude-opus-5-5", "base_url": provider.url, "cache_dir": tmp_path / "cache"}


class Workflow:
    """Runs the real command."""

    def __init__(self, defaults):
        self.defaults = defaults

    def command(self, batch, *words, **config):
        values = {"batch": batch.root if isinstance(batch, Batch) else batch, **self.defaults, **config}
        return [BIN / "snakemake", *words, "-j8", "--config", *(f"{k}={v}" for k, v in values.items() if v is not None)]

    def __call__(self, batch, *words, code=0, **config):
        return execute(self.command(batch, *words, **config), code)

    def estimate(self, batch, **config):
        return json.loads(self(batch, "-n", json="true", **config).stdout)

    @contextlib.contextmanager
    def started(self, batch, **config):
        command = self.command(batch, **config)
        options = {"stdout": subprocess.DEVNULL, "stderr": subprocess.PIPE, "text": True, "start_new_session": True}
        with subprocess.Popen(command, cwd=ROOT, **options) as process:
            try:
                yield process
            finally:
                with contextlib.suppress(ProcessLookupError):
                    os.killpg(process.pid, signal.SIGKILL)


def execute(command, code=0, cwd=ROOT, **options):
    done = subprocess.run(command, cwd=cwd, capture_output=True, text=True, timeout=600, **options)
    done.text = done.stdout + done.stderr
    assert done.returncode == code and "Traceback" not in done.text, done.text
    done.complaint = next((line for line in done.stderr.splitlines() if line.startswith("samepoint: ")), None)
    return done


def wait_until(condition, seconds=45):
    deadline = time.monotonic() + seconds
    while not condition():
        assert time.monotonic() < deadline, "it never happened"
        time.sleep(0.02)


class Api:
    """Runs the Python API, which takes milliseconds. It returns the summary; `table` then gives the long tables."""

    def __init__(self, defaults):
        self.defaults = defaults

    def __call__(self, batch, **config):
        self.results = samepoint.run(batch.root if isinstance(batch, Batch) else batch, **self.defaults | config)
        return self.results.summary

    def table(self, name):
        frame = self.results.table(name)
        return frame.astype(object).where(frame.notna(), None).to_dict("records")

    def screen(self, batch, **config):
        """Runs the batch, and returns what the command would show."""
        with self.target(lambda settings: Run(settings, "snakemake"), batch, **config) as run:
            return "\n".join(summary_lines(*run_to_the_end(run)))

    def target(self, step, batch, **config):
        return step(load_settings({"batch": batch.root, **self.defaults, **config}, Path.cwd()))


@pytest.fixture
def run(defaults):
    return Workflow(defaults)


@pytest.fixture
def judge(defaults, monkeypatch):
    monkeypatch.setattr("samepoint.judging.pacing.FIRST_BACKOFF", 0.002)
    return Api(defaults)


@pytest.fixture
def batch(tmp_path):
    return Batch(tmp_path / "batch")


@pytest.fixture
def small(batch):
    """Two cells and four pairs; each cell has recall 0.667 and judged recall 0.333."""
    batch.task(
        "a", thread("lock", 10, LONG), thread("sum", 30, "[topic 2] off by one"), thread(7, 50, "[topic 3] docs?")
    )
    batch.old = batch.cell("a", OLD, [finding(11, "Rename this"), finding(30, "[same 2] misses the last item")])
    batch.new = batch.cell(
        "a", NEW, [finding(10, "[same 1] deadlock"), finding(50, "[near 3] types", rule="r", evidence="e")]
    )
    return batch


@pytest.fixture(scope="module")
def browser():
    from playwright.sync_api import sync_playwright

    path = os.environ.get("CHROMIUM") or shutil.which("chromium") or shutil.which("google-chrome")
    if not path:
        (pytest.fail if os.environ.get("CI") else pytest.skip)("needs chromium on PATH, or its path in CHROMIUM")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=path)


@pytest.fixture
def page(browser):
    """A page that fails its test on a script error, a dialog or any request beyond files and loopback."""
    context, trouble = browser.new_context(), []
    tab = context.new_page()
    tab.on("pageerror", trouble.append)
    tab.on("dialog", lambda dialog: (dialog.type == "beforeunload" or trouble.append(dialog.message), dialog.accept()))
    tab.on(
        "request",
        lambda request: (
            request.url.startswith(("file:", "blob:", "data:", "http://127.0.0.1:")) or trouble.append(request.url)
        ),
    )
    yield tab
    context.close()
    assert trouble == []


@pytest.fixture
def load(tmp_path):
    """`samepoint import`, in this process. `load.said` is what it printed."""

    def load(*words):
        load.said = "\n".join(import_batch([*map(str, words), "--out", str(tmp_path / "out")]))
        return Batch(tmp_path / "out")

    return load


@pytest.fixture
def tables(load, tmp_path):
    def tables(threads, findings, *words):
        paths = write_table(tmp_path / "t.csv", threads, ";", "cp1252"), write_table(tmp_path / "f.tsv", findings)
        return load("table", "--threads", paths[0], "--findings", paths[1], *words)

    return tables


@pytest.fixture
def table(load, tmp_path):
    def table(findings, *words, threads=None):
        given = ["--threads", write_table(tmp_path / "t.tsv", threads)] if threads else []
        return load("table", *given, "--findings", write_table(tmp_path / "f.tsv", findings), *words)

    return table


@pytest.fixture
def local(defaults):
    """For a test in which the provider plays no part: its SDK would take seconds to load in each run."""
    defaults.update(judge="local/words", base_url=None)
