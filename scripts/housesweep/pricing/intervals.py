"""Conformal ranges: a model of each house's likely error, scaled until it covers held-out sales."""

from dataclasses import dataclass
from typing import Self

import numpy as np
import pandas as pd

from housesweep.arrays import Array, evenly
from housesweep.pricing.numerics import (
    LEAST_SPREAD,
    WILD_SPREADS,
    Scaler,
    is_wild,
    robust_spread,
    winsorise,
)
from housesweep.pricing.state import State

COVERAGE = 0.9
# In log price, squared, a month: what markets drift by where validation cannot measure it.
USUAL_DRIFT = 0.01**2
# A month counts for at most this many times the middle month's drift.
WILD_DRIFT = 8
# In log price: no range reaches beyond a twentieth of the estimate, or twenty times it.
WIDEST = 3.0
PENALTY = 30
LEAST_SALES_IN_MONTH = 30
PARTS = 5
ENOUGH_TO_WEIGH = 1000
MOST_SALES = 100_000


@dataclass
class Appraisal:
    """Estimates, with what is known of how far each can be trusted."""

    logs: Array
    difficulty: Array
    guess_variance: Array
    months_ahead: Array

    def take(self, rows: Array) -> "Appraisal":
        return Appraisal(**{name: values[rows] for name, values in vars(self).items()})

    def averaged(self, houses: int) -> "Appraisal":
        """From several guesses at each house in turn. Their spread is part of its variance."""
        by_house = {n: v.reshape(houses, -1, *v.shape[1:]) for n, v in vars(self).items()}
        mean = Appraisal(**{name: values.mean(axis=1) for name, values in by_house.items()})
        guesses = by_house["logs"].shape[1]
        mean.guess_variance += by_house["logs"].var(axis=1) * (guesses + 1) / max(guesses - 1, 1)
        return mean

    @classmethod
    def join(cls, parts: list[Self]) -> Self:
        return cls(
            **{name: np.concatenate([vars(p)[name] for p in parts]) for name in vars(parts[0])}
        )


class Intervals(State):
    scaler: Scaler
    coefficients: Array
    drift: float
    factor: float = 1
    widest: float | None = WIDEST

    @classmethod
    def fit(cls, held_out: Appraisal, truth: pd.DataFrame, by_time: bool = False) -> "Intervals":
        """`truth` has the `fold`, the `sale` and the `price` of each held-out sale."""
        residuals = np.log(truth["price"].to_numpy()) - held_out.logs
        # Wild prices that are all the same are one event: a deed's total, or a placeholder.
        wild = is_wild(residuals)
        rows = np.flatnonzero(~(wild & truth["price"].where(wild).duplicated()))
        rows = rows[evenly(len(rows), MOST_SALES)]
        held_out, truth, residuals = held_out.take(rows), truth.iloc[rows], residuals[rows]
        shifts, drift = _market_residuals(residuals, held_out.months_ahead, truth)
        sales, scaler = pd.factorize(truth["sale"])[0], Scaler.fit(_signs(held_out))
        design, distinct = _design(scaler, held_out), sales.max() + 1
        sizes = np.abs(winsorise(residuals - shifts, WILD_SPREADS))
        # Repeats price the same sales again, which is no further evidence.
        penalty = PENALTY * len(sales) / distinct

        def fitted(on: Array | slice) -> "Intervals":
            coefficients = _fit_sizes(design[on], sizes[on], penalty)
            return cls(scaler=scaler, coefficients=coefficients, drift=drift)

        # A sale is scored against a scale that was fitted without it, as a new house will be.
        scores = np.abs(residuals)
        for part in np.unique(sales % PARTS):
            own = sales % PARTS == part
            scores[own] /= fitted(~own if distinct > 1 else own)._spreads(held_out.take(own))
        level = np.ceil((distinct + 1) * COVERAGE) / distinct
        intervals, weights = fitted(slice(None)), np.ones(len(scores))
        if by_time and distinct >= ENOUGH_TO_WEIGH:
            # Later windows were priced from more sales, in a market more like the coming one.
            weights = 2.0 ** (truth["fold"] - truth["fold"].max()).to_numpy()
        # With under nine sales not even the largest residual is enough, so go beyond it.
        quantile = np.quantile(scores, min(level, 1) - 1e-9, method="inverted_cdf", weights=weights)
        intervals.factor = float(quantile * max(level, 1))
        return intervals

    def half_widths(self, appraisal: Appraisal) -> Array:
        """In log price."""
        return np.clip(self.factor * self._spreads(appraisal), LEAST_SPREAD, self.widest)

    def _spreads(self, appraisal: Appraisal) -> Array:
        mean_error = np.exp(_design(self.scaler, appraisal) @ self.coefficients)
        own = np.pi / 2 * mean_error**2 + appraisal.guess_variance
        return np.asarray(np.sqrt(own + self.drift * appraisal.months_ahead))


def _signs(appraisal: Appraisal) -> Array:
    return np.column_stack([appraisal.logs, appraisal.difficulty])


def _design(scaler: Scaler, appraisal: Appraisal) -> Array:
    signs = scaler.transform(_signs(appraisal))
    # Both the cheapest and the dearest houses tend to be harder than the middle.
    return np.column_stack([np.ones(len(signs)), signs, signs[:, 0] ** 2])


def _fit_sizes(design: Array, sizes: Array, strength: float) -> Array:
    """Penalised gamma regression of the sizes of the residuals."""
    penalty = np.diag([1e-9] + [strength] * (design.shape[1] - 1))
    inverse = np.linalg.inv(design.T @ design + penalty)
    sizes = sizes + LEAST_SPREAD / 10
    coefficients = np.zeros(design.shape[1])
    coefficients[0] = np.log(sizes.mean())
    for _ in range(12):
        surprise = np.minimum(sizes / np.exp(design @ coefficients), 5) - 1
        coefficients += inverse @ (design.T @ surprise - penalty @ coefficients)
    return coefficients


def _market_residuals(
    residuals: Array, months_ahead: Array, truth: pd.DataFrame
) -> tuple[Array, float]:
    """The part of each residual that its whole month shared, and how fast that grows with time.

    Keeping it apart lets a house dated within the sales have a range with no forecast in it.
    """
    shifts = np.zeros(len(residuals))
    months = np.ceil(months_ahead).astype(np.int64)
    groups = np.where(
        months > 0, truth["fold"].to_numpy(np.int64) * (months.max() + 1) + months, -1
    )
    rates, exposures = [USUAL_DRIFT], [1.0]
    for group in np.unique(groups[groups >= 0]):
        rows = np.flatnonzero(groups == group)
        if len(rows) >= LEAST_SALES_IN_MONTH:
            shifts[rows] = shift = np.median(residuals[rows])
            exposures.append(months_ahead[rows].mean())
            excess = shift**2 - robust_spread(residuals[rows]) ** 2 / len(rows)
            rates.append(excess / exposures[-1])
    # One month of false prices must not pass for a market that swings.
    most = WILD_DRIFT * max(np.quantile(rates, 0.5, method="lower"), USUAL_DRIFT)
    drift = np.average(np.minimum(rates, most), weights=exposures)
    return shifts, max(float(drift), USUAL_DRIFT / 10)
