"""Moving sale prices to one date, by the trend in their ratios to values of one date."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Self

import numpy as np

from housesweep.arrays import Floats, evenly

SALES_PER_SEGMENT = 75
SHORTEST_SEGMENT_DAYS = 90
MOST_SEGMENTS = 60
MOST_SALES = 50_000
ROUNDS = 30
# Below this, in log price, a residual counts by its square, so that the fit settles.
SMALL_RESIDUAL = 0.005


@dataclass(frozen=True)
class Trend:
    """Straight lines between knots, in log price. It stays level beyond the sales."""

    days: Floats
    levels: Floats

    @classmethod
    def fit(cls, days: Floats, price: Floats, estimates: Iterable[Floats]) -> Self:
        """A median regression, since a few wild ratios must not tilt the market."""
        logs = np.log(price) - np.mean(np.log(list(estimates)), axis=0)
        rows = np.lexsort((logs, days))[evenly(len(days), MOST_SALES)]
        days, logs = days[rows], logs[rows]
        segments = min(len(days) // SALES_PER_SEGMENT, np.ptp(days) // SHORTEST_SEGMENT_DAYS)
        shares = np.linspace(0, 1, int(np.clip(segments, 1, MOST_SEGMENTS)) + 1)
        knots = np.unique(np.quantile(days, shares))
        design = np.column_stack([np.interp(days, knots, one) for one in np.eye(len(knots))])
        weights = np.ones(len(days))
        for _ in range(ROUNDS):
            weighted = design.T * weights
            levels = np.linalg.lstsq(weighted @ design, weighted @ logs)[0]
            weights = 1 / np.maximum(np.abs(logs - design @ levels), SMALL_RESIDUAL)
        return cls(knots, levels)

    def factors(self, days: Floats, to_day: float) -> Floats:
        """What to multiply the price of each day by."""
        start, end = (np.interp(day, self.days, self.levels) for day in (days, to_day))
        return np.asarray(np.exp(end - start))
