"""Run one grid through a cold `housesweep run` and through GridSearchCV, and compare.

    python benchmarks/sweep.py benchmarks/sweep.yaml data/ames/train.csv

The grid is a config.yaml with k-fold validation, whose recipes use only `missing: mean` or
`drop_columns`, and `categories: onehot` or `drop`.
"""

import argparse
import json
import tempfile
import time
from pathlib import Path

import numpy as np
import pandas as pd
import yaml
from measure import HOUSESWEEP, measure, show, show_header
from sklearn.compose import ColumnTransformer
from sklearn.impute import SimpleImputer
from sklearn.model_selection import GridSearchCV, KFold
from sklearn.pipeline import Pipeline
from sklearn.preprocessing import OneHotEncoder

from housesweep.config.catalogue import MODELS
from housesweep.config.schema import Config, Recipe
from housesweep.config.studies import expand
from housesweep.learning.own_code import imported


def cleaning(recipe: Recipe) -> ColumnTransformer:
    def kept(table: pd.DataFrame) -> pd.DataFrame:
        return table.dropna(axis=1) if recipe.missing == "drop_columns" else table

    steps = [("numbers", SimpleImputer(), lambda t: list(kept(t).select_dtypes("number")))]
    if recipe.categories == "onehot":
        encoder = OneHotEncoder(handle_unknown="ignore", sparse_output=False)
        steps.append(("levels", encoder, lambda t: list(kept(t).select_dtypes(exclude="number"))))
    return ColumnTransformer(steps)


def grid_search(config: Config) -> tuple[float, dict[tuple[str, ...], float]]:
    """All the settings go into one search, so that both cores stay busy to the end."""
    start = time.perf_counter()
    sales = pd.read_csv(config.data.path, keep_default_na=False, na_values=["", "NA"])
    features = sales.drop(columns=[config.data.target, config.data.id], errors="ignore")
    cells, recipes = expand(config)
    candidates = []
    for cell in cells:
        quiet = {"verbose": -1, "n_jobs": 1} if cell.model == "lightgbm" else {}
        make = imported(MODELS[cell.model].estimator)
        model = make(random_state=config.seed, **quiet, **cell.params)
        candidates.append({"clean": [cleaning(recipes[cell.recipe])], "model": [model]})
    search = GridSearchCV(
        Pipeline([(name, options[0]) for name, options in candidates[0].items()]),
        candidates,
        scoring="neg_mean_absolute_error",
        cv=KFold(config.validation.folds, shuffle=True, random_state=config.seed),
        n_jobs=-1,
        refit=False,
    ).fit(features, sales[config.data.target])
    keys = [(c.study, c.recipe, c.model, json.dumps(c.params, sort_keys=True)) for c in cells]
    scores = dict(zip(keys, -search.cv_results_["mean_test_score"], strict=True))
    return time.perf_counter() - start, scores


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("grid", type=Path)
    parser.add_argument("sales", type=Path)
    args = parser.parse_args()
    raw = yaml.safe_load(args.grid.read_bytes())
    raw["data"]["path"] = str(args.sales.resolve())
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        (folder / "config.yaml").write_text(yaml.safe_dump(raw))
        cold, again = (measure(HOUSESWEEP, "run", folder=folder).seconds for _ in range(2))
        board = pd.read_csv(folder / "results/leaderboard.csv")
    seconds, scores = grid_search(Config(**raw))
    ours = board.set_index(["study", "recipe", "model", "params"])["mae"]
    gap = np.max([abs(ours[key] / score - 1) for key, score in scores.items()])

    show_header("Settings", "GridSearchCV", "Cold run", "Speed-up", "Rerun", "Largest MAE gap")
    times = f"{seconds:.1f} s", f"{cold:.1f} s", f"{seconds / cold:.2f}x", f"{again:.2f} s"
    show(len(scores), *times, f"{gap:.1e}")


if __name__ == "__main__":
    main()
