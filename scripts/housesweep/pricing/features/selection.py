"""Choosing among very many columns, since the hedonic model's cost grows with their square."""

import numpy as np
import pandas as pd

from housesweep.arrays import Array
from housesweep.pricing.features.encoding import Category, Number
from housesweep.pricing.features.imputer import bin_edges, levels_of

MOST_COLUMNS = 150


def most_telling(
    columns: list[Number | Category], sales: pd.DataFrame, logs: Array
) -> list[Number | Category]:
    """The columns that each explain most of the log price, in their own order."""
    if len(columns) <= MOST_COLUMNS:
        return columns
    logs = logs - logs.mean()
    unexplained = []
    for column in columns:
        values = column.transform(sales[column.name])
        level = levels_of(values, bin_edges(values) if isinstance(column, Number) else None)
        counts = np.bincount(level)
        means = np.bincount(level, logs) / np.maximum(counts, 1)
        left = logs @ logs - counts @ means**2
        # Per degree of freedom, or a column of all-different labels would explain everything.
        unexplained.append((left + logs.var()) / (len(logs) - np.count_nonzero(counts) + 1))
    return [columns[at] for at in np.sort(np.argsort(unexplained, kind="stable")[:MOST_COLUMNS])]
