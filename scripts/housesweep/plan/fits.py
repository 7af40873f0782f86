"""Turning cells into fits, with one fit for a whole axis of tree counts."""

import json
from collections import defaultdict
from collections.abc import Callable, Iterable
from typing import Any

from housesweep.config.catalogue import MODELS, model_entry, price_column, tree_count
from housesweep.config.names import digest, slug
from housesweep.config.schema import Config
from housesweep.config.studies import Cell
from housesweep.plan.digests import import_digest, learner_digest

Counts = frozenset[int]
Spec = dict[str, Any]
# Given the start of their names, the finished fits that have several tree counts.
Finished = Callable[[str], Iterable[Spec]]


def name_fits(
    config: Config, cells: list[Cell], variants: dict[str, Spec], finished: Finished
) -> dict[str, Spec]:
    """The fits that the cells need, by name. Each cell is pointed at its own."""
    families: dict[str, list[tuple[Cell, int | None]]] = defaultdict(list)
    for cell in cells:
        count = tree_count(model_entry(cell.model), cell.params)
        shared = _shared_params(cell, count)
        key = json.dumps([cell.recipe, cell.model, shared, count is None], sort_keys=True)
        families[key].append((cell, count))

    fits: dict[str, Spec] = {}
    for family in families.values():
        by_counts: dict[Counts, Spec] = {}
        for (cell, count), counts in zip(family, _served_counts(family, config), strict=True):
            if counts not in by_counts:
                setting = _setting(cell, _shared_params(cell, count), variants[cell.recipe])
                by_counts[counts] = _fit(setting, sorted(counts), finished)
            cell.fit, cell.column = by_counts[counts]["name"], price_column(count)
            fits[cell.fit] = by_counts[counts]
    return fits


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


def _setting(cell: Cell, params: dict[str, Any], variant: Spec) -> Spec:
    entry = model_entry(cell.model)
    own_code = "" if cell.model in MODELS else import_digest(entry.estimator)
    return {
        "recipe_name": cell.recipe,
        "recipe": variant["recipe"],
        "variant": variant["name"],
        "model": cell.model,
        "estimator": entry.estimator,
        "learner": entry.learner,
        "params": params,
        "seed": variant["seed"],
        "code": learner_digest(entry.learner) + own_code,
    }


def _fit(setting: Spec, trees: list[int], finished: Finished) -> Spec:
    params = (f"{name}-{value}" for name, value in setting["params"].items())
    stem = slug(".".join([setting["recipe_name"], setting["model"], *params]))
    if trees:
        # A count that leaves the grid needs no new fit, since the longer one has all the others.
        for other in finished(stem):
            if setting.items() <= other.items() and set(trees) <= set(other["trees"]):
                return other
        stem += ".trees-" + "-to-".join(map(str, sorted({trees[0], trees[-1]})))
    return setting | {"trees": trees, "name": f"{stem}.{digest([setting, trees])}"}
