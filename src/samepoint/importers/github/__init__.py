"""A repository's merged pull requests, or the saved output of `gh api --paginate` for some."""

import argparse
from pathlib import Path

from samepoint.errors import Refusal
from samepoint.importers.github.records import Activity
from samepoint.importers.github.reviews import sort_into_reviews
from samepoint.importers.github.saved import read_files
from samepoint.importers.github.wanted import Wanted
from samepoint.importers.imported import Imported

__all__ = ["Wanted", "add_arguments", "read", "read_github"]


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "files", nargs="*", type=Path, help="pulls/N/comments; optionally pulls/N/reviews, issues/N/comments, pulls/N"
    )
    parser.add_argument("--repo", action="append", default=[], metavar="OWNER/REPO", help="fetch it, with GH_TOKEN")
    parser.add_argument("--since", metavar="DATE", help="the first day of merges to fetch, such as 2026-11-01")
    parser.add_argument("--until", metavar="DATE", help="the last such day; by default, today")
    parser.add_argument("--refresh", action="store_true", help="fetch again what was saved, for later reactions")
    parser.add_argument(
        "--bodies", choices=["items", "all"], help="of a review's body, keep the items that name a place, or all of it"
    )
    parser.add_argument("--author", action="append", help="leave out this login's comments")
    parser.add_argument("--bot", action="append", metavar="LOGIN", help="a bot on a user's account")
    parser.add_argument(
        "--reviewer", action="append", metavar="NAME=TEXT", help="one of several that share a login, known by a text"
    )
    parser.add_argument(
        "--silence-is-a-review",
        action=argparse.BooleanOptionalAction,
        help="a bot with no comment on a pull request found nothing",
    )


def read(args: argparse.Namespace, imported: Imported) -> None:
    read_github(Wanted(args.files, args.repo, args.since, args.until, args.refresh), imported)


def read_github(wanted: Wanted, imported: Imported) -> None:
    if not wanted.repo and (wanted.since or wanted.until or wanted.refresh or not wanted.files):
        raise Refusal("No repository was named. Give --repo OWNER/REPO with --since DATE, or saved files alone.")
    imported.people_saw_bots, imported.is_chosen_by_dates = True, bool(wanted.repo)
    activity = Activity(imported)
    read_files(wanted.files, activity)
    if wanted.repo:
        from samepoint.importers.github.fetching import fetch

        fetch(wanted, activity)
    sort_into_reviews(activity)
