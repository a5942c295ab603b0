"""The command that an import ends with."""

import shlex
from collections.abc import Mapping, Sequence
from pathlib import Path

from samepoint.batch.benchmark import Releases
from samepoint.batch.last_run import last_run
from samepoint.commands import command_line, names_in
from samepoint.importers.account import MOST_NAMED, threads_once
from samepoint.importers.imported import Imported, ImportedReview
from samepoint.importers.writer import Written
from samepoint.labelling.labels import count_outdated
from samepoint.records import Finding, Thread
from samepoint.wording import beside, count, some


def advice(imported: Imported, written: Written, program: str) -> list[str]:
    """Its last line is a command that gives a figure for this batch."""
    reviews, out = list(written.cells.values()), imported.out
    audit = shlex.join([beside(program, "samepoint"), "audit", str(out)])
    is_rated = all(finding.details.rating for review in reviews for finding in review.findings)
    settings, lines = _settings_that_still_fit(imported, written), []
    if not any(review.threads for review in reviews):
        if not (is_rated or "rater" in settings):
            return [f"Next: {audit}"]
    elif written.marker.people_saw_bots:
        lines.append(f"To learn what the findings were worth, rate some in the browser: {audit}")
        settings.setdefault("scope", "all")
    elif reason := _why_every_pair(reviews, written):
        lines.append(reason)
        settings.setdefault("scope", "all")
    if imported.recorded_judge:
        settings["judge"] = f"recorded/{imported.recorded_judge}"
    return [*lines, *_run_again(out, settings, program)]


def advice_for_pairs(out: Path, program: str) -> list[str]:
    return _run_again(out, last_run(out).given, program)


def _run_again(out: Path, settings: Mapping[str, object], program: str) -> list[str]:
    run, named = command_line(program, {"batch": out, **settings}), settings.get("labels")
    if named == "none" or not (outdated := count_outdated(out, Path(str(named)) if named else None)):
        return [f"Next: {run}"]
    return [
        f"The texts of {count(outdated, 'labelled pair')} have changed or gone. If that is not meant, import them "
        "again. Otherwise resheet keeps the other labels, and a copy of all.",
        f"Next: {command_line(program, {'batch': out, 'labels': named}, 'resheet')} && {run}",
    ]


def _settings_that_still_fit(imported: Imported, written: Written) -> dict[str, object]:
    """A batch that has been judged goes on as it was, without the names that are gone and with what was added."""
    given, cells = last_run(imported.out).given, written.cells.values()
    arms = {review.row.arm for review in cells} | {release.arm for release in Releases.read(imported.out).releases}
    tasks = {review.task for review in cells} | imported.unreviewed.keys()
    known = {"arms": arms, "tasks": tasks, "skip_tasks": tasks}
    chosen = {key: names_in(given[key]) for key in known if key in given}
    if "arms" in chosen and imported.adds:
        chosen["arms"] = list(dict.fromkeys([*chosen["arms"], *(one.row.arm for one in written.own)]))
    if "also" not in given:  # another batch may have those names
        chosen = {key: [name for name in names if name in known[key]] for key, names in chosen.items()}
        if "baseline" in given and given["baseline"] not in arms:
            given |= dict.fromkeys(("baseline", "gate", "gate_on"), "")
    return {key: value for key, value in {**given, **chosen}.items() if value}


def _why_every_pair(reviews: Sequence[ImportedReview], written: Written) -> str | None:
    placed: list[Thread | Finding] = [one for _, threads in threads_once(reviews) for one in threads]
    placed += [finding for review in reviews for finding in review.findings]
    if written.unlocated:
        return f"{count(written.unlocated, 'review')} without locations: only scope=all measures them."
    if vague := sum(not (one.file and one.line) for one in placed):
        return f"{count(vague, 'comment')} with no file or line can earn credit only under scope=all."
    if len(arms := sorted({review.row.arm for review in reviews})) > 1:
        return f"scope=all ranks the reviewers. To compare them, add baseline= and one of: {some(arms, MOST_NAMED)}."
    return None
