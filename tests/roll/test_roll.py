import json
import re

import numpy as np
import openpyxl
import pandas as pd
import pytest
from pydantic import ValidationError

from housesweep import Model
from housesweep.cli.main import main
from housesweep.config.load import load_config
from housesweep.config.schema import Config
from housesweep.roll import changes


def command(office, name, file, *more):
    main([name, str(office.results / "model.zip"), str(office.folder / file), *map(str, more)])


def test_every_parcel_has_one_row_and_a_value_near_its_worth(office):
    roll, town = office.roll, office.town.set_index("id")
    assert roll.index.tolist() == town.index.tolist()
    assert [*roll.columns[:7]] == ["value", "low", "high", "flags", "sold", "prior", "change"]
    worth = town["paid"] * np.exp(0.08 * (office.as_of - town["sold"]).dt.days / 365)
    assert np.abs(np.log(roll["value"] / worth)).mean() < 0.08
    assert roll["value"].between(roll["low"], roll["high"]).all()


def test_sold_parcels_are_no_nearer_their_prices_than_unsold_ones(office):
    town = office.town.set_index("id")
    worth = town["paid"] * np.exp(0.08 * (office.as_of - town["sold"]).dt.days / 365)
    errors = np.abs(np.log(office.roll["value"] / worth)).groupby(office.roll["sold"]).mean()
    assert errors[True] > 0.9 * errors[False]


def test_sales_after_the_date_are_set_aside_and_not_in_the_model(office):
    sales = office.town[:560]
    later = sales["sold"] > office.as_of
    reasons = pd.read_csv(office.results / "set_aside.csv")["reason"]
    assert (reasons == "after the valuation date").sum() == later.sum() > 50
    assert Model.load(office.results / "model.zip").sales["sold"].max() <= office.as_of
    assert set(office.roll.index[office.roll["sold"]]) == set(sales["id"][~later])


def test_every_large_change_at_the_legal_level_is_flagged_and_no_other(office):
    roll = office.roll
    assert roll["change"].to_numpy() == pytest.approx(
        roll["value"] / 10 / roll["prior"] - 1, abs=1e-4
    )
    flagged = roll["flags"].str.contains("large change", na=False)
    assert flagged.equals(roll["change"].abs() > 0.25)
    assert 30 < flagged.sum() < 300


def test_the_geojson_has_each_parcel_at_its_place(office):
    features = json.loads((office.results / "roll.geojson").read_bytes())["features"]
    assert [feature["properties"]["value"] for feature in features] == list(office.roll["value"])
    assert features[5]["geometry"]["coordinates"] == office.town.loc[5, ["lon", "lat"]].tolist()
    assert features[5]["properties"]["id"] == "000005"


def test_the_workbook_adds_up_and_keeps_text_as_text(office):
    sheets = pd.read_excel(office.results / "roll.xlsx", None, dtype={"id": str}, engine="openpyxl")
    assert sheets["Parcels"]["id"].tolist() == office.roll.index.tolist()
    for name in ("By district", "By value decile", "Sold and unsold"):
        assert sheets[name]["total_assessed"].sum() == office.roll["assessed"].sum()
    assert sheets["By district"]["district"].tolist() == ["East", "West"]
    sizes = np.log1p(office.roll["change"]).abs()
    assert sheets["Largest changes"]["id"][0] == sizes.idxmax()
    assert len(sheets["Sales set aside"]) == len(pd.read_csv(office.results / "set_aside.csv"))
    assert sheets["Ratio study"]["median_ratio"][0] == pytest.approx(0.1, abs=0.003)
    summary = dict(sheets["Summary"].to_numpy())
    assert summary["Sales chasing in the prior value"].startswith("likely")
    assert summary["Sales chasing in the new value"].startswith("no sign")
    cells = [*openpyxl.load_workbook(office.results / "roll.xlsx")["Parcels"].iter_rows(min_row=2)]
    assert not [cell for row in cells for cell in row if cell.data_type == "f"]
    assert (cells[0][1].number_format, cells[0][7].number_format[:5]) == ("#,##0", "+0.0%")


def test_each_sheet_shows_the_value_on_the_roll_and_its_grid_adds_up(office, tmp_path):
    flagged = office.roll["change"].abs().idxmax()
    ids = ["000001", "000020", "000700", flagged]
    (tmp_path / "ids.txt").write_text("\r\n".join(["id", *ids[1:]]), encoding="utf-8-sig")
    which = ["--id", ids[0], "--ids", tmp_path / "ids.txt"]
    outputs = ["-o", tmp_path / "sheets", "--comparables", tmp_path / "grid.csv"]
    command(office, "explain", "the parcels.csv", *which, *outputs)
    for parcel in ids:
        page = (tmp_path / "sheets" / f"{parcel}.html").read_text("utf-8")
        assert f'class="price">€{office.roll["value"][parcel]:,.0f}<' in page
        assert all(text in page for text in ("Value on the roll on 1 Jul 2022", "Floor area"))
        assert f"{office.town.set_index('id')['number'][parcel]} " in page
        assert not re.search("Secret|<b>Elm|>council<", page)
    assert "far from the prior" in page
    grid = pd.read_csv(tmp_path / "grid.csv", dtype={"subject": str, "comparable": str})
    assert grid["subject"].tolist() == np.repeat(ids, 5).tolist()
    assert grid.iloc[:, 2:-1].sum(axis=1).equals(grid["adjusted_price"])
    assert office.roll["sold"][grid["comparable"]].all()
    assert (grid["subject"] != grid["comparable"]).all()


def test_predict_carries_columns_and_gives_the_gap(office, tmp_path):
    command(office, "predict", "the parcels.csv", "--carry", "OWNER", "-o", tmp_path / "out.csv")
    priced = pd.read_csv(tmp_path / "out.csv")[:900]
    assert priced["price"].tolist() == office.roll["value"].tolist()
    assert priced["gap"].to_numpy() == pytest.approx(priced["price"] / 10 - priced["prior"], abs=1)
    assert priced.iloc[:, -1].to_dict() == office.town["owner"].to_dict()


@pytest.mark.parametrize(("boom", "verdict"), [(1, "no need to refit"), (1.25, "refit the model")])
def test_check_scores_only_new_sales_and_says_whether_to_refit(office, capsys, boom, verdict):
    sales = office.town[["id", "sold", "paid"]]
    is_new = sales["sold"] > office.as_of
    sales = sales.assign(paid=sales["paid"].mask(is_new, sales["paid"] * boom))
    sales[is_new | (sales.index < 100)].to_csv(office.folder / "new.csv", index=False)
    table = office.folder / "check.csv"
    command(office, "check", "new.csv", "--parcels", office.folder / "the parcels.csv", "-o", table)
    printed = capsys.readouterr().out
    assert f"Verdict: {verdict}" in printed
    assert f"the model learned from it: {(~is_new[:100]).sum()}," in printed
    assert pd.read_csv(table).iloc[-1][["period", "n"]].tolist() == ["all", is_new.sum()]


def test_ratios_joins_deeds_to_the_roll_and_finds_which_values_chased(office, tmp_path):
    files = [str(office.folder / "sales.csv"), "--parcels", str(office.results / "roll.csv")]
    estimates = ["--price", "paid", "--estimate", "assessed", "--estimate", "prior"]
    terms = ["--as-of", "2022-07-01", "--level", "0.1", "--by", "district"]
    main(["ratios", *files, *estimates, *terms, "-o", str(tmp_path / "study.csv")])
    overall = pd.read_csv(tmp_path / "study.csv")[:2].set_index("estimate")
    assert overall["sales_chasing"].notna().to_dict() == {"assessed": False, "prior": True}


def test_deciles_of_noisy_values_show_no_trend_that_is_not_there():
    worth, old, new = np.random.default_rng(0).lognormal(0, [[0.3], [0.15], [0.15]], (3, 5000))
    roll = pd.DataFrame({"value": worth * new, "prior": worth * old, "change": new / old - 1})
    table = changes.by_decile(roll.assign(assessed=roll["value"], sold=False), 0.25)
    assert table["median_change"].abs().max() < 0.03


def test_a_roll_says_what_it_lacks():
    data = {"path": "sales.csv", "target": "price", "date": "sold"}
    with pytest.raises(ValidationError, match=r"a roll needs data\.parcels"):
        Config(data=data, roll={"as_of": "2024-01-01"})
    assert Config(data=data | {"parcels": "roll.csv"}, roll={"as_of": "2024-01-01"}).pricing


def test_a_column_that_only_deeds_have_is_no_feature_of_a_roll(office):
    columns = pd.read_csv(office.results / "columns.csv").set_index("column")
    assert columns.loc["financing", "reason"] == "not in the parcel roll"


def test_init_writes_the_roll_section(office, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    init = ["init", str(office.folder / "sales.csv"), "--target", "paid", "--as-of", "2022-07-01"]
    with pytest.raises(SystemExit, match="needs --parcels"):
        main(init)
    main([*init, "--parcels", str(office.folder / "the parcels.csv"), "--prior", "assessed"])
    assert load_config(tmp_path / "config.yaml").roll.as_of == office.as_of.date()
