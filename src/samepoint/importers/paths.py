"""Findings' paths in the form that the threads use. Nothing is mapped on a guess."""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import lru_cache

from samepoint.batch.findings import normalise_path
from samepoint.importers.imported import Imported, ImportedReview
from samepoint.wording import count

Mapper = Callable[[ImportedReview, str], str]


@lru_cache(maxsize=4096)
def _slashed(path: str) -> str:
    return re.sub(r"^(file:(//)?(/(?=[A-Za-z]:))?|(\./)+)", "", path.strip().replace("\\", "/"))


def _is_absolute(path: str) -> bool:
    return bool(re.match(r"/|[A-Za-z]:/", path))


def _cuts(path: str) -> Iterator[tuple[str, str]]:
    for slash in re.finditer("/", path[:4096]):
        yield path[: slash.end()], path[slash.end() :]


class _Arm:
    def __init__(self, reviews: Sequence[ImportedReview], files: dict[str, set[str]]) -> None:
        self.files = files
        self.paths: dict[str, set[str]] = defaultdict(set)
        for review in reviews:
            self.paths[review.task] |= {_slashed(one.file) for one in review.findings if one.file}
        self.places = [(task, path) for task, paths in self.paths.items() for path in paths]
        self.fitting = sum(normalise_path(path) in files[task] for task, path in self.places)

    def mapping(self) -> dict[tuple[str, str], str]:
        """A form is believed only if it fits more of the arm's paths than fit as they are."""
        is_bare = not any("/" in path for _, path in self.places)
        mapped = self._from_names() if is_bare else self._without_roots()
        gained = sum(normalise_path(path) in self.files[task] for (task, _), path in mapped.items())
        return mapped if gained > self.fitting or all(_is_absolute(path) for _, path in mapped) else {}

    def _from_names(self) -> dict[tuple[str, str], str]:
        owners = defaultdict(list)
        for task in self.paths:
            for file in self.files[task]:
                owners[task, file.rpartition("/")[2]].append(file)
        return {place: owners[place][0] for place in self.places if len(owners[place]) == 1 and "/" in owners[place][0]}

    def _without_roots(self) -> dict[tuple[str, str], str]:
        """A root is one that leaves exactly one thread's file. An absolute one may differ from task to task."""
        votes: Counter[str] = Counter()
        for task, path in self.places:
            fits = [(root, rest) for root, rest in _cuts(path) if rest in self.files[task]]
            if len(fits) == 1:
                root, rest = fits[0]
                # tests/cart.py beside cart.py, on its own, is no evidence.
                votes[root] += 2 if "/" in rest or root in ("a/", "b/") or _is_absolute(root) else 1
        shared = Counter(root for _, path in self.places for root, _ in _cuts(path))
        mapped = {}
        for task, paths in self.paths.items():
            absolute = [path for path in paths if _is_absolute(path)]
            here = Counter(root for path in absolute for root, _ in _cuts(path))
            for path in paths:
                uses, needed = (here, len(absolute)) if _is_absolute(path) else (shared, len(self.places))
                rests = [rest for root, rest in _cuts(path) if votes[root] > 1 and uses[root] == needed]
                if rests and normalise_path(rests[0]) != normalise_path(path):
                    mapped[task, path] = rests[0]
        return mapped


def _with_paths(review: ImportedReview, new_path: Mapper) -> ImportedReview:
    paths = [new_path(review, one.file) for one in review.findings]
    findings = (
        one if path == one.file else replace(one, file=path, written_as=one.written_as or one.file)
        for one, path in zip(review.findings, paths, strict=True)
    )
    return replace(review, findings=tuple(findings))


def map_paths(reviews: Sequence[ImportedReview], notes: list[str]) -> list[ImportedReview]:
    files = {review.task: review.threads for review in reviews}
    names = {task: {normalise_path(one.file) for one in threads if one.file} for task, threads in files.items()}
    arms = defaultdict(list)
    for review in reviews:
        arms[review.row.arm].append(review)
    mappings = {arm: _Arm(own, names).mapping() for arm, own in arms.items()}
    for arm, mapping in mappings.items():
        if mapping:
            (_, old), new = min(mapping.items())
            notes.append(
                f"{arm} writes paths in another form. Mapped {count(len(mapping), 'path')}, such as {old} to {new}."
            )

    def mapped(review: ImportedReview, path: str) -> str:
        return mappings[review.row.arm].get((review.task, _slashed(path)), path)

    return [_with_paths(one, mapped) if mappings[one.row.arm] else one for one in reviews]


def take_off_roots(imported: Imported) -> None:
    for root in imported.habits.root:
        _take_off(imported, _slashed(root).rstrip("/") + "/")


def _take_off(imported: Imported, root: str) -> None:
    def shortened(_: ImportedReview, path: str) -> str:
        return _slashed(path).removeprefix(root) if _slashed(path).startswith(root) else path

    before, imported.reviews = imported.reviews, [_with_paths(one, shortened) for one in imported.reviews]
    if before == imported.reviews:
        imported.notes.append(f"No finding's path starts with --root {root}.")
