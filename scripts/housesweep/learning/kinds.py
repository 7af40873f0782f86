"""Sorting columns into continuous, discrete, categorical, year and date, from their values."""

from typing import Literal

import numpy as np
import pandas as pd

from housesweep.arrays import Floats
from housesweep.tables.schema import Schema

Kind = Literal["continuous", "discrete", "categorical", "year", "date", "coordinate"]

MAX_DISCRETE_VALUES = 24
EARLIEST_YEAR, LATEST_YEAR = 1600, 2100
# A few typing errors, such as a garage built in 2207, do not change what a column is.
NEARLY_ALL = 0.95
MAX_YEARS_OF_SALES = 30
SKEW_LIMIT = 0.75
FENCE_WIDTH = 1.5


def column_kinds(sales: pd.DataFrame, schema: Schema) -> dict[str, Kind]:
    kinds: dict[str, Kind] = {}
    for column in schema.predictors:
        if column.type != "number":
            kinds[column.name] = "date" if column.type == "date" else "categorical"
        elif column.name in (schema.coordinates or ()):
            kinds[column.name] = "coordinate"
        else:
            kinds[column.name] = _numeric_kind(sales[column.name].dropna().to_numpy())
    return kinds


def _numeric_kind(values: Floats) -> Kind:
    # Registers write 0 for "never", as in the year of a renovation.
    stated = values[values != 0]
    is_year = (stated >= EARLIEST_YEAR) & (stated <= LATEST_YEAR) & (stated % 1 == 0)
    if len(stated) and is_year.mean() >= NEARLY_ALL:
        return "year"
    return "discrete" if len(pd.unique(values)) <= MAX_DISCRETE_VALUES else "continuous"


def sale_year_column(sales: pd.DataFrame, schema: Schema, kinds: dict[str, Kind]) -> str | None:
    """The sale date, or else a short run of years that no other year column comes after."""
    if schema.date:
        return schema.date
    years = sales[[name for name, kind in kinds.items() if kind == "year"]]
    if years.shape[1] < 2:
        return None
    latest = years.max(axis=1)
    for name, values in years.items():
        is_recent = values.max() - values.min() <= MAX_YEARS_OF_SALES
        if is_recent and (values >= latest).mean() >= NEARLY_ALL:
            return str(name)
    return None


def is_skewed(values: Floats) -> bool:
    """Whether a log would make the column more symmetric."""
    known = values[~np.isnan(values)]
    if len(known) < 3 or known.min() < 0 or known.std() == 0:
        return False
    return bool((((known - known.mean()) / known.std()) ** 3).mean() > SKEW_LIMIT)


def fences(values: Floats) -> tuple[float, float]:
    """The whiskers of a box plot: 1.5 interquartile ranges beyond the quartiles."""
    lower, upper = np.nanpercentile(values, [25, 75])
    reach = FENCE_WIDTH * (upper - lower)
    return float(lower - reach), float(upper + reach)
