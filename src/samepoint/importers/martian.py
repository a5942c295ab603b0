"""Martian's code-review-benchmark: golden comments, each tool's candidates, and optionally its decisions."""

import argparse
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import Any

from samepoint.batch.gold import scalars
from samepoint.errors import Refusal
from samepoint.importers.documents import Part, checked
from samepoint.importers.imported import Imported, ImportedReview, pull_request_name
from samepoint.records import UNSPECIFIED, Finding, Json, Row, Thread
from samepoint.storage import files
from samepoint.storage.tabular import read_text
from samepoint.wording import count

_AS_PUBLISHED = "the file as Martian publishes it"
_LONGEST_ATTRIBUTE = 60  # longer is a summary, which no slice could use


class _RecordedMatch(Part):
    golden_comment: str
    matched_candidate: str | None = None
    reasoning: str = ""


class _Evaluation(Part):
    skipped: bool = False
    true_positives: list[_RecordedMatch] = []
    false_negatives: list[_RecordedMatch] = []
    errors: list[Any] = []


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--golden", type=Path, required=True, help="the golden_comments directory")
    parser.add_argument("--candidates", type=Path, required=True, help="a candidates.json")
    parser.add_argument("--evaluations", type=Path, help="the evaluations.json beside it, for judge=recorded/martian")
    parser.add_argument("--pr-labels", type=Path, help="pr_labels.json, for attributes such as language")


def read(args: argparse.Namespace, imported: Imported) -> None:
    candidates = _by_pull_request(args.candidates, imported)
    evaluations = _by_pull_request(args.evaluations, imported) if args.evaluations else {}
    labels = _by_pull_request(args.pr_labels, imported) if args.pr_labels else {}
    tools = sorted({tool for source in (candidates, evaluations) for entry in source.values() for tool in entry})
    golden = _golden(args.golden, imported)
    known = {url for urls, _ in golden.values() for url in urls}
    for path, source in ((args.candidates, candidates), (args.evaluations, evaluations), (args.pr_labels, labels)):
        if path and known.isdisjoint(source):
            raise Refusal(f"{path}: none of its pull requests is in {args.golden}. Give files of one release.")
    for task, (urls, comments) in golden.items():
        if not comments:
            imported.left_out["pull requests with no golden comment"] += 1
            continue
        found, decided, labelled = (
            next((source[url] for url in urls if url in source), {}) for source in (candidates, evaluations, labels)
        )
        imported.task_attributes[task] = dict(_attributes(labelled))
        threads = _with_labels(comments, labelled.get("comment_bug_types"), task, imported)
        for tool in tools:
            entries = _objects(found.get(tool) or [], "text", f"{args.candidates}, {task}, {tool}")
            imported.did_not_use("fields of the candidates", {key for one in entries for key in one} - {"text"})
            findings = tuple(Finding("", None, entry["text"]) for entry in entries)
            where = f"{args.evaluations}, {task}, {tool}"
            decisions = _decisions(decided[tool], threads, findings, where, imported) if tool in decided else {}
            imported.reviews.append(
                ImportedReview(task, Row(tool, UNSPECIFIED), 1, threads, findings, decided=decisions)
            )
    imported.left_out["pull requests with candidates and no golden entry"] = len(candidates.keys() - known)
    if names := sorted({name for attributes in imported.task_attributes.values() for name in attributes}):
        imported.notes.append(f"Kept as the pull requests' attributes, for by=: {', '.join(names)}.")
    if args.evaluations:
        imported.recorded_judge = "martian"
        if undecided := sum(bool(one.findings and not one.decided) for one in imported.reviews):
            imported.notes.append(f"Martian has no decision on {count(undecided, 'review')}, which stay unjudged.")


def _by_pull_request(path: Path, imported: Imported) -> dict[str, Json]:
    document = files.parse_json(path, read_text(path, imported.reading))
    if not isinstance(document, dict) or not all(isinstance(entry, dict) for entry in document.values()):
        raise Refusal(f"{path}: does not map pull requests' addresses to objects. Give {_AS_PUBLISHED}.")
    return document


def _attributes(labels: Json) -> Iterator[tuple[str, str]]:
    """They are grouped by how Martian came by them."""
    for group in (labels, *(value for value in labels.values() if isinstance(value, dict))):
        yield from ((name, value) for name, value in scalars(group) if len(value) <= _LONGEST_ATTRIBUTE)


def _with_labels(threads: tuple[Thread, ...], labels: object, task: str, imported: Imported) -> tuple[Thread, ...]:
    """Martian lists them in the order of the golden comments, and nothing else joins the two."""
    if not isinstance(labels, list) or len(labels) != len(threads):
        imported.did_not_use("bug types that do not match the golden comments in number", [task] if labels else [])
        return threads
    kinds = (scalars({"bug_type": label.get("bug_type")}) if isinstance(label, dict) else () for label in labels)
    return tuple(replace(one, attributes=(*kind, *one.attributes)) for one, kind in zip(threads, kinds, strict=True))


def _decisions(
    document: object, threads: tuple[Thread, ...], findings: tuple[Finding, ...], where: str, imported: Imported
) -> dict[str, dict[str, str]]:
    evaluation = checked(_Evaluation, document, where, _AS_PUBLISHED)
    imported.left_out["pairs on which Martian's judge failed"] += len(evaluation.errors)
    comments, texts = {one.comment for one in threads}, {one.text for one in findings}
    decisions: dict[str, dict[str, str]] = {one.golden_comment: {} for one in evaluation.false_negatives}
    for hit in evaluation.true_positives:
        if hit.matched_candidate is None or hit.matched_candidate not in texts:
            raise Refusal(
                f"{where}: matches a candidate that is not in --candidates. Give the two files of one folder."
            )
        decisions.setdefault(hit.golden_comment, {})[hit.matched_candidate] = hit.reasoning
    if decisions.keys() - comments:
        raise Refusal(f"{where}: names a golden comment that is not in --golden. Give files of one release.")
    # Martian counts a failed call as no match. Beside one, no miss is known to be a miss.
    return (
        {} if evaluation.skipped else {text: hits for text, hits in decisions.items() if hits or not evaluation.errors}
    )


def _golden(folder: Path, imported: Imported) -> dict[str, tuple[list[str], tuple[Thread, ...]]]:
    """Each pull request's addresses and threads."""
    paths = sorted(folder.glob("*.json"))
    if not paths:
        raise Refusal(f"{folder}: holds no .json file. Give Martian's golden_comments directory.")
    golden = {}
    for path in paths:
        for entry in _objects(files.parse_json(path, read_text(path, imported.reading)), "url", str(path)):
            url = entry["url"]
            if pull_request_name(url) in golden:
                raise Refusal(f"{path}: lists {url} a second time. Keep one entry.")
            imported.did_not_use("fields of the pull requests", entry.keys() - {"url", "original_url", "comments"})
            threads = tuple(
                Thread("", "", None, one["comment"], attributes=scalars(one, but=("comment",)))
                for one in _objects(entry.get("comments"), "comment", f"{path}, {url}")
            )
            golden[pull_request_name(url)] = [url, str(entry.get("original_url"))], threads
    return golden


def _objects(entries: Any, key: str, where: str) -> list[Json]:
    if not isinstance(entries, list) or not all(isinstance(e, dict) and isinstance(e.get(key), str) for e in entries):
        raise Refusal(f"{where}: is not a list of objects with `{key}`. Give {_AS_PUBLISHED}.")
    return entries
