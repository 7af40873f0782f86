"""Near-copies of the price, such as an asking price, an assessed value or a tax, at any scale."""

import numpy as np
import pandas as pd

from housesweep.arrays import Floats, evenly
from housesweep.tables.inference.blame import correlation, sounds_derived
from housesweep.tables.inference.relations import SIZES, Logged
from housesweep.tables.schema import Schema

SAMPLED_SALES = 15_000
NEAR_COPY, NAMED_NEAR_COPY = 0.88, 0.7
# The share of a ratio's variance that a category explains, below which it explains nothing.
UNEXPLAINED = 0.15


def near_copies(sales: pd.DataFrame, schema: Schema) -> dict[str, float]:
    """The features that are amounts of money and follow the price closely, with the correlation."""
    sample = sales.iloc[evenly(len(sales), SAMPLED_SALES)]
    logs = np.log(sample[schema.target].to_numpy())
    groups = sample[[column.name for column in schema.predictors if column.type == "category"]]
    found = {}
    for column in schema.predictors:
        if column.role == "feature" and column.type == "number":
            values = Logged.of(sample[column.name].to_numpy(), step=0).logs
            closeness, sound = correlation(values, logs), sounds_derived(column.name)
            if (closeness >= NAMED_NEAR_COPY and sound > 0) or (
                closeness >= NEAR_COPY and sound == 0 and _is_amount(values, logs, groups)
            ):
                found[column.name] = closeness
    return found


def _is_amount(values: Floats, logs: Floats, groups: pd.DataFrame) -> bool:
    """An amount varies as much as the price. A size can too, but its price varies by place."""
    ratios = pd.Series(values - logs, groups.index).dropna()
    if not 0.7 < np.nanstd(values) / np.std(logs[~np.isnan(values)]) < 1.4:
        return False
    if np.nanmedian(values) > np.log(SIZES[1]) or abs(ratios.median()) < np.log(3):
        return True
    for _, cells in groups.loc[ratios.index].items():
        free = len(ratios) - cells.nunique()
        within = ratios - ratios.groupby(cells, dropna=False).transform("mean")
        if free > len(ratios) / 2 and (within**2).sum() / free < (1 - UNEXPLAINED) * ratios.var():
            return False
    return bool(ratios.std() < (0.2 if len(groups.columns) else 0.12))
