"""The parts into which a price is explained: each column, the location and the market date."""

from dataclasses import dataclass
from typing import Literal

import pandas as pd

from housesweep.arrays import Array
from housesweep.explain.kinds import KIND_NAME
from housesweep.pricing.model import Model
from housesweep.stats.places import place_columns
from housesweep.tables.names import hints

LOCATION, MARKET_DATE = "Location", "Market date"


@dataclass(frozen=True)
class Factor:
    name: str
    kind: Literal["column", "location", "date", "history"]
    columns: tuple[str, ...]


# What a house's own earlier sales show of it, beyond its columns.
OWN_SALE = Factor("Its own sale", "history", ())


def factors_of(model: Model) -> list[Factor]:
    """Place columns move together: one house's street with another's postcode is nowhere."""
    schema = model.schema
    # Where each district has one kind of home, the kind still deserves a line of its own.
    areas = [name for name in place_columns(model.sales, schema) if not hints(KIND_NAME, name)]
    place = tuple(dict.fromkeys([*model.place_columns, *areas]))
    if place and schema.id and schema.id not in place:
        # By its id, a made-up house's own sales can be left out.
        place += (schema.id,)
    factors = [Factor(LOCATION, "location", place)] if place else []
    if schema.date:
        factors.append(Factor(MARKET_DATE, "date", (schema.date,)))
    others = (name for name in model.columns if name not in (*place, schema.date))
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
