"""summary.json: the figures, with what this run did and what to do next."""

from dataclasses import replace
from importlib.metadata import version
from typing import TYPE_CHECKING

from samepoint.batch.layout import LABELS_FILE
from samepoint.judging.book import Spend
from samepoint.judging.judges.lexical import looks_english
from samepoint.judging.prompt import Question
from samepoint.records import Json
from samepoint.steps.inputs import unread_sheet
from samepoint.steps.questions import stop_message
from samepoint.steps.run import Run
from samepoint.wording import count, program_name

if TYPE_CHECKING:
    from samepoint.analysis.results import Results


def gather_results(run: Run) -> "Results":
    # numpy and scipy load here, and not under -n.
    from samepoint.analysis.evidence import Evidence, Source
    from samepoint.analysis.results import analyse

    plan = run.plan
    sources = [
        Source(one.batch, list(map(one.judged, one.batch.cells)), one.labels, one.draw, prefix)
        for one, prefix in [(plan.inputs, ""), *((other, f"{other.batch.root}/") for other in plan.also)]
    ]
    results = analyse(Evidence(sources, run.settings), plan.baseline, plan.inputs.book)
    summary = {**_about(run), **_accounts(run), **results.summary}
    return replace(results, summary={**summary, "notes": _notes(run, results), "next": _next_steps(run, summary)})


def _about(run: Run) -> Json:
    settings, plan = run.settings, run.plan
    return {
        "schema_version": "samepoint_summary.v1",
        "samepoint_version": version("samepoint"),
        "batch": str(settings.batch),
        "judge": plan.judge.brief,
        "prompt_version": plan.judge.prompt_version,
        "screening_judge": plan.judge.embedded,
        "settings": {
            "base_url": plan.judge.address,
            "effort": plan.judge.effort,
            "max_tokens": settings.max_tokens,
            "scope": settings.scope,
            "labels": str(plan.inputs.labels_file) if plan.inputs.labels else None,
            "baseline": plan.baseline,
            "seed": settings.seed,
            "also": list(map(str, settings.also)),
            **{key: list(getattr(settings, key)) for key in ("tasks", "skip_tasks", "models")},
        },
        "command": settings.command(program_name(), judge=plan.judge.name, retry=None),
    }


def _accounts(run: Run) -> Json:
    plan, inputs = run.plan, run.plan.inputs
    entries = inputs.book.entries(run.id)
    capped = run.stop is not None and run.stop.kind == "cap"
    unasked = (
        {question.key for question in plan.order.questions} - {entry.key for entry in entries} if capped else set()
    )
    total = Spend.of(entry for book in inputs.books.values() for entry in book.entries())
    return {
        "written": len(inputs.batch.cells),
        "stale_cells": len(plan.stale),
        "stale_removed": sorted({path.parent.name for path in plan.leftovers}),
        **Spend.of(entries).as_keys(),
        "spent_usd_total": total.usd,
        "unpriced_calls_total": total.unpriced_calls,
        "budget_stop": capped,
        "budget_stopped": [
            name for name in plan.stale if unasked and any(Question.about(p).key in unasked for p in inputs.pairs[name])
        ],
        "stop": stop_message(run) if run.stop else None,
    }


def _notes(run: Run, results: "Results") -> list[str]:
    plan = run.plan
    notes = list(dict.fromkeys([*plan.notes, *plan.inputs.book.damage, *sorted(plan.cache.notes)]))
    if plan.judge.embedded:
        texts = {pair[side] for pair in results.pairs for side in ("comment", "finding_text") if pair[side]}
        if foreign := sum(not looks_english(text) for text in texts):
            notes.append(
                f"Warning: {count(foreign, 'text')} may not be in English, the only language that this judge knows."
            )
    if unlocated := sum(entry["no_locations"] for entry in results.summary["coverage"]):
        advice = " Use scope=all." * (run.settings.scope != "all")
        notes.append(f"With no locations, recall and recall_judged are null in {count(unlocated, 'cell')}.{advice}")
    if run.settings.scope != "credited":
        notes.append("recall_found, recall_matched and precision_matched are uncorrected: labels do not change them.")
    compared = {(entry["treatment"], entry["model"]) for entry in results.summary["conclusions"]}
    for row in results.summary["rows"]:
        if plan.baseline not in (None, row["arm"]) and (row["arm"], row["model"]) not in compared:
            notes.append(f"{row['arm']} is not compared with model {row['model']}: the baseline has no such cell.")
    return notes


def _next_steps(run: Run, summary: Json) -> list[Json]:
    """A rerun is suggested only where it can change something."""
    plan, settings, book = run.plan, run.settings, run.plan.inputs.book
    steps = []

    def suggest(why: str, target: str = "", **changes: object) -> None:
        kept = replace(
            settings, given={k: v for k, v in settings.given.items() if not target or k in ("scope", "labels")}
        )
        steps.append({"why": why, "command": kept.command(program_name(), target, **changes)})

    unknown = {question.key for question in plan.order.questions} - book.verdicts.keys() | plan.resting
    resting = {key for key in unknown if book.rests(key, settings.max_tokens)}
    if unknown - resting:
        suggest(f"To ask the {count(len(unknown - resting), 'open pair')}", retry=None)
    if resting:
        suggest(f"To ask again the {count(len(resting), 'pair')} that gave no verdict in two runs", retry="true")
    if settings.scope != "all" and not summary["pairs"] and any(entry["no_locations"] for entry in summary["coverage"]):
        suggest("To judge every pair", scope="all")
    arms = sorted({row["arm"] for row in summary["rows"]})
    if plan.baseline is None and len(arms) > 1:
        suggest("To compare the arms, name one as the baseline", baseline=arms[0])

    notes = [entry["corrected_note"] or "" for entry in summary["calibration"] or ()]
    uncalibrated = summary["uncalibrated_rows"] or any(
        one["conclusion"] == "uncalibrated" for one in summary["conclusions"]
    )
    if sheet := unread_sheet(plan.inputs, settings):
        suggest("To use the sheet that is there", labels=sheet)
    elif any("needs resheet" in note for note in notes):
        suggest("To draw labels for the new pairs", "resheet")
    elif uncalibrated and summary["pairs_in_scope"] and not settings.without_labels:
        if plan.inputs.labels or (settings.batch / LABELS_FILE).exists():
            suggest("To check the judge, fill in _judged/label.html; to draw its pairs afresh", "resheet")
        else:
            suggest("To check the judge against a person", "sheet")
    return steps
