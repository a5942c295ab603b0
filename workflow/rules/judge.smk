# Needs the plan; makes verdicts. Those go to the journals, which are no rule's output,
# because Snakemake deletes outputs before a job and after a failure.


# Each run has a directory of its own, so a job of an earlier run can never pick up this one's questions.
rule list_questions:
    input:
        plan=PLAN,
    output:
        orders=RUN.scratch(f"{RUN.run.id}/orders.jsonl"),
    priority: 1
    localrule: True
    run:
        steps.list_questions(RUN, input.plan, output.orders)


# The only rule that calls a model or leaves this machine. Its step runs scripts/judge.py, which is started
# before the DAG exists: under `script:`, the seconds that an SDK takes to load would come after it.
# `run` is a wildcard since a cluster job cannot know it.
rule judge:
    input:
        orders=RUN.scratch("{run}/orders.jsonl"),
    output:
        receipt=RUN.scratch("{run}/receipt-{shard}.json"),
    log:
        RUN.scratch("{run}/judge-{shard}.log"),
    priority: 1
    threads: 1
    run:
        steps.judge(RUN, input.orders, wildcards.shard, output.receipt, log[0])


rule store_verdicts:
    input:
        plan=PLAN,
        receipts=lambda wildcards: RUN.receipts(),
        orders=RUN.scratch(f"{RUN.run.id}/orders.jsonl"),
    output:
        verdicts=VERDICTS,
        work=RUN.scratch("work.json"),
    localrule: True
    run:
        steps.store_verdicts(RUN, input.plan, input.receipts, output.verdicts, output.work)
