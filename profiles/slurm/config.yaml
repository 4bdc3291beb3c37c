# snakemake --profile profiles/slurm, with the `cluster` extra. Copy it to name a partition or account.
executor: slurm
jobs: 64
latency-wait: 60
# Unlike sacct, this also works on a cluster without an accounting database.
slurm-status-command: squeue
slurm-init-seconds-before-status-checks: 5
seconds-between-status-checks: 5
# default-resources:
#   slurm_partition: main
#   slurm_account: mine
