"""Every data row is a sale in use, or is listed with its reason."""

import numpy as np
import pandas as pd
import pytest
import yaml

from housesweep.errors import UserError
from tables.samples import ames, from_table, reasons, sales


def test_each_row_is_used_or_listed() -> None:
    frame = sales().astype({"price": object, "sold": object})
    frame.loc[:5, "price"] = [None, "POA", " $-   ", 0, 1, frame["price"][5] * 100]
    frame.loc[6:7, "sold"] = [None, "1900-01-01"]
    frame = pd.concat([frame, frame.iloc[[20]]], ignore_index=True)
    ingested = from_table(frame, id="parcel", date="sold")
    assert reasons(ingested) == {
        1: "no price",
        2: "unreadable price",
        3: "zero or negative price",
        4: "zero or negative price",
        5: "token price",
        6: "price with extra zeros",
        7: "no date",
        8: "placeholder date",
        81: "duplicate",
    }
    assert ingested.set_aside["detail"].iloc[-1] == "of row 21"
    assert list(ingested.rows) == list(range(9, 81))
    assert list(ingested.sales["parcel"]) == list(frame["parcel"][8:80])


def test_tokens_are_found_where_they_outnumber_the_sales() -> None:
    frame = sales(200)
    frame.loc[:119, "price"] = 10
    assert reasons(from_table(frame)) == dict.fromkeys(range(1, 121), "token price")


def test_an_unlabelled_total_is_no_sale() -> None:
    frame = sales()
    frame.loc[80, "price"] = frame["price"].sum()
    assert reasons(from_table(frame)) == {81: "totals row"}


@pytest.mark.parametrize("factor", [10, 100, 1_000])
def test_extra_zeros_in_ames(factor: int) -> None:
    frame = ames()
    frame.loc[[10, 700], "SalePrice"] *= factor
    found = reasons(from_table(frame, target="SalePrice"))
    assert found == dict.fromkeys([11, 701], "price with extra zeros")


def test_a_placeholder_price() -> None:
    frame = sales()
    frame.loc[3, "price"] = 999_999_999
    assert reasons(from_table(frame)) == {4: "placeholder price"}
    frame.loc[3, "price"] = 874_112_937
    assert reasons(from_table(frame)) == {4: "implausible price"}


def test_a_price_per_foot_does_not_vouch_for_a_slip() -> None:
    frame = sales()
    frame.loc[3, "price"] *= 100
    frame["rate"] = (frame["price"] / frame["area"]).round(2)
    assert reasons(from_table(frame)) == {4: "price with extra zeros"}


def test_real_mansions_and_hovels_stay() -> None:
    frame = sales()
    frame.loc[0, ["area", "price"]] = [40_000, 9_000_000]
    frame.loc[1, "price"] = 12_000
    assert from_table(frame).set_aside.empty


def test_a_repeat_sale_is_no_duplicate() -> None:
    frame = sales()
    again = frame.iloc[[0]].assign(sold=pd.Timestamp("2023-01-01"))
    assert from_table(pd.concat([frame, again]), id="parcel", date="sold").set_aside.empty


def test_a_row_number_does_not_hide_a_duplicate() -> None:
    frame = sales().drop(columns="parcel").iloc[[*range(80), 7]].assign(n=range(1, 82))
    assert reasons(from_table(frame)) == {81: "duplicate"}


def test_identical_flats_without_ids_stay() -> None:
    random = np.random.default_rng(0)
    area = random.choice([60, 90, 120], 300)
    frame = pd.DataFrame({"block": random.choice(list("ABCDEFGHIJ"), 300), "area": area})
    frame["price"] = 5_000 * (area + random.integers(0, 30, 300))
    assert frame.duplicated().sum() > 10
    ingested = from_table(frame)
    assert ingested.set_aside.empty
    assert any("were kept" in note for note in ingested.notes)


@pytest.mark.parametrize(
    ("keep", "query"),
    [
        ("{Town: nord}", "town == 'Nord'"),
        ("{town: [Nord, SÜD], baths: [1, 3]}", "town in ['Nord', 'Süd'] and baths in [1, 3]"),
        ("{town: {exclude: Nord}}", "town != 'Nord'"),
        ("{town: {contains: (ALL)}}", "town not in ['Nord', 'Süd']"),
        ("{area: {min: 1000, max: 3000}}", "1000 <= area <= 3000"),
        ("{sold: {min: 2021-01-01}}", "sold >= '2021-01-01'"),
        ("{market: Yes}", "market == 'Yes'"),
    ],
)
def test_keep(keep: str, query: str) -> None:
    frame = sales().assign(market=["Yes", "No"] * 40)
    ingested = from_table(frame, keep=yaml.safe_load(keep))
    assert list(ingested.rows - 1) == list(frame.query(query).index)
    assert set(ingested.set_aside["reason"]) == {"outside the keep filter"}


@pytest.mark.parametrize(
    ("keep", "message"),
    [
        ({"town": "Nort"}, "nearest is 'Nord'"),
        ({"town": {"min": 1}}, "need numbers or dates"),
        ({"area": {"min": "1 + 1"}}, "plain number"),
        ({"sold": {"min": "01/02/2021"}}, "date like"),
        ({"area": {"min": 1e9}}, r"too few sales.*80 \(outside the keep filter\)"),
    ],
)
def test_a_mistaken_keep(keep: dict[str, object], message: str) -> None:
    with pytest.raises(UserError, match=message):
        from_table(sales(), keep=keep)


def test_too_few_sales_and_a_constant_target() -> None:
    with pytest.raises(UserError, match=r"too few sales.*4 usable"):
        from_table(sales(4))
    with pytest.raises(UserError, match="'price' is constant"):
        from_table(sales().assign(price=250_000))
