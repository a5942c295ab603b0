"""How importing grows with its input: `python benchmarks/importing.py`. All texts are invented."""

import csv
import os
import random
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from samepoint.importers.cleaning import clean
from samepoint.importers.splitting import split

WORDS = "the cache is not cleared when a request fails so later calls read stale rows from `it`".split()
DRESSED = (
    "![high](https://example.org/high.svg)\n\n{}\n\n<!-- state -->\n"
    "[![Fix](https://example.org/fix.svg)](https://example.org/fix?id=1)\n\n<sub>Was this comment helpful?</sub>"
)
HOSTILE = [
    "[",
    "![a](",
    "[a](b) ",
    "`a ``",
    "<a ",
    "<a b='",
    "<details>",
    "<sub>a</sub>",
    "<!--",
    "> ",
    "1. a\n",
    "- ",
    "\n",
    "*",
]


def import_findings(number):
    """Seconds and megabytes, for four arms with ten dressed findings in each review."""
    rng = random.Random(0)
    with tempfile.TemporaryDirectory() as name:
        folder, tasks = Path(name), range(number // 40)
        threads = [[task, f"f{n}.py", 10, " ".join(rng.choices(WORDS, k=30))] for task in tasks for n in range(4)]
        findings = [
            [task, arm, f"f{n}.py", 12, DRESSED.format(" ".join(rng.choices(WORDS, k=50)))]
            for task in tasks
            for arm in "abcd"
            for n in range(10)
        ]
        for table, header, rows in (
            ("t", "task file line comment", threads),
            ("f", "task arm file line message", findings),
        ):
            with (folder / f"{table}.csv").open("w", newline="") as file:
                csv.writer(file).writerows([header.split(), *rows])
        command = [
            Path(sys.executable).with_name("samepoint"),
            *"import table --threads t.csv --findings f.csv --out b".split(),
        ]
        start = time.monotonic()
        _, status, usage = os.wait4(subprocess.Popen(command, cwd=folder, stdout=subprocess.DEVNULL).pid, 0)
        assert status == 0
        return time.monotonic() - start, usage.ru_maxrss / 1024


def seconds_to_clean(unit, size):
    start = time.process_time()
    split("a\n" + unit * (size // len(unit)) + "](x) -->", clean)
    return time.process_time() - start


if __name__ == "__main__":
    for unit in HOSTILE:
        short, long = (seconds_to_clean(unit, size) for size in (20_000, 200_000))
        print(f"{unit!r:16} 200,000 characters: {long:.2f} s, {long / short:.1f} times 20,000")
    (usual, _), (large, memory) = import_findings(10_000), import_findings(100_000)
    print(f"100,000 findings: {large:.1f} s and {memory:,.0f} MB, {large / usual:.1f} times 10,000")
