"""Martian's code-review-benchmark: golden comments, and each tool's candidates."""

import argparse
from pathlib import Path
from typing import Any

from samepoint import files
from samepoint.errors import Refusal
from samepoint.importers.imported import Comment, Imported, ImportedReview, pull_request_name, with_ids
from samepoint.records import UNSPECIFIED, Row, Thread
from samepoint.tabular import read_text


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--golden", type=Path, required=True, help="the golden_comments directory")
    parser.add_argument("--candidates", type=Path, required=True, help="a candidates.json")


def read(args: argparse.Namespace) -> Imported:
    candidates = files.parse_json(args.candidates, read_text(args.candidates))
    if not isinstance(candidates, dict) or not all(isinstance(tools, dict) for tools in candidates.values()):
        raise Refusal(f"{args.candidates}: does not map pull requests to tools. Give Martian's candidates.json.")
    tools = sorted({tool for entry in candidates.values() for tool in entry})
    imported, used = Imported(), set()
    for task, (urls, comments) in _golden(args.golden).items():
        url = next((url for url in urls if url in candidates), None)
        used.add(url)
        if not comments:
            imported.left_out["pull requests with no golden comment"] += 1
            continue
        threads = with_ids(Thread("", "", None, comment) for comment in comments)
        for tool in tools:
            texts = _texts(candidates.get(url, {}).get(tool) or [], "text", f"{args.candidates}, {url}, {tool}")
            findings = tuple(Comment("", None, text) for text in texts)
            imported.reviews.append(ImportedReview(task, Row(tool, UNSPECIFIED), 1, threads, findings))
    if not used & candidates.keys():
        raise Refusal(f"{args.candidates}: none of its pull requests is in {args.golden}. Give files of one release.")
    imported.left_out["pull requests with candidates and no golden entry"] = len(candidates.keys() - used)
    return imported


def _golden(folder: Path) -> dict[str, tuple[list[str], list[str]]]:
    """Each pull request's addresses and comments."""
    paths = sorted(folder.glob("*.json"))
    if not paths:
        raise Refusal(f"{folder}: holds no .json file. Give Martian's golden_comments directory.")
    golden = {}
    for path in paths:
        entries = files.parse_json(path, read_text(path))
        for url, entry in zip(_texts(entries, "url", str(path)), entries, strict=True):
            if pull_request_name(url) in golden:
                raise Refusal(f"{path}: lists {url} a second time. Keep one entry.")
            comments = _texts(entry.get("comments"), "comment", f"{path}, {url}")
            golden[pull_request_name(url)] = [url, str(entry.get("original_url"))], comments
    return golden


def _texts(entries: Any, key: str, where: str) -> list[str]:
    if not isinstance(entries, list) or not all(isinstance(e, dict) and isinstance(e.get(key), str) for e in entries):
        raise Refusal(f"{where}: is not a list of objects with `{key}`. Give the file as Martian publishes it.")
    return [entry[key] for entry in entries]
