"""Scoring every cell on its held-out prices, and finding which differences are real."""

import json
from collections import defaultdict
from collections.abc import Callable
from dataclasses import asdict
from typing import Any

import numpy as np
import pandas as pd

from housesweep.arrays import Floats
from housesweep.config.studies import Cell
from housesweep.learning.fit_file import FitFile
from housesweep.stats.bootstrap import Bootstrap, error_totals, pooled_blocks
from housesweep.stats.findings import AxisEffect, Findings, Row
from housesweep.stats.metrics import METRICS, mae, rmsle

Key = tuple[str, str]


def compare(
    cells: list[Cell], read_fit: Callable[[str], FitFile], held_out: pd.DataFrame, seed: int
) -> Findings:
    """`held_out` has the `fold`, `sale`, `block` and `price` of each row that the fits priced."""
    blocks = pooled_blocks(held_out["block"].to_numpy(), seed)
    prices = held_out["price"].to_numpy()
    folds = list(held_out.groupby("fold").indices.values())
    columns_of: dict[str, set[str]] = defaultdict(set)
    for cell in cells:
        columns_of[cell.fit].add(cell.column)

    # One fit is in memory at a time; the bootstrap needs only its error summed by block.
    scores: dict[Key, dict[str, Any]] = {}
    totals: dict[Key, Floats] = {}
    for name in sorted(columns_of):
        fit = read_fit(name)
        assert np.array_equal(fit.prices["sale"], held_out["sale"]), f"{name} has other folds"
        for column in sorted(columns_of[name]):
            estimates = fit.prices[column].to_numpy()
            scores[name, column] = _scores(prices, estimates, folds, fit.measures[column])
            totals[name, column] = error_totals(blocks, prices, estimates)

    bootstrap = Bootstrap(blocks, seed)
    everything = np.array(list(totals.values()))
    tied = bootstrap.tied_with_best(everything)
    for key, low, high, is_tied in zip(totals, *bootstrap.intervals(everything), tied, strict=True):
        scores[key] |= {"mae_low": low, "mae_high": high, "tied_with_best": is_tied}

    rows: list[Row] = []
    effects: list[AxisEffect] = []
    for study in dict.fromkeys(cell.study for cell in cells):
        own = [cell for cell in cells if cell.study == study]
        study_totals = np.array([totals[cell.fit, cell.column] for cell in own])
        for cell, is_tied in zip(own, bootstrap.tied_with_best(study_totals), strict=True):
            rows.append(Row(**asdict(cell), **scores[cell.fit, cell.column], tied_in_study=is_tied))
        effects += _axis_effects(own, study_totals, bootstrap)
    return Findings(
        rows=rows,
        axis_effects=effects,
        winner_mae=bootstrap.winner_error(everything),
        houses=held_out["sale"].nunique(),
        blocks=held_out["block"].nunique(),
        comparisons=len(totals),
    )


def _scores(
    prices: Floats, estimates: Floats, folds: list[Any], measures: list[dict[str, float]]
) -> dict[str, Any]:
    by_fold = {
        metric.__name__: [float(metric(prices[fold], estimates[fold])) for fold in folds]
        for metric in (mae, rmsle)
    }
    measured = {name: [fold[name] for fold in measures] for name in measures[0]}
    scores = {name: float(metric(prices, estimates)) for name, metric in METRICS.items()}
    scores |= {name: float(np.mean(values)) for name, values in measured.items()}
    scores["clipped"] = sum(measured.get("clipped", []))
    return {"scores": scores, "by_fold": by_fold | measured}


def _axis_effects(cells: list[Cell], totals: Floats, bootstrap: Bootstrap) -> list[AxisEffect]:
    """Average over the other axes, then ask whether any value of this one beats another."""
    effects = []
    for axis in cells[0].axes:
        values = np.array([json.dumps(cell.axes[axis], sort_keys=True) for cell in cells])
        levels = list(dict.fromkeys(values))
        by_level = np.array([totals[values == level].mean(axis=0) for level in levels])
        errors = bootstrap.means(by_level)
        effects.append(
            AxisEffect(
                study=cells[0].study,
                axis=axis,
                best=json.loads(levels[errors.argmin()]),
                worst=json.loads(levels[errors.argmax()]),
                gap=float(np.ptp(errors)),
                mattered=not bootstrap.tied_with_best(by_level).all(),
            )
        )
    return sorted(effects, key=lambda effect: -effect.gap)
