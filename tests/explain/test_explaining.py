from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest

from housesweep.errors import UserError
from housesweep.explain.evidence import Choice, Explainer
from housesweep.explain.factors import factors_of
from housesweep.explain.grid import grid_table, unshrunk
from housesweep.explain.importance import importances, price_curve
from housesweep.explain.shapley import rounded_to_total, shapley
from project import ingested, small_sales


@pytest.fixture(scope="module")
def typed():
    sales = small_sales(400, located=True).rename(columns={"town": "wood"})
    return ingested(sales, date="sold", latitude="lat", longitude="lon")


def estimate(houses, own_sales=None):
    """Additive in area and wood, with one interaction. Rooms and the date count for nothing."""
    is_ash = (houses["wood"] == "Ash").to_numpy()
    north_east = (houses["lat"] > 47.5).to_numpy() & (houses["lon"] > -122.3).to_numpy()
    both = houses["garage"].isna().to_numpy() & (houses["built"] > 1960).to_numpy()
    return 100 * houses["area"].to_numpy() + 30_000 * is_ash + 9_000 * north_east + 8_000 * both


def model_of(sales, schema):
    """Prices by the known formula above."""
    return SimpleNamespace(
        sales=sales,
        schema=schema,
        estimate=estimate,
        columns=[column.name for column in schema.predictors],
        place_columns=list(schema.coordinates),
        valuation_dates=lambda houses, as_of: houses["sold"].fillna(sales["sold"].max()),
        half_widths=lambda houses: np.where(houses["id"] == "unsure", 0.4, 0.2),
        roll=None,
        uses_own_sales=False,
        shrinkage=1,
        decimals=0,
    )


def explained(sales, schema, house, **choice):
    explainer = Explainer(model_of(sales, schema), Choice(**choice))
    priced = pd.DataFrame({"row": [1], "price": estimate(house).round()})
    (evidence,) = explainer.explain(house.reset_index(drop=True), priced)
    return evidence, explainer


def test_shapley_values_match_those_worked_out_exactly(typed):
    sales, schema = typed
    house = sales[:1].assign(
        area=2000.0, wood="Ash", lat=47.6, lon=-122.2, garage=np.nan, built=1990.0
    )
    house = house.astype(sales.dtypes)
    plain = sales[1:41].assign(lat=47.4, lon=-122.4, garage="attached", built=1930.0)
    factors = factors_of(model_of(sales, schema))
    shares = shapley(estimate, plain, house.iloc[[0] * 40], factors, np.arange(40))
    assert dict(
        zip((factor.name for factor in factors), shares.amounts.mean(axis=0), strict=True)
    ) == pytest.approx(
        {
            "Location": 9_000,
            "Market date": 0,
            "area": 100 * (2000 - plain["area"].mean()),
            "wood": 30_000 * (plain["wood"] != "Ash").mean(),
            "garage": 4_000,
            "built": 4_000,
            "rooms": 0,
            "frontage": 0,
        }
    )
    assert shares.start + shares.amounts.sum(axis=1) == pytest.approx(estimate(house)[0])


def test_the_typical_house_is_that_of_all_the_sales_and_its_details_add_nothing(typed):
    sales, schema = typed
    sales = sales[:399]
    house = sales[7:8].assign(area=sales["area"].median())
    evidence, explainer = explained(sales, schema, house)
    typical = explainer.typical.iloc[0]
    assert typical[["area", "built"]].tolist() == sales[["area", "built"]].median().tolist()
    assert typical["wood"] == sales["wood"].mode()[0]
    assert evidence.amounts[[factor.name for factor in explainer.factors].index("area")] == 0
    assert evidence.start + evidence.amounts.sum() == evidence.priced["price"]


def test_comparables_are_near_alike_and_never_the_house_itself(typed):
    sales, schema = typed
    house = sales[7:8]
    resold = house.assign(sold=pd.Timestamp("2019-05-01"), area=house["area"] + 1)
    twin_without_id = house.assign(id="other")
    neighbour = house.assign(id="next door", area=house["area"] + 5, lat=house["lat"] + 1e-4)
    sales = pd.concat([sales, resold, twin_without_id, neighbour, neighbour], ignore_index=True)

    evidence, _ = explained(sales, schema, house)
    assert evidence.grid.names[0] == "next door"
    assert len(set(evidence.grid.names) - {house["id"].iloc[0], "other"}) == 5
    found = evidence.comparables
    near, others = (np.hypot(*offsets.T) for offsets in (found.offsets, found.other_offsets))
    assert near[0] == pytest.approx(0.0111, rel=0.01)
    assert np.median(near) < np.median(others) / 2


def test_an_identical_flat_sold_on_another_day_is_not_the_house_itself(typed):
    sales, schema = typed
    flat = sales[7:8].assign(id="new", sold=pd.Timestamp("2023-01-01"))
    for house, is_comparable in [
        (flat, True),
        (flat.assign(sold=flat["sold"].mask([True])), True),
        (flat.assign(sold=flat["sold"].mask([True])).drop(columns="id"), False),
    ]:
        assert (sales["id"][7] in explained(sales, schema, house)[0].grid.names) == is_comparable


def test_an_id_shared_by_chance_is_not_called_the_houses_own_sale(typed):
    sales, schema = typed
    assert explained(sales, schema, sales[7:8])[0].own_sale["price"] == sales["price"][7]
    assert explained(sales, schema, sales[8:9].assign(id=sales["id"][7]))[0].own_sale is None


def test_each_comparable_keeps_its_own_surprise_and_its_lines_add_up(typed):
    sales, schema = typed
    evidence, explainer = explained(sales, schema, sales[7:8])
    grid = evidence.grid
    surprises = grid.prices / estimate(grid.sales)
    assert grid.adjusted == pytest.approx(estimate(sales[7:8]) * surprises, abs=1)
    table = grid_table([("house", grid)], explainer.factors)
    assert table.loc[:, "price":"garage"].sum(axis=1).equals(table["adjusted_price"])
    assert (np.sign(table["area"]) == np.sign(sales["area"][7] - grid.sales["area"].array)).all()
    assert not table["rooms"].any()


def test_a_sale_that_is_hard_to_value_gives_way(typed):
    sales, schema = typed
    nearest = explained(sales, schema, sales[7:8])[0].grid.names[0]
    marked = sales.assign(id=sales["id"].replace(nearest, "unsure"))
    assert "unsure" not in explained(marked, schema, sales[7:8])[0].grid.names


def test_prices_play_no_part_in_the_choice_of_comparables(typed):
    sales, schema = typed
    shuffled = sales.assign(price=sales["price"].to_numpy()[::-1])
    grids = [explained(table, schema, sales[7:8])[0].grid for table in (sales, shuffled)]
    assert grids[0].names == grids[1].names


def test_a_residual_that_the_model_absorbed_is_restored(typed):
    factors = factors_of(model_of(*typed))[:4]
    logs = np.array([[0.1, 0.05, -0.3, 0]])
    restored = unshrunk(logs, np.array([0.08]), 1.5, factors)
    assert restored[0] == pytest.approx([0.11, 0.05, -0.27, 0])


def test_the_same_kind_of_home_is_preferred_even_if_the_model_is_indifferent():
    sales = small_sales(400, located=True).rename(columns={"town": "wood"})
    sales["Property Type"] = np.where(np.arange(400) % 8, "house", "flat")
    sales, schema = ingested(sales, date="sold", latitude="lat", longitude="lon")
    assert set(explained(sales, schema, sales[8:9])[0].grid.sales["Property Type"]) == {"flat"}


def test_the_user_may_add_or_exclude_a_sale(typed):
    sales, schema = typed
    usual = explained(sales, schema, sales[7:8])[0].grid.names
    stranger = next(name for name in sales["id"][8:] if name not in usual)
    evidence, _ = explained(sales, schema, sales[7:8], add=[stranger], exclude=usual[:1])
    assert evidence.grid.names[-1] == stranger
    assert evidence.comparables.added.tolist() == [False] * 5 + [True]
    assert usual[0] not in evidence.grid.names
    with pytest.raises(UserError, match="no sale 'nowhere'"):
        explained(sales, schema, sales[7:8], add=["nowhere"])


def test_importance_and_curves_recover_what_the_model_uses(typed):
    sales, schema = typed
    ranked = importances(estimate, sales, estimate(sales), factors_of(model_of(sales, schema)))
    assert [found.name for found in ranked[:2]] == ["area", "wood"]
    assert {found.name for found in ranked if found.rise == 0} == {
        "Market date",
        "rooms",
        "frontage",
    }
    area, wood = (price_curve(estimate, sales, sales[name]) for name in ("area", "wood"))
    assert np.diff(area.prices) / np.diff(area.values) == pytest.approx(100)
    by_wood = dict(zip(wood.values, wood.prices, strict=True))
    assert by_wood["Ash"] - by_wood["Birch"] == pytest.approx(30_000)


def test_rounding_is_spread_over_the_lines_but_never_a_real_shortfall():
    lines = np.array([100.4, 20.4, 0, 3.3])
    assert rounded_to_total(lines, 124, 0).tolist() in ([101, 20, 0, 3], [100, 21, 0, 3])
    with pytest.raises(ValueError, match="add up"):
        rounded_to_total(lines, 150, 0)
