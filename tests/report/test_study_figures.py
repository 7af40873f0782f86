from dataclasses import asdict

import numpy as np
import pytest

from housesweep.config.schema import Config
from housesweep.config.studies import expand
from housesweep.plan.report import figure_names
from housesweep.report.figures.studies import DRAWINGS
from housesweep.report.figures.study_shape import StudyShape
from housesweep.stats.findings import InStudy, Row

TREES = {"n_estimators": [50, 100, 200, 400]}
SPACE = {
    "max_depth": [3, 9, None],
    "max_features": {"low": 0.1, "high": 1.0},
    "ccp_alpha": {"low": 1e-5, "high": 1.0, "log": True},
}
BOOSTERS = ["xgboost", "lightgbm", "gradient_boosting"]
STUDIES = {
    "one cell": ("bars", {}),
    "models": ("bars", {"models": ["tree", "ridge", *BOOSTERS]}),
    "many models": ("bars", {"models": [{"ridge": {"alpha": n}} for n in range(60)]}),
    "two values": ("bars", {"grid": {"max_depth": [2, 4]}}),
    "words": ("bars", {"grid": {"max_features": ["sqrt", "log2", None]}}),
    "switches": ("bars", {"grid": {"a": [True, False], "b": [[1, 2], {"c": 3}]}}),
    "small search": ("bars", {"search": {"draws": 5, "space": SPACE}}),
    "sizes": ("curve", {"grid": TREES}),
    "powers": ("curve", {"grid": {"alpha": [1e-5, 1e-3, 0.1, 10]}}),
    "numbers and none": ("curve", {"grid": {"max_depth": [None, 8, 2, 4]}}),
    "a line a model": ("curve", {"models": BOOSTERS, "grid": TREES}),
    "learning curve": ("curve", {"grid": TREES, "train_share": [0.1, 0.5, 1]}),
    "two scales": ("heat_map", {"grid": TREES | {"learning_rate": [0.01, 0.1, 0.3]}}),
    "three axes": ("heat_map", {"models": BOOSTERS, "grid": TREES | {"max_depth": [2, 4, 6]}}),
    "thousands": ("heat_map", {"grid": {"a": list(range(50)), "b": list(range(100, 160))}}),
    "large search": ("scatter", {"search": {"draws": 400, "space": SPACE}}),
    "steps": ("ablation", {"models": BOOSTERS, "ablation": {"target": "log", "years": "ages"}}),
    "steps by size": ("ablation", {"grid": TREES, "ablation": {"missing": "drop_columns"}}),
}


def study(settings, folds=5, size=20_000):
    settings = {"models": ["tree"]} | settings
    cells, _ = expand(Config(data={"path": "", "target": "price"}, studies={"s": settings}))
    generator = np.random.default_rng(0)
    errors = size * generator.uniform(1, 1.4, (len(cells), 1)) * generator.normal(1, 0.05, folds)
    rows = [
        Row(
            **asdict(cell),
            scores={"mae": by_fold.mean()},
            by_fold={"mae": list(by_fold)},
            intervals={},
            in_study=InStudy(error=mean, low=0.9 * mean, high=1.1 * mean, by_fold=list(by_fold)),
            tied_with_best=False,
            tied_in_study=by_fold.mean() <= errors.mean(axis=1).min() * 1.1,
        )
        for cell, by_fold, mean in zip(cells, errors, errors.mean(axis=1), strict=True)
    ]
    return StudyShape(rows, list(rows[0].axes))


def draw(shape, target="price"):
    return DRAWINGS[shape.kind](shape, target)[0]


@pytest.mark.parametrize("name", STUDIES)
@pytest.mark.parametrize(("folds", "size"), [(5, 1_250_000), (1, 3.845)])
def test_each_study_gets_a_fitting_and_legible_figure(name, folds, size, legible):
    kind, settings = STUDIES[name]
    shape = study(settings, folds, size)
    assert shape.kind == kind
    assert any("MAE (price)" in text for text in legible(draw(shape)))


@pytest.mark.parametrize("name", ["models", "sizes", "a line a model", "large search", "steps"])
def test_one_wild_fold_does_not_stretch_the_scale(name, legible):
    shape = study(STUDIES[name][1])
    wild = shape.rows[1]
    wild.in_study.by_fold[0], wild.in_study.error = 5e9, 1e9
    figure = draw(shape)
    legible(figure)
    assert max(abs(end) for axes in figure.axes for end in axes.axis()) < 40_000


def test_an_ablation_shows_each_change_against_its_own_model(legible):
    shape = study({"models": ["tree", "ridge"], "ablation": {"target": "log"}})
    errors = {"tree": (30_000, 29_000), "ridge": (20_000, 20_250)}
    for row in shape.rows:
        row.in_study.error = errors[row.model][row.axes["ablation"] != "as written"]
    changes = {
        axes.get_title("left"): [bar.get_width() for bar in axes.patches]
        for axes in draw(shape).axes
    }
    assert changes == {"tree": [-1000], "ridge": [250]}


def test_names_stay_text(legible):
    shape = study({"grid": TREES | {"_hidden": ["$x^$", "台北 " * 60]}})
    texts = legible(draw(shape, target="$\\frac$"))
    assert {"_hidden=$x^$", "MAE ($\\frac$)"} <= set(texts)


def test_figures_have_plain_names_that_never_clash():
    names = figure_names(["size", "Size", "SIZE", "台北", "東京", "Tree size"])
    assert len(set(names.values())) == 6
    assert (names["size"], names["Tree size"]) == ("study-size", "study-tree-size")
