# snakemake --profile envs/slurm, with the extra installed: pip install ".[slurm]"
executor: slurm
# Submissions in the queue at once.
jobs: 50
# Cores for one submission, within which its short jobs take turns.
cores: 4

# Left out, these are your default account and the cluster's default partition.
# default-resources:
#   slurm_account: my_account
#   slurm_partition: my_partition

# Short jobs in one submission. Arrays would delete finished fits when their tasks differ in length.
group-components:
  short_fit: 25
  short_prepare: 25
# Each retry asks for twice the memory and run time.
retries: 2
# Seconds for a file to appear on a shared file system.
latency-wait: 60
# sacct hangs on a cluster without accounting.
slurm-status-command: squeue
slurm-init-seconds-before-status-checks: 3
seconds-between-status-checks: 3
