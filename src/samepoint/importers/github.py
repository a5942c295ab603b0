"""Saved output of `gh api --paginate repos/OWNER/REPO/pulls/N/comments`."""

import argparse
import json
import re
from collections import defaultdict
from collections.abc import Iterator, Set
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from samepoint import files
from samepoint.batch.findings import parse_line
from samepoint.errors import Refusal
from samepoint.importers.imported import Comment, Imported, ImportedReview, plain_text, pull_request_name
from samepoint.records import UNSPECIFIED, Json, Row, Thread
from samepoint.tabular import read_text
from samepoint.wording import count

_KNOWN_BOTS = (
    r"(.*[-_])?bot|.*\[bot\]|claude|codex|copilot|coderabbit(ai)?|cursor|gemini(-.*)?|greptile(ai)?|sourcery-ai"
)
_NOT_COMMENTS = "is not a list of review comments. Save `gh api --paginate repos/OWNER/REPO/pulls/N/comments`"


@dataclass(frozen=True)
class _Posted:
    task: str
    id: int | str
    login: str
    by_bot: bool
    is_reply: bool
    comment: Comment


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "files", nargs="+", type=Path, help="comments, and optionally `gh api repos/OWNER/REPO/pulls/N`"
    )
    parser.add_argument("--author", action="append", default=[], help="leave out this login's comments")
    parser.add_argument(
        "--silence-is-a-review", action="store_true", help="a bot with no comment on a pull request found nothing"
    )


def read(args: argparse.Namespace) -> Imported:
    posted, authors = _read_files(args.files)
    bots = sorted({one.login for one in posted if one.by_bot and not one.is_reply})
    handles = {one.login.lower().removesuffix("[bot]") for one in posted if one.by_bot}
    imported = Imported()
    threads, findings = defaultdict(list), defaultdict(list)
    for one in posted:
        if one.is_reply:
            imported.left_out["replies"] += 1
        elif one.login.lower() in (authors.get(one.task), *map(str.lower, args.author)):
            imported.left_out["comments by the pull request's author"] += 1
        elif not one.comment.message:
            imported.left_out["empty comments"] += 1
        elif one.by_bot:
            findings[one.task, one.login].append(one.comment)
        elif _is_command(one.comment.message, handles):
            imported.left_out["commands to a bot"] += 1
        else:
            threads[one.task].append(Thread(one.id, one.comment.file, one.comment.line, one.comment.message))

    silent = 0
    for task, found in threads.items():
        for bot in bots:
            if findings[task, bot] or args.silence_is_a_review:
                review = ImportedReview(task, Row(bot, UNSPECIFIED), 1, tuple(found), tuple(findings[task, bot]))
                imported.reviews.append(review)
            else:
                silent += 1
    imported.left_out["pull requests with no thread by a person"] = len({one.task for one in posted} - threads.keys())
    if silent:
        imported.notes.append(
            f"In {count(silent, 'case')} a bot left no comment on a pull request, which is then not measured for it. "
            "If every bot reviewed every one, add --silence-is-a-review."
        )
    if unknown := threads.keys() - authors.keys():
        imported.notes.append(
            f"The author of {count(len(unknown), 'pull request')} is not known. "
            "To leave authors out, also give the output of `gh api repos/OWNER/REPO/pulls/N`."
        )
    imported.notes.append("People may have seen the bots' comments, and not repeated them: recall can read low.")
    return imported


def _is_command(text: str, handles: Set[str]) -> bool:
    if mention := re.match(r"@([\w-]+(?:\[bot\])?)", text.lower()):
        return mention[1] in handles or re.fullmatch(_KNOWN_BOTS, mention[1]) is not None
    return (
        re.fullmatch(r"/[a-z][\w-]*( \S+){0,2}|/(review|ask|improve|describe|gemini)\s.*", text, re.DOTALL) is not None
    )


def _read_files(paths: list[Path]) -> tuple[list[_Posted], dict[str, str]]:
    posted: dict[tuple[str, int | str], _Posted] = {}
    authors = {}
    for path in paths:
        for record in _records(path):
            user = record["user"] if isinstance(record.get("user"), dict) else {}
            login = str(user.get("login") or "ghost")
            url = record.get("pull_request_url") or record.get("html_url") or record.get("url")
            task = pull_request_name(str(url)) if url else path.stem
            if "number" in record and "path" not in record:
                authors[task] = login.lower()
            elif isinstance(record.get("path"), str) and isinstance(record.get("id"), int | str):
                line = parse_line(record.get("line")) or parse_line(record.get("original_line"))
                comment = Comment(record["path"], line, plain_text(str(record.get("body") or "")))
                by_bot = user.get("type") == "Bot" or login.endswith("[bot]")
                is_reply = record.get("in_reply_to_id") is not None
                posted[task, record["id"]] = _Posted(task, record["id"], login, by_bot, is_reply, comment)
            else:
                raise Refusal(f"{path}: {_NOT_COMMENTS}.")
    return list(posted.values()), authors


def _records(path: Path) -> Iterator[Json]:
    """gh writes its pages one after another, or with --slurp inside one more list."""
    text, position = files.check_depth(path, read_text(path)), 0
    if not text.strip():  # a pull request with no comment gives [], so this is an export that failed
        raise Refusal(f"{path}: {_NOT_COMMENTS} again; this file is empty.")
    decoder, next_value = json.JSONDecoder(), re.compile(r"\S")
    while start := next_value.search(text, position):
        try:
            page, position = decoder.raw_decode(text, start.start())
        except ValueError as error:
            raise Refusal(f"{path}: {_NOT_COMMENTS} again ({error}).") from None
        yield from _flatten(page, path)


def _flatten(value: Any, path: Path) -> Iterator[Json]:
    if isinstance(value, list):
        for item in value:
            yield from _flatten(item, path)
    elif isinstance(value, dict):
        yield value
    else:
        raise Refusal(f"{path}: {_NOT_COMMENTS}.")
