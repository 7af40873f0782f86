"""What is not a market sale is set aside under its true reason, and honest sales stay."""

import numpy as np
import pandas as pd
import pytest

from tables.county import aside, county, some, validated

BULK, LOT = "deed of several parcels", "lot sold before its house was built"
EXTRA_ROW = "extra row of a sale"


def sell_together(frame, rows):
    frame.loc[rows, "price"] = frame.loc[rows, "price"].sum()
    frame.loc[rows, "sold"] = frame.loc[rows[0], "sold"]


@pytest.mark.parametrize("seed", range(8))
@pytest.mark.parametrize("count", [12, 60, 1_500])
def test_honest_sales_all_stay(count, seed):
    frame = county(count, seed)
    assert aside(validated(frame.assign(price=frame["price"].round(-3 - seed % 2)))) == {}


@pytest.mark.parametrize("parcels", [2, 3, 8, 150])
def test_a_bulk_deed_is_found_from_date_and_price(parcels):
    frame, rows = county(), list(range(200, 200 + parcels))
    sell_together(frame, rows)
    ingested = validated(frame)
    assert aside(ingested) == dict.fromkeys(rows, BULK)
    assert f"{parcels} parcels have this date and price" in ingested.set_aside["detail"].iloc[0]


def test_identical_flats_sell_on_one_day_at_one_price():
    frame = county()
    for name in frame.columns.drop("parcel"):
        frame.loc[100:111, name] = frame.loc[100, name]
    assert aside(validated(frame)) == {}
    addresses = [f"{number} Mill Lane" for number in range(len(frame))]
    assert aside(validated(frame.drop(columns="parcel").assign(where=addresses))) == {}


def test_the_deed_column_shows_a_house_sold_with_a_lot_that_the_filter_leaves_out():
    frame = county().assign(deed=lambda f: [f"B{n}" for n in range(1, len(f) + 1)], use="house")
    frame.loc[11, ["deed", "sold", "price"]] = frame.loc[10, ["deed", "sold", "price"]]
    frame.loc[11, "use"] = "lot"
    frame.loc[200:, "deed"] = "0"
    frame.loc[301, "price"] = frame.loc[300, "price"]
    ingested = validated(frame, deed="deed", keep={"use": "house"})
    assert aside(ingested) == {10: BULK, 11: "outside the keep filter"}
    assert "deed B11" in ingested.set_aside["detail"][10]
    assert "deed" not in [column.name for column in ingested.schema.predictors]


def test_parcels_of_one_deed_with_their_own_prices_stay():
    frame = county().assign(deed=lambda f: [f"B{n // 2 + 1}" for n in range(len(f))])
    assert aside(validated(frame, deed="deed")) == {}


@pytest.mark.parametrize("name", ["built", "Baujahr", "vuosi"])
def test_lots_sold_before_their_houses(name):
    frame = county()
    lots, new = some(frame[:200], 0.3), np.arange(300, 320)
    frame.loc[lots, "built"] = frame["sold"].dt.year[lots] + np.arange(len(lots)) % 3
    frame.loc[lots, "price"] = (0.2 * frame["price"][lots]).round(-2)
    frame.loc[new, "built"] = frame["sold"].dt.year[new]
    frame.loc[399, "built"] = 20_018
    frame["renovated"] = np.where(frame.index % 5, 0, 2024)
    assert aside(validated(frame.rename(columns={"built": name}))) == dict.fromkeys(lots, LOT)


def test_a_market_that_sells_off_the_plan_keeps_its_sales():
    frame = county()
    rows = some(frame, 0.3)
    frame.loc[rows, "built"] = frame["sold"].dt.year[rows] + 1
    frame.loc[rows[0], "price"] *= 0.2
    assert aside(validated(frame)) == {rows[0]: LOT}


def test_a_sale_with_several_buildings_counts_once_as_its_largest():
    frame = county()
    sheds = frame[:40].assign(area=np.arange(200.0, 240), beds=0.0)
    ingested = validated(pd.concat([sheds, frame], ignore_index=True))
    assert aside(ingested) == dict.fromkeys(range(40), EXTRA_ROW)
    assert list(ingested.sales["area"]) == list(frame["area"])
    assert list(ingested.sales["area of other buildings"]) == [*range(200, 240), *[0] * 360]


@pytest.mark.parametrize("without", [[], ["parcel"], ["parcel", "sold"]])
@pytest.mark.parametrize("owners", [lambda n: f"Owner {n}", lambda n: "AB"[n % 2]])
def test_a_row_for_each_owner_counts_once(without, owners):
    frame = county().drop(columns=without)
    frame = frame.loc[frame.index.repeat(2)].reset_index(drop=True)
    ingested = validated(frame.assign(who=list(map(owners, frame.index))))
    assert aside(ingested) == dict.fromkeys(range(1, 800, 2), EXTRA_ROW)


@pytest.mark.parametrize("share", [0.01, 0.15, 0.7])
@pytest.mark.parametrize(
    ("amounts", "reason"),
    [
        ([5_000], "token price"),
        ([20_000], "token price"),
        ([1, 10, 500, 5_000], "token price"),
        ([9_999_999], "placeholder price"),
        ([5_000_000], "placeholder price"),
    ],
)
def test_amounts_that_stand_in_for_a_price(amounts, reason, share):
    frame = county()
    rows = some(frame, share)
    frame.loc[rows, "price"] = np.resize(amounts, len(rows))
    assert aside(validated(frame)) == dict.fromkeys(rows, reason)


def test_a_placeholder_amid_the_real_prices():
    frame = county()
    rows = some(frame, 0.2)
    frame.loc[rows, "price"] = 333_333
    assert aside(validated(frame)) == dict.fromkeys(rows, "placeholder price")


def test_prices_capped_at_a_ceiling_stay():
    frame = county(1_500)
    capped = frame["price"].clip(upper=frame["price"].quantile(0.9))
    assert BULK not in (found := aside(validated(frame.assign(price=capped))).values())
    assert "placeholder price" not in found


@pytest.mark.parametrize("share", [0.003, 0.1, 0.4])
@pytest.mark.parametrize("shown_by", ["area", "kind"])
def test_parking_spaces_stay(shown_by, share):
    frame = county().assign(kind="house")
    rows = some(frame, max(share, 0.02 * (shown_by == "kind")))
    frame.loc[rows, "price"] = 1_200 + 100 * (np.arange(len(rows)) % 8)
    frame.loc[rows, shown_by] = 130 if shown_by == "area" else "parking"
    assert aside(validated(frame)) == {}


def test_gifts_do_not_vouch_for_each_other():
    frame = county().assign(kind="sale")
    rows = some(frame, 0.1)
    frame.loc[rows, "kind"], frame.loc[rows, "price"] = "gift", np.resize([500, 1_000, 5_000], 40)
    assert aside(validated(frame)) == dict.fromkeys(rows, "token price")


def test_the_dearest_house_stays_and_is_listed_for_review():
    frame = county()
    frame.loc[7, ["area", "district", "price"]] = [3_900, "Point", 6_450_000]
    frame.loc[8, "price"] *= 10
    ingested = validated(frame)
    assert aside(ingested) == {8: "price with extra zeros"}
    assert ingested.to_review["reason"].to_dict() == {7: "surprisingly high price"}


def test_a_bargain_and_a_quick_resale_are_listed_and_still_used():
    frame = county()
    frame.loc[5, "price"] *= 0.3
    resale = frame.loc[[9]].assign(sold=frame["sold"][9] + pd.Timedelta(days=90))
    ingested = validated(pd.concat([frame, resale], ignore_index=True))
    assert len(ingested.sales) == 401
    assert ingested.to_review["reason"].to_dict() == {
        5: "surprisingly low price",
        9: "quickly resold",
        400: "quickly resold",
    }


@pytest.mark.parametrize("share", [0.03, 0.6])
@pytest.mark.parametrize("date", ["1900-01-01", "2000-01-01", "2021-01-01", "9999-12-31"])
def test_placeholder_dates(date, share):
    frame = county().astype({"sold": str})
    rows = some(frame, share)
    frame.loc[rows, "sold"] = date
    assert aside(validated(frame)) == dict.fromkeys(rows, "placeholder date")


@pytest.mark.parametrize("share", [0.003, 0.05, 0.3])
@pytest.mark.parametrize("year", ["2032", "2012", "1922"])
def test_mistyped_years(year, share):
    frame = county().astype({"sold": str})
    rows = some(frame, share)
    frame.loc[rows, "sold"] = year + frame["sold"][rows].str[4:]
    assert aside(validated(frame)) == dict.fromkeys(rows, "implausible date")


def test_a_lost_year_and_a_thin_history_are_no_typos():
    frame = county(900).assign(built=1900)
    assert aside(validated(frame[frame["sold"].dt.year != 2022])) == {}
    ages = np.random.default_rng(0).exponential(2_500, 900).round()
    frame["sold"] = pd.Timestamp("2023-06-30") - pd.to_timedelta(ages, "D")
    assert aside(validated(frame)) == {}


def test_validation_can_be_turned_off():
    frame = county()
    sell_together(frame, [1, 2, 3])
    frame.loc[4:5, "price"] = [10, 0]
    assert aside(validated(frame, validate_sales=False)) == {5: "zero or negative price"}


def test_the_examples_for_a_page_quote_no_cell():
    frame = county().assign(buyer="Smith")
    frame.loc[3, "buyer"] = "Jones"
    sell_together(frame, [10, 11, 12])
    ingested = validated(frame, ignore=["buyer"], keep={"buyer": "Smith"})
    assert [example.row for example in ingested.examples] == [4, 11, 12, 13]
    for cell in ("Jones", f"{frame['price'][10]:.0f}"):
        assert cell in ingested.set_aside.to_csv()
        assert cell not in str(ingested.examples)
