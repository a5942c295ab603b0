"""The `samepoint` command: `import` is its own, and all else goes to Snakemake with the packaged workflow."""

import argparse
import os
import shlex
import sys
from pathlib import Path
from typing import NoReturn

from samepoint import __version__
from samepoint.errors import Refusal, describe
from samepoint.importers import SOURCES
from samepoint.importers.writer import write_batch
from samepoint.schemas import PIPELINE
from samepoint.wording import PROGRAM_VARIABLE, complain, count, program_name, show

USAGE = f"""\
Judge whether an AI code reviewer's findings make the points that people made.

  samepoint -n  --config batch=DIR judge=PROVIDER/MODEL             list the work and price it
  samepoint -j8 --config batch=DIR judge=PROVIDER/MODEL max_usd=5   judge, and write the report
  samepoint sheet -j1 --config batch=DIR                            draw pairs for a person to label
  samepoint resheet -j1 --config batch=DIR                          draw again, and keep the labels
  samepoint judges -j1 --config batch=DIR                           compare the batch's judges on its labels
  samepoint import {{{",".join(SOURCES)}}} ... --out DIR       make a batch from other sources

Other options are Snakemake's. Every setting is described in {PIPELINE / "config" / "config.yaml"}"""


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        raise Refusal(f"{message}. See `{self.prog} --help`.")


def main() -> None:
    words = sys.argv[1:]
    if words in ([], ["-h"], ["--help"]):
        print(USAGE)
    elif words == ["--version"]:
        print(__version__)
    elif words[0] == "import":
        try:
            lines = import_batch(words[1:])
        except (Refusal, OSError) as error:
            complain(describe(error))
            raise SystemExit(2) from None
        show(lines)
    else:
        os.execve(sys.executable, snakemake_command(words), {**os.environ, PROGRAM_VARIABLE: program_name()})


def snakemake_command(words: list[str]) -> list[str]:
    # Named outright, since Snakemake would prefer a profiles/default in the current directory.
    own = ["--snakefile", str(PIPELINE / "Snakefile"), "--workflow-profile", str(PIPELINE / "profiles" / "default")]
    rest = []
    for word in words:
        rest += word.split("=", 1) if word.startswith("--profile=") else [word]
        if rest[-2:-1] == ["--profile"] and rest[-1].startswith("profiles/") and not Path(rest[-1]).exists():
            rest[-1] = str(PIPELINE / rest[-1])
    return [sys.executable, "-P", "-m", "snakemake", *own, *rest]


def import_batch(words: list[str]) -> list[str]:
    """Returns the lines to show."""
    parser = _Parser(prog="samepoint import", description="Write a batch, graded by location, from other sources.")
    sources = parser.add_subparsers(dest="source", required=True)
    for name, module in SOURCES.items():
        source = sources.add_parser(name, help=module.__doc__, description=module.__doc__)
        module.add_arguments(source)
        source.add_argument("--out", type=Path, required=True, help="the batch directory to write")
        source.add_argument("--window", type=int, default=5, help="lines within which a finding is credited (5)")
    args = parser.parse_args(words)
    if args.window < 0:
        parser.error("--window cannot be negative")

    imported = SOURCES[args.source].read(args)
    left_out = "; ".join(f"{what}: {number:,}" for what, number in imported.left_out.items() if number) or "nothing"
    reviews = imported.reviews
    if not reviews:
        raise Refusal(f"No review has a person's thread to compare with. Check the files. Left out: {left_out}.")
    written = write_batch(args.out, reviews, args.window)

    threads = {(review.task, thread.id) for review in reviews for thread in review.threads}
    arms = sorted({review.row.arm for review in reviews})
    amounts = {"task": len({review.task for review in reviews}), "thread": len(threads), "arm": len(arms)}
    amounts |= {
        "finding": sum(len(review.findings) for review in reviews),
        "label": sum(bool(r.label) for r in reviews),
    }
    lines = [
        f"Read {', '.join(count(number, noun) for noun, number in amounts.items() if number)}.",
        f"Left out: {left_out}.",
        f"{args.out} has {count(len(reviews), 'cell')}: "
        f"{written.changed:,} new or changed, {written.removed:,} removed.",
        *imported.notes,
    ]
    if written.labels_copy:
        lines.append(f"The labels file had been edited. It is kept as {written.labels_copy}.")
    settings = [f"batch={args.out}"]
    if written.unlocated:
        lines.append(
            f"{count(written.unlocated, 'cell')} without locations: location recall is null, so use scope=all."
        )
        settings.append("scope=all")
    elif vague := {one for r in reviews for one in (*r.threads, *r.findings) if not (one.file and one.line)}:
        lines.append(f"{count(len(vague), 'comment')} with no file or line can earn credit only under scope=all.")
    if len(arms) > 1:
        lines.append(f"To compare the arms, add baseline= and one of: {', '.join(arms)}.")
    return [*lines, f"Next: {shlex.join([program_name(), '-j8', '--config', *settings])}"]
