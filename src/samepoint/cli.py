"""The `samepoint` command: `import` is its own, and all else goes to Snakemake with the packaged workflow."""

import argparse
import os
import sys
from pathlib import Path
from typing import NoReturn

from samepoint import __version__
from samepoint.errors import Refusal, describe
from samepoint.memory import collect_garbage_rarely
from samepoint.schemas import PIPELINE
from samepoint.wording import PROGRAM_VARIABLE, complain, program_name, show

USAGE = f"""\
Judge whether an AI code reviewer's findings make the points that people made.

  samepoint -n  --config batch=DIR judge=PROVIDER/MODEL             list the work and price it
  samepoint -j8 --config batch=DIR judge=PROVIDER/MODEL max_usd=5   judge, and write the report
  samepoint sheet -j1 --config batch=DIR                            draw pairs for a person to label
  samepoint resheet -j1 --config batch=DIR                          draw again, and keep the labels
  samepoint judges -j1 --config batch=DIR                           compare the batch's judges on its labels
  samepoint import SOURCE ... --out DIR       make a batch from other sources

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
    from samepoint.importers import SOURCES
    from samepoint.importers.imported import Imported
    from samepoint.importers.importing import Options, make_batch
    from samepoint.tabular import Reading

    collect_garbage_rarely()
    parser = _Parser(prog="samepoint import", description="Write a batch, graded by location, from other sources.")
    sources = parser.add_subparsers(dest="source", required=True)
    for name, module in SOURCES.items():
        source = sources.add_parser(name, help=module.__doc__, description=module.__doc__)
        module.add_arguments(source)
        source.add_argument("--out", type=Path, required=True, help="the batch directory to write")
        source.add_argument("--window", type=int, default=5, help="lines within which a finding is credited (5)")
        source.add_argument("--root", action="append", default=[], help="taken off the front of findings' paths")
        source.add_argument("--encoding", help="of files that are not Unicode, such as gbk")
        texts = source.add_mutually_exclusive_group()
        texts.add_argument("--raw", action="store_const", const=True, help="keep texts as they are")
        texts.add_argument("--clean", action="store_const", const=False, dest="raw", help="clean a batch that is raw")
        source.add_argument(
            "--split", action=argparse.BooleanOptionalAction, help="make a finding of each issue that a comment lists"
        )
    args = parser.parse_args(words)
    imported = Imported(Reading(args.encoding))
    SOURCES[args.source].read(args, imported)
    return make_batch(imported, Options(args.out, args.window, args.root, args.raw, args.split), program_name())
