# Needs each cell's grade.json and answer.txt; makes its pairs.jsonl.
#
# Per-cell rules are `run:` with `threads: 0`: they take a millisecond, so a process each would be most
# of their cost, and one round of scheduling can then start them all.


# New in every run, so that the cells that depend on it are rebuilt whatever their timestamps say.
rule plan_run:
    output:
        plan=RUN.scratch("plan.json"),
    localrule: True
    run:
        steps.plan_run(RUN, output.plan)


rule extract_pairs:
    input:
        graded=lambda wildcards: RUN.graded_files(wildcards.cell),
        plan=rules.plan_run.output.plan,
    output:
        pairs=f"{CELL}/pairs.jsonl",
    wildcard_constraints:
        cell=CELL_NAMES,
    localrule: True
    threads: 0
    run:
        steps.extract_pairs(RUN, wildcards.cell)
