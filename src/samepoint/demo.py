"""`samepoint demo DIR`: the examples, written out, imported and judged with no key and no download."""

import shutil
from pathlib import Path

from samepoint import api
from samepoint.batch.layout import REPORT, RESULTS
from samepoint.core.complete import run_to_the_end
from samepoint.core.run import Run
from samepoint.errors import Refusal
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
    if not examples.exists():
        shutil.copytree(PIPELINE / "examples", examples, ignore=shutil.ignore_patterns("batch"))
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
    return [
        f"Wrote the examples to {examples}. Every review and rating in them is invented.",
        *judge(bots, scope="all", by="severity"),
        f"A second example compares two releases by location: {out / RESULTS / REPORT}",
    ]
