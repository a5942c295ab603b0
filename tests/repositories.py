"""Invented git repositories, the benchmarks that are made of them, and reviewers to replay on those."""

import json
import os
import subprocess
from pathlib import Path
from typing import NamedTuple

import yaml
from batches import get, read_table, write_table

import samepoint

SOURCE = "".join(f"statement {number}\n" for number in range(1, 61))
FINDING = {"file": "cart.py", "line": 20, "message": "[same 1] The total drifts."}


class Special(NamedTuple):
    """An entry of a tree that is no plain file."""

    mode: str
    content: str


def link(target):
    return Special("120000", target)


def executable(text):
    return Special("100755", text)


SUBMODULE = Special("160000", "5" * 40)


def git(folder, *words, given=b""):
    variables = {"PATH": os.environ["PATH"], "GIT_CONFIG_GLOBAL": os.devnull, "GIT_CONFIG_NOSYSTEM": "1"}
    done = subprocess.run(["git", *map(str, words)], cwd=folder, env=variables, input=given, capture_output=True)
    assert done.returncode == 0, done.stderr
    return os.fsdecode(done.stdout).strip()


def edited(*lines, to="changed"):
    """SOURCE, with these lines replaced."""
    return "".join(f"{to} {n}\n" if n in lines else f"statement {n}\n" for n in range(1, 61))


def snapshot(folder):
    return {str(path.relative_to(folder)): path.is_file() and path.read_bytes() for path in folder.rglob("*")}


def _data(content):
    data = content if isinstance(content, bytes) else content.encode()
    return b"data %d\n%s\n" % (len(data), data)


def _entry(name, content):
    path = b'"%s"' % b"".join(b"\\%03o" % byte for byte in os.fsencode(name))
    if content is None:
        return b"D %s\n" % path
    if content == SUBMODULE:
        return b"M 160000 %s %s\n" % (content.content.encode(), path)
    mode, content = content if isinstance(content, Special) else ("100644", content)
    return b"M %s inline %s\n%s" % (mode.encode(), path, _data(content))


class Repository:
    """Its main begins at `root`, which holds cart.py. Nothing is checked out, so a commit can hold anything."""

    def __init__(self, path):
        self.path, self._clock = path, 1_790_000_000
        path.mkdir()
        git(path, "init", "--quiet", "--template=", "--initial-branch=main")
        self.root = self.commit({"cart.py": SOURCE}, branch="main")

    def commit(self, files, *parents, branch=None):
        """`files` are set in the first parent's tree, and None deletes one. A `branch` is moved there by force."""
        self._clock += 60
        ref = f"refs/heads/{branch or f'topic-{self._clock}'}"
        words = [f"{'merge' if index else 'from'} {parent}\n" for index, parent in enumerate(parents)]
        head = f"commit {ref}\nmark :1\ncommitter Dana <dana@shop.example> {self._clock} +0000\ndata 5\nWork\n"
        entries = b"".join(_entry(*item) for item in files.items())
        stream = (head + "".join(words)).encode() + entries + b"\nget-mark :1\n"
        return git(self.path, "fast-import", "--quiet", "--force", given=stream)

    def tree(self, commit):
        return git(self.path, "rev-parse", f"{commit}^{{tree}}")

    def clone(self, path, *options):
        """By address, so that it gets only what a branch leads to."""
        git(self.path, "clone", "--quiet", "--template=", *options, self.path.as_uri(), path)
        return path


def comment(task, commit, base, text="[topic 1] Money is summed as floats.", **more):
    """A row of --threads."""
    return {"task": task, "commit": commit, "base": base, "comment": text, "file": "cart.py", "line": 20, **more}


class Bench:
    """A repository, the batch of its history, and a folder of reviewers."""

    def __init__(self, folder):
        self.folder, self.root, self.here = folder, folder / "batch", folder / "reviewers"
        self.repository, self.rows = Repository(folder / "shop"), []
        self.here.mkdir()

    def pulls(self, number):
        """Import so many more pull requests. Each changes line 20 of cart.py, and adds the file `task` of its name."""
        base = self.repository.root
        for task in (f"pr{len(self.rows) + 1}" for _ in range(number)):
            commit = self.repository.commit({"cart.py": edited(20), "task": task}, base)
            self.rows.append(comment(task, commit, base, f"[topic 1] The money of {task} is summed as floats."))
        self.load(self.rows)
        return self

    def load(self, rows, **options):
        """Returns what the import says."""
        columns = dict.fromkeys((name for row in rows for name in row), "")
        table = write_table(self.folder / "threads.tsv", [columns | row for row in rows])
        options = {"clone": self.repository.path, **options}
        return "\n".join(samepoint.import_history(threads=table, out=self.root, **options))

    @property
    def changes(self):
        return get(self.root / "_eval/benchmark.json")["changes"]

    @property
    def comments(self):
        return read_table(self.root / "_eval/comments.tsv")

    def threads(self, task):
        return get(self.root / "_eval/content/tasks" / task / "gold.json")

    def reviewer(self, script=None, name="mine", arguments="", **entry):
        """Make the reviewers file name one shell script. It notes each start, and finds its task in $TASK."""
        script = script or says([FINDING])
        noting = f"TASK=$(cat task 2>/dev/null); echo $TASK >> '{self.folder}/starts'"
        (self.here / f"{name}.sh").write_text(f"{noting}\n{script}\n")
        self.reviewers({name: {"command": f"sh {{here}}/{name}.sh {arguments}", **entry}})
        return self

    def reviewers(self, entries):
        text = entries if isinstance(entries, str) else yaml.safe_dump(entries)
        (self.here / "reviewers.yaml").write_text(text)

    @property
    def starts(self):
        """The task of each review that a reviewer has begun."""
        path = self.folder / "starts"
        return sorted(path.read_text().splitlines()) if path.exists() else []

    def replay(self, **settings):
        return samepoint.replay(self.root, **{"reviewers": self.here / "reviewers.yaml", "jobs": 2, **settings})

    def command(self, *words, **config):
        values = {"batch": self.root, "reviewers": self.here / "reviewers.yaml", **config}
        return ["replay", *words, "--config", *(f"{key}={value}" for key, value in values.items())]

    def cell(self, task="pr1", arm="mine@1"):
        (folder,) = self.root.glob(f"{task}__{arm}__*__r1")
        return folder

    @property
    def finished(self):
        results = map(get, self.root.glob("*/result.json"))
        return sorted((result["task"], result["arm"]) for result in results)


def says(answer):
    """A script that gives this answer."""
    return f"cat <<'END'\n{json.dumps(answer)}\nEND"


def findings_of(cell: Path):
    return json.loads((cell / "answer.txt").read_text().strip().removeprefix("```json").removesuffix("```"))
