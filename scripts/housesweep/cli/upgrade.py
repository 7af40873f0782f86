"""Bring a folder that an earlier release made up to date.

The config, the Snakefile and model.zip stay as they are. A profile that has to change is first
copied to a name that ends in .0.1.0.
"""

import argparse
import re
from pathlib import Path

from housesweep.cli.scaffold import CLUSTER_PROFILE, PROFILE, packaged
from housesweep.files import write_text

# Under it, a job that leaves the queue between two polls is awaited for ever.
STATUS_BY_QUEUE = r"# sacct hangs on a cluster without accounting.\nslurm-status-command: squeue\n"


def add_arguments(parser: argparse.ArgumentParser) -> None:
    """It takes none."""


def run(args: argparse.Namespace) -> None:
    from housesweep.plan.start import has_first_profile

    if not has_first_profile():
        print("This folder is up to date.")
        return
    if CLUSTER_PROFILE.exists():
        _replace(CLUSTER_PROFILE, re.sub(STATUS_BY_QUEUE, "", CLUSTER_PROFILE.read_text("utf-8")))
    _replace(PROFILE, packaged(PROFILE))
    print("The next run fits everything again. `housesweep prune` then deletes the old fits.")


def _replace(path: Path, text: str) -> None:
    if (before := path.read_text("utf-8")) != text:
        copy = path.with_name(f"{path.name}.0.1.0")
        write_text(before, copy)
        write_text(text, path)
        print(f"Updated {path}. The old one, with any edits of yours, is {copy}.")
