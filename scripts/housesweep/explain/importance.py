"""What drives prices overall, measured on sales that the model did not learn from."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from housesweep.arrays import Array
from housesweep.explain.factors import Factor
from housesweep.explain.shapley import Estimate
from housesweep.explain.typical import shuffled_estimates

# Made-up houses that the importances may price in all.
BUDGET = 16_000
FEWEST_HOUSES, MOST_HOUSES = 100, 1000
CURVE_HOUSES, CURVE_POINTS = 60, 12
CURVE_ENDS = (0.02, 0.98)
NORMAL_95 = 1.96


@dataclass(frozen=True)
class Importance:
    """The rise in MAE when a factor is shuffled between houses, with its 95% interval."""

    name: str
    kind: str
    rise: float
    low: float
    high: float


@dataclass(frozen=True)
class Curve:
    """The mean estimate of the same houses when all are given each value of one column."""

    name: str
    is_category: bool
    values: list[float] | list[str]
    prices: list[float]


def sample_houses(held_out: pd.DataFrame, factors: list[Factor], seed: int) -> pd.DataFrame:
    count = min(max(BUDGET // len(factors), FEWEST_HOUSES), MOST_HOUSES, len(held_out))
    return held_out.sample(count, random_state=seed)


def importances(
    estimate: Estimate, houses: pd.DataFrame, prices: Array, factors: list[Factor]
) -> list[Importance]:
    """`houses` are in random order, so each borrows from the one before it."""
    count = len(houses)
    errors = np.abs(shuffled_estimates(estimate, houses, factors) - prices)
    found = []
    for factor, rises in zip(factors, errors[1:] - errors[0], strict=True):
        rise, margin = rises.mean(), NORMAL_95 * rises.std(ddof=1) / np.sqrt(count)
        found.append(Importance(factor.name, factor.kind, rise, rise - margin, rise + margin))
    return sorted(found, key=lambda importance: -importance.rise)


def price_curve(estimate: Estimate, houses: pd.DataFrame, column: pd.Series) -> Curve:
    """Over the usual values of `column`, which holds those of the training sales."""
    is_category = column.dtype.kind != "f"
    if is_category:
        values = column.value_counts().index[:CURVE_POINTS].tolist()
    else:
        marks = np.linspace(*CURVE_ENDS, CURVE_POINTS)
        values = np.unique(np.nanquantile(column, marks, method="nearest")).tolist()
    houses = houses[:CURVE_HOUSES]
    given = pd.concat(houses.assign(**{str(column.name): value}) for value in values)
    prices = estimate(given.reset_index(drop=True)).reshape(len(values), -1).mean(axis=1)
    return Curve(str(column.name), is_category, values, prices.tolist())
