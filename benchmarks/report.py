"""Size the report of 12 bots on 500 pull requests, and time it in Chromium: python benchmarks/report.py"""

import csv
import itertools
import os
import random
import shutil
import string
import tempfile
import time
import zlib
from pathlib import Path

import pandas
from playwright.sync_api import sync_playwright

import samepoint

BOTS, TASKS = 12, 500
TIME_EACH_KEY = """async (query) => {
  const times = [];
  for (let end = 1; end <= query.length; end++) {
    const start = performance.now();
    const shown = new Promise((done) => addEventListener("hashchange", done, { once: true }));
    location.replace(`#view=checks&list=pairs&q=${encodeURIComponent(query.slice(0, end))}`);
    await shown;
    times.push(performance.now() - start);
  }
  return times;
}"""


class Writer:
    """Invented texts whose words are as unevenly common, and whose lengths are as uneven, as those of real reviews."""

    def __init__(self):
        self.rng = random.Random(0)
        self.words = [
            "".join(self.rng.choices(string.ascii_lowercase, k=self.rng.randint(2, 9))) for _ in range(20_000)
        ]
        self.weights = list(itertools.accumulate(1 / rank for rank in range(1, len(self.words) + 1)))

    def text(self, usual_words):
        number = 1 + int(usual_words * self.rng.lognormvariate(0, 0.7))
        return " ".join(self.rng.choices(self.words, cum_weights=self.weights, k=number))


def make_report(out):
    """A first run gives the pairs their ids. Recorded verdicts then give each pair a reason of its own."""
    writer = Writer()
    tasks, rng = [f"pr{number}" for number in range(TASKS)], writer.rng
    comments = [{"task": task, "comment": writer.text(40)} for task in tasks for _ in range(rng.randint(1, 4))]
    findings = [
        {"task": task, "arm": f"bot{bot}", "message": writer.text(100)}
        for task, bot in itertools.product(tasks, range(BOTS))
        for _ in range(rng.randint(1, 6))
    ]
    samepoint.import_table(threads=pandas.DataFrame(comments), findings=pandas.DataFrame(findings), out=out, raw=True)
    settings = {"scope": "all", "judge": "recorded/invented", "cache_dir": out.with_name("cache")}
    verdicts = out / "_judged/recorded/invented.tsv"
    verdicts.parent.mkdir(parents=True)
    verdicts.write_text("id\tlabel\treason\n")
    pairs = samepoint.run(out, **settings).table("pairs")["id"]
    with verdicts.open("a", newline="") as file:
        labels = rng.choices(["same point", "related", "unrelated"], [1, 1, 8], k=len(pairs))
        rows = ((pair, label, writer.text(25)) for pair, label in zip(pairs, labels, strict=True))
        csv.writer(file, delimiter="\t").writerows(rows)
    samepoint.run(out, **settings)
    texts = "".join(finding["message"] for finding in findings).encode()
    print(
        f"{len(pairs):,} pairs and {len(findings):,} findings. A finding has {len(texts) / len(findings):.0f} "
        f"characters on average, and they compress to {len(zlib.compress(texts)) / len(texts):.0%}."
    )
    return out / "_judged/report.html"


def open_report(path):
    """In Chromium: until the first list is there, then the slowest of a search's keys on the longest list."""
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=os.environ.get("CHROMIUM") or shutil.which("chromium"))
        page, start = browser.new_page(), time.perf_counter()
        page.goto(f"{path.as_uri()}#view=fix")
        page.wait_for_selector("article")
        opened = time.perf_counter() - start
        page.goto(f"{path.as_uri()}#view=checks&list=pairs")
        keys = page.evaluate(TIME_EACH_KEY, "stale rows pr7")
    size = path.stat().st_size / 1e6
    print(f"The report: {size:.1f} MB, open in {opened:.2f} s, the slowest key of a search {max(keys):.0f} ms")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        report = make_report(Path(scratch) / "bots")
        for _ in range(3):
            open_report(report)
