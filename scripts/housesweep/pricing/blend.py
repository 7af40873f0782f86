"""Weights for the members, learned from their held-out errors and shrunk towards a prior."""

from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd
from scipy.optimize import nnls

from housesweep.arrays import Array
from housesweep.learning.fit_file import FitFile
from housesweep.pricing.numerics import by_size, robust_spread

# Each member's share on a small, a medium and a large table, before any evidence.
PRIOR = {
    "kriged_linear": (0.15, 0.03, 0.03),
    "kernel": (0.55, 0.08, 0.05),
    "kriged_trees": (0.15, 0.25, 0.35),
    "neighbour_trees": (0.1, 0.26, 0.3),
    "network": (0.05, 0.38, 0.25),
}
# The prior counts for as much as this many held-out sales.
PRIOR_SALES = 400
PARTS = 5


def blend_weights(members: list[str], misses: Array, sales: int) -> Array:
    """Non-negative and summing to 1. `misses` has each member's errors in log price."""
    prior = np.array([by_size(sales, *PRIOR[name]) for name in members])
    # The kernel alone has no hedonic model to fall back on where sales are very few.
    prior[np.array(members) == "kernel"] *= min(1, sales / 1000)
    prior /= prior.sum()
    if len(misses) < 2:
        return prior
    # A shift of the whole market says nothing about which member knows houses best.
    misses = misses - np.median(misses @ prior)
    spread = robust_spread(misses @ prior)
    # Reweighted so that a miss counts by its size, not its square.
    misses = misses / np.sqrt(spread * np.maximum(np.abs(misses @ prior), spread))[:, None]
    system = np.linalg.cholesky(misses.T @ misses + PRIOR_SALES * np.eye(len(members))).T
    wanted = np.linalg.solve(system.T, PRIOR_SALES * prior)
    firmly = 100 * np.abs(system).max()
    weights = nnls(np.vstack([system, np.full(len(members), firmly)]), np.append(wanted, firmly))[0]
    return np.asarray(weights / weights.sum())


def _weighing_parts(held_out: pd.DataFrame, by_time: bool) -> Iterator[tuple[Array, Array]]:
    """Rows to blend, and rows to weigh the members on, whose estimates never saw those prices.

    Other shuffled folds will not do: their members were trained on the sales to be blended.
    """
    folds = held_out["fold"].to_numpy()
    parts = held_out["block"].to_numpy() % PARTS
    for fold in np.unique(folds):
        if by_time:
            yield folds == fold, folds < fold
        else:
            for part in range(PARTS):
                yield (folds == fold) & (parts == part), (folds == fold) & (parts != part)


def member_logs(fits: dict[str, FitFile]) -> Array:
    return np.column_stack([np.log(fit.prices["price"]) for fit in fits.values()])


def blend_fits(
    spec: dict[str, Any], fits: dict[str, FitFile], held_out: pd.DataFrame, sales: int
) -> FitFile:
    """The blend's held-out prices, from cross-fitted weights. Its `spec` gains the final ones."""
    members, logs = list(fits), member_logs(fits)
    misses = logs - np.log(held_out["price"].to_numpy())[:, None]
    weights = np.empty(logs.shape)
    for blended, weighed in _weighing_parts(held_out, spec["by_time"]):
        weights[blended] = blend_weights(members, misses[weighed], sales)
    # Repeats price the same sales again, which is no further evidence.
    final = blend_weights(members, misses[~held_out["sale"].duplicated()], sales)
    folds = held_out["fold"].to_numpy()
    last_fold = blend_weights(members, misses[folds < folds.max()], sales)
    spec = spec | {
        "weights": dict(zip(members, final.tolist(), strict=True)),
        "last_fold_weights": dict(zip(members, last_fold.tolist(), strict=True)),
    }
    prices = fits[members[0]].prices.assign(price=np.exp((logs * weights).sum(axis=1)))
    by_fold = zip(*(fit.measures["price"] for fit in fits.values()), strict=True)
    return FitFile(spec, prices, {"price": [_measures(fold, final) for fold in by_fold]})


def _measures(members: tuple[dict[str, float], ...], weights: Array) -> dict[str, float]:
    """Seconds and counts add up; training scores are the members' weighted mean."""
    table = pd.DataFrame(members)
    return {
        str(name): float(values @ weights if str(name).startswith("train_") else values.sum())
        for name, values in table.items()
    }
