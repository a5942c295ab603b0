"""report.html and label.html: each one file that works offline."""

import importlib
from collections.abc import Sequence
from functools import cache
from pathlib import Path
from types import SimpleNamespace

import jinja2

from samepoint import wording
from samepoint.labelling.sheet import COLUMNS, SheetRow
from samepoint.records import DEFINITIONS, Json
from samepoint.report import plots, sentences
from samepoint.report.summary import Summary
from samepoint.stored import plain

MOST_LISTED = 200  # in a list of cards or tasks; the tables and the search hold the rest

_SEARCHED = (
    "id task arm model rep credited verdict reason error label thread_file thread_line file line comment finding_text"
)

_TITLES = {
    "recall": "Location recall",
    "recall_judged": "Judged recall",
    "recall_corrected": "Corrected recall",
    "recall_found": "Found, uncorrected",
    "recall_matched": "Matched, uncorrected",
    "precision_matched": "Precision, uncorrected",
}


def _figures_of(keys: Sequence[str], line: Json, signed: bool = False) -> list[str]:
    return [wording.figure(line.get(key), signed) for key in keys]


def _p_value(p: float | None) -> str:
    return "< 0.001" if p is not None and p < 0.001 else wording.figure(p)


@cache
def _template(name: str) -> jinja2.Template:
    environment = jinja2.Environment(
        loader=jinja2.PackageLoader("samepoint.report"),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters |= {"title_of": _TITLES.get, "figures_of": _figures_of, "p_value": _p_value}
    environment.policies["json.dumps_kwargs"] = {"separators": (",", ":")}
    environment.globals |= {"say": sentences, "words": wording, "definitions": DEFINITIONS}
    return environment.get_template(name)


def warm_up() -> None:
    """Do the part of writing a report that does not depend on its figures."""
    _template("report.html")
    importlib.import_module("matplotlib.backends.backend_svg")
    importlib.import_module("matplotlib.figure")


def label_page(rows: Sequence[SheetRow], destination: Path) -> str:
    return _template("label.html").render(
        rows=[row.blind for row in rows], columns=list(COLUMNS), destination=destination
    )


def report_page(typed: Summary, plot_memo: Path) -> str:
    lines = {name: plain(getattr(typed.figures, name)) for name in ("pairs", "disagreements", "threads", "tasks")}
    results = SimpleNamespace(summary=plain(typed), **lines)
    summary = results.summary
    contrasts = [_contrast(conclusion, results) for conclusion in summary["conclusions"]]
    plotted = [contrast for contrast in contrasts if contrast["deltas"]]
    recalls = _recall_points(summary)
    recall_plot, *delta_plots = plots.draw(recalls, [contrast["deltas"] for contrast in plotted], plot_memo)
    for contrast, plot in zip(plotted, delta_plots, strict=True):
        contrast["plot"] = plot
    near_misses = [pair for pair in results.pairs if not pair["credited"] and pair["verdict"] == "same point"]
    return _template("report.html").render(
        summary=summary,
        name=Path(summary["batch"]).name,
        wide=summary["settings"]["scope"] != "credited",
        contrasts=contrasts,
        recall_plot=recall_plot if recalls else None,
        disagreements=results.disagreements,
        near_misses=sorted(near_misses, key=lambda pair: (pair["distance"] is None, pair["distance"])),
        pairs=_packed(results.pairs),
        most=MOST_LISTED,
    )


def _contrast(conclusion: Json, results: SimpleNamespace) -> Json:
    def own(lines: Sequence[Json]) -> list[Json]:
        return [
            line
            for line in lines
            if (line["treatment"], line["model"]) == (conclusion["treatment"], conclusion["model"])
        ]

    tasks, comparisons = own(results.tasks), own(results.summary["comparisons"])
    measured = {entry["measure"]: entry for entry in comparisons if entry["n_tasks"]}
    shown = next((name for name in ("recall_judged", "recall_matched", "recall") if name in measured), None)
    changed = [line for line in tasks if any(line.get(name) for name in measured)]
    return {
        **conclusion,
        "comparisons": comparisons,
        "shown": measured.get(shown),
        "deltas": [line[shown] for line in tasks if shown and line.get(shown)],
        "changed_tasks": sorted(changed, key=lambda line: -line.get(shown or "", 0)),
        "threads": own(results.threads),
        "plot": None,
    }


def _recall_points(summary: Json) -> list[tuple[str, list[plots.Point]]]:
    corrected = {(entry["arm"], entry["model"]): entry for entry in summary["calibration"] or ()}
    several_models = len({row["model"] for row in summary["chance"]}) > 1
    rows = []
    for row in sorted(summary["chance"], key=lambda row: row["model"]):
        entry = corrected.get((row["arm"], row["model"]), {})
        points = [
            plots.Point("location", row["recall"], row["recall_lo"], row["recall_hi"]),
            plots.Point("judged", row["recall_judged"], row["recall_judged_lo"], row["recall_judged_hi"]),
            plots.Point("corrected", *(entry.get(key) for key in ("recall_corrected", "corrected_lo", "corrected_hi"))),
        ]
        if row["n_tasks"]:
            name = f"{row['model']} · {row['arm']}" if several_models else row["arm"]
            rows.append((name, [point for point in points if point.value is not None]))
    return rows


def _packed(pairs: Sequence[Json]) -> Json:
    """Each distinct value once: under a wider scope, a text stands in many pairs."""
    columns = _SEARCHED.split()
    values: dict[tuple[type, object], int] = {}
    rows = [[values.setdefault((type(pair[name]), pair[name]), len(values)) for name in columns] for pair in pairs]
    return {"columns": columns, "values": [value for _, value in values], "rows": rows}
