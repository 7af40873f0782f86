"""The trials of adaptive searches, whose parameters only their jobs know, as cells."""

import json
from collections.abc import Callable
from dataclasses import replace

import pandas as pd

from housesweep.config.catalogue import price_column
from housesweep.config.studies import Cell, with_varied_axes
from housesweep.learning.fit_file import FitFile
from housesweep.stats.findings import Pruned

COLUMNS = ["study", "recipe", "model", "trial", "params", "metric", "error", "folds", "pruned"]


def with_trials(
    cells: list[Cell], read_fit: Callable[[str], FitFile]
) -> tuple[list[Cell], pd.DataFrame, dict[str, list[Pruned]]]:
    """A cell for each tree count of each finished trial; every trial; and each study's pruned."""
    found, trials = [], []
    pruned: dict[str, list[Pruned]] = {cell.study: [] for cell in cells if cell.trial is not None}
    for cell in cells:
        if cell.trial is None:
            found.append(cell)
            continue
        spec = read_fit(cell.fit).spec
        own = spec["history"][-1]
        names = cell.study, cell.recipe, cell.model, cell.trial + 1, json.dumps(own["params"])
        trials.append([*names, cell.metric, own["errors"][-1], len(own["errors"]), own["pruned"]])
        if own["pruned"]:
            axes = cell.axes | own["params"]
            pruned[cell.study].append(Pruned(axes=axes, error=own["projected"]))
            continue
        for count in spec["trees"] or [None]:
            drawn = own["params"] | ({"n_estimators": count} if count else {})
            params, axes = cell.params | drawn, cell.axes | drawn
            found.append(replace(cell, params=params, axes=axes, column=price_column(count)))
    for study in {cell.study for cell in found if cell.trial is not None}:
        with_varied_axes([cell for cell in found if cell.study == study])
    # A small space is drawn from more than once.
    distinct = {
        json.dumps([c.study, c.recipe, c.model, c.params, c.train_share], sort_keys=True): c
        for c in found
    }
    return list(distinct.values()), pd.DataFrame(trials, columns=COLUMNS), pruned
