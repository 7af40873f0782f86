"""The parts into which a price is explained: each column, the location and the market date."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Literal

import numpy as np
import pandas as pd

from housesweep.arrays import Array
from housesweep.tables.schema import Schema


@dataclass(frozen=True)
class Factor:
    name: str
    kind: Literal["column", "location", "date"]
    columns: tuple[str, ...]


def factors_of(schema: Schema, sites: Iterable[str] = ()) -> list[Factor]:
    """Coordinates move together: one house's latitude with another's longitude is nowhere."""
    place = tuple(dict.fromkeys([*(schema.coordinates or ()), *sites]))
    factors = [Factor("Location", "location", place)] if place else []
    if schema.date:
        factors.append(Factor("Market date", "date", (schema.date,)))
    others = (c.name for c in schema.predictors if c.name not in (*place, schema.date))
    return factors + [Factor(name, "column", (name,)) for name in others]


def mixed(houses: pd.DataFrame, factors: list[Factor], donors: Array) -> pd.DataFrame:
    """Made-up houses: row i takes factor j from the house at position `donors[i, j]`."""
    return pd.DataFrame(
        {
            name: houses[name].array.take(donors[:, at])
            for at, factor in enumerate(factors)
            for name in factor.columns
        }
    )


def differs(houses: pd.DataFrame, house: pd.DataFrame, columns: tuple[str, ...]) -> Array:
    """Which houses are unlike the one house in any of the columns. Two blanks are alike."""
    unlike = np.zeros(len(houses), dtype=bool)
    for name in columns:
        value = house[name].iloc[0]
        unlike |= (houses[name].notna() if pd.isna(value) else houses[name] != value).to_numpy()
    return unlike
