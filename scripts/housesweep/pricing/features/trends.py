"""Markets within the market: how far each district and kind of home has drifted from the index."""

import itertools
from typing import Self

import numpy as np

from housesweep.arrays import Array
from housesweep.pricing.features.imputer import bin_edges
from housesweep.pricing.features.inputs import Encoder, Inputs
from housesweep.pricing.features.market import YEAR
from housesweep.pricing.numerics import winsorise
from housesweep.pricing.state import State

PERIODS = 12
# In log price: how far groups may move apart in a year, steadily and at random.
SLOPES, WALKS = (0, 0.003, 0.01, 0.03, 0.08), (0, 0.005, 0.012, 0.03)
# What is left of a steady slope after each year past the last sale.
DAMPING = 0.7
# In log likelihood: how clearly a grouping's paths must differ for it to get any.
EVIDENCE = 4
# Sales near each other err together, so each tells less than it seems to.
DEPENDENCE = 2
# Kriging follows smaller groups better.
MOST_GROUPS = 1000
WORTH, AREA = -1, -2


class Trend(State):
    grouping: int
    """A category, or else WORTH or AREA."""
    levels: Array
    """By group and period. The last group is for labels that no sale had."""
    slopes: Array
    """The steady part of each group's path, which alone is carried forward."""


class Trends(State):
    tiers: Array = np.zeros(0)
    years: Array = np.zeros(0)
    """Each period's time, from the last sale."""
    trends: list[Trend] = []

    @classmethod
    def fit(cls, encoder: Encoder, inputs: Inputs, worth: Array, residuals: Array) -> Self:
        years = (inputs.days - encoder.last_day) / YEAR
        if years.min() > -0.5:
            return cls()
        model = cls(tiers=bin_edges(worth)[1::2], years=np.linspace(years.min(), 0, PERIODS + 1))
        periods = np.rint(model._periods(years)).astype(np.int64)
        residuals, candidates = winsorise(residuals, 3), {}
        for at in [WORTH, *[AREA] * bool(encoder.map), *range(len(encoder.categories))]:
            groups = model._groups(encoder, inputs, worth, at)
            if np.median(np.bincount(groups)[groups]) >= max(20, len(groups) / MOST_GROUPS):
                candidates[at] = groups

        def fitted(at: int) -> tuple[float, Trend]:
            evidence, levels, slopes = _fit(candidates[at], periods, model.years, residuals)
            return evidence, Trend(grouping=at, levels=levels, slopes=slopes)

        evidence = {at: fitted(at)[0] for at in candidates}
        for at in sorted(evidence, key=evidence.__getitem__, reverse=True):
            # One grouping may only repeat another, as a postcode does a district.
            if evidence[at] > EVIDENCE and (found := fitted(at))[0] > EVIDENCE:
                model.trends.append(found[1])
                residuals = residuals - model._path(found[1], candidates[at], years)
        return model

    def transform(self, encoder: Encoder, inputs: Inputs, worth: Array) -> Array:
        years, added = (inputs.days - encoder.last_day) / YEAR, np.zeros(len(worth))
        for trend in self.trends:
            added += self._path(trend, self._groups(encoder, inputs, worth, trend.grouping), years)
        return added

    def _groups(self, encoder: Encoder, inputs: Inputs, worth: Array, grouping: int) -> Array:
        if grouping == WORTH:
            return np.searchsorted(self.tiers, worth)
        if grouping == AREA and encoder.map:
            return encoder.map.area(inputs.points).astype(np.int64)
        return inputs.codes[:, grouping]

    def _periods(self, years: Array) -> Array:
        return np.asarray(np.interp(years, self.years, np.arange(PERIODS + 1)))

    def _path(self, trend: Trend, groups: Array, years: Array) -> Array:
        groups, periods = np.minimum(groups, len(trend.slopes) - 1), self._periods(years)
        left = np.minimum(periods.astype(np.int64), PERIODS - 1)
        start, end = trend.levels[groups, left], trend.levels[groups, left + 1]
        ahead = (DAMPING ** np.maximum(years, 0) - 1) / np.log(DAMPING)
        return np.asarray(start + (end - start) * (periods - left) + trend.slopes[groups] * ahead)


def _fit(
    groups: Array, periods: Array, years: Array, residuals: Array
) -> tuple[float, Array, Array]:
    """Each group's path as a Gaussian process: a level of its own, a slope and a random walk.

    Gives the evidence for the likeliest of these over levels alone, the paths and their slopes.
    """
    shape, cells = (groups.max() + 2, len(years)), groups * len(years) + periods
    counts, sums = (np.bincount(cells, w, np.prod(shape)).reshape(shape) for w in (None, residuals))
    noise = DEPENDENCE * residuals.var() + 1e-8
    roots = np.sqrt(counts / noise)
    scores = roots * sums / np.maximum(counts, 1)
    fits = []
    for slope, walk in itertools.product(SLOPES, WALKS):
        kernel = slope**2 * np.outer(years, years) + walk**2 * np.minimum.outer(-years, -years)
        system = roots[:, :, None] * (kernel + 1) * roots[:, None, :] + np.eye(len(years))
        solved = np.linalg.solve(system, scores[..., None])[..., 0]
        likelihood = -(np.vdot(scores, solved) + np.linalg.slogdet(system)[1].sum()) / 2
        fits.append((likelihood, roots * solved @ kernel, slope**2 * (roots * solved) @ years))
    likelihood, paths, slopes = max(fits, key=lambda fit: fit[0])
    # The hedonic model has each group's mean level already.
    paths -= ((paths * counts).sum(axis=1) / np.maximum(counts.sum(axis=1), 1))[:, None]
    return float(likelihood - fits[0][0]), paths, slopes
