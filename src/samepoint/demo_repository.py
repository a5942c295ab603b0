"""The demo's invented repository, and people's comments on its pull requests."""

from pathlib import Path

import yaml

from samepoint.storage import files, tabular
from samepoint.storage.git import Git, require_git

_AUTHOR = {
    f"GIT_{role}_{key}": value
    for role in ("AUTHOR", "COMMITTER")
    for key, value in {"NAME": "demo", "EMAIL": "demo@example.com", "DATE": "2026-06-01T12:00:00Z"}.items()
}


def build_repository(pulls: Path, folder: Path, comments: Path) -> None:
    """Makes a commit of each pull request in `folder`, and writes a table as `import history --threads` reads it."""
    require_git()
    folder.mkdir(parents=True, exist_ok=True)
    git = Git(folder).with_variables(**_AUTHOR)
    git.initialise()

    def commit(title: str, name: str, text: str) -> str:
        files.write(folder / name, text)
        git.run("add", "--", name)
        git.run("commit", "--quiet", "--allow-empty", "--message", title)
        return git.text("rev-parse", "HEAD")

    base, rows = commit("Start the shop", "README.md", "An invented shop.\n"), []
    for number, pull in enumerate(yaml.safe_load(pulls.read_bytes()), 1):
        change = {"task": f"shop-{number}", "title": pull["title"], "base": base, "file": pull["file"]}
        base = commit(pull["title"], pull["file"], pull["code"])
        for key, comment in pull["comments"].items():
            line = pull["code"].partition(key)[0].count("\n") + 1
            rows.append({**change, "commit": base, "line": line, "comment": comment})
    files.write(comments, tabular.format_table(rows, list(rows[0])))
