"""Time `samepoint import github --repo` beside a bare loop of the same requests, against a GitHub on loopback.

    python benchmarks/fetching.py [PULL_REQUESTS ...]

The bare loop runs for the first size only. Read the ratios, not the seconds.
"""

import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parents[1] / "tests"))

from github import REPO, TOKEN, GitHub, busy_repository

from samepoint.importers.github.client import IN_FLIGHT

LATENCY = 0.1
BARE_LOOP = """
import asyncio, os, sys, httpx2

async def main(paths):
    headers = {"authorization": "token " + os.environ["GH_TOKEN"], "x-github-api-version": "2022-11-28"}
    async with httpx2.AsyncClient(base_url=os.environ["GITHUB_API_URL"], headers=headers) as client:
        async def work():
            for path in paths:
                (await client.get(path)).raise_for_status()
        await asyncio.gather(*(work() for _ in range(int(sys.argv[1]))))

asyncio.run(main(iter(open(sys.argv[2]).read().split())))
"""


def timed(github: GitHub, *words: object) -> tuple[float, float]:
    """Seconds, and the megabytes of the largest process."""
    env = os.environ | {"GITHUB_API_URL": github.url, "GH_TOKEN": TOKEN, "NO_PROXY": "127.0.0.1"}
    start = time.perf_counter()
    process = subprocess.Popen([sys.executable, *map(str, words)], env=env, stdout=subprocess.DEVNULL)
    _, status, usage = os.wait4(process.pid, 0)
    if status:
        raise SystemExit(f"{words} ended with status {status}")
    return time.perf_counter() - start, usage.ru_maxrss / 2**10


def main() -> None:
    first = None
    for pulls in map(int, sys.argv[1:] or ["300", "3000"]):
        with GitHub(LATENCY) as github, tempfile.TemporaryDirectory() as scratch:
            busy_repository(github, pulls)
            command = ["import", "github", "--repo", REPO, "--since", "2026-11-01", "--out", f"{scratch}/bots"]
            seconds, megabytes = timed(github, "-c", "from samepoint.cli import main; main()", *command)
            requests = github.take()
            if first is None:
                Path(scratch, "paths").write_text("\n".join(requests))
                bare, _ = timed(github, "-c", BARE_LOOP, IN_FLIGHT, f"{scratch}/paths")
                first, ratio = seconds, f"{seconds / bare:.2f} of the bare loop"
            else:
                ratio = f"{seconds / first:.1f} times the first"
        print(f"{pulls:,} pull requests, {len(requests):,} requests: {ratio} ({seconds:.0f} s, {megabytes:.0f} MB)")


if __name__ == "__main__":
    main()
