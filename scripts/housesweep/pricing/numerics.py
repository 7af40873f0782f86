"""Small numerical tools that several stages of pricing share."""

from collections.abc import Callable
from typing import Self

import numpy as np

from housesweep.arrays import Array, evenly
from housesweep.pricing.state import State

MAD_TO_DEVIATION = 1.4826
# In log price. It keeps a table of equal prices from dividing by zero.
LEAST_SPREAD = 1e-3
# A wild residual is beyond both: in log price, and in robust standard deviations.
WILD, WILD_SPREADS = np.log(3), 6


def robust_spread(residuals: Array) -> float:
    """A standard deviation that a few wild sales do not move."""
    deviations = np.abs(residuals - np.median(residuals))
    typical = max(MAD_TO_DEVIATION * np.median(deviations), np.quantile(deviations, 0.8) / 1.5)
    return max(float(typical), LEAST_SPREAD)


def winsorise(residuals: Array, spreads: float = 4.0) -> Array:
    limit = spreads * robust_spread(residuals)
    return np.asarray(np.clip(residuals, -limit, limit))


def is_wild(residuals: Array) -> Array:
    """Residuals of the log price that no market explains: a nominal price, or a deed's total."""
    return np.asarray(np.abs(residuals) > max(WILD, WILD_SPREADS * robust_spread(residuals)))


def sample_weights(logs: Array, power: float) -> Array:
    """Weights that favour dear houses, where the same error in log price is more money."""
    return np.asarray(np.exp(power * np.clip(logs - logs.mean(), -1.5, 1.5)))


def deviation(values: Array) -> Array:
    """The standard deviation of each column, or 1 where it is constant."""
    spread = values.std(axis=0, dtype=np.float64)
    return np.where(spread > 1e-6, spread, 1.0)


class Scaler(State):
    """Standard scores, squeezed so that no wild value gets far."""

    centre: Array
    spread: Array

    @classmethod
    def fit(cls, values: Array) -> Self:
        sample = values[evenly(len(values), 50_000)]
        return cls(centre=sample.mean(axis=0, dtype=np.float64), spread=deviation(sample))

    def transform(self, values: Array) -> Array:
        return np.asarray(3 * np.tanh((values - self.centre) / (3 * self.spread)))


def in_chunks(work: Callable[[slice], Array], count: int, size: int = 1024) -> Array:
    return np.concatenate([work(slice(at, at + size)) for at in range(0, count, size)])


def by_size(sales: int, small: float, medium: float, large: float) -> float:
    """A setting for 1,000, 15,000 and 150,000 sales, which changes smoothly between them."""
    sizes, values = np.log([1000, 15_000, 150_000]), np.log([small, medium, large])
    return float(np.exp(np.interp(np.log(sales), sizes, values)))


class Adam:
    """Gradient descent in place, with a rate that warms up and then falls to zero."""

    def __init__(self, weights: Array, rate: float, steps: int, decay: float = 0.0) -> None:
        self.weights, self.rate, self.steps, self.decay = weights, rate, steps, decay
        self.mean, self.square = np.zeros_like(weights), np.zeros_like(weights)
        self.taken = 0

    def step(self, gradient: Array) -> None:
        self.taken += 1
        progress = self.taken / (self.steps + 1)
        rate = self.rate * min(20 * progress, 1 - progress)
        self.mean += 0.1 * (gradient - self.mean)
        # The floor keeps idle weights out of subnormal numbers, which are very slow.
        self.square += 0.02 * (gradient * gradient + 1e-16 - self.square)
        unbiased = (1 - 0.98**self.taken) ** 0.5 / (1 - 0.9**self.taken)
        self.weights *= 1 - rate * self.decay
        self.weights -= rate * unbiased * self.mean / np.sqrt(self.square)


def as_matrix(blocks: list[Array]) -> Array:
    """Vectors and matrices side by side, in single precision."""
    columns = [column for block in blocks for column in np.atleast_2d(block.T)]
    return np.array(columns, np.float32).T
