"""Held-out scores. Each takes prices and estimates, and reduces their last axis."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from housesweep.arrays import Floats, Integers
from housesweep.stats.ratios import cod, median_ratio, prb, within_10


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


@dataclass(frozen=True)
class Ranking:
    """A metric that can rank: lower is better, and it follows from the mean of each sale's loss."""

    label: str
    losses: Callable[[Floats, Floats], Floats]
    from_mean: Callable[[Floats], Floats] = np.asarray
    # With {} for the name of the price column.
    unit: str = "{}"

    def totals(self, blocks: Integers, price: Floats, estimate: Floats) -> Floats:
        """The losses summed by block, which is all that the bootstrap needs."""
        return np.asarray(np.bincount(blocks, self.losses(price, estimate)), np.float64)

    def axis_label(self, target: str) -> str:
        return f"{self.label} ({self.unit.format(target)})"


def _squares(price: Floats, estimate: Floats) -> Floats:
    return (estimate - price) ** 2


def _log_squares(price: Floats, estimate: Floats) -> Floats:
    return np.asarray(np.log(estimate / price) ** 2)


def _median_influence(price: Floats, estimate: Floats) -> Floats:
    """Losses whose mean moves as the median error does: its influence function."""
    errors = 100 * np.abs(estimate / price - 1)
    reach = min(len(errors) ** -0.25, 0.5)
    low, median, high = np.quantile(errors, [0.5 - reach, 0.5, 0.5 + reach])
    sides = np.sign(errors - median) / 2
    return np.asarray(median + (sides - sides.mean()) * (high - low) / (2 * reach))


def _dispersion(price: Floats, estimate: Floats) -> Floats:
    return np.asarray(100 * np.abs(estimate / price / median_ratio(price, estimate) - 1))


RANKINGS = {
    "mae": Ranking("MAE", lambda price, estimate: np.abs(estimate - price)),
    "mse": Ranking("MSE", _squares, unit="{}, squared"),
    "rmse": Ranking("RMSE", _squares, np.sqrt),
    "mse_log": Ranking("MSE of the log", _log_squares),
    "rmsle": Ranking("RMSLE", _log_squares, np.sqrt),
    "mdape": Ranking("MdAPE", _median_influence, unit="% of {}"),
    "cod": Ranking("COD", _dispersion),
}
