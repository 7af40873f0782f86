"""Learning the calibration for vertical equity.

The best guess at a price leans towards the middle, which over-values cheap homes. Stretching the
log prices about their centre undoes that, at some cost in error.
"""

import numpy as np
import pandas as pd

from housesweep.arrays import Floats, evenly
from housesweep.pricing.equity import Equity
from housesweep.stats.ratios import prb, prd

# Inside the usual ranges, but for the PRD only just: a few odd sales move it far, and chasing
# those would tilt all other values.
AIMS = ((prb, -0.03, 0.03), (prd, 0.982, 1.028))
# The smallest come first, and so win a tie.
STRETCHES = np.array(sorted(np.arange(-20, 61) / 200, key=abs))
MOST_SALES = 5000
FEWEST_SALES = 50
PARTS = 5


def least_stretch(prices: Floats, estimates: Floats) -> Equity:
    """That meets the aims, or else comes nearest, for held-out sales at one price level."""
    rows = evenly(len(prices), MOST_SALES)
    prices, logs = prices[rows], np.log(estimates[rows])
    centre = float(np.median(logs))
    if len(prices) < FEWEST_SALES:
        return Equity(centre=centre, stretch=0)
    values = np.exp(logs + STRETCHES[:, None] * (logs - centre))
    shortfall = np.zeros(len(STRETCHES))
    for measure, low, high in AIMS:
        found = np.nan_to_num(measure(prices, values))
        shortfall += ((found - found.clip(low, high)) / (high - low)) ** 2
    return Equity(centre=centre, stretch=STRETCHES[shortfall.argmin()])


def fit_equity(held_out: pd.DataFrame) -> tuple[Equity, Floats]:
    """The calibration, and each held-out `estimate` as calibrated on the other sales."""
    factors, parts = held_out["to_last_sale"].to_numpy(), held_out["sale"].to_numpy() % PARTS
    prices, estimates = (held_out[name].to_numpy() * factors for name in ("price", "estimate"))
    logs = np.log(estimates)
    for part in np.unique(parts):
        own = parts == part
        if not own.all():
            logs[own] = least_stretch(prices[~own], estimates[~own]).transform(logs[own])
    return least_stretch(prices, estimates), np.exp(logs) / factors
