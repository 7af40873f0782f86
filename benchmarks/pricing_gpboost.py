"""GPBoost's side of pricing.py, run by its own interpreter: CASE.

Boosted trees on the log price, with a Gaussian process over the map if there is one, and otherwise
a random effect for each long list of labels. The number of trees is chosen on held-out sales.
"""

import json
import sys
from pathlib import Path

import gpboost
import numpy as np
import pandas as pd

NEIGHBOURS = 15
MOST_TREES, PATIENCE, RATE = 1500, 30, 0.05
# The process's parameters are estimated once, since doing so for every tree takes hours.
MOST_SALES_TO_ESTIMATE_ON = 10_000
LONG_LIST = 50

case = Path(sys.argv[1])
roles = json.loads((case / "case.json").read_text("utf-8"))
sales, houses = (pd.read_parquet(case / f"{name}.parquet") for name in ("sales", "houses"))
logs, known = np.log(sales.pop(roles["target"]).to_numpy(float)), len(sales)
table = pd.concat([sales, houses], ignore_index=True).drop(columns=roles.get("id", []))
# An analyst would leave out a column that the sales have and most of the houses lack.
lacking = houses.isna().mean() - sales.isna().mean() > 0.5
table = table.drop(columns=lacking.index[lacking])
if "date" in roles:
    table[roles["date"]] = (pd.to_datetime(table[roles["date"]]) - pd.Timestamp(0)).dt.days
labels = []
for name in table.select_dtypes(exclude="number").columns:
    numbers = pd.to_numeric(table[name], errors="coerce")
    if table[name].nunique() > len(table) / 3 and numbers.isna().all():
        del table[name]
    elif numbers.count() == table[name].count() and table[name].nunique() < 15:
        table[name] = numbers
    else:
        table[name] = pd.factorize(table[name], use_na_sentinel=False)[0]
        labels.append(name)
columns = table.to_numpy(float)
groups = table[[name for name in labels if table[name].nunique() >= LONG_LIST]].to_numpy()
points = None
if place := [roles[key] for key in ("longitude", "latitude", "x", "y") if key in roles]:
    points = table[place].fillna(table[place].median()).to_numpy(float, copy=True)
    if "latitude" in roles:
        points[:, 0] *= np.cos(np.radians(points[:, 1].mean()))
    points = (points - points.mean(axis=0)) / points.std(axis=0).mean()
elif not groups.shape[1]:
    sys.exit("GPBoost needs coordinates, or a long list of labels.")


def process(rows: np.ndarray) -> gpboost.GPModel:
    if points is None:
        return gpboost.GPModel(group_data=groups[rows])
    return gpboost.GPModel(
        gp_coords=points[rows],
        cov_function="exponential",
        gp_approx="vecchia",
        num_neighbors=NEIGHBOURS,
    )


def places(rows: np.ndarray) -> dict[str, np.ndarray]:
    return {"group_data_pred": groups[rows]} if points is None else {"gp_coords_pred": points[rows]}


def dataset(rows: np.ndarray) -> gpboost.Dataset:
    short = [at for at, n in enumerate(table) if n in labels and table[n].nunique() < LONG_LIST]
    return gpboost.Dataset(
        columns[rows], logs[rows], categorical_feature=short, free_raw_data=False
    )


def boost(rows: np.ndarray, trees: int, tried: np.ndarray | None = None) -> gpboost.Booster:
    model = process(rows)
    model.set_optim_params({"init_cov_pars": covariance})
    # The gradient is divided by the error variance, so an unscaled rate diverges.
    params = SETTINGS | {"learning_rate": RATE * covariance[0], "metric": "l1"}
    training, stopping = dataset(rows), {}
    if tried is not None:
        model.set_prediction_data(**places(tried))
        valid = training.create_valid(columns[tried], logs[tried])
        stopping = {"valid_sets": valid, "early_stopping_rounds": PATIENCE, "verbose_eval": False}
    return gpboost.train(
        params, training, trees, gp_model=model, train_gp_model_cov_pars=False, **stopping
    )


SETTINGS = {"num_leaves": 31, "min_data_in_leaf": 20, "feature_fraction": 0.7, "verbose": -1}
shuffled = np.random.default_rng(0).permutation(known)
tried, fitted = shuffled[: known // 5], shuffled[known // 5 :]
# Trees that see no place leave the residuals that the process has to explain.
unplaced = [
    at
    for at, n in enumerate(table)
    if n not in place and not (n in labels and table[n].nunique() >= LONG_LIST)
]
plain = gpboost.train(
    SETTINGS | {"objective": "regression", "learning_rate": 0.1, "num_leaves": 15},
    gpboost.Dataset(columns[:known, unplaced], logs),
    100,
)
some = shuffled[:MOST_SALES_TO_ESTIMATE_ON]
estimated = process(some)
estimated.fit(logs[some] - plain.predict(columns[some][:, unplaced]))
covariance = np.asarray(estimated.get_cov_pars(), float).ravel()

trees = boost(fitted, MOST_TREES, tried).best_iteration or MOST_TREES
new = np.arange(known, len(table))
priced = boost(np.arange(known), trees).predict(columns[new], pred_latent=False, **places(new))
np.save("prices.npy", np.exp(priced["response_mean"]))
