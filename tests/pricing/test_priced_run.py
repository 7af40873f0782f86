import numpy as np
import pandas as pd
import pytest

from housesweep import Model, UserError
from housesweep.config.catalogue import MEMBERS
from housesweep.config.schema import Config
from housesweep.plan.plan import Plan
from project import CONFIG, Project, small_sales

STUDIES = {
    "boosted": {
        "models": ["xgboost", "lightgbm"],
        "recipes": ["native"],
        "grid": {"n_estimators": [5, 20]},
    },
    "plain": {"models": ["linear"], "recipes": ["logged"]},
}
RECIPES = {"native": {"missing": "keep", "categories": "native"}, "logged": {"target": "log"}}


def last_fold(project):
    held_out = pd.read_parquet(project.results / "pricing" / "held_out.parquet")
    held_out = held_out[held_out["fold"] == held_out["fold"].max()]
    sales = pd.read_parquet(project.results / "sales.parquet").iloc[held_out["sale"]]
    return Model.load(project.results / "pricing" / "last_fold.zip"), sales, held_out


def test_the_members_and_the_blend_are_ranked_beside_the_studies(priced_project):
    board = priced_project.leaderboard().set_index("model")
    assert set(board.index[board["study"] == "pricing"]) == {*MEMBERS, "blend"}
    assert board["mae"]["blend"] < board["mae"]["tree"].min() / 2


def test_the_saved_fold_gives_the_held_out_prices_that_were_scored(priced_project):
    model, sales, held_out = last_fold(priced_project)
    np.testing.assert_allclose(model.estimate(sales), held_out["estimate"], rtol=1e-6)
    assert not set(model.sales["id"]) & set(sales["id"])


def test_a_submission_has_the_id_and_the_target_as_the_sales_name_them(tmp_path):
    data = {"path": "sales.csv", "target": "SalePrice", "id": "Id"}
    sales = small_sales().rename(columns={"price": "SalePrice", "id": "Id"})
    pricing = {"model": "ridge", "houses": "sales.csv"}
    project = Project(
        tmp_path, sales, data=data, studies={"a": {"models": "ridge"}}, pricing=pricing
    )
    project.run("--until", "price")
    project.housesweep("predict", "results/model.zip", "sales.csv", "--submission", "-o", "out.csv")
    priced = pd.read_csv(project.results / "priced.csv").rename(columns={"price": "SalePrice"})
    pd.testing.assert_frame_equal(pd.read_csv(tmp_path / "out.csv"), priced[["Id", "SalePrice"]])


def test_predict_will_not_write_over_the_houses(priced_project):
    arguments = ["predict", "results/model.zip", "houses.csv", "-o", "houses.csv"]
    assert "houses.csv" in priced_project.housesweep(*arguments, fails=True)


def test_a_row_of_a_study_can_be_saved_in_place_of_the_blend(tmp_path):
    project = Project(tmp_path, studies=STUDIES, recipes=RECIPES)
    for choice, named in [
        ({"model": "xgboost", "params": {"n_estimators": 5}}, "xgboost (n_estimators=5)"),
        ("lightgbm", "lightgbm (n_estimators=20)"),
        ({"study": "plain"}, "linear"),
    ]:
        project.write_config(pricing={"model": choice})
        project.run("--until", "model")
        model, sales, held_out = last_fold(project)
        assert model.description.startswith(named)
        np.testing.assert_allclose(model.estimate(sales), held_out["estimate"], rtol=1e-5)
        priced = Model.load(project.results / "model.zip").price(small_sales().assign(area=1e6))
        assert priced["flags"].str.contains("out of range: area").all()
        assert np.isfinite(priced["high"]).all() and (priced["low"] > 0).all()
    with pytest.raises(UserError, match="no dates"):
        model.price(sales, as_of="2025-01-01")


@pytest.mark.parametrize(
    ("sections", "message"),
    [
        (
            {
                "pricing": {"model": "sklearn.svm.SVR"},
                "studies": {"own": {"models": "sklearn.svm.SVR", "recipes": ["logged"]}},
            },
            "without a pickle",
        ),
        ({"pricing": {"model": "xgbost"}}, "nearest is 'xgboost'"),
        ({"pricing": {"model": {"params": {"n_estimators": 7}}}}, "no row has the parameters"),
        ({"pricing": {}, "studies": {"pricing": STUDIES["plain"]}}, "kept for the pricing"),
    ],
)
def test_an_impossible_choice_is_refused_before_any_fit(sections, message, tmp_path, monkeypatch):
    monkeypatch.chdir(Project(tmp_path).folder)
    with pytest.raises(UserError, match=message):
        Plan(Config(**CONFIG | {"studies": STUDIES, "recipes": RECIPES} | sections)).write()
