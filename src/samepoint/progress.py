"""One kind of bar for every long job."""

import sys

from rich.console import Console
from rich.progress import MofNCompleteColumn, Progress


def progress_bar() -> Progress:
    """It is drawn only on a terminal, and leaves nothing behind."""
    columns = (*Progress.get_default_columns(), MofNCompleteColumn())
    hidden = not sys.stderr.isatty()
    return Progress(*columns, console=Console(stderr=True), transient=True, redirect_stdout=False, disable=hidden)
