"""Types and roles: guessed, shown, and open to override."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from housesweep.config.data import Data
from housesweep.errors import UserError
from housesweep.tables.formats.cells import from_frame
from housesweep.tables.inference.roles import propose_roles
from housesweep.tables.inference.types import guess_type
from housesweep.tables.ingest import ingest
from housesweep.tables.schema import Schema
from tables.samples import AMES, ames, column, from_file, from_table, raw, sales

SIZES = [str(700 + 37 * n % 1_999) for n in range(200)]


def test_ames_is_typed_as_pandas_types_it() -> None:
    ingested = ingest(Data(path=str(AMES / "train.csv"), target="SalePrice", id="Id"))
    expected = ames().drop(columns="Id")
    expected = expected.astype(dict.fromkeys(expected.select_dtypes("number"), float))
    pd.testing.assert_frame_equal(ingested.sales.drop(columns="Id"), expected)
    kinds = [predictor.type for predictor in ingested.schema.predictors]
    assert (kinds.count("number"), kinds.count("category")) == (36, 43)
    assert ingested.notes == []
    assert Schema.model_validate_json(ingested.schema.model_dump_json()) == ingested.schema


@pytest.mark.parametrize("as_parquet", [False, True])
def test_none_is_a_value_and_na_is_blank(as_parquet: bool, tmp_path: Path) -> None:
    path = AMES / "train.csv"
    if as_parquet:
        ames().to_parquet(path := tmp_path / "ames.parquet")
    veneer = ingest(Data(path=str(path), target="SalePrice")).sales["MasVnrType"]
    assert ((veneer == "None").sum(), veneer.isna().sum()) == (864, 8)


def test_ids_and_postcodes_come_back_byte_for_byte(tmp_path: Path) -> None:
    frame = sales().assign(
        parcel=[f"00123456789012345{n:02d}" for n in range(80)],
        account=[f"{n * 7_919 % 10_007:019d}" for n in range(80)],
        ZIP=["02134", "10001"] * 40,
    )
    frame.assign(price=frame["price"].map("${:,}".format)).to_csv(tmp_path / "s.csv", index=False)
    ingested = from_file(tmp_path / "s.csv")
    for name in ("parcel", "account", "ZIP", "price"):
        assert list(ingested.sales[name]) == list(frame[name])
    assert [c.name for c in ingested.schema.predictors] == ["sold", "town", "area", "baths", "ZIP"]
    assert column(ingested, "ZIP").type == "category"


@pytest.mark.parametrize(
    ("name", "texts", "kind"),
    [
        ("size", SIZES, "number"),
        ("size", [*SIZES, "unknown", "see remarks", "12x30"], "number"),
        ("size", SIZES + ["Ask the agent"] * 80, "number"),
        ("size", [f"{size} m²" for size in SIZES], "number"),
        ("beds", ["1", "2", "3"] * 30 + ["Studio"] * 3, "number"),
        ("garage", ["1", "2", "None"] * 30, "number"),
        ("lease_date", ["1988", "1990"] * 30, "number"),
        ("price sold", [str(20_000 + 100 * n) for n in range(50)], "number"),
        ("tax class", ["1", "2", "4"] * 30 + ["2A"] * 4, "category"),
        ("zoning", ["RS1", "RS2", "RS3"] * 30, "category"),
        ("flat type", ["3 ROOM", "4 ROOM"] * 30 + ["EXECUTIVE"], "category"),
        ("Postcode", ["3013.0", "3067.0"] * 30, "category"),
        ("Nbhd", ["820", "5899"] * 30, "category"),
        ("class", ["01", "02", "10"] * 30, "category"),
        ("street", [f"Street {n % 500}" for n in range(5_000)], "category"),
        ("listed", ["2020-01-05", "2020-03-01"] * 30, "date"),
        ("transaction date", ["2012.917", "2013.5"] * 30, "date"),
        ("address", [f"{size} Elm St" for size in SIZES], "text"),
        ("link", ["https://example.org/a", "https://example.org/b"] * 30, "text"),
        ("PropertyID", SIZES, "text"),
        ("n", [str(n) for n in range(4, 60)] * 2, "text"),
        ("floor", [str(n) for n in range(1, 13)] * 9, "number"),
        ("ParcelNumber", SIZES[:30] * 6, "text"),
        ("House Number", SIZES[:30] * 6, "number"),
        (
            "market",
            [str(14_000 + 137 * n) for n in range(36)] * 9 + ["14F02", "17E11"] * 9,
            "category",
        ),
        ("market", ["1.1", "1.10", "1.2", "2.1"] * 30, "category"),
        ("baths", ["1.5", "1.50", "2.25", "2.75"] * 30, "number"),
        ("use", ["210 (One family)", "220 (Two family)"] * 30, "category"),
        ("x", [f"20200{month}" for month in range(1, 10)] * 9, "date"),
        ("Buyer", [f"Ann {letter}son" for letter in "ABCDEFGH"] * 9, "text"),
        ("Owner Name 2", ["Ann Bell", "Bell, Ann"] * 30, "text"),
        ("Seller", ["Bank", "Private person", "Builder"] * 30, "category"),
        ("Owner occupied", list("ABCDEFGH") * 9, "category"),
        ("contact", ["a@example.org", "b@example.org"] * 30, "text"),
        ("z", ["(555) 010-0100", "+44 20 7946 0000"] * 30, "text"),
        ("Agent phone", ["5550100100", "5550100199"] * 30, "text"),
        ("Tax Key", SIZES, "text"),
        ("north", [f"+47.{size}123" for size in SIZES], "number"),
        ("Mobile home", ["0", "1"] * 30, "number"),
        ("n", [str(n) for n in range(1, 60)], "text"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_guesses(name: str, texts: list[str], kind: str) -> None:
    assert guess_type(name, raw(cells=texts).columns["cells"]).type == kind


def test_codes_that_parquet_stores_as_text_are_categories(tmp_path: Path) -> None:
    sales().assign(sector=["7", "42"] * 40).to_parquet(tmp_path / "s.parquet")
    assert column(from_file(tmp_path / "s.parquet"), "sector").type == "category"


def test_stray_texts_are_counted() -> None:
    frame = sales().astype({"area": object})
    frame.loc[[4, 9], "area"] = ["big", "tbc"]
    ingested = from_table(frame)
    assert list(np.flatnonzero(ingested.sales["area"].isna())) == [4, 9]
    assert column(ingested, "area").reason == "unreadable cells: 2"
    assert "'big' in row 5" in ingested.notes[0]


def test_spellings_of_one_category_are_merged() -> None:
    towns = ["Süd"] * 40 + ["SÜD", " süd.", "Su\u0308d"] + ["Nord"] * 37
    assert set(from_table(sales().assign(town=towns)).sales["town"]) == {"Süd", "Nord"}


def test_overrides() -> None:
    frame = sales().assign(zip=["02134", "10001"] * 40)
    ingested = from_table(frame, numeric=["ZIP"], categorical="baths", ignore=[" Town "])
    assert set(ingested.sales["zip"]) == {2_134, 10_001}
    assert set(ingested.sales["baths"]) == {"1", "1.5", "2.25", "3"}
    assert column(ingested, "town").role == "ignored"


def test_an_ignored_column_need_not_be_settled() -> None:
    frame = sales().assign(listed=["01/02/2020", "03/04/2020"] * 40)
    with pytest.raises(UserError, match="--day-first"):
        from_table(frame)
    assert from_table(frame, ignore=["listed"]).sales["listed"][0] == "01/02/2020"


@pytest.mark.parametrize(
    ("roles", "message"),
    [
        ({"target": "town"}, "row 1, column 'town'.*not a number"),
        ({"date": "town"}, "not a date.*Check `date`. Dates may"),
        ({"latitude": "area", "longitude": "baths"}, "not a latitude.*`x` and `y`"),
        ({"ignore": ["price"]}, "both `target` and `ignore`"),
        ({"ignore": ["aera"]}, "nearest is 'area'"),
        ({"ignore": ["sold", "town", "area", "baths"]}, "no column to predict"),
    ],
)
def test_roles_that_do_not_fit(roles: dict[str, object], message: str) -> None:
    with pytest.raises(UserError, match=message):
        from_table(sales(), **roles)


def test_failed_geocoding_is_blank() -> None:
    frame = sales().assign(lat=[0, 470.5] + [47.5] * 78, lon=[0, -122.5] + [-122.5] * 78)
    found = from_table(frame, latitude="lat", longitude="lon").sales
    assert list(found["lat"].isna()[:3]) == [True, True, False]
    assert list(found["lon"].isna()[:3]) == [True, False, False]


def proposed(frame: pd.DataFrame, **given: object) -> dict[str, str]:
    data = Data.model_validate({"path": "sales", "target": "price"} | given)
    return propose_roles(from_frame(frame), data)


def test_plain_roles_are_proposed() -> None:
    frame = sales()
    frame.insert(0, "Sale ID", range(500, 580))
    frame.insert(0, "Listed", frame["sold"] - pd.Timedelta(days=30))
    frame = frame.assign(Lattitude=47 + frame["area"] / 1e4, LONG=-122 + frame["baths"] / 10)
    places = {"latitude": "Lattitude", "longitude": "LONG"}
    assert proposed(frame) == {"id": "parcel", "date": "sold"} | places
    assert proposed(frame, date="listed", ignore=["parcel"]) == {"id": "Sale ID"} | places


def test_doubtful_roles_are_not_proposed() -> None:
    frame = sales().drop(columns="parcel")
    frame = frame.assign(sold=frame["sold"].mask(frame.index < 40), previous_sale=frame["sold"])
    assert proposed(frame.assign(lat=frame["area"], long=frame["area"])) == {}
    assert proposed(frame.assign(X=frame["area"], Y=frame["area"] * 3)) == {"x": "X", "y": "Y"}


@pytest.mark.parametrize(
    ("east", "north", "origin", "keys"),
    [
        ("Longtitude", "Latitudine", (145, -38), "longitude latitude"),
        ("경도", "위도", (127, 37), "longitude latitude"),
        ("X", "Y", (-78, 38), "longitude latitude"),
        ("Y", "X", (-122, 47), "longitude latitude"),
        ("X", "Y", (0, 0), "x y"),
        ("grideast", "gridnrth", (530_000, 180_000), "x y"),
        ("east side", "north side", (20, 30), ""),
    ],
)
def test_coordinates_are_known_by_their_values_and_near_spellings(east, north, origin, keys):
    places = origin + np.random.default_rng(0).random((80, 2)).round(4)
    frame = sales().drop(columns=["parcel", "sold"]).assign(altitude=places[:, 1])
    found = proposed(frame.assign(**{east: places[:, 0], north: places[:, 1]}))
    assert found == dict(zip(keys.split(), (east, north), strict=False))


@pytest.mark.parametrize("earlier", ["Last Sale Date", "Sale Date 2"])
@pytest.mark.parametrize("date", ["Sale Date", "Sold"])
def test_an_earlier_sale_does_not_give_the_date(earlier, date):
    frame = sales().rename(columns={"sold": date})
    frame.insert(0, earlier, pd.date_range("2001-01-01", periods=80, freq="30D"))
    assert proposed(frame)["date"] == date


def test_the_parcel_is_the_id_however_often_it_sells():
    frame = sales(120).assign(parcel=[f"0{n % 25}0000" for n in range(120)])
    frame.insert(0, "Record ID", range(120))
    assert proposed(frame)["id"] == "parcel"


def test_codes_that_differ_by_a_last_zero_stay_apart():
    ingested = from_table(sales().assign(town=["2.1", "2.10"] * 40), categorical=["town"])
    assert set(ingested.sales["town"]) == {"2.1", "2.10"}
    kept = from_table(sales().assign(town=["2.1", "2.10"] * 40), keep={"town": ["2.10"]})
    assert list(kept.rows) == list(range(2, 81, 2))
