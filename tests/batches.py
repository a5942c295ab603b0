"""Invented batches in dokimi's layout, graded here and not by the code under test."""

import csv
import json
import random
from pathlib import Path

OLD, NEW, MODEL = "guidance:none", "guidance:raw", "claude-sonnet-5-5"


def thread(name, line, comment, file="app.py"):
    return {"id": name, "file": file, "line": line, "kind": "unknown", "comment": comment}


def finding(line, message, file="app.py", **more):
    return {"file": file, "line": line, "message": message, **more}


def put(path, value):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(json.dumps(value, indent=1) + "\n")


def get(path):
    return json.loads(path.read_bytes())


def edit(path, old, new):
    assert old in path.read_text()
    path.write_text(path.read_text().replace(old, new))


def read_table(path, separator="\t"):
    with path.open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file, delimiter=separator))


def write_table(path, rows, separator="\t", encoding="utf-8"):
    with path.open("w", encoding=encoding, newline="") as file:
        writer = csv.DictWriter(file, list(rows[0]), delimiter=separator)
        writer.writeheader()
        writer.writerows(rows)
    return path


def _matches(threads, findings):
    near = sorted(
        (abs(t["line"] - f["line"]), index, position)
        for position, t in enumerate(threads)
        for index, f in enumerate(findings)
        if t["file"] == f["file"] and abs(t["line"] - f["line"]) <= 5
    )
    taken = {}
    for _, index, position in near:
        if position not in taken and index not in taken.values():
            taken[position] = index
    for position, index in sorted(taken.items()):
        t, f = threads[position], findings[index]
        of_thread = {
            "thread": t["id"],
            "thread_file": t["file"],
            "thread_line": t["line"],
            "comment": t["comment"][:200],
        }
        yield {**of_thread, "finding": index, "file": f["file"], "line": f["line"], "message": f["message"][:200]}


class Batch:
    def __init__(self, root):
        self.root = Path(root)
        self.out = self.root / "_judged"
        self.threads = {}
        (self.root / "_eval").mkdir(parents=True, exist_ok=True)

    @property
    def summary(self):
        return get(self.out / "summary.json")

    def gold(self, task):
        return self.root / "_eval/content/tasks" / task / "gold.json"

    def task(self, task, *threads):
        self.threads[task] = threads
        put(self.gold(task), threads)
        put(self.gold(task).with_name("task.json"), {"id": task})

    def cell(self, task, arm, findings, rep=1, model=MODEL, status="graded", **result):
        """`findings=None` is an answer that the grader could not parse."""
        folder = self.root / f"{task}__{arm.replace(':', '-')}__{model}__r{rep}"
        threads, answer = self.threads[task], "No review."
        grade = {"metrics": {"parse_error": True, "recall": 0.0}}
        if findings is not None:
            matches = list(_matches(threads, findings))
            recall = round(len(matches) / len(threads), 3) if threads else None
            metrics = {"n_findings": len(findings), "n_threads": len(threads), "recall": recall}
            grade = {"metrics": metrics, "details": {"matches": matches}}
            answer = "```json\n" + json.dumps(findings, indent=1).replace("`", "\\u0060") + "\n```\n"
        put(folder / "task.json", {"id": task, "window": 5})
        (folder / "answer.txt").write_text(answer)
        put(
            folder / "grade.json",
            {"schema": "repo_grade.v1", "grader": "dokimi:review_replay", "pass": None, **grade, "errors": []},
        )
        who = {"task": task, "arm": arm, "model": model, "rep": rep}
        put(folder / "result.json", {**who, "grade": {"status": status}, **result})
        return folder

    def pattern(self, task, arm, verdicts, note="", **more):
        """A thread for each letter, with a finding that is judged the same point, related or unrelated; - has none."""
        self.task(task, *(thread(f"t{i}", 20 * i + 20, f"[topic {i}] of {task}") for i in range(len(verdicts))))
        words = {"s": "same", "r": "near", "u": "other"}
        found = [finding(20 * i + 20, f"[{words[v]} {i}] {arm[-1]}{note}") for i, v in enumerate(verdicts) if v != "-"]
        return self.cell(task, arm, found, **more)

    def label(self, choose):
        """`choose` gets a line of pairs.tsv, and gives a label or None."""
        rows = [{"id": pair["id"], "label": choose(pair) or ""} for pair in read_table(self.out / "pairs.tsv")]
        return write_table(self.out / "labels.tsv", rows)


WORDS = "the cache is not cleared when a request fails so later calls read stale rows from it".split()


def prose(rng):
    return " ".join(rng.choices(WORDS, k=55))


def sized_batch(root, cells, pairs):
    """So many cells (two arms, three reps) and credited pairs, no two alike, with texts of a usual length."""
    rng, batch = random.Random(0), Batch(root)
    credited = set(rng.sample(range(cells * 4), pairs))
    for number in range(cells):
        task, arm = f"pr{number // 6}", (OLD, NEW)[number % 2]
        if number % 6 == 0:
            batch.task(task, *(thread(f"t{i}", 40 * i + 40, f"[topic {i}] {prose(rng)}") for i in range(4)))
        kinds = {i: rng.choice(["same", "same", "near", "other"]) for i in range(4) if number * 4 + i in credited}
        found = [finding(40 * i + 41, f"[{kind} {i}] {prose(rng)}") for i, kind in kinds.items()]
        found += [finding(line, prose(rng), "other.py") for line in range(1, 4 + number % 2)]
        batch.cell(task, arm, found, rep=number % 6 // 2 + 1)
    return batch


def bots(out, rates, tasks=30, flattered=None):
    """Imported reviews with no locations. `rates` is each arm's chance of catching a thread.

    The arm `flattered` also makes findings marked "hollow", which the judge credits and a person would not.
    """
    rng, threads, findings = random.Random(3), [], []
    for task in (f"t{number:02}" for number in range(tasks)):
        size = rng.randint(2, 4)
        threads += [
            {"task": task, "comment": f"[topic {k}] {task}", "severity": "low" if k else "High"} for k in range(size)
        ]
        for arm, rate in rates.items():
            real = [k for k in range(size) if rng.random() < rate]
            hollow = [k for k in range(size) if k not in real and arm == flattered and rng.random() < 0.8]
            texts = [*(f"[same {k}]" for k in real), *(f"[same {k}] hollow" for k in hollow), "noise"]
            findings += [{"task": task, "arm": arm, "message": f"{text} {rng.random():.6f}"} for text in texts]
    return imported(out, threads, findings)


def person(pair):
    """The true label of a line of pairs.tsv or of a sheet, in a batch from `bots`."""
    is_same = (
        pair["finding_text"].startswith(pair["comment"][:9].replace("topic", "same"))
        and "hollow" not in pair["finding_text"]
    )
    return "same point" if is_same else "not same"


def benchmark_shaped(root, tasks=50):
    """Twelve bots on so many pull requests. Also returns the numbers of pairs and of calls by review."""
    rng, batch, pairs, calls = random.Random(0), Batch(root), 0, 0
    for task in (f"pr{number}" for number in range(tasks)):
        size = rng.choice([1, 2, 2, 3, 3, 4, 4])
        batch.task(task, *(thread(f"t{i}", 40 * i + 40, f"[topic {i}] {prose(rng)}") for i in range(size)))
        for arm in range(12):
            number = 0 if rng.random() < 0.2 else rng.randint(1, 7)
            batch.cell(
                task,
                f"bot{arm}",
                [finding(1, f"[same {rng.randrange(9)}] {prose(rng)}", "b.py") for _ in range(number)],
            )
            pairs, calls = pairs + size * number, calls + bool(number)
    return batch, pairs, calls


def filled_rows(path):
    """Those of a file of labels that hold a label or a note."""
    from samepoint.labelling.answer_files import read_file
    from samepoint.labelling.labels import LABEL_FORM

    return [row for row in read_file(path, LABEL_FORM) if row.value or row.note]


def people(tasks, each=3):
    """Rows of threads. Each task's first is Critical."""
    return [
        {"task": f"t{task:02}", "comment": f"[topic {k}] t{task}", "severity": "Low" if k else "Critical"}
        for task in range(tasks)
        for k in range(each)
    ]


def reviewed(task, arm, caught, noise=0, **more):
    """The rows of one review, which catches these threads of `people`."""
    texts = [*(f"[same {k}]" for k in caught), *(f"noise {k}" for k in range(noise))]
    return [{"task": f"t{task:02}", "arm": arm, "message": text and f"{text} {task}", **more} for text in texts or [""]]


def imported(out, threads, findings):
    import pandas

    import samepoint

    threads = pandas.DataFrame(threads) if threads else None
    samepoint.import_table(threads=threads, findings=pandas.DataFrame(findings), out=out)
    return Batch(out)


def label_reviews(judge, batch, reviews, choose=person):
    """Draw so many whole reviews of each row, and label them all."""
    from samepoint.desk.sheets import draw_sheet

    judge.target(draw_sheet, batch, scope="all", reviews=reviews)
    sheet = batch.out / "labels.tsv"
    write_table(sheet, [row | {"label": choose(row)} for row in read_table(sheet)])


def long_reviews(out, comments, findings, words=120, tasks=2):
    def text(title):
        return f"{title} {'word ' * words}END"

    threads = [{"task": task, "comment": text(f"c{task}-{k:02}")} for task in range(tasks) for k in range(comments)]
    found = [{"task": task, "message": text(f"f{task}-{n:02}")} for task in range(tasks) for n in range(findings)]
    return imported(out, threads, found)
