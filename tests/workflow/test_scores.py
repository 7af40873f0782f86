"""Real runs on a small table: the scores are right, whatever the names and the cores."""

import json

import numpy as np
import pandas as pd
import pytest
from lightgbm import LGBMRegressor
from sklearn.compose import TransformedTargetRegressor, make_column_transformer
from sklearn.ensemble import GradientBoostingRegressor, RandomForestRegressor
from sklearn.impute import SimpleImputer
from sklearn.linear_model import Ridge
from sklearn.model_selection import KFold, cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder
from sklearn.tree import DecisionTreeRegressor
from xgboost import XGBRegressor

from housesweep.config.catalogue import MODELS
from project import Project, jobs, small_sales

REFERENCES = {
    "tree": DecisionTreeRegressor,
    "ridge": Ridge,
    "random_forest": RandomForestRegressor,
    "gradient_boosting": GradientBoostingRegressor,
    "xgboost": XGBRegressor,
    "lightgbm": lambda **params: LGBMRegressor(verbose=-1, n_jobs=1, **params),
}
ENSEMBLES = ["random_forest", "gradient_boosting", "xgboost", "lightgbm"]
SWEEP = {
    "seed": 3,
    "recipes": {"plain": {}, "logged": {"target": "log"}},
    "studies": {
        "single": {"models": ["tree", "ridge"]},
        "sizes": {"models": ENSEMBLES, "recipes": ["plain"], "grid": {"n_estimators": [3, 8]}},
    },
}
THREAD_PROBE = """
import os
import numpy, sklearn.ensemble, threadpoolctl, xgboost

class Probe:
    def __init__(self, n_jobs=-1):
        self.n_jobs = n_jobs

    def fit(self, features, target):
        pools = [pool["num_threads"] for pool in threadpoolctl.threadpool_info()]
        assert len(pools) >= 2
        open("threads.txt", "w").write(str({self.n_jobs, *pools}))
        self.mean = target.mean()

    def predict(self, features):
        return numpy.full(len(features), self.mean)
"""


@pytest.fixture(scope="module")
def swept(tmp_path_factory):
    project = Project(tmp_path_factory.mktemp("sweep"), **SWEEP)
    project.score("-j8", "--set-threads", "fit=2")
    return project


@pytest.mark.filterwarnings("ignore:X does not have valid feature names")
def test_scores_equal_cross_val_score(swept):
    sales = small_sales()
    cleaning = make_column_transformer(
        (SimpleImputer(), ["area", "rooms", "built", "frontage"]),
        (OneHotEncoder(handle_unknown="ignore", sparse_output=False), ["town", "garage"]),
    )
    board = swept.leaderboard()
    assert len(board) == 12
    for row in board.itertuples():
        model = REFERENCES[row.model](random_state=3, **json.loads(row.params))
        if row.recipe == "logged":
            model = TransformedTargetRegressor(model, func=np.log, inverse_func=np.exp)
        folds = KFold(3, shuffle=True, random_state=3)
        scores = cross_val_score(
            make_pipeline(cleaning, model),
            sales,
            sales["price"],
            cv=folds,
            scoring="neg_mean_absolute_error",
        )
        assert row.mae == pytest.approx(-scores.mean(), rel=1e-7), row


def test_one_core_gives_the_same_folds_ranking_and_prices_as_eight(swept, tmp_path):
    alone = Project(tmp_path, **SWEEP)
    alone.score("-j1")
    untimed = [
        p.leaderboard().drop(columns=["fit_seconds", "predict_seconds"]) for p in (swept, alone)
    ]
    pd.testing.assert_frame_equal(*untimed, check_exact=True)
    for name in ["folds.parquet", *(f"fits/{fit}" for fit in swept.fits())]:
        assert pd.read_parquet(swept.results / name).equals(pd.read_parquet(alone.results / name))


def test_awkward_names_levels_and_an_empty_fold_suit_every_model(tmp_path):
    names = {"area": "area [sq ft]", "rooms": "dist, km", "built": "a b", "frontage": "a_b"}
    sales = small_sales().rename(columns=names).replace("Ash", 'C (all), "x"')
    _, held_out = next(KFold(3, shuffle=True, random_state=0).split(sales))
    sales["pool"] = pd.Series([10.0, 20.0, 35.0], held_out[:3])
    sales["fence"] = pd.Series(["None", "wood", "None"], held_out[:3])
    project = Project(
        tmp_path,
        sales,
        recipes={"all": {"scale": "standard", "target": "log"}},
        studies={"all": {"models": list(MODELS)}},
    )
    project.score()
    assert set(project.leaderboard().dropna(subset="mae")["model"]) == set(MODELS)
    assert set(names.values()) <= set(pd.read_csv(project.results / "columns.csv")["column"])
    first, second, _ = map(pd.read_parquet, sorted(project.results.glob("variants/all/*")))
    assert {*names.values(), 'town=C (all), "x"'} <= set(first)
    assert not {"pool", "fence=None"} & set(first)
    fence = second.set_index("_sale").sort_index()
    assert (fence["fence=None"].sum(), fence["fence=(missing)"].sum()) == (2, len(sales) - 3)
    assert fence['town=C (all), "x"'].tolist() == (sales["town"] == 'C (all), "x"').tolist()


def test_libraries_keep_to_the_jobs_threads(tmp_path):
    project = Project(tmp_path, studies={"probe": {"models": ["probe.Probe"]}})
    (tmp_path / "probe.py").write_text(THREAD_PROBE)
    project.environment["OMP_NUM_THREADS"] = "7"
    project.score("-j2")
    assert (tmp_path / "threads.txt").read_text() == "{1}"


def test_the_whole_graph_shows_before_anything_has_run(tmp_path):
    project = Project(tmp_path, **SWEEP)
    assert jobs(project.run("-n"))["fit"] == 8
    assert "plain.random_forest.trees-3-to-8" in project.run("--dag")
    rules = project.run("--rulegraph")
    assert all(
        f'"{rule}"' in rules for rule in ("ingest", "prepare", "fit", "leaderboard", "report")
    )
    assert {path.name for path in project.results.iterdir()} == {".lock", "settings"}


def test_another_configfile_replaces_the_folders_own(tmp_path):
    project = Project(tmp_path)
    (tmp_path / "config.yaml").rename(tmp_path / "other.yaml")
    project.write_config(**SWEEP)
    assert jobs(project.run("-n", "--configfile", "other.yaml"))["fit"] == 2


@pytest.mark.parametrize("pricing", [False, {}])
def test_the_winner_is_scored_under_each_validation_on_request(tmp_path, pricing):
    roles = {"date": "sold", "latitude": "lat", "longitude": "lon"}
    validation = {"compare": True, "folds": 2, "test_share": 0.4}
    project = Project(
        tmp_path, small_sales(200, located=True), validation=validation, pricing=pricing
    )
    project.write_config(data=project.config["data"] | roles)
    project.run("--until", "revalidate")
    results = json.loads((project.results / "validations.json").read_text())["results"]
    errors = {result["method"]: result["mae"] for result in results}
    assert list(errors) == ["kfold", "time", "area"]

    def scored():
        board = project.leaderboard()
        return board["mae"][0] if pricing is False else board.set_index("model")["mae"]["blend"]

    assert errors["time"] == pytest.approx(scored())
    project.write_config(validation={"method": "kfold", "folds": 2})
    project.score()
    assert errors["kfold"] == pytest.approx(scored())


@pytest.mark.parametrize(
    ("sections", "message"),
    [
        ({"validation": {"area": "twon"}}, "validation.area: the table has no column 'twon'"),
        ({"report": {"ratios_by": "twon"}}, "no column 'twon'. The nearest is 'town'"),
        ({"pricing": {"houses": "houses.csv"}}, "houses.csv has no column 'rooms'"),
    ],
)
def test_a_column_that_a_late_job_needs_is_missed_early(tmp_path, sections, message):
    project = Project(tmp_path, **sections)
    small_sales().drop(columns="rooms").to_csv(tmp_path / "houses.csv", index=False)
    assert message in project.run(fails=True)
    assert not project.fits()
