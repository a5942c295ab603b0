# Needs every cell's result; makes the tables, the report and, last of all, summary.json.


rule tabulate:
    input:
        hits=lambda wildcards: RUN.of_stale_cells("hits_judged.json"),
        verdicts=rules.store_verdicts.output.done,
    output:
        summary=RUN.result("summary.tsv"),
        cells=RUN.result("cells.tsv"),
        pairs=RUN.result("pairs.tsv"),
    localrule: True
    run:
        steps.tabulate(RUN)


rule calibrate:
    input:
        rules.tabulate.output,
    output:
        calibration=RUN.result("calibration.tsv"),
        disagreements=RUN.result("disagreements.tsv"),
    localrule: True
    run:
        steps.calibrate(RUN)


rule compare:
    input:
        rules.calibrate.output,
    output:
        comparisons=RUN.result("compare.tsv"),
        tasks=RUN.result("tasks.tsv"),
        caught=RUN.result("threads.tsv"),
    localrule: True
    run:
        steps.compare(RUN)


rule report:
    input:
        rules.compare.output,
    output:
        page=RUN.result("report.html"),
    localrule: True
    run:
        steps.report(RUN)


rule summarise:
    input:
        rules.report.output,
    output:
        summary=RUN.result("summary.json"),
    localrule: True
    run:
        steps.summarise(RUN)
