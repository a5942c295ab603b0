"""Time samepoint's whole default target beside Inspect AI and a bare SDK loop, against a provider on loopback.

    python benchmarks/speed.py --peer-python PYTHON [--parts small medium large reviews rated grouped words ...]
    python benchmarks/speed.py --against CHECKOUT [--rounds N] [--parts ...]

PYTHON is an interpreter that has inspect-ai and anthropic. With --against, the same work is timed beside another
checkout of samepoint, and beside no peer. Read the ratios, not the seconds.
"""

import argparse
import os
import random
import re
import statistics
import subprocess
import sys
import tempfile
import time
from collections import defaultdict
from pathlib import Path
from typing import NamedTuple

ROOT = Path(__file__).resolve().parents[1]
sys.path[:0] = [str(ROOT / "tests"), str(ROOT / "scripts")]

from batches import NEW, WORDS, Batch, benchmark_shaped, finding, sized_batch, thread, write_table  # noqa: E402
from provider import Provider  # noqa: E402

from samepoint.batch.scan import scan_batch  # noqa: E402
from samepoint.labelling.audit_items import audit_orders, finding_items  # noqa: E402

LATENCY = 1.0
HOSTED, WORDS_JUDGE = "anthropic/claude-haiku-4-5", "local/words"
CELLS = {"small": 156, "medium": 1560, "large": 15600}
# At Python's default, one search for garbage takes a third of a ranking, and it falls inside the timing or not by luck.
AS_IN_A_RUN = """import runpy, sys, samepoint.memory
samepoint.memory.collect_garbage_rarely()
del sys.argv[0]
runpy.run_path(sys.argv[0], run_name="__main__")"""
REPEATS = 3  # of the short runs, in which a busy moment weighs most


class Timing(NamedTuple):
    seconds: float
    megabytes: float  # of the largest process


class Bench:
    def __init__(self, scratch, provider, peer_python):
        self.scratch, self.provider, self.peer_python = scratch, provider, peer_python
        skipped = ("ANTHROPIC", "PYTHONDONTWRITEBYTECODE")
        self.env = {key: value for key, value in os.environ.items() if not key.startswith(skipped)}
        self.env |= {"ANTHROPIC_API_KEY": "dummy", "NO_PROXY": "127.0.0.1"}

    def time(self, command, calls, cwd=ROOT, **env):
        start = time.perf_counter()
        with tempfile.TemporaryFile() as output:
            process = subprocess.Popen(command, cwd=cwd, env=self.env | env, stdout=output, stderr=output)
            _, status, usage = os.wait4(process.pid, 0)
            seconds, made = time.perf_counter() - start, len(self.provider.take())
            if status or made != calls:
                output.seek(0)
                raise SystemExit(f"{command} made {made} calls, not {calls}:\n{output.read().decode()[-2000:]}")
        return Timing(seconds, usage.ru_maxrss / (2**20 if sys.platform == "darwin" else 2**10))

    def batch(self, cells):
        return sized_batch(Path(tempfile.mkdtemp(dir=self.scratch)) / "batch", cells, cells * 210 // 156)

    def ours(self, batch, calls, *more, checkout=ROOT, judge=HOSTED):
        settings = [f"batch={batch.root}", *more, f"judge={judge}"]
        if judge == HOSTED:
            settings.append(f"base_url={self.provider.url}")
        command = [sys.executable, "-m", "snakemake", "-j8", "--config", *settings, f"cache_dir={batch.root}.cache"]
        return self.time(command, calls, cwd=checkout, PYTHONPATH=str(checkout / "src"))

    def peer(self, name, calls, cache, cached=False):
        command = [self.peer_python, ROOT / "benchmarks/peers.py", name, self.provider.url, str(calls)]
        return self.time(command, 0 if cached else calls, INSPECT_CACHE_DIR=str(self.scratch / cache))


def show(work, ours, other, name, target):
    print(
        f"{work:<32} {ours.seconds / other.seconds:5.2f} of {name:<32} target {target:<5} "
        f"({ours.seconds:.1f} s, {ours.megabytes:.0f} MB against {other.seconds:.1f} s, {other.megabytes:.0f} MB)",
        flush=True,
    )


def small(bench):
    rounds = []
    for repeat in range(REPEATS):
        batch, cache = bench.batch(156), f"small{repeat}"
        first, again = bench.ours(batch, 210), bench.ours(batch, 0)
        batch.cell("pr0", NEW, [finding(40, "regraded")])
        regraded = bench.ours(batch, 1)
        peers = (
            bench.peer("inspect", 210, cache),
            bench.peer("inspect", 210, cache, True),
            bench.peer("sdk", 210, cache),
        )
        rounds.append((first, again, regraded, *peers, bench.time([sys.executable, "-c", "import anthropic"], 0)))
    first, again, regraded, inspect, cached, sdk, sdk_import = map(statistics.median_low, zip(*rounds, strict=True))
    show("156 cells, first run", first, inspect, "Inspect", "0.8")
    show("156 cells, first run", first, sdk, "the bare SDK", "1.2")
    show("156 cells, nothing changed", again, cached, "Inspect's cached run", "0.25")
    own_part = regraded._replace(seconds=regraded.seconds - LATENCY - sdk_import.seconds)
    show("1 regraded, less call and import", own_part, again, "the unchanged run", "2")


def medium(bench):
    show(
        "1,560 cells, first run",
        bench.ours(bench.batch(1560), 2100),
        bench.peer("inspect", 2100, "medium"),
        "Inspect",
        "1",
    )


def large(bench):
    bench.provider.latency = 0
    tenth, whole = bench.batch(1560), bench.batch(15600)
    first = bench.ours(tenth, 2100)
    show("15,600 cells, no latency", bench.ours(whole, 21000), first, "1,560 cells", "13")
    show("15,600 cells, nothing changed", bench.ours(whole, 0), bench.ours(tenth, 0), "1,560 cells", "10")


def reviews(bench):
    batch, pairs, calls = benchmark_shaped(bench.scratch / "bots")
    ours = bench.ours(batch, calls, "scope=all", "ask=review")
    show("600 cells by review", ours, bench.peer("sdk", pairs, "none"), f"the bare SDK on {pairs:,} pairs", "0.2")
    show("600 cells by review", ours, bench.peer("sdk", calls, "none"), f"the bare SDK on {calls} calls", "1.4")


def rated(bench):
    batch, _, reviews = benchmark_shaped(bench.scratch / "rated")
    calls = 2 * reviews  # the judge's and the rater's
    ours = bench.ours(batch, calls, "scope=all", "ask=review", f"rater={HOSTED}")
    show("600 cells, judged and rated", ours, bench.peer("sdk", calls, "none"), f"the bare SDK on {calls} calls", "1.3")


def grouped(bench):
    batch, _, reviews = benchmark_shaped(bench.scratch / "grouped")
    calls = 2 * reviews + len(batch.threads)  # the judge's, the rater's, and one for each pull request
    ours = bench.ours(batch, calls, "scope=all", "ask=review", f"rater={HOSTED}", f"points={HOSTED}")
    show(
        "600 cells, with rater and points",
        ours,
        bench.peer("sdk", calls, "none"),
        f"the bare SDK on {calls} calls",
        "1.25",
    )


def martian_shaped(bench, tasks):
    """Twelve bots, and 34 findings of about 160 characters on an average pull request. Returns its calls by review too.

    An embedded judge's work grows with the square of a pull request's findings, so their number is uneven, up to 90.
    """
    rng, batch, calls = random.Random(0), Batch(Path(tempfile.mkdtemp(dir=bench.scratch)) / "bots"), 0
    terms = ["".join(rng.choices("aeioucdlmnprst", k=rng.randint(4, 9))) for _ in range(3000)]

    def about(topic):
        words = [*rng.sample(topic, 8), *rng.sample(terms, 3), *rng.choices(WORDS, k=rng.randint(5, 21))]
        return " ".join(rng.sample(words, len(words)))

    for number in range(tasks):
        task, size = f"pr{number}", (12, 17, 21, 25, 28, 32, 37, 44, 56, 90 if number % 50 == 9 else 64)[number % 10]
        topics = [
            [*rng.sample(terms, 8), *(f"{rng.choice(terms)}_{rng.choice(terms)}" for _ in range(2))]
            for _ in range(size // 2)
        ]
        batch.task(
            task, *(thread(f"t{i}", 40 * i + 40, about(topics[i])) for i in range(rng.choice([1, 2, 2, 3, 3, 4, 4])))
        )
        authors = rng.choices(range(12), k=size)
        for arm in range(12):
            batch.cell(
                task, f"bot{arm}", [finding(1, about(rng.choice(topics)), "b.py") for _ in range(authors.count(arm))]
            )
        calls += len(set(authors))
    return batch, calls


def words(bench):
    def first_run(tasks, *more, judge=WORDS_JUDGE):
        batch, calls = martian_shaped(bench, tasks)
        if judge == HOSTED:
            return bench.ours(batch, calls, "scope=all", "ask=review", *more)
        return bench.ours(batch, 0, "scope=all", *more, judge=judge)

    points = f"points={WORDS_JUDGE}"
    rounds = [(first_run(50), first_run(50, points)) for _ in range(REPEATS)]
    without, with_points = map(statistics.median_low, zip(*rounds, strict=True))
    show("Grouped and judged by words", with_points, without, "the same without points", "1.5")
    hosted = first_run(50, points, judge=HOSTED), first_run(50, judge=HOSTED)
    show("Grouped by words, hosted judge", *hosted, "the same without points", "1.5")
    show("500 tasks grouped by words", first_run(500, points), with_points, "50 tasks", "12")


def ranking(_):
    from simulate_ranking import Case, evidence, ranked

    ranked(evidence(0, Case(2, 10)))  # scipy loads outside the timing
    timings = []
    for tasks in (50, 500):
        found = evidence(0, Case(40, tasks, labelled=10))
        start = time.perf_counter()
        assert found.cells
        counted = time.perf_counter()
        ranked(found)
        timings.append((time.perf_counter() - counted, counted - start))
    (tenth, _), (whole, counting) = timings
    print(f"Ranking 40 rows on 500 tasks: {whole:.2f} s, {whole / tenth:.1f} times 50; counting: {counting:.2f} s")


def audited_timings(bench, checkout):
    """With 30 ratings for each bot, which a checkout from before the audit does not read."""
    batch, _, calls = benchmark_shaped(Path(tempfile.mkdtemp(dir=bench.scratch)) / "bots", tasks=500)
    asked = finding_items(audit_orders(scan_batch(batch.root)), 30)
    rows = [{"id": item.ids[0], "rating": ("useful", "wrong")[number % 2]} for number, item in enumerate(asked)]
    batch.out.mkdir(exist_ok=True)
    write_table(batch.out / "ratings.tsv", rows)
    for title, expected in (("first run", calls), ("nothing changed", 0)):
        yield f"12 bots, 500 tasks, {title}", bench.ours(batch, expected, "scope=all", "ask=review", checkout=checkout)


def audited(bench):
    bench.provider.latency = 0
    for work, timing in audited_timings(bench, ROOT):
        print(f"{work}: {timing.seconds:.1f} s, {timing.megabytes:.0f} MB")


def own_timings(bench, part, checkout):
    """samepoint's runs in one part, each with its title. A run starts only when its timing is asked for."""
    bench.provider.latency = 0 if part in ("large", "audited") else LATENCY
    if part in CELLS:
        return sized_timings(bench, checkout, CELLS[part])
    return {"ranking": ranking_timings, "audited": audited_timings, "reviews": review_timings}[part](bench, checkout)


def sized_timings(bench, checkout, cells):
    batch = bench.batch(cells)
    yield f"{cells:,} cells, first run", bench.ours(batch, cells * 210 // 156, checkout=checkout)
    for repeat in range(REPEATS):
        yield f"{cells:,} cells, nothing changed", bench.ours(batch, 0, checkout=checkout)
        batch.cell("pr0", NEW, [finding(40, f"regraded {repeat}")])
        yield f"{cells:,} cells, one regraded", bench.ours(batch, 1, checkout=checkout)


def review_timings(bench, checkout):
    batch, _, calls = benchmark_shaped(Path(tempfile.mkdtemp(dir=bench.scratch)) / "bots")
    yield "600 cells by review", bench.ours(batch, calls, "scope=all", "ask=review", checkout=checkout)


def ranking_timings(bench, checkout):
    """Each checkout has a simulation of its own, so its own benchmark is asked."""
    command = [sys.executable, "-c", AS_IN_A_RUN, checkout / "benchmarks/speed.py", "--parts", "ranking"]
    said = subprocess.check_output(command, env=bench.env | {"PYTHONPATH": str(checkout / "src")}, text=True)
    ranking, counting = map(float, re.findall(r"([\d.]+) s\b", said))
    yield "Ranking 40 rows on 500 tasks", Timing(ranking, 0)
    yield "Counting their matches", Timing(counting, 0)


def against(bench, parts, other, rounds):
    """The two alternate run by run, as a machine's speed drifts. The best time counts: other work only adds to it."""
    bench.ours(bench.batch(6), 8, checkout=other)
    for part in (
        part for part in parts if part not in ("rated", "grouped", "words")
    ):  # an earlier checkout may lack them
        taken = {ROOT: defaultdict(list), other: defaultdict(list)}
        for number in range(rounds):
            order = (other, ROOT) if number % 2 else (ROOT, other)
            for turn in zip(*(own_timings(bench, part, checkout) for checkout in order), strict=True):
                for checkout, (work, timing) in zip(order, turn, strict=True):
                    taken[checkout][work].append(timing)
        for work in taken[ROOT]:
            show(work, min(taken[ROOT][work]), min(taken[other][work]), str(other), "1.1")


def main():
    parts = {part.__name__: part for part in (small, medium, large, reviews, rated, grouped, words, ranking, audited)}
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--peer-python", default=sys.executable)
    parser.add_argument("--against", type=Path, metavar="CHECKOUT")
    parser.add_argument("--rounds", type=int, default=REPEATS, help="of each part, with --against")
    parser.add_argument("--parts", nargs="+", choices=parts, default=list(parts))
    args = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch, Provider() as provider:
        bench = Bench(Path(scratch), provider, args.peer_python)
        bench.ours(bench.batch(6), 8)  # bytecode is built outside the timings
        if args.against:
            against(bench, args.parts, args.against.resolve(), args.rounds)
            return
        if set(args.parts) & {"small", "medium"}:
            bench.peer("inspect", 1, "warm")
        for name in args.parts:
            provider.latency = LATENCY
            parts[name](bench)


if __name__ == "__main__":
    main()
