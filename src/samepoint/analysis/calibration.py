"""How far the judge agrees with the person in each row, and recall corrected by the labels."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence

from samepoint.analysis.evidence import Evidence, Scored, Source, by_task, rounded
from samepoint.records import LABELS, NOT_SAME, SAME, Json, Outcome, Pair
from samepoint.stats.agreement import agreement, kappa
from samepoint.stats.correction import Corrected, Credit, correct
from samepoint.wording import count

ENOUGH_LABELS = 10


def labelled_pairs(cells: Sequence[Scored]) -> Iterator[tuple[Scored, Pair, Outcome, str]]:
    for scored in cells:
        for pair, outcome in scored.judged.pairs:
            if label := scored.source.labels.get(pair.id):
                yield scored, pair, outcome, label


def _by_source(cells: Sequence[Scored]) -> dict[Source, list[tuple[Pair, Outcome]]]:
    pairs: dict[Source, list[tuple[Pair, Outcome]]] = defaultdict(list)
    for scored in cells:
        pairs[scored.source] += [(pair, outcome) for pair, outcome in scored.judged.credited if not pair.problem]
    return pairs


def outdated_draw(cells: Sequence[Scored]) -> str | None:
    """Why a row's labels are not a random sample of today's pairs."""
    for source, pairs in _by_source(cells).items():
        if draw := source.draw_in_force:
            ids = {pair.id for pair, _ in pairs}
            where = f" in {source.batch.root}" if source.prefix else ""
            if gained := ids - draw.population:
                return (
                    f"has gained {count(len(gained), 'pair')}{where} since its labels were drawn, so it needs resheet"
                )
            older_labels = (ids & draw.pairs) - draw.awaited
            if (awaited := (ids & draw.awaited) - source.labels.keys()) and older_labels & source.labels.keys():
                return f"still needs labels{where} on {count(len(awaited), 'new pair')} that resheet added"
    return None


def shortfall(cells: Sequence[Scored]) -> str | None:
    """Why a row is not calibrated well enough for a conclusion."""
    if outdated := outdated_draw(cells):
        return outdated
    for source, pairs in _by_source(cells).items():
        judged = [pair for pair, outcome in pairs if outcome.label]
        if pairs and not judged:
            return "has no verdict"
        have, need = sum(bool(source.counting_label(pair.id)) for pair in judged), min(ENOUGH_LABELS, len(judged))
        if have < need:
            return f"has {have} of the {need} labels that it needs" + (
                f" in {source.batch.root}" if source.prefix else ""
            )
    return None


def corrected(
    tasks: Sequence[Sequence[Scored]], unjudged_as: bool = False, with_labels: bool = True
) -> Corrected | None:
    """`tasks` holds one row's cells, task by task. Each batch is a stratum: its labels correct only its own pairs."""
    credits = []
    for task, reps in enumerate(tasks):
        for scored in reps:
            for pair, outcome in scored.judged.credited:
                share = 1 / (len(reps) * (scored.cell.n_threads or 1))
                if outcome.label is None or not with_labels:
                    credits.append(
                        Credit(task, share, outcome.label == SAME if outcome.label else unjudged_as, None, None)
                    )
                else:
                    label = scored.source.counting_label(pair.id)
                    credits.append(
                        Credit(task, share, outcome.label == SAME, label == SAME if label else None, scored.source)
                    )
    return correct(credits, len(tasks)) if tasks else None


def _agreement(ratings: Sequence[tuple[str, str]], prefix: str, two_way: bool = False) -> Json:
    """A `not same` label cannot be set against three verdicts, so one makes the whole comparison two-way."""
    two_way = two_way or any(label == NOT_SAME for label, _ in ratings)
    person, judge = ([one[side] == SAME if two_way else one[side] for one in ratings] for side in (0, 1))
    share, lo, hi = agreement(person, judge)
    figures = {"agreement": share, "agreement_lo": lo, "agreement_hi": hi, "kappa": kappa(person, judge)}
    return {prefix + name: rounded(value, 3) for name, value in figures.items()}


def _calibrate_row(cells: Sequence[Scored]) -> Json:
    joint = [(pair, label, outcome.label) for _, pair, outcome, label in labelled_pairs(cells) if outcome.label]
    ratings = [(label, verdict) for pair, label, verdict in joint if pair.credited]
    uncredited = [(label, verdict) for pair, label, verdict in joint if not pair.credited]
    table = Counter(ratings)
    two_way = any(label == NOT_SAME for label, _ in ratings)
    entry: Json = {"labelled": len(ratings), **_agreement(ratings, ""), "two_way": two_way}
    entry["kappa_note"] = (
        None if entry["kappa"] is not None else "both used one label throughout" if ratings else "no pair"
    )
    entry |= _agreement(ratings, "same_point_", two_way=True)
    entry["confusion"] = {
        label: {verdict: table[label, verdict] for verdict in LABELS} for label in (*LABELS, *[NOT_SAME] * two_way)
    }
    entry["same_point_confusion"] = {
        label: {
            verdict: sum((a == SAME, b == SAME) == (label == SAME, verdict == SAME) for a, b in ratings)
            for verdict in (SAME, NOT_SAME)
        }
        for label in (SAME, NOT_SAME)
    }
    return (
        entry
        | _corrected_recall(cells)
        | {"uncredited_labelled": len(uncredited), **_agreement(uncredited, "uncredited_")}
    )


def _corrected_recall(cells: Sequence[Scored]) -> Json:
    tasks, outdated = list(by_task(cells, "recall_judged").values()), outdated_draw(cells)
    note: str | None
    result = None if outdated else corrected(tasks)
    if result is None:
        note = outdated or ("has no label that counts" if tasks else "has no judged recall to correct")
        return dict.fromkeys(("recall_corrected", "corrected_lo", "corrected_hi")) | {
            "counted": 0,
            "corrected_note": note,
        }
    estimate = result.estimate()
    lo, hi = estimate.share_interval()
    assumed = any(scored.source.labels and not scored.source.draw_in_force for scored in cells)
    note = "has labels from no recorded draw, which are taken as random" if assumed else None
    return {
        "recall_corrected": rounded(min(max(estimate.value, 0), 1)),
        "corrected_lo": rounded(lo),
        "corrected_hi": rounded(hi),
        "counted": sum(sample.size for sample in result.samples),
        "corrected_note": "has only one task or one label, so no interval" if lo is None else note,
    }


def calibrate(evidence: Evidence) -> Json:
    entries = {row: _calibrate_row(cells) for row, cells in evidence.by_row.items() if any(labelled_pairs(cells))}

    def is_checked(entry: Json | None, cells: Sequence[Scored]) -> bool:
        counted = "labelled" if any(scored.cell.credited for scored in cells) else "uncredited_labelled"
        return bool(entry and entry[counted])

    return {
        "calibration": [{**row._asdict(), **entry} for row, entry in entries.items()] if evidence.has_labels else None,
        "uncalibrated_rows": [
            row._asdict() for row, cells in evidence.by_row.items() if not is_checked(entries.get(row), cells)
        ],
    }


def differ(label: str, verdict: str | None) -> bool:
    return verdict is not None and (verdict == SAME if label == NOT_SAME else verdict != label)
