# Every rule of samepoint. This is the file that `module` imports.
from samepoint import steps

RUN = steps.open_run(config, workflow)
CELL = RUN.in_batch("{cell}")
# Given rule by rule, since a global constraint would also bind a parent workflow's `cell`.
CELL_NAMES = r"[^/]+|_judged/run/[^/]+/cell-\d+"


include: "rules/extract.smk"
include: "rules/judge.smk"
include: "rules/score.smk"
include: "rules/aggregate.smk"
include: "rules/labels.smk"
