# snakemake --profile envs/slurm, with the extra installed: pip install ".[slurm]"
executor: slurm
# Submissions in the queue at once.
jobs: 50
# The most cores that one job may ask for.
cores: 4

# Left out, these are your default account and the cluster's default partition.
# default-resources:
#   slurm_account: my_account
#   slurm_partition: my_partition

# Short jobs in one submission. Arrays would delete finished fits when their tasks differ in length.
group-components:
  short_fit: 25
  short_prepare: 25
# A group's jobs run one after another, so it needs their total time and the largest memory.
resources: [turn=1]
set-resource-scopes: [turn=local]
# Each retry asks for twice the memory and run time.
retries: 2
# Seconds for a file to appear on a shared file system.
latency-wait: 60
# Jobs are followed with sacct. Only on a cluster without accounting, and with a MinJobAge over
# 180 seconds, add: slurm-status-command: squeue
# A job holds its allocation for at least 5 seconds; the default wait is 40.
slurm-init-seconds-before-status-checks: 8
