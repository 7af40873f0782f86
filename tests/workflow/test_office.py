"""A whole run on yearly deeds, a roll and a review file."""

import pandas as pd

from project import Project
from tables.county import county


def test_deeds_and_a_roll_give_prices_and_a_review_list_that_can_be_answered(tmp_path):
    frame = county(200).assign(buyer=lambda f: [f"Buyer{n}x" for n in f.index])
    frame.loc[150, "price"], frame.loc[160, "price"] = 1_357, frame["price"][160] * 0.25
    data = {
        "path": [str(tmp_path / name) for name in ("a.csv", "b.csv")],
        "parcels": "roll.csv",
        "target": "price",
        "date": "sold",
        "ignore": ["buyer"],
    }
    pricing, studies = {"model": "ridge", "houses": "ids.csv"}, {"plain": {"models": ["ridge"]}}
    project = Project(tmp_path, data=data, pricing=pricing, studies=studies)
    deeds = frame[["parcel", "sold", "price", "buyer"]]
    deeds[:100].to_csv(tmp_path / "a.csv", index=False)
    deeds[100:].to_csv(tmp_path / "b.csv", index=False)
    roll = frame.drop(columns=["sold", "price", "buyer"])
    roll = pd.concat([roll[:20].assign(area=250.0), roll])
    roll.to_csv(tmp_path / "roll.csv", index=False)
    frame[["parcel"]].to_csv(tmp_path / "ids.csv", index=False)
    project.run("-j1")

    page = (project.results / "report.html").read_text("utf-8")
    assert "b.csv, row 51: under 1% of what similar houses sell for" in page
    assert "b.csv, row 61" in page
    assert "Buyer150x" not in page and str(tmp_path) not in page
    project.housesweep("predict", "results/model.zip", "roll.csv", "-o", "values.csv")
    values = pd.read_csv(tmp_path / "values.csv")["price"]
    priced = list(pd.read_csv(project.results / "priced.csv")["price"])
    assert list(values) == priced[:20] + priced

    review = pd.read_csv(project.results / "to_review.csv").assign(decision="drop")
    review.to_csv(tmp_path / "review.csv", index=False)
    project.write_config(data=data | {"review": "review.csv"})
    project.run("-j1", "--until", "ingest")
    set_aside = pd.read_csv(project.results / "set_aside.csv")
    assert set_aside[["row", "reason"]].to_numpy().tolist() == [
        [51, "token price"],
        [61, "dropped in review"],
    ]
    assert set(set_aside["file"]) == {data["path"][1]}
