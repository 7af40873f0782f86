import numpy as np
import pandas as pd
import pytest

from housesweep import UserError
from housesweep.pricing.flags import FLAG_TEXTS, flag_sentences
from town import YEARLY_GROWTH

PRICES = ["price", "low", "high"]


def changed(houses, **cells):
    """The first house with some cells replaced."""
    return pd.DataFrame([houses.iloc[0].to_dict() | cells])


def width(priced):
    return np.log(priced["high"] / priced["low"])


def test_prices_are_near_the_noise_and_ranges_cover(model, houses):
    priced = model.price(houses)
    assert list(priced) == ["row", "id", *PRICES, "flags", "valuation_date", "own_sale"]
    assert priced["id"].tolist() == houses["id"].tolist()
    assert np.log(priced["price"] / houses["price"]).std() < 0.08
    assert 0.85 < houses["price"].between(priced["low"], priced["high"]).mean() < 0.97
    assert (priced["flags"] == "").mean() > 0.9


def test_a_house_has_one_price_alone_shuffled_and_on_several_threads(model, houses, monkeypatch):
    together = model.price(houses).set_index("id")[PRICES]
    for row in (0, 17, 399):
        assert model.price(houses.iloc[[row]])[PRICES].iloc[0].equals(together.iloc[row])
    monkeypatch.setattr("housesweep.pricing.model.CHUNK", 37)
    shuffled = model.price(houses.sample(frac=1, random_state=0), threads=2).set_index("id")
    pd.testing.assert_frame_equal(shuffled.loc[together.index, PRICES], together)


def test_column_order_and_extras_do_not_matter_but_a_missing_one_is_named(model, houses):
    rearranged = houses[houses.columns[::-1]].assign(note="x")
    pd.testing.assert_frame_equal(model.price(rearranged), model.price(houses))
    with pytest.raises(UserError, match="'area'"):
        model.price(houses.drop(columns="area"))


def test_a_new_blank_is_not_zero_and_moves_no_other_row(model, houses):
    whole = model.price(houses)
    gappy = houses.assign(zip=houses["zip"].astype(float))
    gappy.loc[0, ["area", "zip"]] = np.nan
    priced = model.price(gappy)
    pd.testing.assert_frame_equal(priced.iloc[1:], whole.iloc[1:])
    assert priced["flags"][0] == "blanks: area, zip"
    assert priced["price"][0] > 1.3 * model.price(changed(houses, area=0))["price"][0]
    assert width(priced)[0] > width(whole)[0]


def test_a_column_blank_for_every_house_does_not_drag_prices(model, houses):
    priced = model.price(houses.assign(council=None))
    moved = np.log(priced["price"] / model.price(houses)["price"])
    assert priced["flags"].str.contains("blanks: council").all()
    assert (moved.abs().groupby(houses["council"]).median() < 0.01).all()


@pytest.mark.parametrize(
    ("cells", "flags"),
    [
        ({"style": "straw"}, "unseen category: style"),
        ({"kind": 150}, "unseen category: kind"),
        ({"area": 1e6}, "out of range: area"),
        ({"area": 1e300}, "out of range: area"),
        ({"built": 2207}, "out of range: built"),
        ({"area": -5}, "negative: area"),
        ({"area": "ask the agent"}, "unreadable: area"),
        ({"lat": 12.5}, "far from any sale"),
        ({"lat": None, "lon": None}, "blanks: lon, lat"),
        ({"sold": pd.Timestamp("2060-01-01")}, "long after the last sale"),
        ({"sold": pd.Timestamp("1990-01-01")}, "before the first sale"),
        ({"frontage": None}, ""),
        ({"area": -5, "council": "North"}, "negative: area; unseen category: council"),
    ],
)
def test_an_odd_house_gets_a_sane_price_and_a_flag(model, houses, cells, flags):
    priced = model.price(changed(houses, **cells)).iloc[0]
    assert priced["flags"] == flags
    assert 0 < priced["low"] < priced["price"] < priced["high"] < np.inf
    assert 1 / 4 < priced["price"] / houses["price"][0] < 4


def test_a_blank_row_keeps_its_place_and_gets_no_price(model, houses):
    houses = houses.head(3).astype(object)
    houses.loc[1, houses.columns.drop(["id", "sold"])] = None
    priced = model.price(houses)
    assert priced["row"].tolist() == [1, 2, 3]
    assert priced["price"].isna().tolist() == [False, True, False]
    assert flag_sentences(priced["flags"][1]) == [FLAG_TEXTS["nothing usable"]]


def test_the_date_is_as_of_or_the_houses_own_or_the_last_sales(model, houses):
    undated = houses.drop(columns="sold")
    latest = model.price(undated)
    pd.testing.assert_frame_equal(latest, model.price(houses, as_of=model.sales["sold"].max()))
    growth = np.log(latest["price"] / model.price(houses, as_of="2021-01-01")["price"]).median()
    assert growth == pytest.approx(2 * YEARLY_GROWTH, abs=0.04)
    assert (width(model.price(houses, as_of="2025-01-01")) > width(latest)).mean() > 0.95
    with pytest.raises(UserError, match="'next May' is not a date"):
        model.price(houses, as_of="next May")


def test_no_houses_give_no_rows(model, houses):
    typed = model.sales.iloc[:0]
    assert len(model.estimate(typed)) == 0
