# Needs a cell's pairs.jsonl and the verdicts; makes its judged.jsonl and hits_judged.json.


rule collect_verdicts:
    input:
        pairs=f"{CELL}/pairs.jsonl",
        verdicts=lambda wildcards: RUN.verdicts_for(wildcards.cell),
    output:
        judged=f"{CELL}/judged.jsonl",
    wildcard_constraints:
        cell=CELL_NAMES,
    localrule: True
    threads: 0
    run:
        steps.collect_verdicts(RUN, wildcards.cell, input, output.judged)


rule score_cell:
    input:
        pairs=f"{CELL}/pairs.jsonl",
        judged=f"{CELL}/judged.jsonl",
    output:
        hits=f"{CELL}/hits_judged.json",
    wildcard_constraints:
        cell=CELL_NAMES,
    localrule: True
    threads: 0
    run:
        steps.score_cell(RUN, wildcards.cell, input, output.hits)
