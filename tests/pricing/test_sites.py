"""Addresses, parcel numbers and a parcel's own sales."""

import numpy as np
import pandas as pd
import pytest

from city import calibrated, city_sales, kriged, model_of
from housesweep import Model
from housesweep.pricing.features.parcels import Ids
from housesweep.pricing.features.preparer import Preparer
from project import ingested


def error(table, count=600, **roles):
    sales, schema = ingested(table, date="sold", **roles)
    logs = kriged(sales[:count], schema, sales[count:])
    return np.abs(logs - np.log(sales["price"][count:])).mean()


def counted(table):
    return table.assign(id=[str(row + 1) for row in range(len(table))])


def test_an_address_or_a_parcel_number_each_tell_the_place():
    table = city_sales(900)
    nothing = error(counted(table).drop(columns="address"))
    assert error(counted(table), address=["address"]) < 0.45 * nothing
    assert error(table.drop(columns="address")) < 0.4 * nothing


def test_an_address_gives_the_same_prices_in_any_layout():
    table = counted(city_sales(700))
    parts = table["address"].str.extract(r"(?P<number>\d+) (?P<street>.*)")
    first = error(table, address=["address"])
    last = table.assign(address=parts["street"] + " " + parts["number"] + ", 10115 Berlin")
    assert error(last, address=["address"]) == pytest.approx(first, rel=1e-3)
    apart = table.drop(columns="address").join(parts)
    assert error(apart, address=["number", "street"]) == pytest.approx(first, rel=0.1)


@pytest.mark.parametrize("kind", ["random", "by price", "by price, with gaps", "by street"])
def test_an_id_that_is_no_parcel_number_changes_nothing(kind):
    table = city_sales(700).sort_values("id" if kind == "by street" else "price")
    numbers = np.arange(1, 701) * (97 if "gaps" in kind else 1)
    if kind == "random":
        numbers = np.random.default_rng(0).choice(10**9, 700, replace=False)
    table = table.assign(id=numbers.astype(str)).drop(columns="address").sort_index()
    sales, schema = ingested(table, date="sold")
    without = kriged(sales[:500], schema.model_copy(update={"id": None}), sales[500:])
    np.testing.assert_array_equal(kriged(sales[:500], schema, sales[500:]), without)


def test_an_ignored_id_tells_neither_place_nor_history():
    table = city_sales(700, parcels=600, own=0.1).drop(columns="address")
    sales, schema = ingested(table, date="sold", ignore=["id"])
    without = kriged(sales[:500], schema.model_copy(update={"id": None}), sales[500:])
    np.testing.assert_array_equal(kriged(sales[:500], schema, sales[500:]), without)


def test_ids_match_and_sort_whatever_their_punctuation():
    ids, ranks = Ids.rank(pd.Series(["01-10", "01-9", None, "02-1", "-", "01-10"], name="id"))
    assert ranks.tolist() == [1, 0, -1, 2, -1, 1]
    houses = pd.Series(["110", "1.09", "0201", "02-2", "x" * 500, None])
    assert ids.find(houses).tolist() == [1, 0, 2, -1, -1, -1]


def test_an_earlier_sale_informs_the_price_and_a_later_one_does_not():
    table = city_sales(900, parcels=600, own=0.15).sort_values("sold").drop(columns="address")
    sales, schema = ingested(table, date="sold")
    preparer = Preparer.fit_transform(sales[:700], schema, 0)[0]
    houses = sales[700:][sales["id"][700:].isin(sales["id"][:700])]

    def logs(houses, own_sales):
        features = preparer.transform(houses, own_sales)
        return features.kriged + features.market

    errors = [np.abs(logs(houses, own) - np.log(houses["price"])).mean() for own in (True, False)]
    assert errors[0] < 0.7 * errors[1]
    before = houses.assign(sold=sales["sold"].min())
    np.testing.assert_array_equal(logs(before, True), logs(before, False))


@pytest.mark.parametrize("method", ["time", "kfold"])
def test_the_last_folds_prices_reach_nothing_that_prices_that_fold(method):
    table = city_sales(640, parcels=1200, own=0.03)
    sales, schema = ingested(table, date="sold", address=["address"])
    before = calibrated(sales, schema, method)
    preparer = before.last_fold.pricer.preparer
    assert preparer.parcels.ordered and preparer.resales and preparer.encoder.streets
    rows = before.held_out["sale"][before.held_out["fold"] == 2]
    sales.loc[rows, "price"] *= np.linspace(0.5, 3, len(rows))
    after = calibrated(sales, schema, method)
    priced = [Model(made.last_fold).price(sales.iloc[rows]) for made in (before, after)]
    pd.testing.assert_frame_equal(*priced, check_exact=True)
    if method == "time":
        ranges = [made.held_out[["estimate", "low", "high"]] for made in (before, after)]
        pd.testing.assert_frame_equal(*ranges, check_exact=True)
    assert before.final.typical_error != after.final.typical_error


def test_without_own_sales_a_parcels_price_does_not_follow_its_sale(tmp_path):
    table = city_sales(150, parcels=300, own=0.1)
    sales, schema = ingested(table, date="sold", address=["address"])
    houses = sales.drop(columns="sold")
    before = model_of(sales, schema, own_sales=False)
    # The earliest sale is never held out, so it does not reach the members' weights either.
    first = sales["sold"].idxmin()
    sales.loc[first, "price"] *= 1.5
    calibrated(sales, schema, own_sales=False).final.save(tmp_path / "model.zip")
    after = Model.load(tmp_path / "model.zip")
    moved = np.log(after.estimate(houses) / before.estimate(houses))
    assert abs(moved[first]) < 0.003 < np.abs(moved).max()
    assert not after.uses_own_sales and not after.price(houses)["own_sale"].any()
    assert after.estimate(houses[7:8]) == pytest.approx(after.estimate(houses)[7], rel=1e-6)


def test_the_output_says_which_houses_were_among_the_sales(model, houses):
    assert model.price(model.sales.head(5))["own_sale"].all()
    # These ids only count rows, and another file's count starts again.
    assert not model.price(houses.head(5).assign(id=model.sales["id"][:5]))["own_sale"].any()


def test_a_model_says_when_it_has_no_location_or_too_few_sales():
    table = counted(city_sales(100))
    few, nowhere = model_of(*ingested(table.drop(columns="address"), date="sold")).notices
    assert "too few for a 90% range" in few and "no location" in nowhere
    placed = model_of(*ingested(table, address=["address"]), "kfold")
    assert not placed.notices and placed.place_columns == ["address"]
