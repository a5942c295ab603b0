"""Plan, judge, analyse, write. The workflow's rules and the Python API both call these functions."""
