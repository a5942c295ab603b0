"""What the rule `judge` runs: `python -P scripts/judge.py [PROVIDER ...]`, with an order on stdin."""

import sys

from samepoint.judging.worker import work

work(providers=sys.argv[1:])
