"""Weights for the members, learned from their held-out errors and shrunk towards a prior."""

from collections.abc import Iterator

import numpy as np
import pandas as pd
from scipy.optimize import nnls

from housesweep.arrays import Array
from housesweep.learning.fit_file import FitFile
from housesweep.learning.folds import Folds
from housesweep.pricing.members import member_class
from housesweep.pricing.numerics import robust_spread

# The prior counts for as much as this many held-out sales.
PRIOR_SALES = 400
PARTS = 5
# Before a measure's name: the part of it that all the members share, which counts once.
SHARED = "shared_"


def blend_weights(members: list[str], residuals: Array, sales: int) -> Array:
    """Non-negative and summing to 1. `residuals` has each member's errors in log price."""
    prior = np.array([member_class(name).prior(sales) for name in members])
    prior /= prior.sum()
    if len(residuals) < 2:
        return prior
    # A shift of the whole market says nothing about which member knows houses best.
    residuals = residuals - np.median(residuals @ prior)
    spread = robust_spread(residuals @ prior)
    # Reweighted so that a residual counts by its size, not its square.
    residuals = residuals / np.sqrt(spread * np.maximum(np.abs(residuals @ prior), spread))[:, None]
    system = np.linalg.cholesky(residuals.T @ residuals + PRIOR_SALES * np.eye(len(members))).T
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


def blend_fits(fits: dict[str, FitFile], folds: Folds, prices: pd.Series) -> FitFile:
    """The blend's held-out prices, from cross-fitted weights. Its `spec` has the final ones."""
    held_out, sales = folds.priced(prices), len(prices)
    members, logs = list(fits), member_logs(fits)
    residuals = logs - np.log(held_out["price"].to_numpy())[:, None]
    weights = np.empty(logs.shape)
    for blended, weighed in _weighing_parts(held_out, folds.by_time):
        weights[blended] = blend_weights(members, residuals[weighed], sales)
    # Repeats price the same sales again, which is no further evidence.
    final = blend_weights(members, residuals[~held_out["sale"].duplicated()], sales)
    # Shuffled folds were trained on the last fold's prices, so there it keeps the prior.
    earlier = (held_out["fold"] < held_out["fold"].max()) & folds.by_time
    last_fold = blend_weights(members, residuals[earlier], sales)
    spec = {
        "weights": dict(zip(members, final.tolist(), strict=True)),
        "last_fold_weights": dict(zip(members, last_fold.tolist(), strict=True)),
    }
    estimates = fits[members[0]].prices.assign(price=np.exp((logs * weights).sum(axis=1)))
    by_fold = zip(*(fit.measures["price"] for fit in fits.values()), strict=True)
    return FitFile(spec, estimates, {"price": [_measures(fold, final) for fold in by_fold]})


def _measures(members: tuple[dict[str, float], ...], weights: Array) -> dict[str, float]:
    """Seconds and counts add up; training scores are the members' weighted mean."""
    table = pd.DataFrame(members)
    for shared in table.filter(regex=f"^{SHARED}").columns:
        table.loc[1:, shared.removeprefix(SHARED)] -= table.pop(shared)[1:]
    return {
        str(name): float(values @ weights if str(name).startswith("train_") else values.sum())
        for name, values in table.items()
    }
