"""Judge whether an AI code reviewer's findings make the points that people made. See docs/reference/python.md."""

import importlib
from typing import TYPE_CHECKING

from samepoint.errors import Refusal

if TYPE_CHECKING:
    from samepoint.api import Results, import_github, import_history, import_table, load, plan, replay, run

__version__ = "0.3.0"
__all__ = ["Refusal", "Results", "import_github", "import_history", "import_table", "load", "plan", "replay", "run"]


def __getattr__(name: str) -> object:
    """The API loads on first use, so that `import samepoint` stays quick."""
    if name not in __all__:
        raise AttributeError(f"module 'samepoint' has no attribute {name!r}")
    return getattr(importlib.import_module("samepoint.api"), name)
