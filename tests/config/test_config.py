import os
import re
import sys
from pathlib import Path

import pytest
import yaml

from housesweep.config.catalogue import MODELS
from housesweep.config.load import load_config, resolve_config
from housesweep.config.schema import Config
from housesweep.config.studies import expand
from housesweep.errors import UserError
from housesweep.learning.learners import learner_class
from housesweep.learning.own_code import imported
from housesweep.plan.parameters import check_parameters
from housesweep.plan.paths import workflow_folder
from housesweep.plan.plan import Plan
from project import Project

CONFIG = Path("config.yaml")


@pytest.fixture
def project(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return Project(tmp_path)


@pytest.mark.parametrize("entry", [entry for entry in MODELS.values() if entry.usual])
def test_parameters_that_are_not_checked_are_the_librarys_own(entry):
    names = learner_class(entry.learner).parameter_names(imported(entry.estimator))
    assert [names.get(name) for name in entry.usual] == list(entry.usual)


def study(**keys):
    return {"studies": {"one": {"models": ["tree"]} | keys}}


def fit_names(project, **sections):
    project.write_config(**sections)
    return set(Plan(load_config(CONFIG)).fits)


@pytest.mark.parametrize(
    ("sections", "words"),
    [
        ({"sede": 1}, ["sede", "'seed'"]),
        ({"validation": {"fold": 3}}, ["validation.fold", "'folds'"]),
        ({"validation": {"method": "time"}}, ["data.date"]),
        ({"validation": {"method": "area"}}, ["validation.area"]),
        ({"recipes": {"a": {"missing": "meen"}}}, ["meen", "'mean'"]),
        ({"recipes": {"a": {"categorys": "drop"}}}, ["categorys", "'categories'"]),
        ({"data": {"path": "sales.csv"}}, ["data.target is missing"]),
        ({"pricing": {"house": "x.csv"}}, ["pricing.house", "'houses'"]),
        ({"recipes": {}}, ["recipes is empty"]),
        (study(search={"draws": 1, "space": {"a": {0.1: None}}}), ["low is missing"]),
        ({"studies": {}}, ["nothing to run"]),
        (study(models=["xgbost"]), ["xgbost", "'xgboost'"]),
        (study(models=["nowhere.Model"]), ["nowhere"]),
        (study(recipes=["onehto"]), ["onehto", "'onehot'"]),
        (study(grids={"a": [1]}), ["grids", "'grid'"]),
        (study(grid={"max_depth": []}), ["max_depth is empty"]),
        (study(grid={}), ["grid is empty"]),
        (study(grid={name: list(range(100)) for name in "abcd"}), ["100,000,000", "20,000"]),
        (study(vary={"scale": ["standrd"]}), ["standrd", "'standard'"]),
        (study(vary={"categories": ["keep"]}), ["tree", "text", "transform"]),
        (study(train_share=[0, 1]), ["train_share", "greater than 0"]),
        ({"metric": "rmsl"}, ["rmsl", "'rmsle'"]),
        (study(vary={"categories": ["native"]}), ["tree", "native", "ordinal"]),
        (study(search={"draws": 2, "space": {"a": {"low": 1, "hi": 2}}}), ["hi", "'high'"]),
    ],
)
def test_a_mistake_is_named_with_the_nearest_choice(project, sections, words):
    with pytest.raises(UserError) as error:
        fit_names(project, **sections)
    assert [word for word in words if word not in str(error.value)] == []


@pytest.mark.parametrize(
    ("model", "name", "nearest"),
    [
        ("tree", "max_leaves", "max_"),
        ("xgboost", "learnig_rate", "learning_rate"),
        ("lightgbm", "enable_bundel", "enable_bundle"),
        ("sklearn.svm.SVR", "kernal", "kernel"),
    ],
)
def test_an_unknown_parameter_is_refused_before_any_fit(project, model, name, nearest):
    project.write_config(**study(models=[model], params={name: 1}))
    fits = Plan(load_config(CONFIG)).fits.values()
    with pytest.raises(UserError, match=f"no parameter '{name}'. The nearest is '{nearest}"):
        check_parameters(fits)


@pytest.mark.parametrize("model", ["xgboost", "lightgbm"])
def test_two_names_for_one_parameter_are_refused(project, model):
    project.write_config(
        **study(models=[model], params={"learning_rate": 0.1}, grid={"eta": [1, 2]})
    )
    with pytest.raises(UserError, match="two names for one parameter"):
        check_parameters(Plan(load_config(CONFIG)).fits.values())


def test_a_studys_repeats_share_the_first_fit_and_no_folds_with_the_next_seed(project):
    once, thrice = (fit_names(project, **study(repeats=count)) for count in (1, 3))
    assert once < thrice and len(thrice) == 3
    seeds = [{v["seed"] for v in Plan(load_config(CONFIG)).variants.values()}]
    project.write_config(seed=1)
    assert seeds[0].isdisjoint(v["seed"] for v in Plan(load_config(CONFIG)).variants.values())


def test_a_repeated_key_is_refused_with_its_line(project):
    CONFIG.write_text("seed: 1\ndata: {path: a, target: b}\nseed: 2\n")
    with pytest.raises(UserError, match="line 3: 'seed' is given twice"):
        load_config(CONFIG)


def test_spellings_of_one_value_are_one_fit_but_1_is_not_1_point_0(project):
    def names(value):
        return fit_names(project, **study(params={"max_features": value}))

    assert names("1e-3") == names(0.001)
    assert names("None") == names(None)
    assert names("1") == names(1) != names(1.0)


def test_swapping_two_values_changes_the_fit(project):
    before = fit_names(project, **study(params={"max_depth": 2, "min_samples_leaf": 3}))
    assert before != fit_names(project, **study(params={"max_depth": 3, "min_samples_leaf": 2}))


def test_more_draws_keep_the_earlier_fits(project):
    space = {
        "n_estimators": [10, 20],
        "max_depth": {"low": 2, "high": 9},
        "ccp_alpha": {"low": "1e-4", "high": 1.0, "log": True},
    }
    few, more = (
        fit_names(project, **study(models=["random_forest"], search={"draws": n, "space": space}))
        for n in (4, 30)
    )
    assert (len(few), len(more)) == (4, 30)
    assert few < more
    drawn = [cell.params for cell in expand(load_config(CONFIG))[0]]
    assert {params["max_depth"] for params in drawn} <= set(range(2, 10))
    assert all(1e-4 <= params["ccp_alpha"] <= 1 for params in drawn)


@pytest.mark.parametrize(
    ("model", "params", "jobs"),
    [
        ("random_forest", {}, 1),
        ("xgboost", {"booster": "dart"}, 3),
        ("xgboost", {"early_stopping_rounds": 5}, 3),
        ("lightgbm", {"boosting_type": "dart"}, 3),
        ("lightgbm", {"early_stopping_round": 5}, 3),
        ("gradient_boosting", {"n_iter_no_change": 5}, 3),
        ("sklearn.ensemble.AdaBoostRegressor", {}, 3),
    ],
)
def test_tree_counts_share_a_job_only_where_that_is_exact(project, model, params, jobs):
    sections = study(models=[model], params=params, grid={"n_estimators": [5, 10, 20]})
    assert len(fit_names(project, **sections)) == jobs


def test_an_ablation_changes_one_option_at_a_time(project):
    project.write_config(**study(ablation={"target": "log", "scale": "standard"}))
    cells, recipes = expand(load_config(CONFIG))
    assert [cell.axes["ablation"] for cell in cells] == [
        "as written",
        "target: log",
        "scale: standard",
    ]
    assert [(r.target, r.scale) for r in recipes.values()] == [
        ("price", "none"),
        ("log", "none"),
        ("price", "standard"),
    ]


def test_dated_sales_are_validated_in_time_unless_told(project):
    project.write_config(data=project.config["data"] | {"date": "sold"}, validation={"folds": 3})
    assert load_config(CONFIG).validation.method == "time"


def test_claims_are_judged_only_on_the_papers_data(project, monkeypatch):
    project.write_config(claims=str(workflow_folder() / "data/ames/claims.yaml"))
    assert Plan(load_config(CONFIG)).claims is None
    monkeypatch.chdir(workflow_folder())
    assert Plan(load_config(CONFIG)).claims


def test_codes_in_the_data_section_stay_as_typed(project):
    data = "data: {path: a, target: b, day_first: no, ignore: [010, on], keep: {z: [02134, 1.10]}}"
    CONFIG.write_text(f"{data}\npricing:\n")
    loaded = load_config(CONFIG).data
    assert (loaded.ignore, loaded.keep["z"].values) == (["010", "on"], ["02134", "1.10"])
    assert loaded.day_first is False
    # As Snakemake reads a --configfile.
    assert Config(**resolve_config(yaml.safe_load(CONFIG.read_text()), [CONFIG])[0]).data == loaded


def test_an_override_can_unset_a_value_or_turn_pricing_off(project):
    project.write_config(pricing={})
    config = Config(**resolve_config({"data": {"id": "null"}, "pricing": "false"}, [])[0])
    assert (config.data.id, config.pricing) == (None, None)


def test_a_validation_key_that_the_method_ignores_refits_nothing(project):
    before = fit_names(project)
    assert before == fit_names(project, validation={"folds": 3, "area": "town", "test_share": 0.1})


def test_long_and_non_latin_recipe_names_stay_apart(project):
    long = "x" * 200
    recipes = {"простой": {}, "логарифм": {"target": "log"}, long + "a": {}, long + "b": {}}
    names = fit_names(project, recipes=recipes, **study(models=["xgboost"]))
    assert len(names) == 4
    assert all(".trees-100." in name and len(name) < 150 for name in names)


@pytest.mark.parametrize("on_path", [False, True])
def test_a_projects_own_regressor_is_stale_when_what_it_imports_changes(project, on_path):
    (project.folder / "mine.py").write_text(
        "from sklearn.svm import SVR as Model\nimport os, helper\n"
    )
    project.write_config(**study(models=["mine.Model"]))
    if on_path:
        project.environment["PYTHONPATH"] = os.pathsep.join([str(project.folder), *sys.path])
    names = set()
    for size in (1, 2):
        (project.folder / "helper.py").write_text(f"SIZE = {size}\n")
        names |= set(re.findall(r"fit=(\S+)", project.run("-n")))
    assert len(names) == 2


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["--configfile", "nope.yaml"], "no nope.yaml"),
        (["--config", "data={path: sale.csv}"], "The nearest is 'sales.csv'"),
        (["--config", "a.b=4"], "cannot take 'a.b=4'"),
    ],
)
def test_a_mistake_on_the_command_line_is_named(project, arguments, message):
    assert message in project.run(*arguments, fails=True)
