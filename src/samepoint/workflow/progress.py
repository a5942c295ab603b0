"""One bar on the terminal."""

import json
import threading
from pathlib import Path

from samepoint.judging.journal import verdicts_folder
from samepoint.workflow.wiring import Wiring


def show_progress(wiring: Wiring, closing: threading.Event) -> None:
    from samepoint.progress import progress_bar

    run = wiring.run
    calls = sum(len(one.requests) for one in run.plan.order_for(wiring.wanted).assignments)
    read: dict[Path, int] = {}  # bytes
    replies = 0
    asking = "Asking the models" if run.plan.inputs.others else "Judging pairs"
    with progress_bar() as bar:
        task = bar.add_task("")
        while not closing.wait(0.2):
            for path in verdicts_folder(run.settings.batch).glob(f"*/{run.id}.shard*.jsonl"):
                with path.open("rb") as journal:
                    journal.seek(read.get(path, 0))
                    lines = [line for line in journal if line.endswith(b"\n")]
                read[path] = read.get(path, 0) + sum(map(len, lines))
                replies += sum(entry["kind"] == "reply" and "error" not in entry for entry in map(json.loads, lines))
            if wiring.scored:
                bar.update(task, description="Scoring reviews", completed=len(wiring.scored), total=len(wiring.wanted))
            else:
                bar.update(task, description=asking, completed=replies, total=calls)
