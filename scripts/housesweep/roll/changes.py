"""How the roll differs from the last one: in all, by district and by decile of value."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd

from housesweep.arrays import Positions
from housesweep.stats.ratio_study import groups_of, value_bands

LARGEST = 200


def totals(roll: pd.DataFrame, large_change: float) -> dict[str, Any]:
    """A change is that of the parcels with both values, so that new parcels do not count in it."""
    both = roll[roll["change"].notna()]
    prior = both["prior"].sum()
    return {
        "parcels": len(roll),
        "sold": int(roll["sold"].sum()),
        "median_value": roll["value"].dropna().median(),
        "total_prior": roll["prior"].sum(min_count=1),
        "total_assessed": roll["assessed"].sum(),
        "total_change": both["assessed"].sum() / prior - 1 if prior else np.nan,
        "median_change": both["change"].median(),
        "large_rises": int((both["change"] > large_change).sum()),
        "large_falls": int((both["change"] < -large_change).sum()),
    }


def by_district(roll: pd.DataFrame, large_change: float) -> pd.DataFrame:
    return _by(roll, groups_of(roll["district"].replace("", None)), "district", large_change)


def by_decile(roll: pd.DataFrame, large_change: float) -> pd.DataFrame:
    """Of half the old value and half the new: ranking by either alone would invent a trend."""
    valued = roll[roll["value"].notna()]
    relative = (1 + valued["change"].dropna().median()) / (1 + valued["change"])
    midway = valued["value"] * (1 + relative.fillna(1)) / 2
    deciles = value_bands(midway.to_numpy(), min(10, len(valued)), "decile")
    return _by(valued, deciles, "decile", large_change)


def sold_and_unsold(roll: pd.DataFrame, large_change: float) -> pd.DataFrame:
    groups = {"sold": np.flatnonzero(roll["sold"]), "unsold": np.flatnonzero(~roll["sold"])}
    return _by(roll, groups, "group", large_change)


def largest_changes(roll: pd.DataFrame) -> pd.DataFrame:
    """A halving counts for as much as a doubling."""
    sizes = pd.Series(np.log1p(roll["change"].clip(lower=-0.9999))).abs().dropna()
    return roll.loc[sizes.nlargest(LARGEST).index]


def _by(
    roll: pd.DataFrame, groups: Mapping[str, Positions], name: str, large_change: float
) -> pd.DataFrame:
    rows = [{name: label} | totals(roll.iloc[at], large_change) for label, at in groups.items()]
    return pd.DataFrame(rows, columns=[name, *totals(roll[:0], large_change)])
