"""Time every command and rule on generated sales, and check what the rules ask of a cluster.

python benchmarks/scale.py --rows 100000 1000000
python benchmarks/scale.py --rows 20000 --cores 2 8
python benchmarks/scale.py --grid 200 5000
"""

import argparse
import itertools
import re
import signal
import subprocess
import sys
import tempfile
import time
from collections import defaultdict
from pathlib import Path

import yaml
from measure import HOUSESWEEP, SNAKEMAKE, measure, show, show_header

GENERATE = Path(__file__).resolve().with_name("generate.py")
ASKED = re.compile(r"rule (\w+):\n(?: .*\n)*? +log: (\S+)\n(?: .*\n)*? +resources: (.*)")
TIMED_FITS = 150
USED = re.compile(r"Took ([\d.]+) s and at most (\d+) MB")


def start_project(folder: Path, rows: int) -> None:
    measure(sys.executable, GENERATE, rows, "sales.csv", folder=folder)
    show_header(f"{rows:,} sales", "Seconds", "Peak, GB")
    timed("init", HOUSESWEEP, "init", "sales.csv", "--target", "price", folder=folder)


def timed(name: str, *command: object, folder: Path) -> None:
    measured = measure(*command, folder=folder)
    show(name, f"{measured.seconds:.1f}", f"{measured.gigabytes:.2f}")


def whole_run(folder: Path, rows: int, cores: int) -> None:
    start_project(folder, rows)
    seconds = measure(SNAKEMAKE, f"-j{cores}", folder=folder).seconds
    # Jobs fork from a launcher that is no child of the command, so their logs have the peak.
    used = (USED.search(log.read_text()) for log in folder.glob("results/logs/**/*.log"))
    peak = max(int(found[2]) for found in used if found) / 1000
    show(f"snakemake -j{cores}", f"{seconds:.1f}", f"{peak:.2f}")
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
    show_rules(folder)


def show_rules(folder: Path) -> None:
    """Each step's log ends with what it used, and Snakemake's own log has what it asked for."""
    by_rule, run_log = defaultdict(list), min(folder.glob(".snakemake/log/*")).read_text()
    for rule, log, resources in ASKED.findall(run_log):
        asked = dict(re.findall(r"(\w+)=(\d+)", resources))
        if "mem_mb" in asked and (used := USED.search((folder / log).read_text())):
            seconds, mb = map(float, used.groups())
            by_rule[rule].append(
                (
                    seconds,
                    mb / 1000,
                    mb / int(asked["mem_mb"]),
                    seconds / 60 / int(asked["runtime"]),
                )
            )
    show_header("Rule", "Jobs", "Seconds", "Peak, GB", "Of memory asked", "Of time asked")
    for rule, measured in by_rule.items():
        seconds, gigabytes, memory, runtime = zip(*measured, strict=True)
        shares = f"{max(memory):.0%}", f"{max(runtime):.0%}"
        show(rule, len(measured), f"{sum(seconds):.1f}", f"{max(gigabytes):.2f}", *shares)


def big_grid(folder: Path, settings: int) -> None:
    start_project(folder, 2000)
    config = yaml.safe_load((folder / "config.yaml").read_text())
    grid = {"max_leaf_nodes": list(range(2, 52)), "max_depth": list(range(50, 50 + settings // 50))}
    config["pricing"] = False
    config["studies"] = {"big": {"models": ["tree"], "recipes": ["scaled"], "grid": grid}}
    (folder / "config.yaml").write_text(yaml.safe_dump(config))
    timed(f"snakemake -n, {settings:,} settings", SNAKEMAKE, "-n", folder=folder)
    measure(SNAKEMAKE, "-j2", "--until", "prepare", folder=folder)
    show("a fit job, once the graph is built", f"{seconds_per_fit(folder):.3f}", "")


def seconds_per_fit(folder: Path) -> float:
    """Between the ends of the first fits, after which the run is stopped."""
    with subprocess.Popen([SNAKEMAKE, "-j2"], cwd=folder, stderr=subprocess.PIPE, text=True) as run:
        ends = (time.perf_counter() for line in run.stderr if "] fit " in line)
        first, *_, last = itertools.islice(ends, 10, 10 + TIMED_FITS)
        run.send_signal(signal.SIGKILL)
        run.communicate()
    return (last - first) / (TIMED_FITS - 1)


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("--rows", type=int, nargs="+", default=[])
    parser.add_argument("--cores", type=int, nargs="+", default=[2])
    parser.add_argument("--grid", type=int, nargs="+", default=[], metavar="SETTINGS")
    parser.add_argument("--keep", type=Path, metavar="FOLDER", help="leave the runs in here")
    args = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        for rows in args.rows:
            for cores in args.cores:
                folder = (args.keep or Path(scratch)).resolve() / f"{rows}-j{cores}"
                folder.mkdir(parents=True)
                whole_run(folder, rows, cores)
        for settings in args.grid:
            (Path(scratch) / str(settings)).mkdir()
            big_grid(Path(scratch) / str(settings), settings)


if __name__ == "__main__":
    main()
