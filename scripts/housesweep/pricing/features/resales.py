"""What a parcel's own last sale says about its next price."""

from typing import Self

import numpy as np

from housesweep.arrays import Array
from housesweep.pricing.features.ridge import Term, curve, fit_ridge, line
from housesweep.pricing.numerics import robust_spread
from housesweep.pricing.state import State

LEAST_PAIRS = 20
# With more sales than this to an id, it names a building or an estate.
MOST_SALES_PER_PARCEL = 5
# In days: longer than any run of dates.
PARCEL_SPAN = 1e7
# In years: the slow fading of what a sale says, and the short life of a quick resale's pattern.
FADING = (8.0, 1.2)
# In robust standard deviations of the residuals.
KNOTS = np.array([-6, -3, -1.5, 0, 1.5, 3, 6])


class Resales(State):
    """A curve in the last sale's residual, which changes with the years since.

    It is no straight line: a house that was bought cheaply and is soon sold again was often mended.
    """

    order: Array
    """Each sale's parcel and date as one number, ascending."""
    residuals: Array
    spread: float
    coefficients: list[Array] = []

    @staticmethod
    def can_fit(parcels: Array, days: Array) -> bool:
        parcels = _without_placeholders(parcels)
        known = parcels >= 0
        sales, distinct = (
            len(np.unique(_order(parcels, days)[known])),
            len(np.unique(parcels[known])),
        )
        return bool(sales - distinct >= LEAST_PAIRS and sales <= MOST_SALES_PER_PARCEL * distinct)

    @classmethod
    def fit(cls, parcels: Array, days: Array, residuals: Array) -> Self:
        """`residuals` are from estimates that no sale of the same parcel informed."""
        order = _order(_without_placeholders(parcels), days)
        rows = np.argsort(order, kind="stable")
        residuals = residuals - np.median(residuals)
        model = cls(
            order=order[rows],
            residuals=residuals[rows].astype(np.float32),
            spread=robust_spread(residuals),
        )
        resold, last, years = model._last_sales(parcels, days)
        model.coefficients = fit_ridge(model._terms(last, years), residuals[resold]).coefficients
        return model

    def transform(self, parcels: Array, days: Array) -> Array:
        """The correction, the last sale's residual and how recent it is; zeros if there is none."""
        resold, last, years = self._last_sales(parcels, days)
        terms = zip(self._terms(last, years), self.coefficients, strict=True)
        columns = np.zeros((len(parcels), 3))
        columns[resold, 0] = sum(term.effect(coefficients) for term, coefficients in terms)
        columns[resold, 1:] = np.column_stack([last, 1 / (1 + years / 2)])
        return columns

    def _last_sales(self, parcels: Array, days: Array) -> tuple[Array, Array, Array]:
        order = _order(parcels, days)
        before = np.searchsorted(self.order, order) - 1
        gaps = order - self.order[before]
        resold = (parcels >= 0) & (before >= 0) & (gaps < PARCEL_SPAN / 2)
        last = np.clip(self.residuals[before[resold]] / self.spread, KNOTS[0], KNOTS[-1])
        return resold, last, gaps[resold] / 365.25

    def _terms(self, last: Array, years: Array) -> list[Term]:
        terms = []
        for life in FADING:
            left, bent = np.exp(-years / life), curve(last, KNOTS)
            bent.values = bent.values * left[:, None]
            terms += [line(left), line(left * last), bent]
        return terms


def _without_placeholders(parcels: Array) -> Array:
    """An id with very many sales stands in for unknown parcels."""
    return np.where(np.bincount(parcels + 1)[parcels + 1] > 4 * MOST_SALES_PER_PARCEL, -1, parcels)


def _order(parcels: Array, days: Array) -> Array:
    return np.asarray(parcels * PARCEL_SPAN + np.floor(days))
