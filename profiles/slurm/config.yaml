# Needs the `slurm` extra. Only the rules judge and review are submitted; see docs/how-to/use-a-cluster.md.
executor: slurm
slurm-status-command: squeue # sacct waits for ever on a cluster with no accounting database
slurm-init-seconds-before-status-checks: 5
seconds-between-status-checks: 5
latency-wait: 60
set-resources:
  judge:
    mem_mb: 2000
    runtime: 240 # minutes; a job that runs out keeps its replies
  review:
    mem_mb: 4000
    runtime: 45 # a reviewer's timeout is 30 by default
