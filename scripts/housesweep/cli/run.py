"""Run the workflow on this folder's config.yaml.

Only what is stale is run, on all cores unless told. Further arguments go to Snakemake:

  housesweep run -j4                      use four cores
  housesweep run -n                       list the jobs that would run
  housesweep run --configfile other.yaml  use another config
  housesweep run --profile envs/slurm     submit the jobs to Slurm
"""

import argparse
import os
import sys

from housesweep.plan.paths import workflow_folder

CHOOSES_CORES = ("-j", "-c", "--jobs", "--cores", "--profile", "--executor")


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("snakemake", nargs="*", metavar="SNAKEMAKE ARGS")


def run(args: argparse.Namespace) -> None:
    told = any(argument.startswith(CHOOSES_CORES) for argument in args.snakemake)
    cores = [] if told else ["--cores=all"]
    snakefile = f"--snakefile={workflow_folder() / 'Snakefile'}"
    command = [sys.executable, "-P", "-m", "snakemake", *cores, snakefile, *args.snakemake]
    # Replacing this process lets Ctrl-C and kill reach Snakemake itself.
    os.execv(sys.executable, command)
