"""hits_judged.json, in dokimi's format, which allows no other key."""

from samepoint import files, schemas
from samepoint.batch.layout import HITS
from samepoint.records import Json, JudgedCell


def write_hits(judged: JudgedCell, judge: Json) -> None:
    cell = judged.cell
    document = {
        "schema_version": "repo_hits_judged.v1",
        "cell": cell.name,
        "task": cell.task,
        "arm": cell.arm,
        "model": cell.model,
        "rep": cell.rep,
        "judge": judge,
        "pairs": [
            {
                "thread": pair.thread,
                "finding": pair.finding,
                "comment": comment,
                "message": message,
                "label": outcome.label,
                "reason": outcome.reason,
                **({} if outcome.label else {"error": outcome.error}),
            }
            for (pair, outcome), (comment, message) in zip(judged.credited, cell.cuts, strict=True)
        ],
        "counts": judged.counts,
        "n_threads": cell.n_threads,
        "recall": cell.recall,
        "recall_judged": judged.recall_judged,
    }
    schemas.check("hits_judged", document, cell.path / HITS)
    files.write_json(cell.path / HITS, document)
