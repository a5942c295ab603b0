# Needs a benchmark and a reviewers file; makes cells. Those are no rule's output,
# because Snakemake deletes outputs before a job, and a review costs money.


rule list_reviews:
    output:
        orders=RUN.scratch("replay/orders.json"),
    localrule: True
    run:
        steps.list_reviews(RUN, output.orders)


# It runs scripts/review.py, which stands over the reviewer's command.
rule review:
    input:
        orders=RUN.scratch("replay/orders.json"),
    output:
        receipt=RUN.scratch("replay/receipts/{review}.json"),
    log:
        RUN.in_batch("{review}/review.log"),
    wildcard_constraints:
        review=r"[^/]+",
    threads: 1
    run:
        steps.review(RUN, input.orders, wildcards.review, output.receipt)


rule replay:
    input:
        receipts=lambda wildcards: RUN.replaying.receipts(),
    localrule: True
    run:
        steps.replay(RUN, input.receipts)
