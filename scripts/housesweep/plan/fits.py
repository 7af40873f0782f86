"""Turning cells into fits, with one fit for a whole axis of tree counts."""

import json
from collections import defaultdict
from collections.abc import Callable, Iterable
from typing import Any

from housesweep.config.catalogue import MODELS, model_entry, price_column, tree_count
from housesweep.config.names import digest, slug
from housesweep.config.schema import Config
from housesweep.config.studies import Cell
from housesweep.plan.digests import code_digest, import_digest, learner_digest

# Trials of one search that may run side by side. It is fixed, so that cores change no result.
AT_ONCE = 4
TUNING = ("learning/tuning.py", "stats/metrics.py", "steps/trial.py", "optuna")
Counts = frozenset[int]
Spec = dict[str, Any]
# The recipe's name, the share of the training sales, and the study's repeat.
VariantKey = tuple[str, float, int]
# Given the start of their names, the finished fits that have several tree counts.
Finished = Callable[[str], Iterable[Spec]]


def name_fits(
    config: Config, cells: list[Cell], variants: dict[VariantKey, Spec], finished: Finished
) -> dict[str, Spec]:
    """The fits that the cells need, by name. Each cell is pointed at its own."""
    fits: dict[str, Spec] = {}
    families: dict[tuple[int, str], list[tuple[Cell, int | None]]] = defaultdict(list)
    for cell in cells:
        if cell.trial is not None:
            spec = _trial(config, cell, variants[cell.recipe, cell.train_share, 0])
            cell.fit, fits[spec["name"]] = spec["name"], spec
            continue
        count = tree_count(model_entry(cell.model), cell.params)
        alike = [cell.recipe, cell.train_share, cell.model, _shared_params(cell, count), not count]
        for repeat in range(cell.repeats):
            families[repeat, json.dumps(alike)].append((cell, count))

    for (repeat, _), family in sorted(families.items(), key=lambda item: item[0][0]):
        by_counts: dict[Counts, Spec] = {}
        for (cell, count), counts in zip(family, _served_counts(family, config), strict=True):
            if counts not in by_counts:
                variant = variants[cell.recipe, cell.train_share, repeat]
                setting = _setting(cell, _shared_params(cell, count), variant)
                by_counts[counts] = _fit(setting, sorted(counts), finished)
            name = by_counts[counts]["name"]
            fits[name] = by_counts[counts]
            if repeat:
                cell.further_fits.append(name)
            else:
                cell.fit, cell.column = name, price_column(count)
    return fits


def _trial(config: Config, cell: Cell, variant: Spec) -> Spec:
    """The number of draws is not in its name, so a longer search keeps the trials made."""
    search, number = config.studies[cell.study].search, cell.trial
    assert search and number is not None
    setting = _setting(cell, _shared_params(cell, None), variant) | {
        "space": {name: part.model_dump() for name, part in sorted(search.space.items())},
        "metric": cell.metric,
        "search_code": code_digest(*TUNING),
    }
    stem = slug(f"{cell.recipe}.{cell.model}")
    # Each trial's file has the history that it knew, so the latest few stand for all. All wait
    # for the first, since a trial with none to race runs every fold.
    known = range(max(number - 2 * AT_ONCE + 1, 0), max(number - AT_ONCE + 1, min(number, 1)))
    *after, name = (f"{stem}.trial-{n + 1}.{digest([setting, n])}" for n in (*known, number))
    return setting | {"trees": [], "trial": number, "after": after, "name": name}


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
    own_code = "" if entry in MODELS.values() else import_digest(entry.estimator)
    return {
        "recipe_name": cell.recipe,
        "recipe": variant["recipe"],
        "train_share": variant["train_share"],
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
