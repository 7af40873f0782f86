"""Prices against an earlier figure for the same house: an assessed value or an asking price."""

import numpy as np
import pandas as pd

from housesweep.pricing.flags import LARGE_CHANGE
from housesweep.pricing.state import State

PRIOR_COLUMNS = ("prior", "gap", "change")


class RollTerms(State):
    """What a model keeps of the roll, so that it alone gives a parcel's entry."""

    as_of: str
    level: float
    large_change: float


def with_prior(
    priced: pd.DataFrame, prior: pd.Series, roll: RollTerms | None, decimals: int
) -> pd.DataFrame:
    """Adds `prior`, `gap` and `change`. A roll's prior is at its legal level, and is flagged."""
    priors = prior.to_numpy(float)
    value = priced["price"] * (roll.level if roll else 1)
    change = (value / np.where(priors > 0, priors, np.nan) - 1).round(4)
    flags = priced["flags"]
    if roll:
        large = change.abs() > roll.large_change
        added = f"{LARGE_CHANGE}: " + change[large].map("{:+.1%}".format).astype("str")
        flags = flags.mask(large, (flags[large] + "; " + added).str.removeprefix("; "))
    gap = (value - priors).round(decimals).where(change.notna())
    return priced.assign(flags=flags, prior=priors, gap=gap, change=change)
