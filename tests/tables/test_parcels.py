"""Several sales files, and a parcel roll joined to them."""

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest

from housesweep.config.data import Data
from housesweep.errors import UserError
from housesweep.tables.houses import check_houses, read_houses, type_houses
from housesweep.tables.ingest import ingest
from housesweep.tables.parcels.ids import match_ids
from tables.county import county

DEED_COLUMNS = ["parcel", "sold", "price"]


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def read(path="deeds.csv", **settings):
    return ingest(Data.model_validate({"path": path, "target": "price", "date": "sold"} | settings))


def write_office(frame):
    """The deeds, and a roll that lists a shed before each of the first 30 houses."""
    frame[DEED_COLUMNS].to_csv("deeds.csv", index=False)
    houses = frame.drop(columns=["sold", "price"])
    roll = pd.concat([houses[:30].assign(area=250.0, beds=0.0), houses], ignore_index=True)
    roll.to_csv("roll.csv", index=False)
    return roll


def test_files_in_any_format_and_column_order_are_one_table():
    frame = county(90).assign(parcel=lambda f: f["parcel"].str.replace("-", ""))
    frame.loc[70, "parcel"] = frame["parcel"][0]
    frame.loc[40, "price"] = 0
    frame.to_csv("all.csv", index=False)
    frame[:30].to_csv("a.csv", index=False)
    frame[30:60].iloc[:, ::-1].rename(columns=str.upper).to_csv("b.csv", sep=";", index=False)
    frame[60:].astype({"parcel": int}).to_parquet("c.parquet", index=False)
    ingested = read(["a.csv", "b.csv", "c.parquet"], id="parcel")
    whole = read("all.csv", id="parcel").sales
    pd.testing.assert_frame_equal(ingested.sales.iloc[:, 1:], whole.iloc[:, 1:])
    assert ingested.sales["parcel"][69] == frame["parcel"][0]
    assert ingested.set_aside[["file", "row"]].to_numpy().tolist() == [["b.csv", 11]]
    assert (ingested.files[-1], ingested.rows[-1]) == ("c.parquet", 30)


def test_each_file_is_read_in_its_own_locale():
    frame = county(200).assign(acres=np.resize([0.5, 1.125, 2.25], 200))
    frame[:100].to_csv("a.csv", index=False, date_format="%d/%m/%Y", sep=";", decimal=",")
    frame[100:].assign(remark="checked").to_csv("b.csv", index=False, date_format="%m/%d/%Y")
    ingested = read(["a.csv", "b.csv"])
    for name in ("sold", "acres", "price"):
        assert list(ingested.sales[name]) == list(frame[name])
    assert "'remark' is not in a.csv, so it is blank in those rows." in ingested.notes
    frame[:1].to_csv("c.csv", index=False, date_format="03/04/%Y")
    with pytest.raises(UserError, match=r"c\.csv does not show whether the day or the month"):
        read(["a.csv", "b.csv", "c.csv"], ignore=["remark"])


def test_files_that_disagree_are_named():
    frame = county(200)
    frame[:100].to_csv("a.csv", index=False)
    frame[100:].drop(columns="beds").to_csv("b.csv", index=False)
    with pytest.raises(UserError, match=r"b\.csv has no column 'beds', which a\.csv has"):
        read(["a.csv", "b.csv"])
    assert len(read(["a.csv", "b.csv"], ignore=["beds"]).sales) == 200
    with pytest.raises(UserError, match="the same file"):
        read(["a.csv", "./a.csv"])


def test_ids_match_loosely_but_never_by_a_guess():
    known = pa.array(["01-002", "1-23", "12-3", "A.7", "000450"])
    asked = pa.array(["1002", "1.2", "01 023", "123", "a7", "450.0", "45", "12-3"])
    assert list(match_ids(asked, known)) == [0, 0, 1, -1, 3, 4, -1, 2]


def test_the_key_is_found_from_the_values():
    frame = county()
    roll = frame.drop(columns=["sold", "price"]).rename(columns={"parcel": "Flurstück"})
    roll = roll[5:].sample(frac=1, random_state=0)
    roll.insert(0, "nr", range(1, len(roll) + 1))
    roll.assign(area=roll["area"] + 0.5).to_csv("roll.csv", sep=";", decimal=",", index=False)
    deeds = frame[DEED_COLUMNS].assign(parcel=frame["parcel"].str.replace("-", "").astype(int))
    deeds.assign(nr=range(1, 401)).to_csv("deeds.csv", index=False)
    ingested = read(parcels="roll.csv")
    assert (ingested.schema.id, ingested.schema.parcels_id) == ("parcel", "Flurstück")
    assert list(ingested.set_aside["reason"]) == ["no parcel in the roll"] * 5
    assert list(ingested.sales["parcel"]) == list(frame["parcel"][5:])
    assert list(ingested.sales["area"]) == list(frame["area"][5:] + 0.5)
    houses = read_houses("roll.csv", ingested.schema, None, ["area"])
    assert list(houses.table["parcel"]) == list(roll["Flurstück"])


def test_a_roll_of_other_parcels_is_refused():
    write_office(county()).assign(parcel=lambda f: "X9" + f["parcel"]).to_csv("roll.csv")
    with pytest.raises(UserError, match="cannot be joined"):
        read(parcels="roll.csv")
    with pytest.raises(UserError, match=r"No id in 'parcel' of deeds\.csv, such as '04-"):
        read(parcels="roll.csv", id="parcel")


def test_a_note_on_a_cell_of_the_roll_points_at_the_roll():
    roll = write_office(county()).astype({"beds": object})
    roll.loc[100, "beds"] = "ask"
    roll.to_csv("roll.csv", index=False)
    assert "'ask' in row 101 of roll.csv" in read(parcels="roll.csv").notes[-1]


def test_a_parcel_is_the_same_property_in_training_and_in_pricing():
    frame = county()
    roll = write_office(frame)
    ingested = read(parcels="roll.csv")
    schema, sales = ingested.schema, ingested.sales
    needed = [column.name for column in schema.predictors if column.role != "date"]
    assert list(sales["area"]) == list(frame["area"])
    assert list(sales["area of other buildings"]) == [250] * 30 + [0] * 370

    frame[["parcel"]].to_csv("ids.csv", index=False)
    check_houses("ids.csv", schema, None, needed, "roll.csv")
    shuffled = roll.sample(frac=1, random_state=0)
    for houses, ids in (
        (read_houses("roll.csv", schema, None, needed), roll["parcel"]),
        (type_houses(shuffled, schema, needed), shuffled["parcel"]),
        (read_houses("ids.csv", schema, None, needed, "roll.csv"), frame["parcel"]),
        (type_houses(sales, schema, needed), frame["parcel"]),
    ):
        expected = sales.set_index("parcel").loc[ids, needed].reset_index(drop=True)
        pd.testing.assert_frame_equal(houses.table[needed], expected)


def test_houses_without_a_real_id_are_not_merged():
    roll = write_office(county())
    schema = read(parcels="roll.csv").schema
    houses = roll[30:50].assign(parcel=["TBD", "TBD", None, None, *roll["parcel"][34:50]])
    assert np.array_equal(type_houses(houses, schema, ["area"]).table["area"], houses["area"])
