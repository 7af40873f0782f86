"""A ratio study as a table: overall, by tier of value and by a chosen column."""

from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from housesweep.arrays import Floats
from housesweep.errors import UserError
from housesweep.stats.ratios import MEASURES, MIN_VEI_SALES, value_proxy, vei

TAILS = (0.05, 0.95)
RESAMPLES = 500
MIN_SALES = 5
MAX_TIERS = 5
MAX_GROUPS = 2000
# A larger group is resampled at this size, and its interval narrowed by the square-root law.
MAX_RESAMPLE = 1500
MIN_RESAMPLE = 100
RESAMPLED_SALES_IN_ALL_GROUPS = 15_000
TIER = "value tier"
# A tier is a narrow band of values, in which a trend with value says little.
JUDGED_IN_A_TIER = ("median_ratio", "cod")
COLUMNS = [
    "group",
    "n",
    *MEASURES,
    *(f"{name}_{end}" for name in MEASURES for end in ("low", "high")),
    "by",
    "outside_guidance",
    "note",
]


def ratio_study(price: Floats, estimate: Floats, by: pd.Series | None = None) -> pd.DataFrame:
    # A fixed order makes the seeded intervals independent of the file's.
    order = np.lexsort((estimate, price))
    price, estimate = price[order], estimate[order]
    rows = [{"group": "all", "by": ""} | _study(price, estimate, MAX_RESAMPLE)]
    splits = {TIER: _tiers(value_proxy(price, estimate))}
    if by is not None:
        splits[f"column {by.name}"] = _groups(by.iloc[order])
    for name, groups in splits.items():
        size = RESAMPLED_SALES_IN_ALL_GROUPS // max(len(groups), 1)
        size = min(max(size, MIN_RESAMPLE), MAX_RESAMPLE)
        rows += [
            {"group": group, "by": name} | _study(price[sales], estimate[sales], size, name == TIER)
            for group, sales in groups.items()
        ]
    return pd.DataFrame(rows, columns=COLUMNS)


def _tiers(value: Floats) -> dict[str, Any]:
    count = min(len(value) // MIN_VEI_SALES, MAX_TIERS)
    if count < 2:
        return {}
    edges = np.quantile(value, np.arange(1, count) / count)
    tier = np.searchsorted(edges, value)
    tiers = {}
    for number, found in enumerate(np.unique(tier), 1):
        sales = np.flatnonzero(tier == found)
        ends = (value[sales].min(), value[sales].max())
        low, high = (f"{end:,.{0 if end >= 1000 else 2}f}" for end in ends)
        tiers[f"tier {number}: {low} to {high}"] = sales
    return tiers


def _groups(column: pd.Series) -> dict[str, Any]:
    codes, values = pd.factorize(column, sort=True, use_na_sentinel=False)
    if len(values) > MAX_GROUPS:
        raise UserError(
            f"column '{column.name}' has {len(values):,} different values, above the limit of "
            f"{MAX_GROUPS:,} groups in a ratio study. Choose a coarser column."
        )
    members = pd.Series(codes).groupby(codes).indices
    return {_label(value): members[code] for code, value in enumerate(values)}


def _label(value: Any) -> str:
    if pd.isna(value):
        return "(blank)"
    return f"{value:.15g}" if isinstance(value, float) else str(value).removesuffix(" 00:00:00")


def _study(
    price: Floats, estimate: Floats, max_resample: int, is_tier: bool = False
) -> dict[str, Any]:
    count = len(price)
    if count < MIN_SALES:
        return {"n": count, "note": f"too few sales: a ratio study needs {MIN_SALES}"}
    size = min(count, max_resample)
    draws = np.random.default_rng(0).integers(count, size=(RESAMPLES, size))
    resampled = price[draws], estimate[draws]
    row: dict[str, Any] = {"n": count}
    for name, measure in MEASURES.items():
        compute = partial(vei, sales=count) if measure.compute is vei else measure.compute
        value = row[name] = float(compute(price, estimate))
        if not np.isnan(value):
            low, middle, high = np.nanquantile(compute(*resampled), [TAILS[0], 0.5, TAILS[1]])
            if size < count:
                low, high = value + (np.array([low, high]) - middle) * np.sqrt(size / count)
            row |= {f"{name}_low": min(low, value), f"{name}_high": max(high, value)}
    judged = JUDGED_IN_A_TIER if is_tier else MEASURES
    unusual = [name for name in judged if MEASURES[name].is_unusual(row[name])]
    note = f"too few sales for VEI, which needs {MIN_VEI_SALES}" if count < MIN_VEI_SALES else ""
    return row | {"outside_guidance": " ".join(unusual), "note": note}
