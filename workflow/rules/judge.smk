# Needs the stale cells' pairs; makes verdicts. Those go to the journals, which are no rule's output,
# because Snakemake deletes outputs before a job and after a failure.


rule list_questions:
    input:
        pairs=lambda wildcards: RUN.of_stale_cells("pairs.jsonl"),
        plan=rules.plan_run.output.plan,
    output:
        orders=RUN.scratch("orders.jsonl"),
    localrule: True
    run:
        steps.list_questions(RUN, output.orders)


# The only rule that calls a model or leaves this machine. `run` is a wildcard since a cluster job cannot know it.
rule judge:
    input:
        orders=RUN.scratch("orders.jsonl", run="{run}"),
    output:
        receipt=RUN.scratch("receipt-{shard}.json", run="{run}"),
    log:
        RUN.scratch("judge-{shard}.log", run="{run}"),
    conda:
        "../../environment.yml"
    threads: 1
    script:
        "../../scripts/judge.py"


rule store_verdicts:
    input:
        receipts=lambda wildcards: RUN.receipts(),
        orders=rules.list_questions.output.orders,
    output:
        done=RUN.scratch("verdicts.stored"),
    localrule: True
    run:
        steps.store_verdicts(RUN, input.receipts, output.done)
