"""From pull requests to a batch that holds their trees and their comments."""

import contextlib
from collections.abc import Iterator, Mapping
from dataclasses import replace
from pathlib import Path

from samepoint.batch.benchmark import Benchmark
from samepoint.batch.gold import GoldShelf
from samepoint.batch.trees import Trees, opened_trees
from samepoint.commands import command_line
from samepoint.doubts import Doubt, DoubtKind, is_common
from samepoint.errors import Refusal
from samepoint.importers import account
from samepoint.importers.history import choosing
from samepoint.importers.history.choosing import Chosen
from samepoint.importers.history.clone import Clone, opened_clone
from samepoint.importers.history.code import ChangedCode
from samepoint.importers.history.from_table import as_table
from samepoint.importers.history.pulls import MergedPulls
from samepoint.importers.imported import Imported
from samepoint.importers.importing import Options, opened_batch, write_reviews
from samepoint.importers.replayed_cells import threads_of
from samepoint.importers.texts import edit_texts
from samepoint.storage import files
from samepoint.wording import beside, count

COMMENTS = "_eval/comments.tsv"
EARLIER_COMMENTS = "_eval/earlier_comments"


def make_batch(history: MergedPulls, imported: Imported, options: Options, program: str) -> list[str]:
    """Returns the lines to show. Whatever is wrong with a clone is found before the batch is touched."""
    out = imported.out
    history = [kept for pull in history if (kept := choosing.without_praise(pull, imported))]
    with contextlib.ExitStack() as held:
        paths = dict.fromkeys(pull.clone for pull in history if pull.clone)
        clones = {path: held.enter_context(opened_clone(path)) for path in paths}
        chosen = _choose(history, clones, imported)
        imported.benchmark = Benchmark({task: own.change for task, own in chosen.items()})
        earlier = held.enter_context(opened_batch(imported, options))
        imported.benchmark = benchmark = _joined(earlier.benchmark, imported.benchmark, imported.adds)
        trees = held.enter_context(opened_trees(out))
        _keep_trees(trees, history, clones, benchmark)
        _take_threads(chosen, trees, imported)
        edit_texts(imported, options.processes)
        written = write_reviews(imported, earlier, options)
        _show_the_choice(benchmark, imported)
    threads = sum(len(imported.unreviewed[task]) for task in chosen)
    replay = command_line(beside(program, "samepoint"), {"batch": out, "reviewers": "reviewers.yaml"}, "replay")
    return [
        f"Chose {count(len(chosen), 'pull request')}, with {count(threads, 'comment')} to catch.",
        *account.about_the_source(imported),
        *imported.notes,
        *(doubt.warning for made in written.marker.imports for doubt in made.doubts),
        f"{out} has {count(len(benchmark.changes), 'pull request')}, and now holds their source code.",
        f"To strike out or add comments, edit {out / COMMENTS} and import it with --threads.",
        f"Next, name your reviewer's command in a file, and run: {replay}",
    ]


def _choose(history: MergedPulls, clones: Mapping[Path, Clone], imported: Imported) -> dict[str, Chosen]:
    from samepoint.progress import progress_bar

    before, chosen = Benchmark.read(imported.out), {}
    known, shelf = [*before.changes.values(), *before.earlier], GoldShelf(imported.out)
    with progress_bar() as bar:
        for path, clone in clones.items():
            lacking = clone.lacking([*_commits_needed([pull for pull in history if pull.clone == path])])
            fetching = bar.add_task("Fetching commits", total=len(lacking), visible=bool(lacking))
            for done in clone.fetch(lacking):
                bar.advance(fetching, done)
        for pull in bar.track(history, description="Finding each change"):
            if own := choosing.choose(pull, clones[pull.clone] if pull.clone else None, known, shelf, imported):
                chosen[pull.task] = own
    if choosing.NOT_HAD in imported.unused:
        failures = (clone for clone in clones.values() if clone.fetch_error)
        imported.notes += [f"{clone.path}: a fetch from its origin failed ({clone.fetch_error})." for clone in failures]
    if not chosen:
        said = " ".join([account.left_out(imported), *imported.notes[-1:]])
        raise Refusal(f"There is no pull request to replay. Check the source and the clone. {said}")
    lost = sum(len(imported.unused.get(why, ())) for why in (choosing.NOT_HAD, choosing.NO_BASE, choosing.EMPTY))
    if lost > len(chosen):
        cause = f"Only {len(chosen):,} of {count(lost + len(chosen), 'pull request')} have a change to replay."
        imported.doubts.append(Doubt(DoubtKind.PARTIAL, (), f"{cause} Check the commits, the bases and the clone."))
    return chosen


def _commits_needed(history: MergedPulls) -> Iterator[str]:
    for pull in history:
        for commit in choosing.most_commented(pull):
            yield from (commit, *pull.bases[commit], *filter(None, [pull.head]))


def _joined(before: Benchmark, new: Benchmark, adds: bool) -> Benchmark:
    changes = (before.changes if adds else {}) | new.changes
    held = {(change.commit, change.base) for change in changes.values()}
    earlier = {(one.commit, one.base): one for one in (*before.earlier, *before.changes.values())}
    return Benchmark(dict(sorted(changes.items())), tuple(one for key, one in earlier.items() if key not in held))


def _keep_trees(trees: Trees, history: MergedPulls, clones: Mapping[Path, Clone], benchmark: Benchmark) -> None:
    every = sorted(
        {tree for one in (*benchmark.changes.values(), *benchmark.earlier) for tree in (one.before, one.after)}
    )
    lacking = trees.lacks(every)
    for path, clone in clones.items():
        changes = (benchmark.changes.get(pull.task) for pull in history if pull.clone == path)
        if wanted := lacking & {tree for one in changes if one for tree in (one.before, one.after)}:
            trees.add_pack(clone.pack(wanted))
            lacking -= wanted
    if gone := [task for task, one in benchmark.changes.items() if lacking & {one.before, one.after}]:
        raise Refusal(f"{gone[0]}: its code is gone from the batch. Import it again, with --clone PATH.")
    trees.keep_in_one_pack(set(every) - lacking)


def _take_threads(chosen: Mapping[str, Chosen], trees: Trees, imported: Imported) -> None:
    strays = []
    for task, (change, threads) in chosen.items():
        code = ChangedCode(trees, change)
        hunks = code.under([choosing.place_of(thread, change.commit) for thread in threads])
        imported.unreviewed[task] = tuple(
            # In one order from every source, so that an import of comments.tsv rewrites no file.
            replace(thread, code=hunk or thread.code, attributes=tuple(sorted(thread.attributes)))
            for thread, hunk in zip(threads, hunks, strict=True)
        )
        strays += [f"{one.file} in {task}" for one in threads if one.file and one.file not in code.files]
    if is_common(len(strays), sum(len(own.threads) for own in chosen.values())):
        cause = f"The file of {count(len(strays), 'comment')} is not in the commit that they name, as for {strays[0]}."
        way_out = "Give the commit that was commented on, and paths from the repository's root."
        imported.doubts.append(Doubt(DoubtKind.PATHS, (), f"{cause} {way_out}"))


def _show_the_choice(benchmark: Benchmark, imported: Imported) -> None:
    """A person may have edited the file, so each version that is replaced is kept."""
    out, shelf = imported.out, GoldShelf(imported.out)
    threads = {task: threads_of(shelf, out, task) for task in benchmark.changes}
    table = as_table(benchmark, threads, imported.task_attributes)
    if not files.holds(out / COMMENTS, table):
        if (out / COMMENTS).exists():
            copy = files.keep_dated_copy(out / COMMENTS, out / EARLIER_COMMENTS)
            if imported.is_chosen_by_dates:
                imported.notes.append(f"GitHub's comments replace any that you had edited. Those are kept in {copy}.")
        files.write(out / COMMENTS, table)
