"""How importing grows with its input: `python benchmarks/importing.py [--against CHECKOUT]`. All texts are invented."""

import argparse
import contextlib
import csv
import os
import random
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import psutil  # comes with Snakemake

from samepoint.importers.cleaning import clean
from samepoint.importers.splitting import split

ROOT = Path(__file__).resolve().parents[1]
WORDS = "the cache is not cleared when a request fails so later calls read stale rows from `it`".split()
BADGE = "![high](https://example.org/high.svg)"
FOOTER = "<sub>Was this comment helpful?</sub>"
CODE = ["if stale:", "    rows = load(key)", "}", "", "# retry", "\treturn nil", "  - name: test", "cache.clear()"]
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


def sentence(rng, words):
    return " ".join(rng.choices(WORDS, k=words))


def button(number):
    return f"[![Fix](https://example.org/fix.svg)](https://example.org/fix?id={number})"


def plain(rng):
    return sentence(rng, 50)


def dressed(rng):
    return f"{BADGE}\n\n{plain(rng)}\n\n<!-- state -->\n{button(1)}\n\n{FOOTER}"


def elaborate(rng):
    """Its code and its ids are its own, so the cleaner can reuse little from one comment to the next."""
    number, code = rng.getrandbits(32), "\n".join(rng.choices(CODE, k=rng.randint(1, 8)))
    prompt = f"<details><summary>Prompt for AI Agents</summary>\n\n{sentence(rng, 20)}\n</details>"
    suggestion = f"```suggestion\n{code}\n```"
    return "\n\n".join([BADGE, plain(rng), suggestion, prompt, f"<!-- {number} -->\n{button(number)}", FOOTER])


def write_table(path, header, rows):
    with path.open("w", newline="") as file:
        csv.writer(file).writerows([header.split(), *rows])


def megabytes(pid):
    """Of a process and its children, with the pages that they share counted once."""
    with contextlib.suppress(psutil.Error):
        parent = psutil.Process(pid)
        return sum(one.memory_full_info().pss for one in (parent, *parent.children())) / 2**20
    return 0


def import_findings(number, comment, checkout=ROOT):
    """Seconds and megabytes, for four arms with ten findings in each review."""
    rng, tasks = random.Random(0), range(number // 40)
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        threads = [[task, f"f{n}.py", 10, sentence(rng, 30)] for task in tasks for n in range(4)]
        write_table(folder / "threads.csv", "task file line comment", threads)
        for arm in "abcd":
            findings = [[task, f"f{n}.py", 12, comment(rng)] for task in tasks for n in range(10)]
            write_table(folder / f"{arm}.csv", "task file line message", findings)
        words = "import table --threads threads.csv --findings a.csv b.csv c.csv d.csv --out batch".split()
        command = [Path(sys.executable).with_name("samepoint"), *words]
        env = os.environ | {"PYTHONPATH": str(checkout / "src"), "PYTHONDONTWRITEBYTECODE": ""}
        start, peak = time.monotonic(), 0
        with subprocess.Popen(command, cwd=folder, env=env, stdout=subprocess.DEVNULL) as process:
            while process.poll() is None:
                peak = max(peak, megabytes(process.pid))
                with contextlib.suppress(subprocess.TimeoutExpired):
                    process.wait(0.5)
        assert process.returncode == 0
        return time.monotonic() - start, peak


def seconds_to_clean(unit, size):
    start = time.process_time()
    split("a\n" + unit * (size // len(unit)) + "](x) -->", clean)
    return time.process_time() - start


def against(other, findings):
    """The two take turns, and the best of three counts: other work only adds to a time."""
    for comment in (plain, dressed, elaborate):
        rounds = [[import_findings(findings, comment, checkout)[0] for checkout in (ROOT, other)] for _ in range(3)]
        ours, theirs = map(min, zip(*rounds, strict=True))
        print(f"{findings:,} {comment.__name__} findings: {ours / theirs:.2f} ({ours:.1f} s against {theirs:.1f} s)")


def growth():
    for unit in HOSTILE:
        short, long = (seconds_to_clean(unit, size) for size in (20_000, 200_000))
        print(f"{unit!r:16} 200,000 characters: {long:.2f} s, {long / short:.1f} times 20,000")
    for comment in (plain, dressed, elaborate):
        (usual, _), (large, memory) = import_findings(10_000, comment), import_findings(100_000, comment)
        print(f"100,000 {comment.__name__} findings: {large:.1f} s, {memory:,.0f} MB, {large / usual:.1f} times 10,000")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--against", type=Path, metavar="CHECKOUT")
    parser.add_argument("--findings", type=int, default=100_000, help="with --against")
    args = parser.parse_args()
    if args.against:
        against(args.against.resolve(), args.findings)
    else:
        growth()
