"""Time every command and rule on generated sales, and check what the rules ask of a cluster.

python benchmarks/scale.py --rows 100000 1000000
python benchmarks/scale.py --rows 20000 --cores 2 8
python benchmarks/scale.py --dry-run 5000
"""

import argparse
import contextlib
import json
import os
import sys
import tempfile
from collections import defaultdict
from pathlib import Path

import yaml
from measure import HOUSESWEEP, SNAKEMAKE, measure, show, show_header

from housesweep.plan import resources
from housesweep.plan.tasks import load_tasks

GENERATE = Path(__file__).resolve().with_name("generate.py")


def start_project(folder: Path, rows: int) -> None:
    measure(sys.executable, GENERATE, rows, "sales.csv", folder=folder)
    show_header(f"{rows:,} sales", "Seconds", "Peak, GB")
    timed("init", HOUSESWEEP, "init", "sales.csv", "--target", "price", folder=folder)


def timed(name: str, *command: object, folder: Path) -> None:
    measured = measure(*command, folder=folder)
    show(name, f"{measured.seconds:.1f}", f"{measured.gigabytes:.2f}")


def whole_run(folder: Path, rows: int, cores: int) -> None:
    usage = folder / "usage.jsonl"
    os.environ["HOUSESWEEP_USAGE_LOG"] = str(usage)
    start_project(folder, rows)
    timed(f"snakemake -j{cores}", SNAKEMAKE, f"-j{cores}", folder=folder)
    timed("unchanged rerun", SNAKEMAKE, f"-j{cores}", folder=folder)
    with (folder / "sales.csv").open() as sales:
        (folder / "one.csv").write_text(sales.readline() + sales.readline())
    model = "results/model.zip"
    for name, *arguments in [
        ("predict, one house", "predict", model, "one.csv", "-o", "one-price.csv"),
        ("predict, as many houses", "predict", model, "sales.csv", "-o", "prices.csv"),
        ("explain", "explain", model, "one.csv", "--row", 1, "-o", "house.html"),
        ("ratios", "ratios", "prices.csv", "--estimate", "high", "--price", "price"),
    ]:
        timed(name, HOUSESWEEP, *arguments, folder=folder)
    for name in ("report.html", "model.zip"):
        print(f"\n{name}: {(folder / 'results' / name).stat().st_size / 1e6:.1f} MB")
    with contextlib.chdir(folder):
        show_rules([json.loads(line) for line in usage.read_text().splitlines()])


def show_rules(jobs: list[dict]) -> None:
    tasks, by_rule = load_tasks(), defaultdict(list)
    shape = resources.table_shape(tasks["ingest"])
    for job in jobs:
        task = tasks[job["job"]]
        asked_mb = resources.memory_mb(task, shape, attempt=1)
        asked_seconds = 60 * resources.runtime_minutes(task, shape, attempt=1)
        used = job["peak_mb"] / asked_mb, job["seconds"] / asked_seconds
        by_rule[task.rule].append((job["seconds"], job["peak_mb"] / 1000, *used))
    show_header("Rule", "Jobs", "Seconds", "Peak, GB", "Of memory asked", "Of time asked")
    for rule, measured in by_rule.items():
        seconds, gigabytes, memory, time = zip(*measured, strict=True)
        shares = f"{max(memory):.0%}", f"{max(time):.0%}"
        show(rule, len(measured), f"{sum(seconds):.1f}", f"{max(gigabytes):.2f}", *shares)


def dry_run(folder: Path, settings: int) -> None:
    start_project(folder, 2000)
    config = yaml.safe_load((folder / "config.yaml").read_text())
    grid = {"max_depth": list(range(1, 51)), "max_leaf_nodes": list(range(2, 2 + settings // 50))}
    config["studies"] = {"big": {"models": ["tree"], "recipes": ["scaled"], "grid": grid}}
    (folder / "config.yaml").write_text(yaml.safe_dump(config))
    timed(f"snakemake -n, {settings:,} settings", SNAKEMAKE, "-n", folder=folder)


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("--rows", type=int, nargs="+", default=[])
    parser.add_argument("--cores", type=int, nargs="+", default=[2])
    parser.add_argument("--dry-run", type=int, metavar="SETTINGS")
    parser.add_argument("--keep", type=Path, metavar="FOLDER", help="leave the runs in here")
    args = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        for rows in args.rows:
            for cores in args.cores:
                folder = (args.keep or Path(scratch)).resolve() / f"{rows}-j{cores}"
                folder.mkdir(parents=True)
                whole_run(folder, rows, cores)
        if args.dry_run:
            dry_run(Path(scratch), args.dry_run)


if __name__ == "__main__":
    main()
