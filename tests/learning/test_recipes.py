import random
from typing import get_args

import numpy as np
import pandas as pd
import pytest

from housesweep.config.schema import Recipe
from housesweep.learning.cleaner import OWN_COLUMNS, Cleaner
from housesweep.learning.folds import Fold
from housesweep.learning.kinds import column_kinds
from housesweep.learning.variants import make_variant
from project import ingested, small_sales

FOLD = Fold(np.arange(90), np.arange(90, 120))


def random_recipe(seed):
    choose = random.Random(seed).choice
    options = {n: get_args(f.annotation) or (2, 50) for n, f in Recipe.model_fields.items()}
    options |= {"drop": ([], ["rooms", "town"]), "transform": ([],)}
    return Recipe(**{name: choose(values) for name, values in options.items()})


def variant(sales, schema, **options):
    return make_variant(sales, schema, FOLD, Recipe(**options), 0).table.to_pandas()


@pytest.fixture(scope="module")
def typed():
    return ingested(small_sales())


@pytest.mark.parametrize("seed", range(25))
def test_nothing_about_a_held_out_row_reaches_training_or_another_row(typed, seed):
    sales, schema = typed
    altered = sales.copy()
    altered.loc[90:, "price"] *= 50
    altered.loc[100:, ["area", "rooms", "built", "frontage"]] = [1e7, np.nan, 2207, -5]
    altered.loc[100:, ["town", "garage"]] = "unheard of"
    before, after = (
        make_variant(s, schema, FOLD, random_recipe(seed), 0) for s in (sales, altered)
    )
    assert before.cleaner == after.cleaner
    pd.testing.assert_frame_equal(before.table.to_pandas()[:-20], after.table.to_pandas()[:-20])


@pytest.mark.parametrize("seed", range(25))
def test_a_saved_cleaner_treats_a_house_alone_as_in_the_table(typed, seed):
    sales, schema = typed
    recipe = random_recipe(seed)
    cleaner = Cleaner.fit(sales[:90], schema, recipe)
    together = cleaner.transform(sales[90:])
    reloaded = Cleaner.model_validate_json(cleaner.model_dump_json())
    assert reloaded.transform(sales[95:96]).equals(together[5:6].reset_index(drop=True))
    if recipe.missing != "keep" and recipe.categories not in ("native", "keep"):
        assert np.isfinite(together).all(axis=None)


def test_columns_are_sorted_by_their_values(typed):
    assert column_kinds(*typed) == {
        "area": "continuous",
        "rooms": "discrete",
        "built": "year",
        "frontage": "continuous",
        "town": "categorical",
        "garage": "categorical",
    }


def test_gaps_are_filled_or_their_columns_dropped(typed):
    frontage = typed[0]["frontage"]
    for missing, fill in [("mean", frontage[:90].mean()), ("median", frontage[:90].median())]:
        assert variant(*typed, missing=missing)["frontage"][
            frontage.isna()
        ].to_numpy() == pytest.approx(fill)
    kept = variant(*typed, missing="drop_columns", categories="ordinal").columns
    assert list(kept) == ["area", "rooms", "built", "town", *OWN_COLUMNS]


def test_years_become_ages_and_the_sale_year_goes():
    raw = small_sales().assign(year=lambda table: 2006 + table.index % 5)
    raw["rebuilt"] = np.where(raw.index % 3, 0, 2005)
    table = variant(*ingested(raw), years="ages", missing="keep")
    assert "year" not in table
    assert table["age from built"].tolist() == (raw["year"] - raw["built"]).tolist()
    assert table["age from rebuilt"].isna().tolist() == (raw["rebuilt"] == 0).tolist()


def test_only_skewed_columns_are_logged_and_scaling_standardises(typed):
    logged = variant(*typed, skewed="log")
    assert logged["area"].to_numpy() == pytest.approx(np.log1p(typed[0]["area"]))
    assert logged["frontage"].median() > 50
    scaled = variant(*typed, scale="standard")["area"][:90]
    assert (scaled.mean(), scaled.std(ddof=0)) == pytest.approx((0, 1))


def test_outliers_leave_the_training_rows_only(typed):
    sales = typed[0].copy()
    sales.loc[[3, 100], "area"] = 1e6
    table = variant(sales, typed[1], outliers="iqr").set_index("_sale")
    assert 3 not in table.index
    assert table["_held_out"].sum() == 30
    assert not table["_within_fences"][100]


def test_one_hot_keeps_only_the_commonest_levels(typed):
    towns = [name for name in variant(*typed, max_levels=2) if name.startswith("town=")]
    assert towns == sorted(f"town={t}" for t in typed[0]["town"][:90].value_counts().index[:2])


def test_target_encoding_never_shows_a_sale_its_own_price(typed):
    sales, schema = typed
    dearer = sales.copy()
    dearer.loc[5, "price"] *= 10
    before, after = (variant(s, schema, categories="target")["town"] for s in (sales, dearer))
    assert before[5] == after[5]
    assert (before != after).sum() > 30


def test_feature_names_never_collide():
    raw = small_sales().rename(columns={"area": "town=Ash", "rooms": "_price"})
    table = variant(*ingested(raw))
    assert table.shape == variant(*ingested(small_sales())).shape
    assert table["(_price)"].tolist() == raw["_price"].tolist()
