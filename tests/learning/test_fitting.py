import numpy as np
import pytest

from housesweep.config.catalogue import MODELS, model_entry
from housesweep.config.schema import Recipe
from housesweep.errors import UserError
from housesweep.learning.fit_spec import FitSpec
from housesweep.learning.folds import Fold
from housesweep.learning.variants import make_variant
from project import ingested, small_sales

FOLD = Fold(np.arange(240), np.arange(240, 300))


@pytest.fixture(scope="module")
def typed():
    return ingested(small_sales(300))


def fit(typed, model, params=None, trees=(), threads=1, **recipe):
    entry = model_entry(model)
    spec = FitSpec(model, entry.estimator, entry.learner, params or {}, list(trees), seed=0)
    return spec.fit([make_variant(*typed, FOLD, Recipe(**recipe), 0)], threads, {})


@pytest.mark.parametrize(
    ("model", "params"),
    [
        ("random_forest", {}),
        ("random_forest", {"max_features": "sqrt", "max_samples": 0.5}),
        ("gradient_boosting", {"subsample": 0.7, "max_features": 0.5}),
        ("xgboost", {"subsample": 0.7, "colsample_bytree": 0.5}),
        ("xgboost", {"tree_method": "exact"}),
        ("xgboost", {"tree_method": "approx", "num_parallel_tree": 2}),
        ("lightgbm", {"subsample": 0.7, "subsample_freq": 1, "colsample_bytree": 0.5}),
        ("lightgbm", {"objective": "gamma"}),
        ("lightgbm", {"min_split_gain": 1e11}),
        ("lightgbm", {"data_sample_strategy": "goss", "enable_bundle": False}),
    ],
)
def test_the_first_trees_of_a_long_fit_equal_a_short_fit(typed, model, params):
    shared = fit(typed, model, params, trees=[4, 15, 30], threads=2)
    for count in (4, 15, 30):
        fresh = fit(typed, model, params | {"n_estimators": count})
        column = f"price_{count}_trees"
        np.testing.assert_allclose(shared.prices[column], fresh.prices["price"], rtol=1e-14)
        (long,), (short,) = shared.measures[column], fresh.measures["price"]
        assert long["train_rmsle"] == pytest.approx(short["train_rmsle"], rel=1e-12)
    # Each count is charged only for its own trees.
    seconds = [fold["fit_seconds"] for (fold,) in shared.measures.values()]
    assert seconds == sorted(seconds) and (seconds[0] < seconds[-1] or "min_split_gain" in params)


@pytest.mark.parametrize("model", [*MODELS, "sklearn.neighbors.KNeighborsRegressor"])
def test_every_model_beats_the_median_price(typed, model):
    params = {"alpha": 0.001} if model in ("lasso", "elastic_net") else {}
    prices = typed[0]["price"].to_numpy()
    fold = fit(typed, model, params, target="log", scale="standard", skewed="log")
    error = np.abs(fold.prices["price"] - prices[240:]).mean()
    assert error < 0.8 * np.abs(np.median(prices[:240]) - prices[240:]).mean()


@pytest.mark.parametrize("model", ["xgboost", "lightgbm"])
def test_boosters_read_native_categories_and_unseen_ones(typed, model):
    sales = typed[0].copy()
    sales.loc[299, "town"] = "Nowhere"
    params = {"min_data_per_group": 5} if model == "lightgbm" else {}
    native, ordinal = (
        fit((sales, typed[1]), model, params, categories=how, missing="keep").prices["price"]
        for how in ("native", "ordinal")
    )
    assert np.isfinite(native).all()
    assert (native != ordinal).any()


@pytest.mark.parametrize("model", ["xgboost", "lightgbm"])
def test_early_stopping_watches_training_rows_only(typed, model):
    sales = typed[0].copy()
    sales.loc[240:, "price"] = 1.0
    params = {"n_estimators": 300, "early_stopping_rounds": 3}
    stopped = fit(typed, model, params).prices["price"]
    np.testing.assert_array_equal(stopped, fit((sales, typed[1]), model, params).prices["price"])
    assert (stopped != fit(typed, model, {"n_estimators": 300}).prices["price"]).any()


@pytest.mark.parametrize("target", ["price", "log"])
def test_wild_estimates_are_clipped_and_counted(typed, target):
    sales = typed[0].copy()
    sales.loc[[298, 299], "area"] = [1e9, -1e9]
    fold = fit((sales, typed[1]), "linear", target=target)
    assert np.isfinite(fold.prices["price"]).all()
    assert (fold.prices["price"] > 0).all()
    assert fold.measures["price"][0]["clipped"] == 2


def test_a_library_error_names_the_setting(typed):
    with pytest.raises(UserError, match=r"tree \(max_depth=-1\) raised .*max_depth"):
        fit(typed, "tree", {"max_depth": -1})


@pytest.mark.parametrize(
    ("alias", "name", "value"),
    [
        ("eta", "learning_rate", 0.5),
        ("max_leaves", "num_leaves", 2),
        ("min_data", "min_child_samples", 3),
    ],
)
def test_lightgbms_aliases_take_effect(typed, alias, name, value):
    by_alias, by_name, default = (
        fit(typed, "lightgbm", params).prices["price"]
        for params in ({alias: value}, {name: value}, {})
    )
    np.testing.assert_array_equal(by_alias, by_name)
    assert (by_alias != default).any()


def test_least_squares_is_not_upset_by_a_column_in_money(typed):
    sales = typed[0].assign(frontage=np.random.default_rng(0).uniform(1e8, 1e10, 300))
    small = sales.assign(frontage=sales["frontage"] / 1e9)
    prices = [fit((table, typed[1]), "linear").prices["price"] for table in (sales, small)]
    np.testing.assert_allclose(*prices, rtol=1e-7)

    variant = make_variant(small, typed[1], FOLD, Recipe(), 0)
    solved = np.linalg.lstsq(variant.training.assign(one=1).astype(float), variant.target)[0]
    np.testing.assert_allclose(prices[0], variant.held_out.assign(one=1) @ solved, rtol=1e-7)


@pytest.mark.parametrize("name", ["subsample", "bagging_fraction"])
def test_lightgbm_samples_rows_when_asked_to(typed, name):
    whole, half = (fit(typed, "lightgbm", {name: share}).prices["price"] for share in (1.0, 0.5))
    assert (whole != half).all()
