"""Garbage collection for a process that builds many long-lived objects and then ends."""

import atexit
import gc


def collect_garbage_rarely() -> None:
    """At Python's default, searching an SDK's classes and Snakemake's jobs for cycles takes seconds of a run."""
    gc.set_threshold(200_000, 20, 100)
    atexit.register(gc.freeze)  # the last search, at exit, frees nothing that matters
