"""Turning cells into prepare and fit tasks, with one fit for a whole axis of tree counts."""

import json
from collections import defaultdict
from pathlib import Path
from typing import Any

from housesweep.config.catalogue import MODELS, model_entry, price_column, tree_count
from housesweep.config.names import digest, slug
from housesweep.config.schema import Config, Recipe
from housesweep.config.studies import Cell
from housesweep.errors import UserError
from housesweep.plan import paths
from housesweep.plan.digests import code_versions, estimator_versions, library_versions
from housesweep.plan.graph import Graph
from housesweep.plan.resources import fit_demand, prepare_demand
from housesweep.plan.tasks import Task

Counts = frozenset[int]


def add_variants(graph: Graph, config: Config, recipes: dict[str, Recipe]) -> dict[str, Task]:
    by_folder = {slug(name): name for name in recipes}
    for name in recipes:
        if slug(name).partition(".")[0] == "pricing":
            raise UserError(f"the recipe name '{name}' is kept for the blend. Choose another.")
        if (other := by_folder[slug(name)]) != name:
            raise UserError(f"recipes '{name}' and '{other}' would share a folder. Rename one.")
    return {name: _add_variant(graph, config, name, recipe) for name, recipe in recipes.items()}


def _add_variant(graph: Graph, config: Config, name: str, recipe: Recipe) -> Task:
    folder, splits = slug(name), config.validation.splits
    return graph.add_named(
        "prepare",
        {"name": name, "recipe": recipe.model_dump(), "seed": config.seed},
        [graph.tasks["ingest"], graph.tasks["split"]],
        lambda digest: (folder, paths.variant_files(folder, digest, splits)),
        demand=prepare_demand(recipe, splits),
    )


def add_fits(
    graph: Graph, config: Config, cells: list[Cell], variants: dict[str, Task]
) -> list[Task]:
    """Add the fits that the cells need, and point each cell at its own."""
    families: dict[str, list[tuple[Cell, int | None]]] = defaultdict(list)
    for cell in cells:
        count = tree_count(model_entry(cell.model), cell.params)
        shared = _shared_params(cell, count)
        key = json.dumps([cell.recipe, cell.model, shared, count is None], sort_keys=True)
        families[key].append((cell, count))

    fits: dict[str, Task] = {}
    for family in families.values():
        by_counts: dict[Counts, Task] = {}
        for (cell, count), counts in zip(family, _served_counts(family, config), strict=True):
            if counts not in by_counts:
                params = _shared_params(cell, count)
                by_counts[counts] = _add_fit(graph, config, cell, params, counts, variants)
            fits[by_counts[counts].name] = by_counts[counts]
            cell.fit = by_counts[counts].name
            cell.column = price_column(count)
    return list(fits.values())


def _shared_params(cell: Cell, count: int | None) -> dict[str, Any]:
    return {k: v for k, v in sorted(cell.params.items()) if count is None or k != "n_estimators"}


def _served_counts(family: list[tuple[Cell, int | None]], config: Config) -> list[Counts]:
    """For each cell, the tree counts of the job that serves it.

    Only a grid axis makes a job serve several counts. A lone count joins such a job if it is
    on that axis already, so adding or removing it elsewhere never changes a finished job.
    """
    axes: dict[str, set[int]] = defaultdict(set)
    for cell, count in family:
        if count and "n_estimators" in config.studies[cell.study].grid:
            axes[cell.study].add(count)
    longest_first = sorted(axes.values(), key=lambda axis: (-len(axis), sorted(axis)))
    needs = [axes.get(cell.study, {count} if count else set()) for cell, count in family]
    return [frozenset(next((a for a in longest_first if need <= a), need)) for need in needs]


def _add_fit(
    graph: Graph,
    config: Config,
    cell: Cell,
    params: dict[str, Any],
    counts: Counts,
    variants: dict[str, Task],
) -> Task:
    entry, variant, trees = model_entry(cell.model), variants[cell.recipe], sorted(counts)
    spec = {
        "recipe_name": cell.recipe,
        "recipe": variant.spec["recipe"],
        "model": cell.model,
        "estimator": entry.estimator,
        "learner": entry.learner,
        "params": params,
        "seed": config.seed,
        "learner_versions": code_versions(f"housesweep.learning.learners.{entry.learner}"),
        "estimator_versions": library_versions(entry.estimator.partition(".")[0])
        if cell.model in MODELS
        else estimator_versions(entry.estimator),
    }
    words = [cell.recipe, cell.model, *(f"{name}-{value}" for name, value in params.items())]
    stem = slug(".".join(words))
    if trees:
        stem += ".trees-" + "-to-".join(map(str, sorted({trees[0], trees[-1]})))

    def naming(digest: str) -> tuple[str, list[Path]]:
        name = f"{stem}.{digest}"
        return name, [paths.fit_file(name)]

    recipe = Recipe.model_construct(**variant.spec["recipe"])
    demand = fit_demand(entry, recipe, params, trees, config.validation.splits)
    # Fits of one family differ in their tree counts alone, so one can be cut from another.
    family = digest([spec, variant.digest, code_versions("housesweep.steps.fit")])
    spec |= {"trees": trees, "family": family}
    return graph.add_named("fit", spec, [variant], naming, demand=demand)
