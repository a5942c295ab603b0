"""Where the workflow's own files are: the Snakefile, workflow/, scripts/, config/, profiles/ and schemas/."""

from pathlib import Path

_PACKAGE = Path(__file__).parent
PIPELINE = _PACKAGE / "_pipeline" if (_PACKAGE / "_pipeline" / "workflow").is_dir() else _PACKAGE.parents[1]
