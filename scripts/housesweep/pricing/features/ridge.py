"""Robust ridge regression on groups of terms, each with a penalty learned from the evidence."""

import itertools
from dataclasses import dataclass

import numpy as np
from scipy import linalg, sparse

from housesweep.arrays import Array, evenly
from housesweep.pricing.numerics import robust_spread

HUBER = 2.5
SMALL = 5000
CHUNK = 20_000
LEVERAGE_ROWS = 60_000


@dataclass
class Term:
    """A group of coefficients, of which each row touches a few."""

    size: int
    columns: Array
    values: Array
    walk: bool = False
    """Whether the prior is on the steps between coefficients rather than on their sizes."""
    stiff: bool = False
    """Whether to hold it near 0 at first, so that a few wild rows cannot bend it to themselves."""

    def effect(self, coefficients: Array) -> Array:
        return np.asarray((coefficients[self.columns] * self.values).sum(axis=1))

    def prior(self) -> Array:
        if not self.walk:
            return np.eye(self.size)
        steps = np.diff(np.eye(self.size), axis=0)
        return np.asarray(steps.T @ steps + 1e-4 * np.eye(self.size))


def line(values: Array) -> Term:
    return Term(1, np.zeros((len(values), 1), np.int32), values[:, None])


def curve(values: Array, knots: Array) -> Term:
    """A broken line through the knots."""
    position = np.interp(values, knots, np.arange(len(knots)))
    left = position.astype(np.int32)
    columns = np.column_stack([left, np.minimum(left + 1, len(knots) - 1)])
    shares = np.column_stack([1 - (position - left), position - left]).astype(np.float32)
    return Term(len(knots), columns, shares, walk=True)


@dataclass
class Fit:
    coefficients: list[Array]
    self_influence: Array
    """The part of each row's fit that is due to its own target."""
    self_influence_by_term: Array


def fit_ridge(terms: list[Term], target: Array) -> Fit:
    starts = np.cumsum([0] + [term.size for term in terms])
    design = _design(terms, starts)
    groups = [slice(start, end) for start, end in itertools.pairwise(starts)]
    priors = [term.prior() for term in terms]
    noise = robust_spread(target) ** 2 / 6
    variances = np.full(len(terms), noise / 4)
    stiff = np.array([term.stiff for term in terms])
    weights = np.minimum(1, 4 * robust_spread(target) / (np.abs(target) + 1e-12))
    stages = (1, 2, 2, 2) if len(target) < SMALL else (1, 1, 1)
    for stage, rounds in enumerate(stages):
        variances[stiff] = {0: noise / len(target), 1: noise / 30}.get(stage, variances[stiff])
        gram = _gram(design, weights)
        moment = design.T @ (weights * target)
        for _ in range(rounds):
            system = gram.copy()
            for group, prior, variance in zip(groups, priors, variances, strict=True):
                system[group, group] += prior * noise / variance
            inverse = invert(system)
            coefficients = inverse @ moment
            residuals = target - design @ coefficients
            used = 0.0
            for at, (group, prior) in enumerate(zip(groups, priors, strict=True)):
                # MacKay's update, drawn towards a small variance where few sales speak.
                free = len(prior) - np.sum(inverse[group, group] * prior) * noise / variances[at]
                size = coefficients[group] @ prior @ coefficients[group]
                variances[at] = (size + noise / 100) / (free + 1)
                used += free
            noise = max(weights @ residuals**2 / max(len(target) - used, 1), 1e-6)
        # A sale is judged by how the others price it, or a lone wild one would excuse itself.
        leverage = _leverage(design, inverse, LEVERAGE_ROWS if stage == len(stages) - 1 else SMALL)
        unseen = residuals / (1 - np.minimum(weights * leverage.sum(axis=1), 0.9))
        influence = weights * unseen
        weights = np.minimum(1, HUBER * robust_spread(unseen) / (np.abs(unseen) + 1e-12)) ** 2
    entries = np.cumsum([0] + [term.columns.shape[1] for term in terms[:-1]])
    by_term = np.add.reduceat(leverage, entries, axis=1) * influence[:, None]
    return Fit([coefficients[group] for group in groups], unseen - residuals, by_term)


def _design(terms: list[Term], starts: Array) -> sparse.csr_array:
    columns = np.hstack(
        [
            (term.columns + start).astype(np.int32)
            for term, start in zip(terms, starts, strict=False)
        ]
    )
    values = np.hstack([term.values for term in terms], dtype=np.float64)
    rows = np.arange(0, columns.size + 1, columns.shape[1])
    return sparse.csr_array((values.ravel(), columns.ravel(), rows), (len(values), starts[-1]))


def _gram(design: sparse.csr_array, weights: Array) -> Array:
    gram = np.zeros((design.shape[1], design.shape[1]))
    for start in range(0, len(weights), CHUNK):
        part = design[start : start + CHUNK]
        gram += (part.T @ (part * weights[start : start + CHUNK, None])).toarray()
    return gram


def invert(system: Array) -> Array:
    lower, _ = linalg.lapack.dpotri(linalg.cholesky(system, lower=True), lower=True)
    return np.asarray(lower + np.tril(lower, -1).T)


def _leverage(design: sparse.csr_array, inverse: Array, exact_up_to: int) -> Array:
    """Each row's leverage on its own fit, through each of its entries.

    On a large table it is slight, and the mean of a sample stands for every row.
    """
    count = design.shape[0]
    rows = evenly(count, count if count <= exact_up_to else 1000)
    values, columns = design.data.reshape(count, -1), design.indices.reshape(count, -1)
    exact = np.concatenate(
        [
            np.take_along_axis(design[part] @ inverse, columns[part], 1) * values[part]
            for part in np.array_split(rows, len(rows) // 500 + 1)
        ]
    )
    return exact if len(rows) == count else exact.mean(axis=0, keepdims=True)
