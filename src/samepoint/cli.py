"""The `samepoint` command. All but its own COMMANDS goes to Snakemake with the packaged workflow."""

import argparse
import os
import sys
from pathlib import Path
from typing import TYPE_CHECKING, NoReturn

from samepoint import __version__
from samepoint.errors import Refusal, Stopped, describe
from samepoint.memory import collect_garbage_rarely
from samepoint.schemas import PIPELINE
from samepoint.wording import PROGRAM_VARIABLE, complain, program_name, show

if TYPE_CHECKING:
    from samepoint.desk.desk import Desk

USAGE = f"""\
Find which AI code reviewer makes the points that people made, and how sure that is.

  samepoint demo DIR                                                write the examples and rank them; no key
  samepoint import github --repo OWNER/REPO --since DATE --out DIR  make a batch from a repository
  samepoint import history --repo ... --clone . --out DIR           make a benchmark of a repository's history
  samepoint replay -j8 --config batch=DIR reviewers=FILE            run your reviewers on that benchmark
  samepoint import table|github|martian|pairs ... --out DIR         make a batch from exports
  samepoint -n  --config batch=DIR judge=PROVIDER/MODEL scope=all   list the work and price it
  samepoint -j8 --config batch=DIR judge=PROVIDER/MODEL max_usd=5   judge, and write the report
  samepoint label DIR                                               check the judge, in the browser
  samepoint audit DIR                                               rate what the findings were worth, in the browser
  samepoint report DIR                                              the figures again, with new answers; no call
  samepoint sheet -j1 --config batch=DIR                            draw a spreadsheet to label
  samepoint resheet -j1 --config batch=DIR                          draw again, and keep the labels
  samepoint judges -j1 --config batch=DIR                           compare the batch's judges on its labels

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
    elif words[0] in COMMANDS:
        try:
            show(COMMANDS[words[0]](words[1:]))
        except (Refusal, OSError) as error:
            complain(describe(error))
            raise SystemExit(2) from None
        except Stopped as error:
            complain(str(error))
            raise SystemExit(1) from None
        except KeyboardInterrupt:
            complain("Stopped by SIGINT. Run the same command to go on.")
            raise SystemExit(1) from None
    else:
        os.execve(sys.executable, snakemake_command(words), {**os.environ, PROGRAM_VARIABLE: program_name()})


def snakemake_command(words: list[str]) -> list[str]:
    # A profiles/default in the current directory is another workflow's.
    own = ["--snakefile", str(PIPELINE / "Snakefile"), "--workflow-profile", "none"]
    rest = []
    for word in words:
        rest += word.split("=", 1) if word.startswith("--profile=") else [word]
        if rest[-2:-1] == ["--profile"] and rest[-1].startswith("profiles/") and not Path(rest[-1]).exists():
            rest[-1] = str(PIPELINE / rest[-1])
    return [sys.executable, "-P", "-m", "snakemake", *own, *rest]


def import_batch(words: list[str]) -> list[str]:
    """Returns the lines to show."""
    from samepoint.importers import SOURCES
    from samepoint.importers.habits import REMEMBERED
    from samepoint.importers.importing import Options, begin_import

    collect_garbage_rarely()
    parser = _Parser(prog="samepoint import", description="Write a batch, graded by location, from other sources.")
    sources = parser.add_subparsers(dest="source", required=True)
    for name, (module, _) in SOURCES.items():
        source = sources.add_parser(name, help=module.__doc__, description=module.__doc__)
        module.add_arguments(source)
        source.add_argument("--out", type=Path, required=True, help="the batch directory to write")
        source.add_argument("--add", action="store_true", help="keep the batch's reviews, and add these")
        source.add_argument(
            "--forget", action="append", default=[], metavar="OPTION", help="clear an option that the batch remembers"
        )
        source.add_argument("--window", type=int, help="lines within which a finding is credited (5)")
        source.add_argument("--root", action="append", help="taken off the front of findings' paths")
        source.add_argument("--encoding", help="of files that are not Unicode, such as gbk")
        texts = source.add_mutually_exclusive_group()
        texts.add_argument("--raw", action="store_const", const=True, help="keep texts as they are")
        texts.add_argument("--clean", action="store_const", const=False, dest="raw", help="clean a batch that is raw")
        source.add_argument(
            "--split", action=argparse.BooleanOptionalAction, help="make a finding of each issue that a comment lists"
        )
    args = parser.parse_args(words)
    given = {name: value for name in REMEMBERED if (value := getattr(args, name, None)) is not None}
    options = Options(args.source, args.out, given, args.forget, args.add, min(os.cpu_count() or 1, 8))
    return SOURCES[args.source].run(args, begin_import(options), options, program_name())


def _desk_parser(command: str, description: str) -> argparse.ArgumentParser:
    def port(text: str) -> int:
        if not text.isdecimal() or int(text) > 65535:
            raise argparse.ArgumentTypeError(f"{text} is not a port; give a number from 0 to 65535")
        return int(text)

    parser = _Parser(prog=f"samepoint {command}", description=description)
    parser.add_argument("batch", type=lambda text: Path(text).expanduser().resolve(), metavar="DIR")
    parser.add_argument("--name", help="yours, where several people answer; you then see nobody else's answers")
    parser.add_argument("--since", metavar="DATE", help="ask only about the pull requests of this day and later")
    parser.add_argument("--until", metavar="DATE", help="and only about those of this day and earlier")
    parser.add_argument("--port", type=port, default=0, help="by default, any free one")
    parser.add_argument("--no-browser", action="store_true", help="only print the address")
    return parser


def label(words: list[str]) -> list[str]:
    from samepoint.desk.desk import Desk
    from samepoint.desk.label_agenda import LabelAgenda
    from samepoint.desk.sheets import TOO_FEW_REVIEWS
    from samepoint.desk.watch import Watch
    from samepoint.labelling.priority import ENOUGH_REVIEWS

    parser = _desk_parser("label", "Serve the labelling page on 127.0.0.1.")
    kind = parser.add_mutually_exclusive_group()
    kind.add_argument("--reviews", type=int, metavar="N", help="label N whole reviews of each reviewer")
    kind.add_argument("--pairs", action="store_true", help="label single pairs")
    args = parser.parse_args(words)
    if args.reviews is not None and args.reviews < 1:
        parser.error("--reviews must be 1 or more")
    notes = [TOO_FEW_REVIEWS] if (args.reviews or ENOUGH_REVIEWS) < ENOUGH_REVIEWS else []
    desk = Desk(Watch(args.batch), LabelAgenda(args.batch, args.reviews, args.pairs, args.since, args.until), args.name)
    return _sitting(desk, args, notes)


def audit(words: list[str]) -> list[str]:
    from samepoint.batch.last_run import last_run
    from samepoint.desk.audit_agenda import TOO_FEW_FINDINGS, AuditAgenda
    from samepoint.desk.desk import Desk
    from samepoint.desk.watch import Watch
    from samepoint.labelling.ratings import ASKED_BY_DEFAULT, ENOUGH_RATINGS

    parser = _desk_parser("audit", "Serve the page on which findings are rated, on 127.0.0.1.")
    parser.add_argument(
        "--findings", type=int, metavar="N", help=f"of each reviewer ({ASKED_BY_DEFAULT}, or what the last gate needs)"
    )
    parser.add_argument("--sheet", type=Path, metavar="FILE", help="write a blind sheet instead")
    args = parser.parse_args(words)
    if args.findings is None:
        args.findings = max(ASKED_BY_DEFAULT, last_run(args.batch).ratings_needed)
    if args.findings < 1:
        parser.error("--findings must be 1 or more")
    notes = [TOO_FEW_FINDINGS] if args.findings < ENOUGH_RATINGS else []
    watch, agenda = Watch(args.batch), AuditAgenda(args.batch, args.findings, args.since, args.until)
    if args.sheet:
        return [*agenda.write_sheet(watch.batch(), args.sheet.expanduser().resolve()), *notes]
    return _sitting(Desk(watch, agenda, args.name), args, notes)


def _sitting(desk: "Desk", args: argparse.Namespace, notes: list[str]) -> list[str]:
    """The answers are saved whatever becomes of the figures, so those do not change the exit code."""
    from samepoint.batch.layout import REPORT, RESULTS
    from samepoint.core.again import report_again
    from samepoint.desk.server import serve
    from samepoint.report.screen import summary_lines

    def make_report() -> Path:
        report_again(args.batch, program_name())
        return Path(args.batch, RESULTS, REPORT)

    show(serve(desk, args.port, not args.no_browser, notes, make_report))
    try:
        figures, work = report_again(args.batch, program_name())
    except (Refusal, Stopped, OSError) as error:
        return [describe(error)]
    return [*summary_lines(figures, work), *filter(None, [figures.closed_gate])]


def report(words: list[str]) -> list[str]:
    from samepoint.core.again import report_again
    from samepoint.report.screen import summary_lines

    collect_garbage_rarely()
    parser = _Parser(prog="samepoint report", description="Run a batch as its last run did, and make no call.")
    parser.add_argument("batch", type=lambda text: Path(text).expanduser().resolve(), metavar="DIR")
    figures, work = report_again(parser.parse_args(words).batch, program_name())
    show(summary_lines(figures, work))
    if figures.closed_gate:
        complain(figures.closed_gate)
        raise SystemExit(3)
    return []


def demo(words: list[str]) -> list[str]:
    from samepoint.demo import run_demo

    parser = _Parser(prog="samepoint demo", description="Write the invented examples, and judge them with no key.")
    parser.add_argument("out", type=Path, metavar="DIR")
    return run_demo(parser.parse_args(words).out, program_name())


COMMANDS = {"import": import_batch, "label": label, "audit": audit, "report": report, "demo": demo}
