"""Houses are typed as the sales were, whatever else is in their file."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from housesweep.config.data import Data, FileSettings
from housesweep.errors import UserError
from housesweep.tables.houses import Houses, check_houses, read_houses, type_houses
from housesweep.tables.ingest import ingest
from tables.samples import AMES, from_file, from_table, sales

SALES = sales().assign(zip=["02134", "98001"] * 40)
SALES["sold"] = SALES["sold"].dt.strftime("%d/%m/%Y")
INGESTED = from_table(SALES, id="parcel", date="sold")
SCHEMA = INGESTED.schema
NEEDED = [column.name for column in SCHEMA.predictors]
EXPECTED = INGESTED.sales.drop(columns="price")
HEADER = "parcel,town,area,baths,zip\n"


def read(text: str, folder: Path) -> Houses:
    (folder / "houses.csv").write_text(text, encoding="utf-8")
    return read_houses(folder / "houses.csv", SCHEMA, None, NEEDED)


def test_a_house_alone_is_typed_as_in_the_full_file(tmp_path: Path) -> None:
    frame = SALES.assign(area=[f"{area:,}".replace(",", ".") for area in SALES["area"]])
    options = {"index": False, "sep": ";", "decimal": ","}
    pd.testing.assert_frame_equal(read(frame.to_csv(**options), tmp_path).table, EXPECTED)
    for row in range(25):
        alone = read(frame.iloc[[row]].to_csv(**options), tmp_path).table
        pd.testing.assert_frame_equal(alone, EXPECTED.iloc[[row]].reset_index(drop=True))


def test_order_case_padding_and_extra_columns_change_nothing() -> None:
    frame = SALES.assign(town=SALES["town"].str.upper() + " ", zip=SALES["zip"].astype(float), x=1)
    frame = frame.iloc[:, ::-1].rename(columns=lambda name: f" {name.upper()}")
    houses = type_houses(frame.set_axis(range(160, 0, -2)), SCHEMA, NEEDED)
    pd.testing.assert_frame_equal(houses.table, EXPECTED)
    assert not houses.unreadable.any(axis=None)


def test_no_row_is_dropped(tmp_path: Path) -> None:
    rows = ["1,Atlantis,-5,,98001.0", ",,,,", "3,Nord,huge,2,2134", "4,Nord,1,500,2,98001", ",,,,"]
    houses = read(HEADER + "\n".join(rows) + "\n", tmp_path)
    assert list(houses.table["parcel"].fillna("")) == ["1", "", "3", "4", ""]
    assert list(houses.table["town"].fillna("")) == ["Atlantis", "", "Nord", "", ""]
    assert list(houses.table["zip"].fillna("")) == ["98001", "", "02134", "", ""]
    np.testing.assert_array_equal(houses.table["area"], [-5, *[np.nan] * 4])
    assert list(houses.unreadable["area"]) == [False, False, True, True, False]


def test_a_blank_column_keeps_its_type(tmp_path: Path) -> None:
    table = read("parcel,sold,town,area,baths,zip\n7,,,,,\n", tmp_path).table
    assert table.dtypes.equals(EXPECTED.dtypes)
    assert type_houses(SALES.iloc[:0], SCHEMA, NEEDED).table.dtypes.equals(EXPECTED.dtypes)


def test_a_missing_column_is_named_unless_it_is_the_date_or_the_id(tmp_path: Path) -> None:
    table = type_houses(SALES.drop(columns=["sold", "parcel"]), SCHEMA, NEEDED).table
    assert list(table.columns) == ["town", "area", "baths", "zip"]
    SALES.rename(columns={"area": "areas"}).to_csv(tmp_path / "houses.csv", index=False)
    for reader in (read_houses, check_houses):
        with pytest.raises(UserError, match=r"no column 'area'.*nearest is 'areas'"):
            reader(tmp_path / "houses.csv", SCHEMA, None, NEEDED)


def test_a_similar_name_does_not_stand_in() -> None:
    frame = sales().rename(columns={"area": "a b", "baths": "a_b"})
    with pytest.raises(UserError, match="no column 'a b'"):
        type_houses(frame.drop(columns="a b"), from_table(frame).schema, ["a b", "a_b"])


def test_the_ames_houses() -> None:
    schema = ingest(Data(path=str(AMES / "train.csv"), target="SalePrice", id="Id")).schema
    needed = [column.name for column in schema.predictors]
    houses = read_houses(AMES / "test.csv", schema, None, needed)
    frame = pd.read_csv(AMES / "test.csv", keep_default_na=False, na_values=["NA"])
    pd.testing.assert_frame_equal(houses.table[needed], frame[needed], check_dtype=False)
    pd.testing.assert_frame_equal(type_houses(frame, schema, needed).table, houses.table)


@pytest.mark.parametrize(
    "sold", [("True", "False"), ("1", "0"), ("Y", "N"), ("ja", "nein"), ("x", "")]
)
@pytest.mark.parametrize("listed", [("Y", "N"), ("1", "0"), ("TRUE", "FALSE"), ("yes", "No")])
def test_spellings_of_yes_and_no_match(sold, listed):
    ingested = from_table(sales().assign(pool=sold * 40))
    houses = type_houses(sales().assign(pool=listed * 40), ingested.schema, ["pool"])
    pd.testing.assert_series_equal(houses.table["pool"], ingested.sales["pool"])
    assert not houses.unreadable.any(axis=None)


def test_north_is_not_no():
    schema = from_table(sales().assign(faces=list("NSEW") * 20)).schema
    assert type_houses(pd.DataFrame({"faces": ["0"]}), schema, ["faces"]).table["faces"][0] == "0"


def test_ids_come_back_as_they_were_written(tmp_path):
    ids = ["NA", "null", "-", "-A1", "007"]
    rows = "".join(f"{name},Nord,900,1,98001\n" for name in [*ids, "'=A1"])
    assert list(read(HEADER + rows, tmp_path).table["parcel"]) == [*ids, "=A1"]


def test_a_column_on_another_scale_is_refused_unless_vouched_for(tmp_path):
    metres = SALES.assign(area=(SALES["area"] * 0.0929).round())
    with pytest.raises(UserError, match=r"'area' is on another scale.*1[01]\.\d times smaller"):
        read(metres.to_csv(index=False), tmp_path)
    vouched = read_houses(
        tmp_path / "houses.csv", SCHEMA, FileSettings(same_scale=["Area"]), NEEDED
    )
    assert list(vouched.table["area"]) == list(metres["area"])
    schema = from_table(SALES, same_scale=["area"]).schema
    assert len(type_houses(metres, schema, ["area"]).table) == 80


def test_an_absent_date_or_id_is_noted():
    renamed = SALES.rename(columns={"sold": "sold on", "parcel": "n"})
    of_id, of_date = type_houses(renamed, SCHEMA, NEEDED).notes
    assert "no column 'parcel'" in of_id
    assert "If 'sold on' is meant" in of_date


def test_a_lone_house_is_read_in_the_sales_code_page(tmp_path):
    frame = sales().assign(town=["Юг", "Центральный"] * 40)
    frame.to_csv(tmp_path / "sales.csv", index=False, encoding="cp1251")
    schema = from_file(tmp_path / "sales.csv").schema
    for encoding in ("cp1251", "utf-8"):
        frame[:1].to_csv(tmp_path / "h.csv", index=False, encoding=encoding)
        assert read_houses(tmp_path / "h.csv", schema, None, ["town"]).table["town"][0] == "Юг"


@pytest.mark.parametrize(
    ("written", "listed", "meant"),
    [((273.25, 273.5), -86.75, (-86.75, -86.5)), ((-179.5, 179.5), -179.5, (180.5, 179.5))],
)
def test_longitudes_wrap_and_x_and_y_in_degrees_are_degrees(written, listed, meant):
    ingested = from_table(sales().assign(X=written * 40, Y=[-17.5, -17.25] * 40), x="X", y="Y")
    assert (ingested.schema.longitude, *ingested.sales["X"][:2]) == ("X", *meant)
    for longitude in (listed, listed + 360):
        house = pd.DataFrame({"longitude": [longitude], "latitude": [-17.5]})
        assert type_houses(house, ingested.schema, ["X", "Y"]).table["X"][0] == meant[0]


def test_two_digit_years_of_building_are_not_in_the_future():
    years = np.arange(1941, 2021)
    ingested = from_table(sales().assign(opened=[f"13/03/{year % 100:02d}" for year in years]))
    assert list(ingested.sales["opened"].dt.year) == list(years)
    house = type_houses(pd.DataFrame({"opened": ["01/03/55"]}), ingested.schema, ["opened"])
    assert house.table["opened"][0] == pd.Timestamp("1955-03-01")
