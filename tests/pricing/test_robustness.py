"""Sales and houses that are not what a model expects."""

import zipfile

import numpy as np
import pandas as pd
import pytest

from city import calibrated, city_sales, kriged, model_of
from housesweep.pricing.features.market import period_of
from housesweep.pricing.features.preparer import Preparer
from housesweep.pricing.flags import flag_sentences
from housesweep.pricing.intervals import Appraisal, Intervals
from housesweep.pricing.members import member_class
from project import ingested
from town import ROLES, town_sales


@pytest.fixture(scope="module")
def clean():
    sales, schema = ingested(town_sales(400), **ROLES)
    houses = town_sales(200, seed=1).drop(columns="sold")
    return sales, schema, houses, model_of(sales, schema).price(houses)


@pytest.mark.parametrize("fault", ["bulk deed", "nominal prices", "mistyped years"])
def test_a_few_false_sales_move_neither_prices_nor_ranges_nor_the_date(clean, fault):
    sales, schema, houses, before = clean
    false = sales.head(8).assign(id=[f"x{number}" for number in range(8)])
    if fault == "bulk deed":
        false = false.assign(sold=sales["sold"].max(), price=false["price"].sum())
    elif fault == "nominal prices":
        false = false.assign(sold=sales["sold"].max() - pd.Timedelta(days=9), price=100.0)
    else:
        false["sold"] += pd.to_timedelta([-40_000, 1200, 1300, 1500, 2000, 3650, 3650, 7300], "D")
    after = model_of(pd.concat([sales, false], ignore_index=True), schema).price(houses)
    assert abs(np.log(after["price"] / before["price"]).median()) < 0.02
    widths = [np.log(priced["high"] / priced["low"]).median() for priced in (before, after)]
    assert widths[1] < 1.25 * widths[0]
    assert after["valuation_date"].equals(before["valuation_date"])


@pytest.mark.parametrize("step", [1, 30, 91, 365])
def test_no_honest_date_is_a_stray_however_coarse(step):
    days = np.append(np.repeat(np.arange(0, 1830, step), 200), [1830 // step * step + step] * 2)
    assert period_of(days.astype(float)) == (0, days[-1])


def test_one_wild_month_does_not_widen_later_ranges():
    random, months = np.random.default_rng(0), np.repeat(np.arange(1.0, 25), 40)
    appraisal = Appraisal(np.full(960, 12.0), np.zeros((960, 1)), np.zeros(960), months)
    logs = 12 + random.normal(0, 0.1, 960)

    def width(logs):
        truth = pd.DataFrame({"fold": 1, "sale": range(960), "price": np.exp(logs)})
        return Intervals.fit(appraisal, truth).half_widths(appraisal)[-1]

    assert width(logs - 9 * (months == 1)) < 1.5 * width(logs)


@pytest.mark.parametrize("repeats", [1, 5])
def test_ranges_from_twenty_sales_still_hold_nine_in_ten(repeats):
    random, covered = np.random.default_rng(0), []
    for _ in range(150):
        zeros = np.zeros(220)
        appraisal = Appraisal(
            random.normal(12, 0.3, 220), random.normal(size=(220, 8)), zeros, zeros
        )
        residuals, rows = 0.1 * random.standard_t(5, 220), np.tile(np.arange(20), repeats)
        prices = np.exp(appraisal.logs + residuals)[rows]
        truth = pd.DataFrame({"fold": 1, "sale": rows, "price": prices})
        half_widths = Intervals.fit(appraisal.take(rows), truth).half_widths(appraisal)
        covered.append(np.mean((np.abs(residuals) <= half_widths)[20:]))
    assert 0.885 < np.mean(covered) < 0.93


def test_ranges_in_time_follow_the_latest_window():
    random, folds = np.random.default_rng(0), np.repeat([1, 2, 3], 2000)
    zeros = np.zeros(6000)
    appraisal = Appraisal(zeros + 12, zeros[:, None], zeros, zeros)
    prices = np.exp(12 + random.normal(0, 0.3 / folds))
    truth = pd.DataFrame({"fold": folds, "sale": range(6000), "price": prices})
    even, recent = (
        Intervals.fit(appraisal, truth, by_time).half_widths(appraisal)[0]
        for by_time in (False, True)
    )
    assert 1.645 * 0.1 < recent < 0.85 * even


def test_lookalikes_tell_what_a_kind_of_home_is_worth_in_its_part_of_town():
    random, count = np.random.default_rng(0), 3600
    east, north, kind = random.random(count), random.random(count), random.integers(0, 12, count)
    # Each kind is dear in a place of its own, so the nearest sales of other kinds say nothing.
    waves = np.sin(5 * east + kind) * np.cos(4 * north + 2 * kind)
    logs = 12 + 0.02 * kind + 0.3 * waves + random.normal(0, 0.05, count)
    table = pd.DataFrame({"x": 1e4 * east, "y": 1e4 * north, "kind": kind, "price": np.exp(logs)})
    sales, schema = ingested(table.assign(id=range(count)), x="x", y="y", categorical=["kind"])
    preparer = Preparer.fit_transform(sales[:3000], schema, 0)[0]
    errors = [
        np.abs(recipe.transform(sales[3000:]).kriged - np.log(sales["price"][3000:])).mean()
        for recipe in (preparer, preparer.model_copy(update={"lookalikes": None}))
    ]
    assert errors[0] < 0.85 * errors[1]


def test_a_house_with_no_location_is_priced_as_the_average_over_places(model, houses):
    priced = model.price(houses.assign(lat=None, lon=None, zip=None, council=None))
    assert abs(np.log(priced["price"] / houses["price"]).mean()) < 0.04
    assert 0.85 < houses["price"].between(priced["low"], priced["high"]).mean() < 0.99
    mixed = houses.head(6).assign(lat=houses["lat"].head(6).where([True, False] * 3))
    alone = [model.price(mixed.iloc[[row]])["price"][0] for row in range(6)]
    assert model.price(mixed)["price"].tolist() == alone


def test_so_is_one_with_no_address_or_parcel_number():
    model = model_of(*ingested(city_sales(400), date="sold", address=["address"]))
    houses = city_sales(300, seed=1)
    priced = model.price(houses.drop(columns=["id", "address"]))
    assert abs(np.log(priced["price"] / houses["price"]).mean()) < 0.05
    assert 0.85 < houses["price"].between(priced["low"], priced["high"]).mean() < 0.99
    assert priced["flags"].str.contains("blanks: address$").all()


@pytest.mark.parametrize("seed", range(3))
def test_tied_sales_bias_no_member(seed):
    random = np.random.default_rng(seed)
    large = random.random(600) < 0.5
    prices = np.exp(12 + 0.5 * large + random.normal(0, 0.3, 600))
    table = {"id": map(str, range(600)), "kind": np.where(large, "house", "flat"), "price": prices}
    sales, schema = ingested(pd.DataFrame(table))
    preparer, features = Preparer.fit_transform(sales, schema, 0)
    for name in ("neighbour_trees", "network", "kriged_trees"):
        logs = (
            member_class(name).fit(features, np.log(prices), 0).predict(preparer.transform(sales))
        )
        assert pd.Series(logs - np.log(prices)).groupby(large).mean().abs().max() < 0.04


def test_districts_follow_their_own_steady_trends():
    table = town_sales(900)
    years = (table["sold"] - table["sold"].min()).dt.days / 365
    table["price"] *= np.exp(years * np.where(table["council"] == "West", 0.3, 0.18))
    sales, schema = ingested(table.drop(columns=["lat", "lon"]), date="sold")
    later = (years > 2.5).to_numpy()
    residuals = np.log(sales["price"][later]) - kriged(sales[~later], schema, sales[later])
    assert residuals.groupby(sales["council"]).mean().abs().max() < 0.03


def test_the_headline_error_is_at_the_last_sales_price_level():
    table = town_sales(300)
    table["price"] *= 2 ** ((table["sold"] - table["sold"].max()).dt.days / 365)
    made = calibrated(*ingested(table, **ROLES), "kfold")
    shares = (made.held_out["estimate"] / made.held_out["price"] - 1).abs()
    today = made.final.pricer.appraise(table.assign(sold=table["sold"].max())).logs
    assert made.final.typical_error == pytest.approx(shares.mean() * np.exp(today).mean(), rel=0.12)


def test_the_model_holds_no_ignored_value_and_no_row_set_aside(tmp_path):
    table = town_sales(80).assign(agent=["Quimby", "Zabriskie"] * 40, fee=[7654321, 1] * 40)
    table.loc[0, ["style", "area", "price"]] = "Xanadu", 9876543, 0
    calibrated(*ingested(table, ignore=["agent", "fee"], **ROLES)).final.save(tmp_path / "m.zip")
    with zipfile.ZipFile(tmp_path / "m.zip") as archive:
        content = b"".join(map(archive.read, archive.namelist()))
    assert b"brick" in content
    for secret in (b"Quimby", b"7654321", b"Xanadu", b"9876543"):
        assert secret not in content


def test_a_flag_can_show_the_value_that_caused_it():
    values = {"a": "a (1)", "a, b": "a, b (2)", "c": "c (3)"}
    first, _ = flag_sentences("out of range: a, b, c; far from any sale", values)
    assert first.startswith("a, b (2), c (3): A value lies outside")
