"""The examples of docs/your-models.md, in real runs."""

import json
import re
import runpy

import numpy as np
import pandas as pd
import pytest
import yaml
from sklearn.model_selection import KFold, cross_val_predict

from housesweep.plan.paths import workflow_folder
from project import Project, jobs, small_sales

MANUAL = (workflow_folder() / "docs/your-models.md").read_text()
FEATURE, OWN, TUNED = map(yaml.safe_load, re.findall(r"```yaml\n(.*?)```", MANUAL, re.DOTALL))
CODE = re.findall(r"```python\n(.*?)```", MANUAL, re.DOTALL)[0]


def test_a_derived_feature_is_ablated_and_another_metric_refits_nothing(tmp_path):
    sales = small_sales(300)
    sales["price"] *= np.exp(np.minimum(sales["area"] / sales["rooms"], 900) / 400)
    project = Project(tmp_path, sales, **FEATURE, report={"formats": ["svg", "pdf"]})
    project.run()
    board = project.leaderboard()
    feature = board[board["study"] == "feature"]
    assert feature.set_index("recipe")["tied_in_study"].to_dict() == {
        "logged": True,
        "logged.drop-area per room": False,
    }
    assert board["rmsle"].is_monotonic_increasing and board["rmsle_low"].lt(board["rmsle"]).all()
    assert sorted(board["train_share"][board["study"] == "more_sales"]) == [0.25, 0.5, 1]
    variants = map(pd.read_parquet, project.results.glob("variants/logged/fold-1.*"))
    training = sorted((v[~v["_held_out"]] for v in variants), key=len)
    assert list(map(len, training)) == [50, 100, 200]
    assert set(training[0]["_sale"]) < set(training[1]["_sale"])
    # The scale was learned from the smaller share too.
    assert training[0]["built"].mean() == pytest.approx(0, abs=1e-9)
    figure = project.results / "figures/study-feature"
    assert b"<svg" in figure.with_suffix(".svg").read_bytes()
    assert figure.with_suffix(".pdf").read_bytes().startswith(b"%PDF")

    project.write_config(metric="mae")
    assert jobs(project.score()) == {"leaderboard": 1}
    assert project.leaderboard()["mae"].is_monotonic_increasing


def test_a_pipeline_a_stack_and_transformers_are_swept(tmp_path):
    project = Project(tmp_path, **OWN)
    (tmp_path / "mine.py").write_text(CODE)
    project.score()
    board = project.leaderboard()
    assert board["study"].value_counts().to_dict() == {"transformers": 3, "penalty": 2, "stack": 2}
    assert board["mae"].is_unique

    sales, mine = small_sales(), runpy.run_path(tmp_path / "mine.py")
    for row in board[board["study"] == "penalty"].itertuples():
        model = mine["pipeline"].set_params(**json.loads(row.params))
        folds = KFold(3, shuffle=True, random_state=0)
        logs = cross_val_predict(
            model, sales.drop(columns="price"), np.log(sales["price"]), cv=folds
        )
        assert row.mae == pytest.approx(np.abs(np.exp(logs) - sales["price"]).mean())

    project.write_config(studies={"a": OWN["studies"]["penalty"] | {"grid": {"ridge__alfa": [1]}}})
    assert "The nearest is 'ridge__alpha'" in project.run(fails=True)


def test_a_search_that_is_continued_on_other_cores_equals_one_that_was_not(tmp_path):
    whole, parts = (Project(tmp_path / name, small_sales(200), **TUNED) for name in "ab")
    whole.run("-j3")
    parts.config["studies"]["tuned"]["search"]["draws"] = 5
    parts.write_config()
    parts.score("-j1")
    parts.write_config(**TUNED)
    assert jobs(parts.score("-j1"))["trial"] == 4

    trials, again = (pd.read_csv(p.results / "trials.csv") for p in (whole, parts))
    pd.testing.assert_frame_equal(trials, again)
    assert 0 < trials["pruned"].sum() < 9
    assert trials["folds"][trials["pruned"]].max() < 3
    drawn = json.loads((whole.results / "findings.json").read_text())["pruned"]["tuned"]
    assert len(drawn) == trials["pruned"].sum()
    board = whole.leaderboard()
    assert min(trial["error"] for trial in drawn) > board["mae"][0]
    assert board["fit"].nunique() == (~trials["pruned"]).sum()
    assert board["mae"][0] == pytest.approx(trials["error"][~trials["pruned"]].min())

    best = {"models": [{"lightgbm": json.loads(board["params"][0])}]}
    parts.write_config(studies={"again": best})
    parts.score()
    assert parts.leaderboard()["mae"][0] == pytest.approx(board["mae"][0], rel=1e-12)
