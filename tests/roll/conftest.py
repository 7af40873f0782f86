import numpy as np
import pandas as pd
import pytest

from project import Project
from town import ROLES, town_sales

AS_OF = "2022-07-01"


@pytest.fixture(scope="session")
def office(tmp_path_factory):
    """One real run on deeds and a roll whose prior values, at a tenth, chased their sales."""
    town = town_sales(900).rename(columns={"price": "paid"})
    random, is_sold = np.random.default_rng(0), np.arange(900) < 560
    town["assessed"] = (town["paid"] * np.where(is_sold, 1, random.lognormal(0, 0.2, 900))) // 10
    town["street"] = random.choice(["Ash Road", "=1+1", "<b>Elm</b> Row"], 900)
    town["number"], town["owner"] = random.integers(1, 99, 900), "Secret Owner"
    parcels = town.drop(columns=["sold", "paid"])
    sheds = parcels[:3].assign(area=150.0)
    data = {"path": "sales.csv", "parcels": "the parcels.csv", "target": "paid", "id": "id"}
    project = Project(
        tmp_path_factory.mktemp("office"),
        town.loc[is_sold, ["id", "sold", "paid"]].assign(financing=["cash", "loan"] * 280),
        data=data
        | ROLES
        | {"prior": "assessed", "address": ["number", "street"], "ignore": ["owner"]}
        | {"labels": {"area": "Floor area"}, "currency": "€"},
        validation={"method": "time", "folds": 2, "test_share": 0.5},
        studies={},
        pricing={"equity": True},
        roll={"as_of": AS_OF, "level": "10%", "district": "council"},
    )
    pd.concat([parcels, sheds]).to_csv(project.folder / "the parcels.csv", index=False)
    project.town, project.as_of = town, pd.Timestamp(AS_OF)
    project.run("-j1")
    project.roll = pd.read_csv(project.results / "roll.csv", dtype={"id": str}).set_index("id")
    return project
