import numpy as np
import pandas as pd
import pytest
from sklearn.model_selection import RepeatedKFold, ShuffleSplit

from housesweep.config.schema import Validation
from housesweep.errors import UserError
from housesweep.learning.splitting import make_folds
from project import ingested, small_sales

LOCATED = {"date": "sold", "latitude": "lat", "longitude": "lon"}


@pytest.mark.parametrize("seed", [0, 7])
@pytest.mark.parametrize("method", ["kfold", "holdout"])
def test_random_folds_are_scikit_learns(method, seed):
    sales, schema = ingested(small_sales(103))
    folds = make_folds(sales, schema, Validation(method=method, folds=4, repeats=2), seed)
    reference = {
        "kfold": RepeatedKFold(n_splits=4, n_repeats=2, random_state=seed),
        "holdout": ShuffleSplit(2, test_size=0.2, random_state=seed),
    }[method]
    for fold, (train, test) in zip(folds, reference.split(sales), strict=True):
        assert (fold.train.tolist(), fold.held_out.tolist()) == (train.tolist(), test.tolist())


@pytest.mark.parametrize("method", ["kfold", "holdout"])
def test_repeat_sales_never_straddle_a_fold(method):
    raw = small_sales()
    raw.loc[100:, "id"] = raw["id"][:20].to_numpy()
    sales, schema = ingested(raw)
    assert sales["id"].duplicated().sum() == 20
    for fold in make_folds(sales, schema, Validation(method=method), 0):
        assert not set(sales["id"][fold.train]) & set(sales["id"][fold.held_out])


@pytest.mark.parametrize("seed", range(8))
def test_every_training_sale_precedes_every_held_out_sale(seed):
    sales, schema = ingested(small_sales(200, seed, located=True), **LOCATED)
    if seed % 2:  # Few dates, very unevenly used.
        months = np.random.default_rng(seed).dirichlet(np.full(7, 8.0) * [3, 1, 1, 1, 1, 1, 9])
        drawn = np.random.default_rng(seed).choice(7, len(sales), p=months)
        sales["sold"] = pd.Timestamp("2020-01-01") + pd.to_timedelta(30 * drawn, "D")
    folds = list(make_folds(sales, schema, Validation(method="time", folds=4), seed))
    assert len(folds) == 4
    for fold in folds:
        assert sales["sold"][fold.train].max() < sales["sold"][fold.held_out].min()
    held_out = np.concatenate([fold.held_out for fold in folds])
    assert sorted([*folds[0].train, *held_out]) == list(range(len(sales)))


def test_whole_districts_are_held_out():
    sales, schema = ingested(small_sales())
    for fold in make_folds(sales, schema, Validation(method="area", area=" TOWN", folds=2), 0):
        assert not set(sales["town"][fold.train]) & set(sales["town"][fold.held_out])


def test_spatial_blocks_keep_held_out_houses_from_their_neighbours():
    sales, schema = ingested(small_sales(1500, located=True), **LOCATED)
    points = sales[["lat", "lon"]].to_numpy()

    def gap_to_training(method):
        fold = next(iter(make_folds(sales, schema, Validation(method=method), 0)))
        offsets = points[fold.held_out, None] - points[fold.train]
        return np.linalg.norm(offsets, axis=2).min(axis=1).mean()

    assert gap_to_training("area") > 2 * gap_to_training("kfold")


def test_too_few_sales_or_areas_are_named():
    sales, schema = ingested(small_sales(30))
    with pytest.raises(UserError, match="30 sales are too few"):
        make_folds(sales, schema, Validation(folds=20), 0)
    with pytest.raises(UserError, match="only 4 areas"):
        make_folds(sales, schema, Validation(method="area", area="town"), 0)
