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
        graded=lambda wildcards: RUN.graded_files(wildcards.cell),
        plan=lambda wildcards: RUN.if_stale(wildcards.cell, PLAN),
    output:
        pairs=f"{CELL}/pairs.jsonl",
    wildcard_constraints:
        cell=CELL_NAMES,
    localrule: True
    threads: 0
    run:
        steps.extract_pairs(RUN, wildcards.cell, output.pairs)
