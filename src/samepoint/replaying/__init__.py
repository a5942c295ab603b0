"""Run reviewers on a benchmark's changes. It writes cells, and knows no judge.

It is not named `replay`, since that is the function `samepoint.replay`.
"""
