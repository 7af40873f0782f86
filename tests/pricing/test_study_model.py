"""A saved row of a study prices as the estimator that was scored did."""

import numpy as np
import pytest

from housesweep.config.catalogue import MODELS
from housesweep.config.schema import Recipe
from housesweep.errors import UserError
from housesweep.learning.fit_spec import FitSpec
from housesweep.learning.folds import Fold
from housesweep.learning.variants import make_variant
from housesweep.pricing import study_model
from housesweep.pricing.study_pricer import StudyModel
from project import ingested, small_sales


@pytest.fixture(scope="module")
def typed():
    sales = small_sales(200)
    return ingested(sales.assign(rooms=sales["rooms"] - 4))


def spec_of(model, params):
    return FitSpec(model, MODELS[model].estimator, MODELS[model].learner, params, [], seed=0)


@pytest.mark.parametrize(
    ("model", "params", "missing"),
    [
        ("tree", {"max_leaf_nodes": 20}, "keep"),
        ("tree", {"min_samples_split": 500}, "mean"),
        ("random_forest", {"n_estimators": 10}, "keep"),
        ("gradient_boosting", {"n_estimators": 20, "loss": "huber"}, "mean"),
        ("lightgbm", {"n_estimators": 200, "early_stopping_round": 3}, "keep"),
        ("xgboost", {"n_estimators": 20, "missing": 0}, "mean"),
        ("linear", {}, "mean"),
    ],
)
def test_the_saved_model_is_the_scored_one(typed, tmp_path, model, params, missing):
    (sales, schema), recipe = typed, Recipe(missing=missing, target="log")
    variant = make_variant(sales, schema, Fold(np.arange(150), np.arange(150, 200)), recipe, 0)
    scored = spec_of(model, params).fit([variant], 1, {}).prices["price"]
    study_model._refit(spec_of(model, params), recipe, sales[:150], schema).save(tmp_path / "saved")
    logs = StudyModel.from_file(tmp_path / "saved").appraise(sales[150:]).logs
    np.testing.assert_allclose(np.exp(logs), scored, rtol=1e-5)


def test_a_model_that_changes_on_saving_is_refused(typed, monkeypatch):
    plain = study_model._plain

    def forgetful(*fitted):
        return plain(*fitted).model_copy(update={"missing": None})

    monkeypatch.setattr(study_model, "_plain", forgetful)
    with pytest.raises(UserError, match="other prices once saved"):
        study_model._refit(spec_of("xgboost", {"missing": 0}), Recipe(), *typed)
