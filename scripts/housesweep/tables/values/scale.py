"""Whether houses state a column in another unit than the sales did, as square feet for metres."""

import numpy as np
import pandas as pd

from housesweep.arrays import Floats
from housesweep.errors import UserError
from housesweep.tables.names import match_column
from housesweep.tables.schema import Schema
from housesweep.tables.values.units import SQUARE_FOOT

QUANTILES = (0.05, 0.25, 0.5, 0.75, 0.95)
# Square feet in a square metre and in an acre, square metres in an acre, and metric steps.
UNIT_FACTORS = np.array([1 / SQUARE_FOOT, 100, 1e3, 4_047, 1e4, 43_560, 1e6])
# Feet in a metre. A few mansions differ from the usual house by as much, but hundreds do not.
FEET, MANY_HOUSES = 3.28, 200
LEAST_HOUSES, ENOUGH_FOR_A_SPREAD, LEAST_SIZES = 3, 5, 20


def usual_sizes(values: Floats) -> list[float]:
    """Rounded quantiles of the sizes, zeros aside. Counts and codes have no scale to compare."""
    sizes = np.abs(values[np.abs(values) > 0])
    if len(np.unique(sizes)) < LEAST_SIZES:
        return []
    return [float(f"{size:.3g}") for size in np.quantile(sizes, QUANTILES)]


def scale_factor(values: Floats, usual: list[float], span: tuple[float, float]) -> float | None:
    """How many times the sales' size the values are, if no choice of houses explains that."""
    sizes = np.abs(values[np.abs(values) > 0])
    distinct = len(np.unique(sizes))
    if distinct < LEAST_HOUSES:
        return None
    least, low, middle, high, most = usual
    quartiles = np.quantile(sizes, QUANTILES[1:4])
    factor = float(quartiles[1] / middle)
    times = max(factor, 1 / factor)

    def beyond(bounds: tuple[float, float]) -> float:
        return float(np.mean(sizes > bounds[1] if factor > 1 else sizes < bounds[0]))

    if times >= 0.8 * FEET and beyond(span) > 0.5:
        return factor
    # A few huge lots stretch the span. Another unit shifts every house alike, by a known factor,
    # whereas houses chosen for their size, or from one district, have a spread of their own.
    spreads = np.log(quartiles[2] / quartiles[0]), np.log(high / low)
    luck = 1 / np.sqrt(distinct)
    factors = np.append(UNIT_FACTORS, [FEET] if distinct >= MANY_HOUSES else [])
    is_shifted = (
        distinct >= ENOUGH_FOR_A_SPREAD
        and beyond((least, most)) > 0.7
        and np.abs(np.log(times / factors)).min() < 0.15 + spreads[1] * luck
        and max(spreads) < (1.25 + 5 * luck) * min(spreads)
    )
    return factor if is_shifted else None


def check_scales(houses: pd.DataFrame, schema: Schema, trusted: list[str], source: str) -> None:
    for column in schema.columns:
        if column.usual and column.span and column.name in houses:
            factor = scale_factor(houses[column.name].to_numpy(), column.usual, column.span)
            if factor and match_column(column.name, trusted) is None:
                times, way = (factor, "larger") if factor > 1 else (1 / factor, "smaller")
                middle = column.usual[len(QUANTILES) // 2]
                raise UserError(
                    f"{source}: '{column.name}' is on another scale than in the sales. Its values "
                    f"are about {times:,.1f} times {way}, with a median of "
                    f"{factor * middle:,.6g} against {middle:,.6g}. Convert them to the sales' "
                    "unit. If they are right, list the column under `same_scale` (--same-scale)."
                )
