"""Kernel ridge regression, in which a column counts for as much as it moves prices."""

from typing import Self

import numpy as np
from scipy import linalg

from housesweep.arrays import Array, evenly
from housesweep.pricing.features.features import Features
from housesweep.pricing.members import Member
from housesweep.pricing.numerics import (
    Scaler,
    by_size,
    deviation,
    in_chunks,
    robust_spread,
    sample_weights,
    winsorise,
)
from housesweep.pricing.state import State

EXACT_UP_TO = 3000
MOST_SALES = 40_000
HUBER = 1.5
NOISE = 0.06


class Space(State):
    """Where houses lie for the kernel: by their columns' effects, and by their plain values."""

    scaler: Scaler
    centre: Array
    scales: Array

    @classmethod
    def fit(cls, features: Features, plain: float, length: float) -> Self:
        """`plain` is the weight of the values against the effects."""
        scaler, rows = Scaler.fit(features.house), evenly(len(features.hedonic), MOST_SALES)
        effects, worth = _effects(features, rows), features.hedonic[rows]
        by_effect = deviation(effects) ** -0.2
        by_effect /= np.linalg.norm(effects.std(axis=0) * by_effect) + 1e-9
        by_value = np.abs((worth - worth.mean()) @ scaler.transform(features.house[rows])) ** 1.5
        by_value *= plain / (np.linalg.norm(by_value) + 1e-9)
        scales = np.append(by_effect, by_value) / (length * np.hypot(1, plain))
        return cls(scaler=scaler, centre=effects.mean(axis=0), scales=scales)

    def locate(self, features: Features, rows: Array | slice) -> Array:
        parts = [
            _effects(features, rows) - self.centre,
            self.scaler.transform(features.house[rows]),
        ]
        return np.asarray(np.hstack(parts) * self.scales)


class Kernel(Member):
    """Exact on a small table. On a large one it mends the hedonic model, from a few centres."""

    PRIOR = (0.55, 0.03, 0.01)

    name: str = "kernel"
    space: Space
    centres: Array
    weights: Array
    base: float = 0
    residuals: Array | None = None

    @classmethod
    def prior(cls, sales: int) -> float:
        """The kernel alone has no hedonic model to fall back on where sales are very few."""
        return super().prior(sales) * min(1, sales / 1000)

    @classmethod
    def fit(cls, features: Features, target: Array, seed: int, effort: float = 1) -> Self:
        if len(target) > EXACT_UP_TO:
            return cls._fit_from_centres(features, target, seed)
        space = Space.fit(features, plain=0.6, length=1.3)
        centres, base = space.locate(features, slice(None)), float(target.mean())
        kernel = _matern(centres, centres)
        noise = usual = NOISE / sample_weights(features.hedonic, 1.2)
        for _ in range(3):
            weights = linalg.cho_solve(linalg.cho_factor(kernel + np.diag(noise)), target - base)
            residuals = weights * noise / np.sqrt(usual)
            noise = usual * np.maximum(1, np.abs(residuals) / (HUBER * robust_spread(residuals)))
        return cls(space=space, centres=centres, weights=weights, base=base)

    @classmethod
    def _fit_from_centres(cls, features: Features, target: Array, seed: int) -> Self:
        space, wanted = (
            Space.fit(features, plain=1, length=1.15),
            winsorise(target - features.hedonic),
        )
        rows = np.random.default_rng(seed).permutation(len(target))[:MOST_SALES]
        # On a large table it adds little to the other members, so it may cost little.
        count = round(by_size(len(target), 2000, 150, 100))
        centres = space.locate(features, rows[:count])
        system, moment = _matern(centres, centres) + 1e-5 * np.eye(count), np.zeros(count)
        for part in np.array_split(rows, len(rows) // 1000):
            kernel = _matern(space.locate(features, part), centres)
            system += kernel.T @ kernel
            moment += kernel.T @ wanted[part]
        weights = linalg.cho_solve(linalg.cho_factor(system), moment)
        model = cls(space=space, centres=centres, weights=weights)
        model.residuals = features.comparables.shrink(wanted - model._smooth(features))
        return model

    def _smooth(self, features: Features) -> Array:
        return in_chunks(
            lambda rows: _matern(self.space.locate(features, rows), self.centres) @ self.weights,
            len(features.hedonic),
            size=128,
        )

    def predict(self, features: Features) -> Array:
        if self.residuals is None:
            return self.base + self._smooth(features)
        mended = features.hedonic + self._smooth(features)
        return np.asarray(mended + features.comparables.mean(self.residuals))


def _effects(features: Features, rows: Array | slice) -> Array:
    return np.column_stack([features.effects[rows], features.hedonic[rows]])


def _matern(one: Array, other: Array) -> Array:
    distance = one @ (-2 * other.T)
    distance += (one * one).sum(axis=1)[:, None]
    distance += (other * other).sum(axis=1)
    np.sqrt(np.abs(distance, out=distance), out=distance)
    return np.asarray((1 + distance) * np.exp(-distance))
