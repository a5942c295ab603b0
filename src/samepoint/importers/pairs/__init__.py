"""A table of pairs, to be judged as they are listed. With labels, a run measures the judge."""

from samepoint.importers.pairs.batch import make_batch
from samepoint.importers.pairs.reading import add_arguments, read

__all__ = ["add_arguments", "make_batch", "read"]
