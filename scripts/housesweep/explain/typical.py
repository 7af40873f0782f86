"""The typical house, from which a price is built up, and how far each factor moves prices."""

import numpy as np
import pandas as pd

from housesweep.arrays import Floats, evenly
from housesweep.explain.factors import Factor, mixed
from housesweep.explain.shapley import Estimate

STARTS = 8
TRIED_PLACES = 400
SHUFFLED_SALES = 100
MOST_LEVELS = 60


def typical_house(sales: pd.DataFrame) -> pd.DataFrame:
    """One row: each column's median or commonest value in all the sales; blank if most are."""
    return pd.DataFrame({name: _typical(cells) for name, cells in sales.items()})


def _typical(cells: pd.Series) -> pd.Series:
    known = cells.dropna()
    if len(known) < len(cells) / 2:
        one = cells[cells.isna()]
    elif cells.dtype.kind in "fM":
        one = known.iloc[np.argpartition(known.to_numpy(), len(known) // 2)[[len(known) // 2]]]
    else:
        counts = known.value_counts(sort=False)
        one = pd.Series([counts.index[counts == counts.max()].min()], dtype=cells.dtype)
    return one.iloc[:1].reset_index(drop=True)


def typical_starts(
    estimate: Estimate, typical: pd.DataFrame, sales: pd.DataFrame, factors: list[Factor]
) -> pd.DataFrame:
    """The typical house in places from cheap to dear, since no one place is typical."""
    tried = sales.iloc[evenly(len(sales), TRIED_PLACES)]
    moves = np.array([factor.kind == "location" for factor in factors])
    donors = np.outer(np.arange(1, len(tried) + 1), moves)
    placed = mixed(pd.concat([typical, tried]), factors, donors)
    ranks = ((np.arange(STARTS) + 0.5) * len(placed) / STARTS).astype(int)
    return placed.take(np.argsort(estimate(placed), kind="stable")[ranks])


def usual_effects(
    estimate: Estimate, sales: pd.DataFrame, factors: list[Factor]
) -> dict[Factor, float]:
    """By how much the log price typically moves when a house takes a factor from another."""
    houses = sales.sample(min(len(sales), SHUFFLED_SALES), random_state=0)
    logs = np.log(shuffled_estimates(estimate, houses, factors))
    return dict(zip(factors, np.sqrt(((logs[1:] - logs[0]) ** 2).mean(axis=1)), strict=True))


def level_effects(
    estimate: Estimate, starts: pd.DataFrame, sales: pd.DataFrame, factors: list[Factor]
) -> dict[str, pd.Series]:
    """The typical house's log price with each level of a category: grade B is nearer A than D."""
    levels = {
        factor.name: sales[factor.name].value_counts().index[:MOST_LEVELS]
        for factor in factors
        if factor.kind == "column" and sales[factor.name].dtype.kind not in "fM"
    }
    if not levels:
        return {}
    tried = [
        starts.iloc[[len(starts) // 2] * len(known)].assign(**{name: known})
        for name, known in levels.items()
    ]
    logs = np.log(estimate(pd.concat(tried, ignore_index=True)))
    parts = np.split(logs, np.cumsum([len(known) for known in levels.values()])[:-1])
    return {name: pd.Series(part, levels[name]) for name, part in zip(levels, parts, strict=True)}


def shuffled_estimates(estimate: Estimate, houses: pd.DataFrame, factors: list[Factor]) -> Floats:
    """A row for the houses as they are, then one for each factor taken from the house before."""
    count = len(houses)
    donors = np.tile(np.arange(count)[:, None], (len(factors) + 1, 1, len(factors)))
    for at in range(len(factors)):
        donors[at + 1, :, at] = np.roll(np.arange(count), 1)
    return np.asarray(estimate(mixed(houses, factors, np.concatenate(donors))).reshape(-1, count))
