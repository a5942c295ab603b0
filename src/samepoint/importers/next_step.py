"""The command that an import ends with."""

import shlex
from collections.abc import Sequence

from samepoint.batch.benchmark import Releases
from samepoint.batch.last_run import last_run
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
    words = [f"{key}={value}" for key, value in {"batch": out, **settings}.items()]
    commands = [[program, "-j8", "--config", *words]]
    if "labels" not in settings and (outdated := count_outdated(out)):
        lines.append(
            f"The texts of {count(outdated, 'labelled pair')} have changed or gone. If that is not meant, import them "
            "again. Otherwise resheet keeps the other labels, and a copy of all."
        )
        commands.insert(0, [program, "resheet", "-j1", "--config", f"batch={out}"])
    return [*lines, f"Next: {' && '.join(map(shlex.join, commands))}"]


def _settings_that_still_fit(imported: Imported, written: Written) -> dict[str, str]:
    """A batch that has been judged goes on as it was, without the names that are gone and with what was added."""
    settings, cells = last_run(imported.out).given, written.cells.values()
    arms = {review.row.arm for review in cells} | {release.arm for release in Releases.read(imported.out).releases}
    tasks = {review.task for review in cells} | imported.unreviewed.keys()
    if "arms" in settings and imported.adds:
        settings["arms"] = ",".join(
            dict.fromkeys([*settings["arms"].split(","), *(one.row.arm for one in written.own)])
        )
    if "also" not in settings:  # another batch may have those names
        for key, known in (("arms", arms), ("tasks", tasks), ("skip_tasks", tasks)):
            settings[key] = ",".join(name for name in settings.get(key, "").split(",") if name in known)
        if "baseline" in settings and settings["baseline"] not in arms:
            settings |= dict.fromkeys(("baseline", "gate", "gate_on"), "")
    return {key: value for key, value in settings.items() if value}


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
