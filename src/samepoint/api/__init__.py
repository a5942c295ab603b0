"""samepoint from Python. Bad input raises `Refusal`."""

from samepoint.api.importing import import_github, import_history, import_table
from samepoint.api.results import Results
from samepoint.api.running import load, plan, replay, run

__all__ = ["Results", "import_github", "import_history", "import_table", "load", "plan", "replay", "run"]
