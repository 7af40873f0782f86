"""Delete the fits and variants that the config no longer names.

A run never deletes a fit, so that going back to an earlier setting costs nothing.

  housesweep prune --dry-run   list what would go
  housesweep prune             delete it
"""

import argparse
from pathlib import Path


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("-n", "--dry-run", action="store_true", help="list, and delete nothing")
    parser.add_argument(
        "--configfile",
        type=Path,
        action="append",
        metavar="FILE",
        help="keep what this file names instead of config.yaml; repeat it to keep several",
    )


def run(args: argparse.Namespace) -> None:
    from housesweep.config.load import load_config
    from housesweep.plan.build import build
    from housesweep.plan.upkeep import lock_results, unplanned_files

    configs = [load_config(file) for file in args.configfile or [Path("config.yaml")]]
    tasks = [task for config in configs for task in build(config).values()]
    with lock_results():
        files = unplanned_files(tasks)
        megabytes = sum(file.stat().st_size for file in files) / 1e6
        for file in files:
            print(file)
            if not args.dry_run:
                file.unlink()
                if not any(file.parent.iterdir()):
                    file.parent.rmdir()
    verb = "Would delete" if args.dry_run else "Deleted"
    print(f"{verb} {len(files):,} files, {megabytes:,.1f} MB.")
