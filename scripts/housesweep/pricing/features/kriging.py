"""Local kriging: how much each nearby, similar and recent sale says about a house."""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple, Self

import numpy as np

from housesweep.arrays import Array, evenly
from housesweep.pricing.features.neighbourhood import Finder, Line, Neighbours, Sites
from housesweep.pricing.numerics import Adam, robust_spread
from housesweep.pricing.state import State

# Lookalikes are looked for by so many covariates, since a tree of many is slow to search.
SEARCHED = 10
RATE = 0.17
JITTER = 1e-6
TRIED = 2000
BATCH = 128
CHUNK = 128
FARTHEST = 30
TAIL = 5.0
"""The degrees of freedom of the Student's t by which the kernel is judged."""


class Work(NamedTuple):
    neighbours: int
    steps: int
    """Of tuning, at most."""


@dataclass
class Kernel:
    scaled: Array
    distance: Array
    covariance: Array
    # On a line: the scaled distance along it, and the part of the covariance due to one site.
    apart: Array | None = None
    same_site: Array | None = None


class Kriging(State):
    """A sum of exponential kernels, each with its own scale for every covariate of a house."""

    covariates: Array
    search: Array
    """How the first few covariates are scaled when looking for neighbours."""
    log_scales: Array
    log_sizes: Array
    """The variance of each kernel, and last that of the noise."""
    count: int
    jitter: float = JITTER
    trust: float = 1
    """Scales the weights down where most sales are tied and their neighbours tell little."""
    lines: list[Line] = []
    """Each multiplies one of the last kernels, in order."""
    parcels: Array | None = None
    """Each sale's parcel, or -1."""

    @classmethod
    def fit(
        cls,
        sales: Sites,
        residuals: Array,
        search: Array,
        scales: Array,
        lines: list[Line],
        work: Work,
        seed: int,
    ) -> Self:
        sizes = np.log([0.2] * len(scales) + [0.3])
        model = cls(
            covariates=sales.covariates,
            search=search,
            log_scales=np.log(scales),
            log_sizes=sizes,
            count=work.neighbours,
            lines=lines,
            parcels=sales.parcels,
        )
        model._tune(sales, residuals, work.steps, seed)
        return model

    def lookalikes(self, sales: Sites, residuals: Array, work: Work, seed: int) -> Self:
        """Kriging from the sales that the tuned kernel finds most alike, near or not."""
        sizes = np.exp(self.log_sizes[: len(self.log_scales) - len(self.lines)])
        search = np.exp(np.average(self.log_scales[: len(sizes)], axis=0, weights=sizes))
        search[np.argsort(search * self.covariates.std(axis=0))[:-SEARCHED]] = 0
        lines = [line.model_copy() for line in self.lines]
        model = type(self)(
            **dict(self) | {"search": search, "count": work.neighbours, "lines": lines}
        )
        model._tune(sales, residuals, work.steps, seed + 1)
        return model

    def _tune(self, sales: Sites, residuals: Array, steps: int, seed: int) -> None:
        """So that each sale is best foretold by the others."""
        scales, sizes, lines = self.log_scales, self.log_sizes, self.lines
        start = np.concatenate([scales.ravel(), sizes, *(line.tuned for line in lines)])
        # Views, so that the optimiser moves the model's own parameters.
        flat, self.log_sizes, tuned = np.split(start, np.cumsum([scales.size, sizes.size]))
        self.log_scales = flat.reshape(scales.shape)
        for line, view in zip(lines, tuned.reshape(-1, 2), strict=True):
            line.tuned = view
        residuals, count = residuals / robust_spread(residuals), len(residuals)
        steps = int(np.clip(count / 30, 20, steps))
        batches = np.resize(np.random.default_rng(seed).permutation(count), (steps, BATCH))
        # Few sales can justify only a short move from the first scales.
        optimiser = Adam(start, RATE * min(1, count / 2000) ** 0.5, steps)
        for own in batches:
            sites = sales.take(own)
            rows = self._find(sites)
            kernels = self._kernels(sites, rows)
            optimiser.step(self._gradient(kernels, residuals[own], residuals[rows]))
        # Among many equal sales, the nearest are a chance sample, which the kernel cannot know.
        self.trust, tried = 1, evenly(count, TRIED)
        if (
            not lines
            and (sales.covariates[rows] == sites.covariates[:, None]).all(axis=(1, 2)).mean() > 0.5
        ):
            foretold = self.neighbours(sales.take(tried))[0].mean(residuals)
            self.trust = _shrunk_slope(foretold, residuals[tried])

    def neighbours(self, sites: Sites) -> tuple[Neighbours, Array]:
        """The neighbours, and the variance that they leave, relative to that of a residual."""
        shape = len(sites.covariates), min(self.count, len(self.covariates) - 1)
        rows, weights = np.empty(shape, np.int32, "F"), np.empty(shape, np.float32, "F")
        variance = np.empty(len(rows))
        whole = sites.sales is not None and len(rows) == len(self.covariates)
        # In the tree's own order, one sale's neighbours are still in the cache for the next.
        order = self._finder.spaces[-1].tree.indices if whole else np.arange(len(rows))
        for start in range(0, len(rows), CHUNK):
            part = order[start : start + CHUNK]
            some = sites.take(part)
            rows[part] = found = self._find(some)
            joint = self._covariance(self._kernels(some, found))
            weights[part] = np.linalg.solve(joint[:, 1:, 1:], joint[:, 1:, :1])[..., 0]
            variance[part] = joint[:, 0, 0] - (weights[part] * joint[:, 0, 1:]).sum(axis=1)
        weights *= self.trust
        return Neighbours(rows, weights), np.maximum(variance, 1e-4)

    @cached_property
    def _finder(self) -> Finder:
        return Finder(self.covariates, self.search, self.lines, self.parcels, self.jitter)

    def _find(self, sites: Sites) -> Array:
        return self._finder.find(sites, min(self.count, len(self.covariates) - 1))

    def _kernels(self, sites: Sites, rows: Array) -> list[Kernel]:
        """Among each house and then its neighbours."""
        # Measured from a neighbour, so that a remote house costs the others no precision.
        offsets = np.concatenate([sites.covariates[:, None], self.covariates[rows]], axis=1)
        offsets -= self.covariates[rows[:, :1]]
        kernels = []
        for log_scale, log_size in zip(self.log_scales, self.log_sizes, strict=False):
            scaled = offsets * np.exp(log_scale).astype(np.float32)
            distance = scaled @ np.ascontiguousarray(-2 * scaled.transpose(0, 2, 1))
            squares = np.einsum("nii->ni", distance) / -2
            distance += squares[:, :, None]
            distance += squares[:, None, :]
            np.sqrt(np.clip(distance, 0, FARTHEST**2, out=distance), out=distance)
            kernels.append(Kernel(scaled, distance, np.exp(np.float32(log_size) - distance)))
        for kernel, line, along in zip(
            kernels[::-1], self.lines[::-1], sites.positions[::-1], strict=False
        ):
            positions = np.column_stack([along, line.positions[rows]])
            apart = (positions[:, :, None] - positions[:, None, :]).astype(np.float32)
            rate, shared = np.exp(line.tuned).astype(np.float32)
            kernel.same_site = (apart == 0) * shared * kernel.covariance
            apart = np.minimum(np.abs(apart, out=apart) * rate, FARTHEST, out=apart)
            kernel.apart = apart
            kernel.covariance *= np.exp(-apart)
            kernel.covariance += kernel.same_site
        return kernels

    def _covariance(self, kernels: list[Kernel]) -> Array:
        joint = np.asarray(sum(kernel.covariance for kernel in kernels), np.float64)
        np.einsum("nii->ni", joint)[...] += np.exp(self.log_sizes[-1]) + 0.01
        return joint

    def _gradient(self, kernels: list[Kernel], own: Array, others: Array) -> Array:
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
        by_scale, by_size, by_line = [], [], []
        for kernel in kernels:
            weighted = by_entry * kernel.covariance
            by_size.append(weighted.sum() / 2)
            if kernel.apart is not None and kernel.same_site is not None:
                by_line.append(-np.vdot(weighted, kernel.apart) / 2)
                by_line.append(np.vdot(by_entry, kernel.same_site) / 2)
            weighted *= (kernel.distance > 1e-2) / (kernel.distance + 1e-6)
            spread = weighted @ kernel.scaled - weighted.sum(axis=2)[..., None] * kernel.scaled
            by_scale.append(np.einsum("nkd,nkd->d", spread, kernel.scaled))
        by_size.append((side * contrast).sum() * np.exp(self.log_sizes[-1]))
        return np.asarray(np.concatenate([*by_scale, by_size, by_line]) / len(own))


def _shrunk_slope(foretold: Array, residuals: Array) -> float:
    """Between 0 and 1, and 0 unless it stands out from its standard error."""
    products = foretold * residuals
    if products.sum() <= 0:
        return 0.0
    shrinkage = max(0, 1 - 2 * (products @ products) / products.sum() ** 2)
    return min(float(shrinkage * products.sum() / (foretold @ foretold)), 1.0)
