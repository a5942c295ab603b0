"""Time replay beside a bare loop, and weigh its batch: `python benchmarks/replaying.py [--parts ...]`.

The repository and its comments are invented. Read the ratios, not the seconds.
"""

import argparse
import csv
import json
import os
import random
import shutil
import subprocess
import sys
import tempfile
import time
from collections.abc import Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import NamedTuple

import samepoint
from samepoint.batch.benchmark import Benchmark, Releases, every_review
from samepoint.replaying.supervisor import ENDED, LOG, RAW_ANSWER
from samepoint.storage.git import Git

FILES, LINES = 2000, 120
PULLS, FILES_CHANGED, LINES_CHANGED = 300, 3, 15
FEW, REPS = 32, 5  # PULLS times REPS reviews are the many
JOBS, SECONDS = 8, 10
REPEATS = 3  # of the short runs, in which a busy moment weighs most
WORDS = "cache request rows stale load key retry lock queue user path limit index token reply value".split()
ANSWER = json.dumps([{"file": "part0/file0.py", "line": 3, "message": "The cache is not cleared when this fails."}])


class Pull(NamedTuple):
    """Also a row of the table of threads."""

    task: str
    commit: str
    base: str
    file: str
    line: int
    comment: str


class History(NamedTuple):
    git: Git
    pulls: list[Pull]


def code(rng: random.Random, lines: int) -> list[str]:
    return ["    {}_{} = {}({}, {n})\n".format(*rng.choices(WORDS, k=4), n=rng.randrange(1000)) for _ in range(lines)]


def commit(texts: Mapping[str, Sequence[str]]) -> str:
    """The next on main, as `git fast-import` reads it."""
    joined = {path: "".join(lines) for path, lines in texts.items()}
    written = "".join(f"M 100644 inline {path}\ndata {len(text)}\n{text}\n" for path, text in joined.items())
    return f"commit refs/heads/main\ncommitter A <a@example.invalid> 0 +0000\ndata 0\n{written}\n"


def invent_history(folder: Path) -> History:
    rng = random.Random(0)
    tree = {f"part{number % 50}/file{number}.py": code(rng, LINES) for number in range(FILES)}
    commits, places = [commit(tree)], []
    for _ in range(PULLS):
        paths, start = rng.sample(list(tree), FILES_CHANGED), rng.randrange(LINES - LINES_CHANGED)
        for path in paths:
            tree[path][start : start + LINES_CHANGED] = code(rng, LINES_CHANGED)
        commits.append(commit({path: tree[path] for path in paths}))
        places.append((paths[0], start + 1))
    folder.mkdir()
    git = Git(folder)
    git.initialise()
    git.run("fast-import", "--quiet", given="".join(commits).encode())
    git.run("repack", "-adfq")  # as a server would send it: fast-import finds few of the likenesses
    hashes = git.text("rev-list", "--reverse", "main").split()
    pulls = [
        Pull(f"pr{number}", hashes[number + 1], hashes[number], path, line, f"This reads stale rows in case {number}.")
        for number, (path, line) in enumerate(places)
    ]
    return History(git, pulls)


def make_batch(history: History, pulls: int, folder: Path) -> Path:
    with (folder / "threads.csv").open("w", newline="") as file:
        csv.writer(file).writerows([Pull._fields, *history.pulls[:pulls]])
    batch = folder / f"batch{pulls}"
    samepoint.import_history(threads=folder / "threads.csv", clone=history.git.folder, out=batch)
    return batch


def reviewer(seconds: int) -> list[str]:
    """It only waits, as for a model, so all else that is timed is overhead."""
    return ["sh", "-c", f"sleep {seconds}; echo '{ANSWER}'"]


def write_reviewers(folder: Path, seconds: int) -> Path:
    path = folder / "reviewers.yaml"
    path.write_text(json.dumps({"waiting": {"command": reviewer(seconds)}}))
    return path


def time_replay(batch: Path, reviewers: Path, reviews: int, reps: int = 1) -> float:
    """`reviews` is how many it must make."""
    settings = [f"batch={batch}", f"reviewers={reviewers}", f"reps={reps}", "json=true"]
    command = [str(Path(sys.executable).with_name("samepoint")), "replay", f"-j{JOBS}", "--config", *settings]
    start = time.perf_counter()
    done = subprocess.run(command, cwd=batch.parent, capture_output=True, text=True)
    seconds = time.perf_counter() - start
    if done.returncode or json.loads(done.stdout)["finished"] != reviews:
        raise SystemExit(f"{command} did not make {reviews} reviews:\n{done.stdout}{done.stderr[-2000:]}")
    return seconds


def time_bare_loop(history: History) -> float:
    def review(pull: Pull) -> None:
        with tempfile.TemporaryDirectory() as folder:
            history.git.run("clone", "--quiet", "--shared", "--no-checkout", ".", folder)
            Git(Path(folder)).run("checkout", "--quiet", pull.commit)
            subprocess.run(reviewer(SECONDS), cwd=folder, capture_output=True, check=True)

    start = time.perf_counter()
    with ThreadPoolExecutor(JOBS) as pool:
        list(pool.map(review, history.pulls[:FEW]))
    return time.perf_counter() - start


def finish_quickly(batch: Path, reviewers: Path, reps: int) -> None:
    """One review runs, and the others get its answer. Replay makes their cells, as it does after a stop."""
    samepoint.replay(batch, reviewers=reviewers, reps=reps, limit=1)
    [answered] = (path.parent for path in batch.glob(f"*/{ENDED}"))
    [release] = Releases.read(batch).releases
    for review in every_review(Benchmark.read(batch), release):
        if review.cell != answered.name:
            (batch / review.cell).mkdir(exist_ok=True)
            for name in (RAW_ANSWER, LOG, ENDED):
                shutil.copyfile(answered / name, batch / review.cell / name)
    assert samepoint.replay(batch, reviewers=reviewers, reps=reps).complete


def show(work: str, ours: float, other: float, name: str, target: float, unit: str = "s") -> None:
    amounts = f"({ours:.1f} {unit} against {other:.1f} {unit})"
    print(f"{work:<40} {ours / other:5.2f} of {name:<32} target {target:<4} {amounts}", flush=True)


def overhead(history: History, folder: Path) -> None:
    batch, reviewers = make_batch(history, FEW, folder), write_reviewers(folder, SECONDS)
    ours = time_replay(batch, reviewers, FEW)
    show(f"{FEW} reviews of {SECONDS} s, {JOBS} at a time", ours, time_bare_loop(history), "a bare loop", 1.2)


def finished(history: History, folder: Path) -> None:
    """The two alternate, as a machine's speed drifts. The best time counts: other work only adds to it."""
    reviewers = write_reviewers(folder, 0)
    reps = {make_batch(history, PULLS, folder): REPS, make_batch(history, FEW, folder): 1}
    for batch in reps:
        finish_quickly(batch, reviewers, reps[batch])
    rounds = [[time_replay(batch, reviewers, 0, reps[batch]) for batch in reps] for _ in range(REPEATS)]
    many, few = map(min, zip(*rounds, strict=True))
    show(f"{PULLS * REPS:,} finished reviews, nothing to do", many, few, f"{FEW} finished reviews", 3)


def room(history: History, folder: Path) -> None:
    """Of a batch with no review yet. On a disk, each small file and each folder takes a whole block."""
    git, paths = history.git, list(make_batch(history, PULLS, folder).rglob("*"))
    tree = git.text("rev-parse", "main^{tree}")
    packed = git.run("pack-objects", "-q", "--revs", "--stdout", given=f"{tree}\n".encode())
    least = (len(packed) + sum(len(git.run("diff", pull.base, pull.commit)) for pull in history.pulls)) / 1e6
    sizes = {
        "bytes in files": sum(path.stat().st_size for path in paths if path.is_file()),
        "blocks on disk": sum(path.stat().st_blocks * 512 for path in paths),
    }
    for name, size in sizes.items():
        show(f"{PULLS} pull requests, {name}", size / 1e6, least, "one packed tree and their diffs", 3, "MB")


def main() -> None:
    parts = {part.__name__: part for part in (overhead, finished, room)}
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--parts", nargs="+", choices=parts, default=list(parts))
    args = parser.parse_args()
    os.environ.pop("PYTHONDONTWRITEBYTECODE", None)
    with tempfile.TemporaryDirectory() as name:
        scratch = Path(name)
        history = invent_history(scratch / "clone")
        time_replay(make_batch(history, 1, scratch), write_reviewers(scratch, 0), 1)  # it builds the bytecode
        for part in args.parts:
            (scratch / part).mkdir()
            parts[part](history, scratch / part)


if __name__ == "__main__":
    main()
