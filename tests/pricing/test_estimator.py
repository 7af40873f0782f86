import pickle
import re

import numpy as np
import pandas as pd
import pytest
from sklearn.base import clone
from sklearn.exceptions import NotFittedError
from sklearn.inspection import permutation_importance

from housesweep import Model, PriceRegressor, UserError
from housesweep.plan.paths import workflow_folder
from project import small_sales
from town import ROLES, town_sales


def test_it_gives_the_prices_that_the_workflow_gave(priced_project, model):
    sales, houses = town_sales(), town_sales(400, seed=1)
    blend = PriceRegressor(**ROLES, id="id", categorical=["zip"], folds=2)
    blend = clone(blend).fit(sales.drop(columns="price"), sales["price"])
    priced = pd.read_csv(priced_project.results / "priced.csv")
    np.testing.assert_allclose(blend.predict(houses), priced["price"], rtol=1e-5)
    np.testing.assert_allclose(blend.predict_interval(houses), priced[["low", "high"]], rtol=1e-5)
    assert blend.model_.shrinkage == pytest.approx(model.shrinkage, rel=1e-3)
    assert model.shrinkage > 1


def test_the_manuals_example_runs(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    small_sales(160, located=True).to_csv("sales.csv", index=False)
    manual, made = (workflow_folder() / "docs/your-models.md").read_text(), {}
    exec(re.findall(r"```python\n(.*?)```", manual, re.DOTALL)[-1], made)
    blend, houses, prices = (made[name] for name in ("blend", "houses", "prices"))
    assert (-made["scores"]).max() < 0.6 * (prices - prices.median()).abs().mean()
    assert prices.between(made["low"], made["high"]).mean() > 0.85
    np.testing.assert_array_equal(
        Model.load("model.zip").price(houses)["price"], blend.predict(houses)
    )
    copied = pickle.loads(pickle.dumps(blend))
    found = permutation_importance(copied, houses, prices, n_repeats=1, random_state=0)
    assert houses.columns[found.importances_mean.argmax()] == "area"


def test_a_derived_column_is_saved_and_made_again_for_each_house(tmp_path):
    sales = small_sales(200)
    sales["price"] *= np.exp(np.minimum(sales["area"] / sales["rooms"], 900) / 400)
    blend = PriceRegressor(id="id", derive={"per room": "area / rooms"}, folds=2)
    blend.fit(sales.drop(columns="price"), sales["price"].to_numpy()).save(tmp_path / "model.zip")
    model = Model.load(tmp_path / "model.zip")
    assert "per room" in model.sales and "per room" not in model.columns
    cramped = model.price(sales.assign(rooms=7, area=sales["area"].min() / 2))
    assert cramped["flags"].str.contains("per room").all()


def test_misuse_is_named():
    sales = small_sales()
    with pytest.raises(NotFittedError):
        PriceRegressor().predict(sales)
    for blend, houses, message in [
        (PriceRegressor(), sales.to_numpy(), "must be a pandas DataFrame"),
        (PriceRegressor(), sales, "Take it out of X"),
        (PriceRegressor(latitude="area"), sales.drop(columns="price"), "give both latitude"),
    ]:
        with pytest.raises(UserError, match=message):
            blend.fit(houses, sales["price"])
