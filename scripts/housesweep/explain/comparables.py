"""The sales most like a house, in the ways that matter to its price."""

import numpy as np
import pandas as pd

from housesweep.arrays import Array, as_numbers
from housesweep.explain.factors import Factor, differs
from housesweep.tables.schema import Schema

COMPARABLES = 5
KILOMETRES_PER_DEGREE = 111.2
# On a big map, only this many of the nearest sales are considered.
NEAREST_SALES = 20_000
# Unlikeness is on the scale of the log price. A valuer wants near and recent sales whatever
# the model thinks of place and date, so these have weights of their own.
PLACE_WEIGHT = 0.4
WEIGHT_OF_A_YEAR = 0.04
DAYS_IN_A_YEAR = 365.25
# Of its columns, how many may change between two sales of one house.
CHANGED_SHARE = 0.3


def offsets(sales: pd.DataFrame, house: pd.DataFrame, schema: Schema) -> Array:
    """East and north of the house, in kilometres or the units of x and y. NaN where unknown."""
    if schema.coordinates is None:
        return np.full((len(sales), 2), np.nan)
    here, there = (table[list(schema.coordinates)].to_numpy(float) for table in (house, sales))
    if not schema.latitude:
        return np.asarray(there - here)
    east, north = (there - here).T
    east = ((east + 180) % 360 - 180) * np.cos(np.radians(here[0, 1] + north / 2))
    return np.asarray(np.column_stack([east, north]) * KILOMETRES_PER_DEGREE)


def is_own_sale(sales: pd.DataFrame, house: pd.DataFrame, schema: Schema) -> Array:
    """The same id, or a twin in every column that no date (or else no id) tells apart.

    `house` has its own date, if any, not the valuation date.
    """
    twins = np.arange(len(sales))
    for column in schema.predictors:
        if column.name != schema.date:
            twins = twins[~differs(sales[[column.name]].iloc[twins], house, (column.name,))]
    known = [n for n in (schema.date, schema.id) if n and n in house and house[n].notna().all()]
    if known:
        twins = twins[~differs(sales.iloc[twins], house, (known[0],))]
    own = np.isin(np.arange(len(sales)), twins)
    return own | ~differs(sales, house, (known[-1],)) if schema.id in known else own


def latest_own_sale(
    sales: pd.DataFrame, house: pd.DataFrame, schema: Schema
) -> tuple[pd.Timestamp, float] | None:
    if not (schema.date and schema.id and schema.id in house):
        return None
    own = sales[sales[schema.id] == house[schema.id].iloc[0]]
    # Ids that are only row numbers meet by chance, so the details must agree too.
    details = [differs(own, house, (c.name,)) for c in schema.predictors if c.name != schema.date]
    own = own[np.mean(details, axis=0) <= CHANGED_SHARE] if details else own
    if own.empty:
        return None
    latest = own.sort_values(schema.date).iloc[-1]
    return latest[schema.date], latest[schema.target]


def find_comparables(
    sales: pd.DataFrame,
    own: Array,
    house: pd.DataFrame,
    schema: Schema,
    leverage: dict[Factor, float],
) -> Array:
    """Positions in `sales`, most alike first, with no property twice and none of `own`."""
    distance = np.hypot(*offsets(sales, house, schema).T)
    pool = np.flatnonzero(~own)
    if np.isfinite(distance).any():
        pool = pool[np.argsort(distance[pool], kind="stable")[:NEAREST_SALES]]
    candidates = sales.iloc[pool]
    unlikeness = np.zeros(len(pool))
    for factor, weight in leverage.items():
        name = factor.columns[0]
        if factor.kind == "location":
            # Prices change fastest over the first few streets.
            unlikeness += PLACE_WEIGHT**2 * _relative(distance[pool])
        elif factor.kind == "date":
            years = _gaps(candidates[name], house[name]) / DAYS_IN_A_YEAR
            unlikeness += (WEIGHT_OF_A_YEAR * np.nan_to_num(years)) ** 2
        elif candidates[name].dtype.kind in "fM":
            unlikeness += weight**2 * _relative(_gaps(candidates[name], house[name]) ** 2)
        else:
            unlikeness += weight**2 * _relative(differs(candidates, house, (name,)).astype(float))
    ranked = pool[np.argsort(unlikeness, kind="stable")]
    if schema.id:
        ids = sales[schema.id].iloc[ranked]
        ranked = ranked[(ids.isna() | ~ids.duplicated()).to_numpy()]
    return np.asarray(ranked[:COMPARABLES])


def _gaps(values: pd.Series, own: pd.Series) -> Array:
    return np.asarray(np.abs(as_numbers(values) - as_numbers(own)))


def _relative(gaps: Array) -> Array:
    """1 for an average gap, and for an unknown one. A few giants must not set the average."""
    known = gaps[np.isfinite(gaps)]
    if not known.any():
        return np.zeros(len(gaps))
    usual = np.minimum(known, np.quantile(known[known > 0], 0.95)).mean()
    return np.asarray(np.nan_to_num(gaps / usual, nan=1))
