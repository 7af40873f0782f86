"""`init` and `ratios` on files as an office keeps them."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from housesweep.cli.main import main
from housesweep.config.load import load_config
from tables.county import county, some


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def init(*arguments):
    main(["init", *arguments, "--target", "price"])
    return load_config(Path("config.yaml")).data


def with_deeds(frame, name):
    """Five deeds are for two parcels each."""
    frame[name] = [f"{2_000 + n // 50}-{n % 50}" for n in range(len(frame))]
    for row in range(0, 50, 10):
        frame.loc[row + 1, [name, "sold"]] = frame.loc[row, [name, "sold"]]
        frame.loc[[row, row + 1], "price"] = frame["price"][row] + frame["price"][row + 1]
    return frame


@pytest.mark.parametrize("deed", ["Instrument No", "lainhuuto"])
def test_deeds_and_a_roll_need_no_flags(deed, capsys):
    frame = with_deeds(county(), deed).assign(form=["warranty", "special"] * 200)
    deeds = frame[[deed, "parcel", "sold", "price", "form"]]
    deeds[:200].to_csv("a.csv", index=False)
    deeds[200:].to_csv("b.csv", index=False)
    roll = frame[["parcel", "area", "beds", "built", "district"]][:-3]
    roll.rename(columns={"parcel": "key"}).assign(inspected="2020-05-17").to_csv(
        "roll.csv", index=False
    )
    data = init("a.csv", "b.csv", "--parcels", "roll.csv", "--houses", "roll.csv")
    assert (data.path, data.id, data.parcels_id) == (["a.csv", "b.csv"], "parcel", "key")
    assert (data.date, data.deed, data.ignore) == ("sold", deed, ["form"])
    printed = " ".join(capsys.readouterr().out.split())
    for fact in ("3 found no parcel", "roll gave area, beds", "10 set aside: deed of several"):
        assert fact in printed


def test_a_book_and_a_page_in_two_columns(capsys):
    frame = with_deeds(county(), "deed")
    frame[["Book", "Page"]] = frame.pop("deed").str.split("-", expand=True)
    frame["Page"] = frame["Page"].astype(int) * 3 + frame["Book"].astype(int) % 3 + 1
    frame.loc[[0, 1], "price"] = 300_000
    frame.to_csv("sales.csv", index=False)
    assert init("sales.csv").deed == "Page"
    assert "10 set aside: deed of several parcels" in capsys.readouterr().out


def test_a_deed_number_is_not_taken_for_the_id():
    with_deeds(county(), "Document ID").drop(columns="parcel").to_csv("sales.csv", index=False)
    data = init("sales.csv")
    assert (data.id, data.deed) == (None, "Document ID")


def test_a_parcel_with_a_row_for_each_building_is_not_taken_for_a_deed():
    frame = county()
    pd.concat([frame, frame[:40].assign(area=250.0)]).to_csv("sales.csv", index=False)
    data = init("sales.csv")
    assert (data.id, data.deed) == ("parcel", None)


def test_houses_that_are_really_the_roll_point_to_parcels():
    frame = county().assign(number=lambda f: f.index % 90)
    frame[["parcel", "sold", "number", "price"]].to_csv("deeds.csv", index=False)
    frame.drop(columns=["sold", "price"]).to_csv("roll.csv", index=False)
    with pytest.raises(SystemExit, match=r"lack: area, beds, built, district.*--parcels roll\.csv"):
        init("deeds.csv", "--houses", "roll.csv")
    assert not Path("config.yaml").exists()


def test_a_date_is_found_among_many_placeholders():
    frame = county().astype({"sold": str})
    frame.loc[some(frame, 0.6), "sold"] = "0000-00-00"
    frame.to_csv("sales.csv", index=False)
    assert init("sales.csv").date == "sold"


@pytest.mark.parametrize(
    ("name", "sound", "marked"),
    [
        ("Qualified", "Q", "U"),
        ("ArmsLength", "Y", "N"),
        ("Not Full Market Price", "No", "Yes"),
        ("Terms", "Arm's length", "Not arm's length"),
        ("SaleValidity", "Valid sale", "Estate"),
        ("NU Code", None, "26"),
    ],
)
def test_a_column_that_marks_sales_becomes_a_keep_rule(name, sound, marked):
    frame = county()
    frame.assign(**{name: np.where(frame.index % 7, sound, marked)}).to_csv("s.csv", index=False)
    data = init("s.csv")
    assert {column: rule.exclude for column, rule in data.keep.items()} == {name: [marked]}


def test_such_a_column_is_found_from_the_prices_in_any_language():
    frame = county().assign(Kaufart="frei", quality=["good", "poor"] * 200)
    rows = some(frame, 0.15)
    frame.loc[rows, "Kaufart"] = "verwandt"
    frame.loc[rows[::2], "price"] = 0
    frame.to_csv("sales.csv", index=False)
    assert {name: rule.exclude for name, rule in init("sales.csv").keep.items()} == {
        "Kaufart": ["verwandt"]
    }


def test_ratios_leaves_out_the_same_sales_and_keeps_bad_estimates(capsys):
    frame = county()
    frame["assessed"] = (frame["price"] * np.random.default_rng(0).lognormal(0, 0.1, 400)).round()
    frame = with_deeds(frame, "deed")
    frame.loc[100, ["built", "price"]] = [2024, 40_100]
    frame.loc[101, "assessed"] /= 10
    frame = pd.concat([frame, frame[200:203].assign(area=200)])
    frame.to_csv("roll.csv", index=False)
    command = ["ratios", "roll.csv", "--estimate", "assessed", "--price", "price", "-o", "out.csv"]
    main(command)
    printed = capsys.readouterr().out
    for fact in ("several parcels: 10", "was built: 1", "extra row of a sale: 3"):
        assert fact in printed
    assert pd.read_csv("out.csv")["n"][0] == 389
    main([*command, "--no-validation"])
    assert pd.read_csv("out.csv")["n"][0] == 403
