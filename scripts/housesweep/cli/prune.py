"""Delete the tables, variants and fits that the config no longer names.

A run never deletes a fit, so that going back to an earlier setting costs nothing.

  housesweep prune --dry-run   list what would go
  housesweep prune             delete it
"""

import argparse
import re
from pathlib import Path

from housesweep.config.names import DIGEST_LENGTH

RESULTS = ("tables", "folds", "variants", "fits")
COMPANIONS = ("settings/fits", "settings/variants", "settings/tables", "logs", "benchmarks")
DIGEST = re.compile(rf".*[./]([0-9a-f]{{{DIGEST_LENGTH}}})[./]")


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
    from housesweep.plan.folder import lock
    from housesweep.plan.plan import Plan

    plans = [Plan(load_config(file)) for file in args.configfile or [Path("config.yaml")]]
    results = plans[0].results
    lock(results)
    kept = {digest for plan in plans for digest in plan.digests}
    files, companions = (_unplanned(results, folders, kept) for folders in (RESULTS, COMPANIONS))
    megabytes = sum(file.stat().st_size for file in files) / 1e6
    print(*files, sep="\n")
    for file in [] if args.dry_run else files + companions:
        file.unlink()
        if not any(file.parent.iterdir()):
            file.parent.rmdir()
    verb = "Would delete" if args.dry_run else "Deleted"
    print(f"{verb} {len(files):,} files, {megabytes:,.1f} MB.")


def _unplanned(results: Path, folders: tuple[str, ...], kept: set[str]) -> list[Path]:
    """Named by a digest that no config has. Files that the user put there are left alone."""
    found = (file for folder in folders for file in (results / folder).rglob("*"))
    named = ((file, DIGEST.search(file.relative_to(results).as_posix())) for file in found)
    return sorted(file for file, name in named if name and name[1] not in kept and file.is_file())
