import numpy as np
import pandas as pd
import pytest
from sklearn.preprocessing import FunctionTransformer

from housesweep.config.schema import Recipe
from housesweep.errors import UserError
from housesweep.learning.folds import Fold
from housesweep.learning.variants import Variant, make_variant
from project import ingested, small_sales

FOLD = Fold(np.arange(90), np.arange(90, 120))
RAW = {"missing": "keep", "categories": "keep"}


def test_a_raw_recipe_passes_the_typed_table_as_it_is(tmp_path):
    table = small_sales(located=True).rename(columns={"area": "_area [sq ft]"})
    sales, schema = ingested(table, date="sold")
    make_variant(sales, schema, FOLD, Recipe(**RAW, drop="Rooms"), 0).write(tmp_path / "fold")
    expected = sales.drop(columns=["id", "price", "rooms"])[:90]
    pd.testing.assert_frame_equal(Variant.read(tmp_path / "fold").training, expected)


@pytest.mark.parametrize(
    "recipe",
    [
        {"transform": ["sklearn.preprocessing.StandardScaler", "sklearn.decomposition.PCA"]},
        {
            "transform": {"sklearn.preprocessing.TargetEncoder": {"target_type": "continuous"}},
            **RAW,
        },
        {"transform": "sklearn.preprocessing.KBinsDiscretizer", "categories": "drop"},
    ],
)
@pytest.mark.filterwarnings("ignore::UserWarning", "ignore::FutureWarning")
def test_no_held_out_row_reaches_a_transformer(recipe):
    sales, schema = ingested(small_sales())
    altered = sales.copy()
    altered.loc[90:, "price"] *= 50
    altered.loc[100:, ["area", "town"]] = [1e7, "unheard of"]
    before, after = (make_variant(s, schema, FOLD, Recipe(**recipe), 0) for s in (sales, altered))
    pd.testing.assert_frame_equal(before.training, after.training)
    pd.testing.assert_frame_equal(before.held_out[:10], after.held_out[:10])
    assert not before.held_out.equals(after.held_out)


@pytest.mark.parametrize(
    ("recipe", "message"),
    [
        ({"drop": "aera"}, "no column 'aera'. The nearest is 'area'"),
        ({"transform": "sklearn.linear_model.Ridge"}, "needs fit and transform"),
        ({"transform": "sklearn.decomposition.PCA", **RAW}, "PCA raised ValueError"),
    ],
)
def test_a_mistake_is_named(recipe, message):
    with pytest.raises(UserError, match=message):
        make_variant(*ingested(small_sales()), FOLD, Recipe(**recipe), 0)


def graded():
    def grade(houses):
        order = pd.CategoricalDtype(["None", "Cedar", "Birch", "Ash"], ordered=True)
        bands = pd.cut(houses["area"], [0, 1000, 1e6])
        return houses.assign(town=houses["town"].astype(order), band=bands)

    return FunctionTransformer(grade)


def test_a_transformers_categories_keep_their_order(tmp_path, monkeypatch):
    monkeypatch.setattr("housesweep.learning.transformers.imported", lambda _: graded)
    sales, schema = ingested(small_sales())
    make_variant(sales, schema, FOLD, Recipe(**RAW, transform="a.b"), 0).write(tmp_path / "fold")
    held_out = Variant.read(tmp_path / "fold").held_out
    assert (held_out["town"] > "Birch").tolist() == (sales["town"][90:] == "Ash").tolist()
    assert held_out["band"].cat.codes.tolist() == (sales["area"][90:] > 1000).tolist()


def test_scaled_codes_are_no_longer_categories():
    flags = [
        make_variant(
            *ingested(small_sales()), FOLD, Recipe(categories="native", transform=path), 0
        ).native_categories
        for path in (
            "sklearn.preprocessing.FunctionTransformer",
            "sklearn.preprocessing.StandardScaler",
        )
    ]
    assert list(map(sum, flags)) == [2, 0]
