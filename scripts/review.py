"""What the rule `review` runs: `python -P scripts/review.py`, with one review's order on stdin."""

from samepoint.replaying.supervisor import main

main()
