"""Delete the tables, variants and fits that the config no longer names.

A run never deletes a fit, so that going back to an earlier setting costs nothing.

  housesweep prune --dry-run   list what would go
  housesweep prune             delete it
"""

import argparse
import re
from pathlib import Path

from housesweep.config.names import DIGEST_LENGTH

DIGEST = rf"([0-9a-f]{{{DIGEST_LENGTH}}})"
RULES = "read_sales|make_folds|prepare|fit|trial|prepare_pricing|member|refit_member|blend"
# Only the shapes of the workflow's own paths, since a user's file may be named by ten digits too.
RESULTS = (
    rf"tables/{DIGEST}/[^/]+",
    rf"folds/{DIGEST}\.parquet",
    rf"(?:variants/[^/]+/(?:fold|split)-\w+|fits/[^/]+\.[^/]+)\.{DIGEST}\.(?:parquet|zip)",
)
COMPANIONS = (
    rf"settings/(?:tables/|fits/[^/]+\.|variants/[^/]+\.){DIGEST}\.json",
    rf"(?:logs|benchmarks)/(?:{RULES})/(?:[^/]+\.)?{DIGEST}\.(?:log|tsv)",
)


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
    files, companions = (_unplanned(results, shapes, kept) for shapes in (RESULTS, COMPANIONS))
    megabytes = sum(file.stat().st_size for file in files) / 1e6
    print(*files, sep="\n")
    for file in [] if args.dry_run else files + companions:
        file.unlink()
        if not any(file.parent.iterdir()):
            file.parent.rmdir()
    verb = "Would delete" if args.dry_run else "Deleted"
    print(f"{verb} {len(files):,} files, {megabytes:,.1f} MB, with their jobs' logs and settings.")


def _unplanned(results: Path, patterns: tuple[str, ...], kept: set[str]) -> list[Path]:
    paths = {file.relative_to(results).as_posix(): file for file in results.rglob("*")}
    found = (re.fullmatch(pattern, path) for path in paths for pattern in patterns)
    return sorted(paths[match[0]] for match in found if match and match[1] not in kept)
