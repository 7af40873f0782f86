import numpy as np
import pandas as pd
import pytest

from housesweep.explain.comparables import find_comparables, is_own_sale, latest_own_sale, offsets
from housesweep.explain.factors import factors_of
from housesweep.explain.importance import importances, price_curve
from housesweep.explain.shapley import shapley
from housesweep.report.pages.evidence import _rounded_to_total
from project import ingested, small_sales


@pytest.fixture(scope="module")
def typed():
    return ingested(small_sales(400, located=True), date="sold", latitude="lat", longitude="lon")


def estimate(houses):
    """Additive in area and town, with one interaction. Rooms and the date count for nothing."""
    is_ash = (houses["town"] == "Ash").to_numpy()
    north_east = (houses["lat"] > 47.5).to_numpy() & (houses["lon"] > -122.3).to_numpy()
    both = houses["garage"].isna().to_numpy() & (houses["built"] > 1960).to_numpy()
    return 100 * houses["area"].to_numpy() + 30_000 * is_ash + 9_000 * north_east + 8_000 * both


def test_shapley_values_match_those_worked_out_exactly(typed):
    sales, schema = typed
    house = sales[:1].assign(
        area=2000.0, town="Ash", lat=47.6, lon=-122.2, garage=np.nan, built=1990.0
    )
    house = house.astype(sales.dtypes)
    plain = sales[1:41].assign(lat=47.4, lon=-122.4, garage="attached", built=1930.0)
    factors = factors_of(schema)
    shares = shapley(estimate, house, plain, factors)
    assert dict(
        zip((factor.name for factor in factors), shares.amounts, strict=True)
    ) == pytest.approx(
        {
            "Location": 9_000,
            "Market date": 0,
            "area": 100 * (2000 - plain["area"].mean()),
            "town": 30_000 * (plain["town"] != "Ash").mean(),
            "garage": 4_000,
            "built": 4_000,
            "rooms": 0,
            "frontage": 0,
        }
    )
    assert shares.start + shares.amounts.sum() == pytest.approx(estimate(house)[0])


def test_comparables_are_near_alike_and_never_the_house_itself(typed):
    sales, schema = typed
    house = sales[7:8]
    leverage = {factor: 0.3 * (factor.name == "area") for factor in factors_of(schema)}
    resold = house.assign(sold=pd.Timestamp("2019-05-01"), area=house["area"] + 1)
    twin_without_id = house.assign(id="other")
    neighbour = house.assign(id="next door", area=house["area"] + 5, lat=house["lat"] + 1e-4)
    sales = pd.concat([sales, resold, twin_without_id, neighbour, neighbour], ignore_index=True)

    found = sales.iloc[
        find_comparables(sales, is_own_sale(sales, house, schema), house, schema, leverage)
    ]
    assert found["id"].iloc[0] == "next door"
    assert found["id"].nunique() == 5
    assert not {house["id"].iloc[0], "other"} & set(found["id"])
    distances = [np.hypot(*offsets(table, house, schema).T) for table in (found, sales)]
    assert distances[0][0] == pytest.approx(0.0111, rel=0.01)
    assert distances[0].max() < np.median(distances[1]) / 2


def test_an_identical_flat_sold_on_another_day_is_not_the_house_itself(typed):
    sales, schema = typed
    flat = sales[7:8].assign(id="new", sold=pd.Timestamp("2030-01-01"))
    assert not is_own_sale(sales, flat, schema).any()
    assert not is_own_sale(sales, flat.drop(columns="sold"), schema).any()
    assert np.flatnonzero(is_own_sale(sales, flat.drop(columns=["sold", "id"]), schema)) == [7]


def test_an_id_shared_by_chance_is_not_called_the_houses_own_sale(typed):
    sales, schema = typed
    assert latest_own_sale(sales, sales[7:8], schema) == (sales["sold"][7], sales["price"][7])
    assert latest_own_sale(sales, sales[8:9].assign(id=sales["id"][7]), schema) is None


def test_importance_and_curves_recover_what_the_model_uses(typed):
    sales, schema = typed
    ranked = importances(estimate, sales, estimate(sales), factors_of(schema))
    assert [found.name for found in ranked[:2]] == ["area", "town"]
    assert {found.name for found in ranked if found.rise == 0} == {
        "Market date",
        "rooms",
        "frontage",
    }
    area, town = (price_curve(estimate, sales, sales[name]) for name in ("area", "town"))
    assert np.diff(area.prices) / np.diff(area.values) == pytest.approx(100)
    by_town = dict(zip(town.values, town.prices, strict=True))
    assert by_town["Ash"] - by_town["Birch"] == pytest.approx(30_000)


def test_the_sheet_spreads_rounding_over_its_lines_but_never_a_real_shortfall():
    assert _rounded_to_total([100.4, 20.4, 0, 3.3], 124, 0) in ([101, 20, 0, 3], [100, 21, 0, 3])
    with pytest.raises(ValueError, match="add up"):
        _rounded_to_total([100.4, 20.4, 0, 3.3], 150, 0)
