"""Expanding studies into cells: one recipe, one model and one setting each."""

import itertools
import json
import math
import random
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any

from housesweep.config.catalogue import MODELS, PRICING, model_entry
from housesweep.config.load import validated
from housesweep.config.names import slug
from housesweep.config.schema import Choice, Config, Range, Recipe, Search, Study
from housesweep.errors import UserError, nearest_choice

MAX_SETTINGS = 20_000
ALL_STEPS = "as written"
# A small search space runs out of new settings; stop looking after this many tries a draw.
TRIES_PER_DRAW = 20


@dataclass
class Cell:
    """A row of the leaderboard."""

    study: str
    recipe: str
    model: str
    params: dict[str, Any]
    # Where the cell lies on each thing that its study varies.
    axes: dict[str, Any]
    # The fit job that serves it, and the column of that job's file.
    fit: str = ""
    column: str = "price"
    # The best of the cells marked so is saved as model.zip.
    to_save: bool = False
    # The metric by which its study compares it.
    metric: str = "mae"
    train_share: float = 1.0
    # Its study's `repeats`, and the fit on each further set of folds.
    repeats: int = 1
    further_fits: list[str] = field(default_factory=list)
    # Its place in an adaptive search, whose job chooses the rest of its parameters.
    trial: int | None = None


def expand(config: Config) -> tuple[list[Cell], dict[str, Recipe]]:
    """Every cell, and the recipes that they use by name."""
    settings = sum(_size(study, config) for study in config.studies.values())
    if settings > MAX_SETTINGS:
        raise UserError(
            f"the studies hold {settings:,} settings, above the limit of {MAX_SETTINGS:,}. "
            "Use fewer grid values, or draw some of them with `search`."
        )
    cells: list[Cell] = []
    recipes: dict[str, Recipe] = {}
    for name, study in config.studies.items():
        try:
            cells += _cells(name, study, config, recipes)
        except UserError as error:
            raise UserError(f"study '{name}': {error}") from error
    _check_names(config, recipes)
    return cells, recipes


def _check_names(config: Config, recipes: dict[str, Recipe]) -> None:
    has_blend = config.pricing is not None and config.pricing.model is None
    for name in [*recipes, *(config.studies if has_blend else [])]:
        if slug(name).partition(".")[0] == PRICING:
            raise UserError(f"the name '{name}' is kept for the pricing section. Choose another.")
    by_folder = {slug(name): name for name in recipes}
    for name in recipes:
        if (other := by_folder[slug(name)]) != name:
            raise UserError(f"recipes '{name}' and '{other}' would share a folder. Rename one.")


def _size(study: Study, config: Config) -> int:
    axes = [study.models, study.recipes or config.recipes, study.train_share, *study.grid.values()]
    variants = math.prod(map(len, study.vary.values())) * (1 + len(study.ablation))
    draws = study.search.draws if study.search else 1
    return math.prod(map(len, axes)) * variants * draws * study.repeats


def _cells(name: str, study: Study, config: Config, recipes: dict[str, Recipe]) -> list[Cell]:
    models = [pair for named in study.models for pair in named.items()]
    draws = _draws(study.search, config.seed) if study.search and not study.is_tuned else [{}]
    trials = range(study.search.draws) if study.search and study.is_tuned else [None]
    settings = [point | draw for point in _product(study.grid) for draw in draws]
    cells: dict[str, Cell] = {}
    for recipe_name, recipe, recipe_axes in _recipes(study, config):
        if recipes.setdefault(recipe_name, recipe) != recipe:
            raise UserError(f"two different recipes are named '{recipe_name}'. Rename one.")
        for model, own_params in models:
            _check_pairing(model, recipe_name, recipe)
            repeated = sum(other == model for other, _ in models) > 1
            label = describe(model, own_params) if repeated else model
            for setting, share, trial in itertools.product(settings, study.train_share, trials):
                params = study.params | own_params | setting
                axes = {"model": label} | recipe_axes | setting | {"train_share": share}
                cell = Cell(name, recipe_name, model, params, axes, train_share=share, trial=trial)
                cell.metric, cell.repeats = study.metric or config.metric, study.repeats
                key = json.dumps([recipe_name, model, params, share, trial], sort_keys=True)
                cells.setdefault(key, cell)
    return with_varied_axes(list(cells.values()))


def with_varied_axes(cells: list[Cell]) -> list[Cell]:
    """Take from one study's cells the axes on which they all agree."""
    varied = [axis for axis in cells[0].axes if len({repr(c.axes[axis]) for c in cells}) > 1]
    for cell in cells:
        cell.axes = {axis: cell.axes[axis] for axis in varied}
    return cells


def describe(model: str, params: dict[str, Any]) -> str:
    setting = ", ".join(f"{name}={value}" for name, value in params.items())
    return f"{model} ({setting})" if setting else model


def _recipes(study: Study, config: Config) -> Iterator[tuple[str, Recipe, dict[str, Any]]]:
    changes = [{}, *({option: value} for option, value in study.ablation.items())]
    for name in study.recipes or config.recipes:
        if name not in config.recipes:
            raise UserError(f"unknown recipe '{name}'. {nearest_choice(name, config.recipes)}")
        base = config.recipes[name].model_dump()
        for point, change in itertools.product(_product(study.vary), changes):
            recipe = validated(Recipe, base | point | change, source="recipe option")
            differences = [
                f"{k}-{_option(v)}" for k, v in recipe.model_dump().items() if v != base[k]
            ]
            step = next((f"{k}: {_option(v)}" for k, v in change.items()), ALL_STEPS)
            axes = {"recipe": name} | {k: _option(v) for k, v in point.items()} | {"ablation": step}
            yield ".".join([name, *differences]), recipe, axes


def _option(value: Any) -> Any:
    """A list of columns or of transformers, in words."""
    if isinstance(value, dict):
        return " + ".join(describe(name, params or {}) for name, params in value.items())
    if isinstance(value, list):
        return " + ".join(str(_option(item)) for item in value) or "none"
    return "none" if value is None else value


def _check_pairing(model: str, recipe_name: str, recipe: Recipe) -> None:
    entry = model_entry(model)
    if recipe.transform:  # What reaches the model is up to the transformer.
        return
    if recipe.categories == "keep" and entry in MODELS.values():
        raise UserError(
            f"{model} cannot read the text that recipe '{recipe_name}' keeps. Choose another "
            "`categories`, add a `transform`, or name a pipeline by its import path."
        )
    if recipe.categories == "native" and not entry.takes_native_categories:
        raise UserError(
            f"{model} cannot read the native categories of recipe '{recipe_name}'; "
            "only xgboost and lightgbm can. The nearest choice is 'categories: ordinal'."
        )
    if recipe.missing == "keep" and not entry.takes_blanks:
        raise UserError(
            f"{model} cannot read the blanks that recipe '{recipe_name}' keeps. "
            "The nearest choice is 'missing: median'."
        )


def _product(axes: dict[str, list[Any]]) -> list[dict[str, Any]]:
    return [dict(zip(axes, values, strict=True)) for values in itertools.product(*axes.values())]


def _draws(search: Search, seed: int) -> list[dict[str, Any]]:
    """Each value has a seed of its own, so asking for more draws keeps the earlier ones."""
    distinct: dict[str, dict[str, Any]] = {}
    for attempt in range(search.draws * TRIES_PER_DRAW):
        setting = {
            name: _draw(dimension, random.Random(f"{seed} {attempt} {name}"))
            for name, dimension in search.space.items()
        }
        distinct.setdefault(json.dumps(setting), setting)
        if len(distinct) == search.draws:
            break
    return list(distinct.values())


def _draw(dimension: Range | Choice, generator: random.Random) -> Any:
    if isinstance(dimension, Choice):
        return generator.choice(dimension.values)
    whole = isinstance(dimension.low, int) and isinstance(dimension.high, int)
    low, high = dimension.low, dimension.high + whole
    share = generator.random()
    value = low * (high / low) ** share if dimension.log else low + (high - low) * share
    return math.floor(value) if whole else min(max(float(f"{value:.4g}"), low), high)
