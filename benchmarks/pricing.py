"""Price each case's houses as a user would, and score the prices against the truth.

    python benchmarks/pricing.py CASE... [--autogluon PYTHON] [--gpboost PYTHON]

A case is a folder with sales.parquet, houses.parquet, truth.parquet (the houses' prices, in
order) and case.json, which names the `target` and any `id`, `date`, `latitude`, `longitude`,
`x` and `y` columns. PYTHON is the interpreter of an environment with that peer, which gets the
log price and parsed dates. The output is a markdown table.
"""

import argparse
import json
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
import pandas as pd

from housesweep import Model

ROLES = ("target", "id", "date", "latitude", "longitude", "x", "y")
HEADER = (
    "Case",
    "Tool",
    "MAE",
    "RMSLE",
    "In 90% range",
    "Headline MAE",
    "Seconds to prices",
    "Seconds in all",
)


def roles(case: Path) -> dict[str, str]:
    declared = json.loads((case / "case.json").read_text("utf-8"))
    return {role: declared[role] for role in ROLES if declared.get(role)}


def true_prices(case: Path) -> np.ndarray:
    truth = pd.read_parquet(case / "truth.parquet")
    return truth.get(roles(case)["target"], truth.iloc[:, -1]).to_numpy(float)


def errors(prices: np.ndarray, truth: np.ndarray) -> list[str]:
    rmsle = np.sqrt(np.mean(np.log(prices / truth) ** 2))
    return [f"{np.abs(prices - truth).mean():,.0f}", f"{rmsle:.4f}"]


def call(command: list[object], folder: Path) -> None:
    words = list(map(str, command))
    done = subprocess.run(words, cwd=folder, capture_output=True, text=True, check=False)
    if done.returncode:
        sys.exit(f"{' '.join(words)} failed:\n{done.stdout[-2000:]}{done.stderr[-4000:]}")


def housesweep(case: Path, folder: Path) -> list[str]:
    program, results = Path(sys.executable).with_name("housesweep"), folder / "results"
    flags = [f"--{role}={column}" for role, column in roles(case).items()]
    start = time.time()
    call(
        [program, "init", case / "sales.parquet", "--houses", case / "houses.parquet", *flags],
        folder,
    )
    call([program, "run"], folder)
    seconds = [(results / "priced.csv").stat().st_mtime - start, time.time() - start]
    priced, truth = pd.read_csv(results / "priced.csv"), true_prices(case)
    covered = np.mean((priced["low"] <= truth) & (truth <= priced["high"]))
    headline = Model.load(results / "model.zip").typical_error
    scores = errors(priced["price"].to_numpy(), truth)
    return [*scores, f"{covered:.1%}", f"{headline:,.0f}", *(f"{s:.0f}" for s in seconds)]


def peer(name: str, python: Path, case: Path, folder: Path, *arguments: object) -> list[str]:
    script, start = Path(__file__).resolve().with_name(f"pricing_{name}.py"), time.time()
    folder = folder / name
    folder.mkdir()
    call([python.absolute(), script, case, *arguments], folder)
    seconds = f"{time.time() - start:.0f}"
    return [*errors(np.load(folder / "prices.npy"), true_prices(case)), "", "", seconds, seconds]


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("cases", nargs="+", type=Path, metavar="CASE")
    parser.add_argument("--autogluon", type=Path, metavar="PYTHON")
    parser.add_argument("--gpboost", type=Path, metavar="PYTHON")
    parser.add_argument("--preset", default="best_quality_v150", help="AutoGluon's preset")
    parser.add_argument("--seconds", type=int, default=300, help="AutoGluon's time limit")
    parser.add_argument("--keep", type=Path, metavar="FOLDER", help="leave the runs in here")
    args = parser.parse_args()

    def show(*cells: str) -> None:
        print(f"| {' | '.join(cells)} |", flush=True)

    show(*HEADER)
    show("---", "---", *["---:"] * (len(HEADER) - 2))
    with tempfile.TemporaryDirectory() as scratch:
        for case in map(Path.resolve, args.cases):
            folder = (args.keep or Path(scratch)) / case.name
            (folder / "run").mkdir(parents=True)
            show(case.name, "housesweep", *housesweep(case, folder / "run"))
            if args.gpboost:
                show(case.name, "GPBoost", *peer("gpboost", args.gpboost, case, folder))
            if args.autogluon:
                scores = peer("autogluon", args.autogluon, case, folder, args.preset, args.seconds)
                show(case.name, f"AutoGluon, {args.seconds} s", *scores)


if __name__ == "__main__":
    main()
