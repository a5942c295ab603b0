# Needs every cell's result, the labels and the draw; makes the tables, the report and, last of all, summary.json.
#
# These inputs only set the order: the figures are computed once, from the plan, for all of the rules.


rule tabulate:
    input:
        hits=lambda wildcards: RUN.hits(),
        labels=lambda wildcards: RUN.labels(),
    output:
        summary=RUN.result("summary.tsv"),
        cells=RUN.result("cells.tsv"),
        pairs=RUN.result("pairs.tsv"),
        votes=RUN.result("votes.tsv"),
        findings=RUN.result("findings.tsv"),
    localrule: True
    run:
        steps.write_files(RUN, input, output)


rule calibrate:
    input:
        pairs=RUN.result("pairs.tsv"),
        labels=lambda wildcards: RUN.labels(),
        draw=lambda wildcards: RUN.draw(),
    output:
        calibration=RUN.result("calibration.tsv"),
        disagreements=RUN.result("disagreements.tsv"),
        reviews=RUN.result("reviews.tsv"),
    localrule: True
    run:
        steps.write_files(RUN, input, output)


rule compare:
    input:
        cells=RUN.result("cells.tsv"),
        calibration=RUN.result("calibration.tsv"),
    output:
        comparisons=RUN.result("compare.tsv"),
        tasks=RUN.result("tasks.tsv"),
        caught=RUN.result("threads.tsv"),
        ranking=RUN.result("ranking.tsv"),
        teams=RUN.result("teams.tsv"),
        contrasts=RUN.result("contrasts.tsv"),
        slices=RUN.result("slices.tsv"),
        audit=RUN.result("audit.tsv"),
        differences=RUN.result("differences.tsv"),
    localrule: True
    run:
        steps.write_files(RUN, input, output)


rule report:
    input:
        comparisons=RUN.result("compare.tsv"),
    output:
        page=report(RUN.result("report.html"), category="samepoint"),
        plot=RUN.result("ranking.svg"),
    localrule: True
    run:
        steps.write_files(RUN, input, output)


rule summarise:
    input:
        page=RUN.result("report.html"),
        verdicts=STORED,
    output:
        summary=RUN.result("summary.json"),
        brief=RUN.result("summary.md"),
    localrule: True
    run:
        steps.summarise(RUN, output)
