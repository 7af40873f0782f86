"""Local kriging: how much each nearby, similar and recent sale says about a house."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any, Self

import numpy as np
from scipy.spatial import cKDTree

from housesweep.arrays import Array
from housesweep.pricing.numerics import Adam, robust_spread, winsorise
from housesweep.pricing.state import State

NEIGHBOURS = 32
STEPS = 100
BATCH = 128
CHUNK = 128
FARTHEST = 30
TAIL = 5.0
"""The degrees of freedom of the Student's t by which the kernel is judged."""


@dataclass
class Neighbours:
    rows: Array
    weights: Array

    def mean(self, values: Array) -> Array:
        pairs = zip(self.rows.T, self.weights.T, strict=True)
        return sum((values[rows] * weights for rows, weights in pairs), np.zeros(len(self.rows)))

    def shrink(self, residuals: Array) -> Array:
        """The sales' residuals, each drawn towards its neighbours' if it is far from theirs.

        A forced sale or a bidding war then says little about the house next door.
        """
        expected = self.mean(winsorise(residuals))
        return np.asarray(expected + winsorise(residuals - expected, 1.5), np.float32)


class Kriging(State):
    """A sum of exponential kernels, each with its own scale for every covariate of a house."""

    covariates: Array
    search: Array
    """How the first few covariates are scaled when looking for neighbours."""
    log_scales: Array
    log_sizes: Array
    """The variance of each kernel, and last that of the noise."""

    @classmethod
    def fit(
        cls, covariates: Array, residuals: Array, search: Array, scales: Array, seed: int
    ) -> Self:
        """Tune the kernel so that each sale is best foretold by the others."""
        start = np.append(np.log(scales), np.log([0.2] * len(scales) + [0.3]))
        model = cls(
            covariates=covariates,
            search=search,
            log_scales=start[: scales.size].reshape(scales.shape),
            log_sizes=start[scales.size :],
        )
        residuals = residuals / robust_spread(residuals)
        steps = int(np.clip(len(covariates) / 30, 20, STEPS))
        batches = np.resize(
            np.random.default_rng(seed).permutation(len(covariates)), (steps, BATCH)
        )
        # Few sales can justify only a short move from the first scales.
        optimiser = Adam(start, 0.2 * min(1, len(covariates) / 2000) ** 0.5, steps)
        for own in batches:
            rows = model._find(covariates[own], own)
            optimiser.step(model._gradient(covariates[own], rows, residuals[own], residuals[rows]))
        return model

    def neighbours(self, covariates: Array, own: bool = False) -> tuple[Neighbours, Array]:
        """The neighbours, and the variance that they leave, relative to that of a residual.

        With `own`, the houses are the sales themselves, and none is its own neighbour.
        """
        shape = len(covariates), min(NEIGHBOURS, len(self.covariates) - 1)
        rows, weights = np.empty(shape, np.int32, "F"), np.empty(shape, np.float32, "F")
        variance = np.empty(len(rows))
        # In the tree's own order, one sale's neighbours are still in the cache for the next.
        order = self._tree.indices if own else np.arange(len(rows))
        for start in range(0, len(rows), CHUNK):
            part = order[start : start + CHUNK]
            rows[part] = self._find(covariates[part], part if own else None)
            joint = self._covariance(self._kernels(covariates[part], rows[part]))
            weights[part] = np.linalg.solve(joint[:, 1:, 1:], joint[:, 1:, :1])[..., 0]
            variance[part] = joint[:, 0, 0] - (weights[part] * joint[:, 0, 1:]).sum(axis=1)
        return Neighbours(rows, weights), np.maximum(variance, 1e-4)

    @cached_property
    def _tree(self) -> Any:
        return cKDTree(self.covariates[:, : len(self.search)] * self.search, balanced_tree=False)

    def _find(self, covariates: Array, own: Array | None) -> Array:
        count = min(NEIGHBOURS, len(self.covariates) - 1)
        ranks = np.arange(1, count + 1 + (own is not None))
        rows = self._tree.query(covariates[:, : len(self.search)] * self.search, ranks)[1]
        if own is not None:
            rows = np.where(rows[:, :-1] == own[:, None], rows[:, -1:], rows[:, :-1])
        return np.asarray(rows, np.int32)

    def _kernels(self, covariates: Array, rows: Array) -> list[tuple[Array, Array, Array]]:
        """Scaled covariates, distances and covariances among each house and then its neighbours."""
        # Measured from a neighbour, so that a remote house costs the others no precision.
        offsets = np.concatenate([covariates[:, None], self.covariates[rows]], axis=1)
        offsets -= self.covariates[rows[:, :1]]
        kernels = []
        for log_scale, log_size in zip(self.log_scales, self.log_sizes, strict=False):
            scaled = offsets * np.exp(log_scale).astype(np.float32)
            distance = scaled @ np.ascontiguousarray(-2 * scaled.transpose(0, 2, 1))
            squares = np.einsum("nii->ni", distance) / -2
            distance += squares[:, :, None]
            distance += squares[:, None, :]
            np.sqrt(np.clip(distance, 0, FARTHEST**2, out=distance), out=distance)
            kernels.append((scaled, distance, np.exp(np.float32(log_size) - distance)))
        return kernels

    def _covariance(self, kernels: list[tuple[Array, Array, Array]]) -> Array:
        joint = np.asarray(sum(kernel for _, _, kernel in kernels), np.float64)
        np.einsum("nii->ni", joint)[...] += np.exp(self.log_sizes[-1]) + 0.01
        return joint

    def _gradient(self, covariates: Array, rows: Array, own: Array, others: Array) -> Array:
        kernels = self._kernels(covariates, rows)
        joint = self._covariance(kernels)
        solved = np.linalg.solve(joint[:, 1:, 1:], np.stack([joint[:, 0, 1:], others], axis=2))
        contrast = np.column_stack([np.ones(len(own)), -solved[..., 0]])
        variance = np.maximum((contrast * joint[:, 0]).sum(axis=1), 1e-4)
        residual = own + (contrast[:, 1:] * others).sum(axis=1)
        slope = (TAIL + 1) * residual / (TAIL * variance + residual**2)
        side = contrast * ((1 - slope * residual) / (2 * variance))[:, None]
        side[:, 1:] -= slope[:, None] * solved[..., 1]
        by_entry = side.astype(np.float32)[:, :, None] * contrast.astype(np.float32)[:, None, :]
        by_entry = by_entry + by_entry.transpose(0, 2, 1)
        by_scale, by_size = [], []
        for scaled, distance, kernel in kernels:
            weighted = by_entry * kernel
            by_size.append(weighted.sum() / 2)
            weighted *= (distance > 1e-2) / (distance + 1e-6)
            spread = weighted @ scaled - weighted.sum(axis=2)[..., None] * scaled
            by_scale.append(np.einsum("nkd,nkd->d", spread, scaled))
        by_size.append((side * contrast).sum() * np.exp(self.log_sizes[-1]))
        return np.asarray(np.append(by_scale, by_size) / len(own))
