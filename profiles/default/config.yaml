# Snakemake reads this by itself, since it lies beside the Snakefile.
force-use-threads: true
scheduler: greedy
scheduler-subsample: 256 # the greedy choice is quadratic in the jobs that it is offered
max-jobs-per-timespan: 100000/1s
drop-metadata: true # the workflow keeps its own digests
nolock: true # the batch's flock replaces it, and does not outlive kill -9
rerun-incomplete: true
quiet: [rules, progress, host]
