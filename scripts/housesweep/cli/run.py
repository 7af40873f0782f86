"""Run this folder's Snakefile on its config.yaml.

Only what is stale is run, on all cores unless told. Further arguments go to Snakemake:

  housesweep run -j4                      use four cores
  housesweep run -n                       list the jobs that would run
  housesweep run --configfile other.yaml  use another config
  housesweep run --profile envs/slurm     submit the jobs to Slurm
"""

import argparse
import os
import re
import sys
from pathlib import Path

from housesweep.errors import UserError
from housesweep.files import check_writable
from housesweep.plan.machine import usable_cores
from housesweep.plan.paths import workflow_folder

CHOOSES_CORES = ("-j", "-c", "--jobs", "--cores", "--profile", "--executor")


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("snakemake", nargs="*", metavar="SNAKEMAKE ARGS")


def run(args: argparse.Namespace) -> None:
    folder = _checked(args.snakemake).directory
    command = [sys.executable, "-P", "-m", "snakemake"]
    if not any(argument.startswith(CHOOSES_CORES) for argument in args.snakemake):
        command.append(f"--cores={usable_cores()}")
    snakefiles = (place / "Snakefile" for place in (folder, folder / "workflow", workflow_folder()))
    command.append(f"--snakefile={next(filter(Path.exists, snakefiles))}")
    command += args.snakemake
    # Replacing this process lets Ctrl-C and kill reach Snakemake itself.
    os.execv(sys.executable, command)


def _checked(arguments: list[str]) -> argparse.Namespace:
    """Snakemake answers these mistakes with a traceback."""
    parser = argparse.ArgumentParser("housesweep run", add_help=False, allow_abbrev=False)
    parser.add_argument("--configfile", "--configfiles", nargs="+", type=Path, default=[])
    parser.add_argument("--config", "-C", nargs="*", default=[])
    parser.add_argument("--directory", "-d", type=Path, default=Path())
    given, _ = parser.parse_known_args(arguments)
    for folder in (".snakemake", "results"):
        check_writable(given.directory / folder)
    if given.configfile:
        from housesweep.config.load import read_yaml

        for file in given.configfile:
            read_yaml(file)
    for entry in given.config:
        if not re.match(r"\w+=", entry):
            raise UserError(
                f"--config cannot take '{entry}'. Write it as seed=1, or for a key inside a "
                "section as 'validation={folds: 4}'."
            )
    return given
