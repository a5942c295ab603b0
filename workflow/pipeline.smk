# Every rule of samepoint. This is the file that `module` imports.
#
# Rules name each other's files by path, since `rules.NAME` is not there when a parent overrides one rule.
from samepoint.workflow import steps
from samepoint.workflow.wiring import wire

RUN = wire(config, workflow)
CELL = RUN.in_batch("{cell}")

# Both are made anew in every run, so only stale cells depend on them.
PLAN = RUN.scratch("plan.json")
VERDICTS = RUN.scratch("verdicts.json")

# Given rule by rule, since a global constraint would also bind a parent workflow's `cell`.
CELL_NAMES = r"[^/]+|_judged/run/[^/]+/cell-\d+"


include: "rules/extract.smk"
include: "rules/judge.smk"
include: "rules/score.smk"
include: "rules/aggregate.smk"
include: "rules/labels.smk"
include: "rules/replay.smk"
