# Needs every cell's files, and people's labels and ratings; makes the tables, the report and, last of all, summary.json.


# The tables and the report are views of one set of figures, so one job makes them.
rule tabulate:
    input:
        pairs=lambda wildcards: RUN.of_every_cell("pairs.jsonl"),
        judged=lambda wildcards: RUN.of_every_cell("judged.jsonl"),
        hits=lambda wildcards: RUN.of_every_cell("hits_judged.json"),
        labels=lambda wildcards: RUN.labels(),
        ratings=lambda wildcards: RUN.ratings(),
        draw=lambda wildcards: RUN.draw(),
    output:
        summary=RUN.result("summary.tsv"),
        cells=RUN.result("cells.tsv"),
        pairs=RUN.result("pairs.tsv"),
        votes=RUN.result("votes.tsv"),
        findings=RUN.result("findings.tsv"),
        calibration=RUN.result("calibration.tsv"),
        disagreements=RUN.result("disagreements.tsv"),
        reviews=RUN.result("reviews.tsv"),
        comparisons=RUN.result("compare.tsv"),
        tasks=RUN.result("tasks.tsv"),
        caught=RUN.result("threads.tsv"),
        ranking=RUN.result("ranking.tsv"),
        teams=RUN.result("teams.tsv"),
        contrasts=RUN.result("contrasts.tsv"),
        slices=RUN.result("slices.tsv"),
        audit=RUN.result("audit.tsv"),
        points=RUN.result("points.tsv"),
        months=RUN.result("months.tsv"),
        differences=RUN.result("differences.tsv"),
        history=RUN.result("history.tsv"),
        page=report(RUN.result("report.html"), category="samepoint"),
        plot=RUN.result("ranking.svg"),
        figures=RUN.scratch("figures.json"),
    localrule: True
    run:
        steps.tabulate(RUN, input, output)


rule summarise:
    input:
        figures=RUN.scratch("figures.json"),
        work=RUN.scratch("work.json"),
    output:
        summary=RUN.result("summary.json"),
        brief=RUN.result("summary.md"),
    localrule: True
    run:
        steps.summarise(RUN, input.figures, input.work, output)
