"""Held-out scores. Each takes prices and estimates, and reduces their last axis."""

from collections.abc import Callable

import numpy as np

from housesweep.arrays import Floats
from housesweep.stats.ratios import cod, prb, within_10


def mae(price: Floats, estimate: Floats) -> Floats:
    return _mean(np.abs(estimate - price))


def mse(price: Floats, estimate: Floats) -> Floats:
    return _mean((estimate - price) ** 2)


def rmse(price: Floats, estimate: Floats) -> Floats:
    return np.sqrt(mse(price, estimate))


def mse_log(price: Floats, estimate: Floats) -> Floats:
    return mse(np.log(price), np.log(estimate))


def rmsle(price: Floats, estimate: Floats) -> Floats:
    """On the plain log, so that the score is the same in any currency unit."""
    return np.sqrt(mse_log(price, estimate))


def r2(price: Floats, estimate: Floats) -> Floats:
    variance = price.var(axis=-1)
    return 1 - mse(price, estimate) / np.where(variance > 0, variance, np.nan)


def r2_log(price: Floats, estimate: Floats) -> Floats:
    return r2(np.log(price), np.log(estimate))


def mdape(price: Floats, estimate: Floats) -> Floats:
    """The median absolute error, in percent of the price."""
    return np.asarray(100 * np.median(np.abs(estimate / price - 1), axis=-1))


def _mean(values: Floats) -> Floats:
    return np.asarray(values.mean(axis=-1))


# Each of these is a column of the leaderboard.
METRICS: dict[str, Callable[[Floats, Floats], Floats]] = {
    metric.__name__: metric
    for metric in (mae, mse, rmse, rmsle, r2, mdape, within_10, mse_log, r2_log, cod, prb)
}
