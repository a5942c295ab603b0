# Needs each cell's grade.json and answer.txt; makes its pairs.jsonl.
#
# Per-cell rules are `run:` with `threads: 0`: they take a millisecond, so a process each would be most
# of their cost, and one round of scheduling can then start them all.


rule plan_run:
    output:
        plan=PLAN,
    localrule: True
    run:
        steps.plan_run(RUN, output.plan)


rule extract_pairs:
    input:
        grade=lambda wildcards: RUN.graded(wildcards.cell, "grade.json"),
        answer=lambda wildcards: RUN.graded(wildcards.cell, "answer.txt"),
        plan=lambda wildcards: RUN.if_stale(wildcards.cell, PLAN),
    output:
        pairs=f"{CELL}/pairs.jsonl",
    wildcard_constraints:
        cell=CELL_NAMES,
    localrule: True
    threads: 0
    run:
        steps.extract_pairs(RUN, wildcards.cell, input, output.pairs)
