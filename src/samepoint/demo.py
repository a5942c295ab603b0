"""`samepoint demo DIR`: the examples, written out, imported, replayed and judged with no key and no download."""

import shutil
from pathlib import Path

from samepoint import api
from samepoint.batch.benchmark import BENCHMARK
from samepoint.batch.layout import REPORT, RESULTS
from samepoint.core.complete import run_to_the_end
from samepoint.core.run import Run
from samepoint.demo_repository import build_repository
from samepoint.errors import Refusal, Stopped
from samepoint.report.screen import summary_lines
from samepoint.schemas import PIPELINE
from samepoint.settings import load_settings

JUDGE = "local/words"


def run_demo(out: Path, program: str) -> list[str]:
    """Returns the lines to show. What is there already stays, since it may hold labels."""
    examples, bots = out / "examples", out / "bots"
    if out.exists() and any(out.iterdir()) and not (out / "_eval/content/tasks/shop-412").is_dir():
        raise Refusal(f"{out}: holds other files. Give a new directory.")
    if not (out / "_eval").exists():
        shutil.copytree(PIPELINE / "examples/batch", out, dirs_exist_ok=True, copy_function=shutil.copyfile)
    for source in (PIPELINE / "examples").iterdir():
        if source.name != "batch" and not (examples / source.name).exists():
            examples.mkdir(exist_ok=True)
            (shutil.copytree if source.is_dir() else shutil.copy)(source, examples / source.name)
    if not bots.exists():
        api.import_table(
            threads=examples / "bots/people.csv",
            findings=sorted(examples.glob("bots/comments/*")),
            out=bots,
            split=True,
        )

    def judge(batch: Path, **settings: str) -> list[str]:
        with Run(load_settings({"batch": batch, "judge": JUDGE, **settings}, Path.cwd()), program) as run:
            return summary_lines(*run_to_the_end(run))

    judge(out)
    _replay_two_releases(out, examples / "history")
    judge(out / "releases", scope="all", baseline="mine@1")
    return [
        f"Wrote invented examples to {examples}.",
        *judge(bots, scope="all", by="severity", points=JUDGE),
        f"Two replayed releases: {out / 'releases' / RESULTS / REPORT}",
    ]


def _replay_two_releases(out: Path, example: Path) -> None:
    clone, comments, batch = out / "shop", out / "shop-comments.tsv", out / "releases"
    if not comments.exists():
        build_repository(example / "pulls.yaml", clone, comments)
    if not (batch / BENCHMARK).exists():
        api.import_history(threads=comments, clone=clone, out=batch)
    for release in ("thorough", "terse"):
        if failed := api.replay(batch, reviewers=example / f"{release}.yaml").failed:
            raise Stopped(f"The demo's reviewer failed: {failed[0].cause}. See {failed[0].log}")
