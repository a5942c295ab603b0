"""A repository's own history as a benchmark to replay reviewers on. It needs no bot."""

import argparse
from collections.abc import Sequence
from pathlib import Path

from samepoint.errors import Refusal
from samepoint.importers.github.wanted import Wanted
from samepoint.importers.history.building import make_batch
from samepoint.importers.history.from_github import pulls_from_github
from samepoint.importers.history.from_table import COLUMNS, pulls_from_tables
from samepoint.importers.history.pulls import MergedPulls
from samepoint.importers.imported import Imported
from samepoint.importers.importing import Options
from samepoint.storage.git import require_git
from samepoint.storage.tabular import TableSource

__all__ = ["add_arguments", "make_batch", "read_history", "run"]


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--clone", type=Path, metavar="PATH", help="a clone of the repository; it is never changed")
    parser.add_argument("--repo", action="append", default=[], metavar="OWNER/REPO", help="fetch it, with GH_TOKEN")
    parser.add_argument("--since", metavar="DATE", help="the first day of merges to fetch, such as 2026-06-01")
    parser.add_argument("--until", metavar="DATE", help="the last such day; by default, today")
    parser.add_argument("--refresh", action="store_true", help="fetch again what was saved")
    parser.add_argument("--author", action="append", help="leave out this login's comments")
    parser.add_argument("--bot", action="append", metavar="LOGIN", help="a bot on a user's account")
    columns = f"in place of --repo; columns: {', '.join(COLUMNS[:4])}; optional: {', '.join(COLUMNS[4:])}"
    parser.add_argument("--threads", type=Path, nargs="+", action="extend", default=[], metavar="FILE", help=columns)
    parser.add_argument("--column", action="append", metavar="OURS=THEIRS", help="a column's name in your files")


def run(args: argparse.Namespace, imported: Imported, options: Options, program: str) -> list[str]:
    wanted = Wanted((), args.repo, args.since, args.until, args.refresh, later_diffs=False)
    return make_batch(read_history(wanted, args.threads, args.clone, imported), imported, options, program)


def read_history(wanted: Wanted, tables: Sequence[TableSource], clone: Path | None, imported: Imported) -> MergedPulls:
    require_git()
    if bool(wanted.repo) == bool(tables) or (tables and (wanted.since or wanted.until or wanted.refresh)):
        raise Refusal("Give either --repo OWNER/REPO with --since DATE and --clone PATH, or --threads FILE.")
    if tables:
        return pulls_from_tables(tables, clone, imported)
    if clone is None or len(wanted.repositories()) > 1:
        raise Refusal("Give one --repo, and its clone as --clone PATH. A further repository can follow with --add.")
    return pulls_from_github(wanted, clone, imported)
