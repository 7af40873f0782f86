"""The first stage: log price as a sum of curves, category effects, a surface and the market."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Self

import numpy as np

from housesweep.arrays import Array, evenly
from housesweep.pricing.features.inputs import Encoder, Inputs
from housesweep.pricing.features.market import Market, month_knots
from housesweep.pricing.features.ridge import Term, curve, fit_ridge, line
from housesweep.pricing.numerics import deviation, winsorise
from housesweep.pricing.state import State

MOST_LEVELS = 1000
"""Over all categories. Those of a longer list get shrunk means of the residual instead."""
RARE_LEVEL = 10
PARTS = 10
MOST_FITTED_SALES = 200_000
"""For rows of the usual number of entries. The cost grows with the square of that."""
USUAL_ENTRIES = 100


@dataclass
class Effects:
    """What each part of a house adds to its log price, at the market of the last sale."""

    numbers: Array
    categories: Array
    place: Array
    total: Array


class Hedonic(State):
    base: float
    knots: list[Array]
    sizes: list[int]
    """Each category's number of codes, or 0 if it has too many to fit jointly."""
    coefficients: list[Array] = []
    group_means: list[Array] = []

    @classmethod
    def fit(cls, encoder: Encoder, inputs: Inputs, logs: Array) -> tuple[Self, Market, Effects]:
        """The model, the market, and each sale's effects as if its own price were unknown."""
        knots = [_knots(column) for column in inputs.numbers.T]
        model = cls(base=float(np.median(logs)), knots=knots, sizes=_joint_sizes(encoder))
        days = np.minimum(inputs.days, encoder.last_day)
        months, centre, unit = month_knots(days), days.mean(), deviation(days)
        width = max(1, (3 * len(knots) + len(model.sizes)) / USUAL_ENTRIES)
        rows = evenly(len(logs), round(MOST_FITTED_SALES / width**2))
        fitted = Inputs(**{name: values[rows] for name, values in vars(inputs).items()})
        terms = [*model._terms(encoder, fitted), line(np.ones(len(rows)))]
        terms += [line((days[rows] - centre) / unit), curve(days[rows], months)]
        terms[-1].stiff = True
        fit = fit_ridge(terms, logs[rows] - model.base)
        *model.coefficients, offset, slope, levels = fit.coefficients
        levels = levels + slope * (months - centre) / unit
        model.base += float(offset[0] + levels[-1])
        market = Market.fit(months, levels)
        effects = model._joint_effects(encoder, inputs)
        effects.total[rows] -= _is_rare(effects.total[rows]) * fit.self_influence
        if encoder.map:
            influence = fit.self_influence_by_term[:, len(model.coefficients) - 1]
            effects.place[rows] -= _is_rare(effects.place[rows]) * influence
        for term, at in enumerate(np.flatnonzero(model.sizes).tolist(), 2 * len(knots)):
            rare = _is_rare(fitted.codes[:, at])
            effects.categories[rows, at] -= rare * fit.self_influence_by_term[:, term]
        for at in model._long_lists(encoder):
            residuals = winsorise(logs - market.level(inputs.days) - effects.total)
            size = encoder.categories[at].size
            means, effects.categories[:, at] = _shrunk_means(inputs.codes[:, at], residuals, size)
            model.group_means.append(means)
            if encoder.map is None:
                effects.total += effects.categories[:, at]
        return model, market, effects

    def effects(self, encoder: Encoder, inputs: Inputs) -> Effects:
        effects = self._joint_effects(encoder, inputs)
        for at, means in zip(self._long_lists(encoder), self.group_means, strict=True):
            guessed = inputs.guessed[:, len(encoder.numbers) + at]
            effects.categories[:, at] = np.where(guessed, 0, means[inputs.codes[:, at]])
            # A long list is mostly streets or buildings, which neighbours on a map tell better.
            if encoder.map is None:
                effects.total += effects.categories[:, at]
        return effects

    def _long_lists(self, encoder: Encoder) -> list[int]:
        long = [at for at, size in enumerate(self.sizes) if not size]
        return sorted(long, key=lambda at: len(encoder.categories[at].levels))

    def _terms(self, encoder: Encoder, inputs: Inputs) -> Iterator[Term]:
        ones = np.ones((len(inputs.days), 1), np.float32)
        for column, knots in zip(inputs.numbers.T, self.knots, strict=True):
            yield line(np.clip(column, -4, 4))
            yield curve(column, knots)
        for codes, size in zip(inputs.codes.T, self.sizes, strict=True):
            if size:
                yield Term(size, codes[:, None], ones)
        for gap in inputs.gaps.T:
            yield line(gap)
        if encoder.map:
            yield Term(len(encoder.map.landmarks), *encoder.map.shares(inputs.points))

    def _joint_effects(self, encoder: Encoder, inputs: Inputs) -> Effects:
        terms = zip(self._terms(encoder, inputs), self.coefficients, strict=True)
        parts = (term.effect(coefficients) for term, coefficients in terms)
        numbers = np.zeros(inputs.numbers.shape, order="F")
        for column in numbers.T:
            column += next(parts) + next(parts)
        categories = np.zeros(inputs.codes.shape, order="F")
        for at in np.flatnonzero(self.sizes):
            categories[:, at] = next(parts)
        gaps = [next(parts) for _ in inputs.gaps.T]
        place = next(parts, np.zeros(len(numbers)))
        total = sum([*numbers.T, *categories.T, *gaps], self.base + place)
        return Effects(numbers, categories, place, total)


def _is_rare(values: Array) -> Array:
    """A value that many sales share stays whole: trees read prices from slight differences."""
    _, which, counts = np.unique(values, return_inverse=True, return_counts=True)
    return np.asarray(counts[which] <= RARE_LEVEL)


def _joint_sizes(encoder: Encoder) -> list[int]:
    sizes = np.array([category.size for category in encoder.categories], dtype=int)
    order = np.argsort(sizes, kind="stable")
    sizes[order[np.cumsum(sizes[order]) > MOST_LEVELS]] = 0
    return [int(size) for size in sizes]


def _knots(values: Array) -> Array:
    """At quantiles of the values above the least, which in many columns is a heap of zeros."""
    least = values.min()
    above = values[values > least]
    if not len(above):
        return np.array([least])
    cuts = np.linspace(0, 1, int(np.clip(len(above) ** 0.28, 2, 16)))
    cuts = np.append(cuts[1:], [0.01, 0.99])
    return np.unique(np.append(np.quantile(above, cuts, method="nearest"), least))


def _shrunk_means(codes: Array, residuals: Array, size: int) -> tuple[Array, Array]:
    """Each level's mean residual, and for each sale that of other sales at its level."""
    counts, sums = np.bincount(codes, minlength=size), np.bincount(codes, residuals, size)
    shared = counts > 1
    products = sums**2 - np.bincount(codes, residuals**2, size)
    between = (products[shared] / (counts[shared] - 1)).sum() / max(counts[shared].sum(), 1)
    total = float(np.mean(residuals**2)) + 1e-12
    between = np.clip(between, total / 1000, 0.7 * total)
    prior = (total - between) / between
    # Within a common level, trees would read each price from a mean that left out only that one.
    part = codes * PARTS + np.random.default_rng(0).integers(0, PARTS, len(codes))
    other_sums = sums[codes] - np.bincount(part, residuals)[part]
    other_counts = counts[codes] - np.bincount(part)[part]
    return sums / (counts + prior), other_sums / (other_counts + prior)
