"""For each pull request, the commit to replay and the comments to catch."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

from samepoint.batch.benchmark import Change
from samepoint.batch.gold import GoldShelf
from samepoint.errors import Refusal
from samepoint.importers.history.clone import Clone
from samepoint.importers.history.from_github import NO_COMMENT
from samepoint.importers.history.praise import is_only_praise
from samepoint.importers.history.pulls import Pull, Remark
from samepoint.importers.hunks import Place, has_changed
from samepoint.importers.imported import GOLD, Imported
from samepoint.records import Thread

NOT_HAD = "pull requests whose commit or base cannot be had"
NO_BASE = "pull requests whose commit shares no history with their base"
EMPTY = "pull requests whose change is empty, as when their base already holds it"


class Chosen(NamedTuple):
    change: Change
    threads: tuple[Thread, ...]


def place_of(thread: Thread, commit: str) -> Place:
    line = None if thread.line is None else int(thread.line)
    first, last = thread.spans[0][1:] if thread.spans else (line, line)
    return Place(commit, thread.file, first, last)


def without_praise(pull: Pull, imported: Imported) -> Pull | None:
    """None if that leaves nothing of the comments that it had."""
    kept = []
    for remark in pull.remarks:
        if is_only_praise(text := remark.thread.comment or ""):
            imported.leave_out("comments that are only thanks or praise", pull.task, text)
        else:
            kept.append(remark)
    if pull.remarks and not kept:
        imported.left_out[NO_COMMENT] += 1
        return None
    return replace(pull, remarks=kept)


def most_commented(pull: Pull) -> list[str]:
    """The commits that tie for that."""
    comments = Counter(remark.commit for remark in pull.remarks)
    most = max(comments.values(), default=0)
    return [commit for commit in pull.bases if comments[commit] == most]


def choose(
    pull: Pull, clone: Clone | None, known: Sequence[Change], shelf: GoldShelf, imported: Imported
) -> Chosen | None:
    """None if it is left out, which `imported` then names."""
    pull = _with_whole_hashes(pull, clone, known)
    commit = _earliest(most_commented(pull), clone)
    change = _change(pull, commit, clone, known)
    if isinstance(change, str):
        imported.did_not_use(change, [pull.task])
        return None
    for remark in (remark for remark in pull.remarks if remark.commit != commit):
        imported.leave_out("comments on other commits", pull.task, remark.thread.comment or "")
    threads = tuple(remark.thread for remark in pull.remarks if remark.commit == commit)
    if clone and pull.head and all(clone.commits([commit, pull.head])):
        threads = _with_addressed(threads, clone, commit, pull.head)
    elif pull.head:
        threads = _addressed_as_before(threads, shelf.get(pull.task, GOLD).threads or ())
    return Chosen(replace(change, title=pull.title), threads)


def _with_whole_hashes(pull: Pull, clone: Clone | None, known: Sequence[Change]) -> Pull:
    """So that a commit that is written both ways counts as one."""
    names = [*pull.bases, *(base for bases in pull.bases.values() for base in bases)]
    found = clone.commits(names) if clone else [None] * len(names)
    hashes = [name for change in known for name in (change.commit, change.base)]
    whole = {
        name: own or next((other for other in hashes if other.startswith(name)), name)
        for name, own in zip(names, found, strict=True)
    }
    return replace(
        pull,
        bases={whole[commit]: [whole[base] for base in bases] for commit, bases in pull.bases.items()},
        remarks=[Remark(whole[remark.commit], remark.thread) for remark in pull.remarks],
    )


def _earliest(commits: Sequence[str], clone: Clone | None) -> str:
    """The first to be commented on, unless another is its ancestor."""
    earliest, *others = commits
    for other in others:
        if clone and all(clone.commits([earliest, other])) and clone.merge_base(earliest, other) == other:
            earliest = other
    return earliest


def _change(pull: Pull, commit: str, clone: Clone | None, known: Sequence[Change]) -> Change | str:
    """Or why there is none."""
    why = NOT_HAD
    for base in pull.bases[commit]:
        # A commit that was force-pushed away may be gone from everywhere else by now.
        if had := next((change for change in known if (change.commit, change.base) == (commit, base)), None):
            return had
        if clone is None:
            raise Refusal(f"{pull.task}: the batch lacks its commit {commit[:12]}. Give a clone with --clone PATH.")
        if not all(clone.commits([commit, base])):
            continue
        if (start := clone.merge_base(commit, base)) is None:
            why = NO_BASE
            continue
        before, after = clone.trees(start, commit)
        if before != after:
            return Change(commit, base, before, after)
        why = EMPTY
    if clone and clone.is_shallow and why != EMPTY:
        raise Refusal(
            f"{clone.path}: is a shallow clone, with no merge base for {pull.task}. "
            "Deepen it with `git fetch --unshallow`, or in GitHub Actions with `fetch-depth: 0`."
        )
    return why


def _with_addressed(threads: Sequence[Thread], clone: Clone, commit: str, head: str) -> tuple[Thread, ...]:
    versions = clone.later_versions(commit, head)

    def marked(thread: Thread) -> Thread:
        texts = [clone.text(content) for content in versions.get(thread.file, ())]
        changed = has_changed(texts[0], texts[1], place_of(thread, commit)) if texts else False
        known = () if changed is None else (("addressed", str(changed).lower()),)
        return replace(thread, attributes=(*thread.attributes, *known))

    return tuple(map(marked, threads))


def _addressed_as_before(threads: Sequence[Thread], earlier: Sequence[Thread]) -> tuple[Thread, ...]:
    """For when the commits that told an earlier import can no longer be had."""
    known = {one.id: [pair for pair in one.attributes if pair[0] == "addressed"] for one in earlier}
    return tuple(replace(one, attributes=(*one.attributes, *known.get(one.id, ()))) for one in threads)
