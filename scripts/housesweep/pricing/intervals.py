"""Conformal ranges: a model of each house's likely error, scaled until it covers held-out sales."""

from dataclasses import dataclass
from typing import Self

import numpy as np
import pandas as pd

from housesweep.arrays import Array, evenly
from housesweep.pricing.numerics import LEAST_SPREAD, Scaler
from housesweep.pricing.state import State

COVERAGE = 0.9
# In log price, squared, a month: what markets drift by where validation cannot measure it.
USUAL_DRIFT = 0.01**2
PENALTY = 30
LEAST_SALES_IN_MONTH = 30
PARTS = 5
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

    @classmethod
    def fit(cls, held_out: Appraisal, truth: pd.DataFrame) -> Self:
        """`truth` has the `fold` and the `price` of each held-out sale."""
        rows = evenly(len(truth), MOST_SALES)
        held_out, folds = held_out.take(rows), truth["fold"].to_numpy(np.int64)[rows]
        residuals = np.log(truth["price"].to_numpy()[rows]) - held_out.logs
        shifts, drift = _market_residuals(residuals, held_out.months_ahead, folds)
        scaler = Scaler.fit(_signs(held_out))
        coefficients = _fit_sizes(_design(scaler, held_out), np.abs(residuals - shifts))
        intervals = cls(scaler=scaler, coefficients=coefficients, drift=drift)
        scores = np.sort(np.abs(residuals) / intervals.half_widths(held_out))
        rank = int(np.ceil((len(scores) + 1) * COVERAGE))
        # With under nine sales not even the largest residual is enough, so go beyond it.
        intervals.factor = float(scores[min(rank, len(scores)) - 1]) * max(1, rank / len(scores))
        return intervals

    def half_widths(self, appraisal: Appraisal) -> Array:
        """In log price."""
        mean_error = np.exp(_design(self.scaler, appraisal) @ self.coefficients)
        own = np.pi / 2 * mean_error**2 + appraisal.guess_variance
        spread = np.sqrt(own + self.drift * appraisal.months_ahead)
        return np.asarray(np.maximum(self.factor * spread, LEAST_SPREAD))


def cross_fitted_half_widths(held_out: Appraisal, truth: pd.DataFrame, by_time: bool) -> Array:
    """Ranges for held-out sales, each calibrated on other periods, properties or areas."""
    parts = pd.factorize(truth["fold" if by_time else "block"])[0] % PARTS
    if parts.max() == 0:
        parts = np.arange(len(truth)) % PARTS
    half_widths = np.empty(len(truth))
    for part in np.unique(parts):
        own = parts == part
        intervals = Intervals.fit(held_out.take(~own), truth[~own])
        half_widths[own] = intervals.half_widths(held_out.take(own))
    return half_widths


def _signs(appraisal: Appraisal) -> Array:
    return np.column_stack([appraisal.logs, appraisal.difficulty])


def _design(scaler: Scaler, appraisal: Appraisal) -> Array:
    signs = scaler.transform(_signs(appraisal))
    # Both the cheapest and the dearest houses tend to be harder than the middle.
    return np.column_stack([np.ones(len(signs)), signs, signs[:, 0] ** 2])


def _fit_sizes(design: Array, sizes: Array) -> Array:
    """Penalised gamma regression of the sizes of the residuals."""
    penalty = np.diag([1e-9] + [PENALTY] * (design.shape[1] - 1))
    inverse = np.linalg.inv(design.T @ design + penalty)
    sizes = sizes + LEAST_SPREAD / 10
    coefficients = np.zeros(design.shape[1])
    coefficients[0] = np.log(sizes.mean())
    for _ in range(12):
        surprise = np.minimum(sizes / np.exp(design @ coefficients), 5) - 1
        coefficients += inverse @ (design.T @ surprise - penalty @ coefficients)
    return coefficients


def _market_residuals(residuals: Array, months_ahead: Array, folds: Array) -> tuple[Array, float]:
    """The part of each residual that its whole month shared, and how fast that grows with time.

    Keeping it apart lets a house dated within the sales have a range with no forecast in it.
    """
    shifts = np.zeros(len(residuals))
    months = np.ceil(months_ahead).astype(np.int64)
    groups = np.where(months > 0, folds * (months.max() + 1) + months, -1)
    excess, exposure = USUAL_DRIFT, 1.0
    for group in np.unique(groups[groups >= 0]):
        rows = np.flatnonzero(groups == group)
        if len(rows) >= LEAST_SALES_IN_MONTH:
            shifts[rows] = shift = np.median(residuals[rows])
            excess += shift**2 - residuals[rows].var() / len(rows)
            exposure += months_ahead[rows].mean()
    return shifts, max(excess / exposure, USUAL_DRIFT / 10)
