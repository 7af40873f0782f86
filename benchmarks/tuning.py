"""Tune LightGBM with `search: {method: tpe}` and with plain Optuna, and compare.

    python benchmarks/tuning.py CASE...

A case is a folder as pricing.py describes it. Both sides get the same space, folds, seed and cores.
Plain Optuna runs a trial on each core, each one a `cross_val_score`, on a table that is encoded
once and outside its time. housesweep's time is a cold run from the raw file to the leaderboard.
"""

import argparse
import tempfile
import time
from pathlib import Path

import numpy as np
import optuna
import pandas as pd
import yaml
from lightgbm import LGBMRegressor
from measure import HOUSESWEEP, measure, show, show_header
from sklearn.compose import TransformedTargetRegressor
from sklearn.model_selection import cross_val_score

from housesweep.arrays import as_numbers
from housesweep.learning.folds import Folds
from housesweep.plan.machine import usable_cores
from pricing import roles

TRIALS = 60
SPACE = {
    "n_estimators": {"low": 100, "high": 1000, "log": False},
    "learning_rate": {"low": 0.01, "high": 0.3, "log": True},
    "num_leaves": {"low": 7, "high": 255, "log": True},
    "min_child_samples": {"low": 5, "high": 100, "log": True},
    "colsample_bytree": {"low": 0.3, "high": 1.0, "log": False},
    "reg_lambda": {"low": 0.001, "high": 30.0, "log": True},
}


def ours(case: Path, folder: Path, draws: int, seed: int) -> tuple[float, float]:
    search = {"method": "tpe", "draws": draws, "space": SPACE}
    config = {
        "data": {"path": str(case / "sales.parquet"), **roles(case)},
        "validation": {"method": "kfold", "folds": 5},
        "seed": seed,
        "recipes": {"native": {"missing": "keep", "categories": "native", "target": "log"}},
        "studies": {"tuned": {"models": ["lightgbm"], "search": search}},
    }
    folder.mkdir()
    (folder / "config.yaml").write_text(yaml.safe_dump(config))
    seconds = measure(HOUSESWEEP, "run", "results/leaderboard.csv", folder=folder).seconds
    return seconds, pd.read_csv(folder / "results/leaderboard.csv")["mae"].min()


def plain(results: Path, target: str, seed: int) -> tuple[float, float]:
    sales, columns = (
        pd.read_parquet(results / "sales.parquet"),
        pd.read_csv(results / "columns.csv"),
    )
    read = columns[columns["role"].isin(["feature", "location", "date"])]
    features = pd.DataFrame(
        {
            f"x{at}": sales[name].astype("category")
            if kind == "category"
            else as_numbers(sales[name])
            for at, name, kind in zip(read.index, read["column"], read["type"], strict=True)
        }
    )
    folds = [(fold.train, fold.held_out) for fold in Folds.read(results / "folds.parquet")]

    def error(trial: optuna.Trial) -> float:
        params = {
            name: (trial.suggest_int if type(part["low"]) is int else trial.suggest_float)(
                name, **part
            )
            for name, part in SPACE.items()
        }
        booster = LGBMRegressor(**params, n_jobs=1, verbose=-1, random_state=seed)
        model = TransformedTargetRegressor(booster, func=np.log, inverse_func=np.exp)
        scoring = "neg_mean_absolute_error"
        return -cross_val_score(model, features, sales[target], cv=folds, scoring=scoring).mean()

    optuna.logging.set_verbosity(optuna.logging.ERROR)
    start, study = (
        time.perf_counter(),
        optuna.create_study(sampler=optuna.samplers.TPESampler(seed=seed)),
    )
    study.optimize(error, TRIALS, n_jobs=usable_cores())
    return time.perf_counter() - start, study.best_value


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("cases", nargs="+", type=Path, metavar="CASE")
    parser.add_argument("--draws", type=int, nargs="+", default=[TRIALS])
    parser.add_argument("--seed", type=int, default=0)
    args = parser.parse_args()

    show_header("Case", "Tool", "Best MAE", "Seconds", "Against Optuna's MAE", "Speed-up")
    for case in map(Path.resolve, args.cases):
        with tempfile.TemporaryDirectory() as scratch:
            runs = {n: ours(case, Path(scratch, str(n)), n, args.seed) for n in args.draws}
            results = Path(scratch, str(args.draws[0]), "results")
            their_seconds, their_best = plain(results, roles(case)["target"], args.seed)
        show(
            case.name,
            f"Optuna, {TRIALS} trials",
            f"{their_best:,.0f}",
            f"{their_seconds:.0f}",
            "",
            "",
        )
        for draws, (seconds, best) in runs.items():
            gains = f"{best / their_best - 1:+.2%}", f"{their_seconds / seconds:.2f}x"
            show(case.name, f"housesweep, {draws} draws", f"{best:,.0f}", f"{seconds:.0f}", *gains)


if __name__ == "__main__":
    main()
