"""How often the held-out ranges held the price: overall, and by tier of the estimate."""

import math
from dataclasses import dataclass
from statistics import NormalDist

import numpy as np
import pandas as pd

from housesweep.pricing.intervals import COVERAGE
from housesweep.report.words import money
from housesweep.stats.bootstrap import TAILS

TIERS = 5
MIN_SALES_IN_TIER = 30


@dataclass(frozen=True)
class Coverage:
    group: str
    sales: int
    share: float
    # The median range, as a share of its estimate.
    width: float

    @classmethod
    def of(cls, group: str, ranges: pd.DataFrame) -> "Coverage":
        """`ranges` has the `price`, `estimate`, `low` and `high` of each sale."""
        held = ranges["price"].between(ranges["low"], ranges["high"])
        widths = (ranges["high"] - ranges["low"]) / ranges["estimate"]
        return cls(group, len(ranges), float(held.mean()), float(widths.median()))

    @property
    def is_off_target(self) -> bool:
        """By more than chance and the rounding to whole sales, were the sales independent."""
        chance = NormalDist().inv_cdf(TAILS[1]) * math.sqrt(COVERAGE * (1 - COVERAGE) / self.sales)
        return abs(self.share - COVERAGE) > chance + 0.5 / self.sales


def by_tier(ranges: pd.DataFrame) -> list[Coverage]:
    """Tiers of the sale price would mislead: the surprises are what put a sale at either end."""
    count = int(np.clip(len(ranges) // MIN_SALES_IN_TIER, 1, TIERS))
    tiers = (
        ranges.iloc[rows]
        for rows in np.array_split(np.argsort(ranges["estimate"].to_numpy()), count)
    )
    return [
        Coverage.of(f"{money(tier['estimate'].min())} to {money(tier['estimate'].max())}", tier)
        for tier in tiers
    ]
