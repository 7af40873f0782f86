"""What an address says: columns to learn from, and a position along the street."""

from typing import Self

import numpy as np
import pandas as pd

from housesweep.arrays import Array
from housesweep.pricing.state import State
from housesweep.tables.values.addresses import Layout, joined

# Positions on different streets are at least this far apart.
STREET_LENGTH = 1e7
LEAST_FILLED = 10


class Streets(State):
    """One unit of position is the usual step from one sold building to the next."""

    columns: list[str]
    layout: Layout
    parts: list[str] = []
    step: float = 1

    @classmethod
    def fit_transform(
        cls, sales: pd.DataFrame, columns: list[str]
    ) -> tuple[Self | None, pd.DataFrame]:
        texts = joined(sales[columns])
        streets = cls(columns=columns, layout=Layout.fit(texts))
        split = streets.layout.split(texts)
        if split["street"].dropna().duplicated().sum() < LEAST_FILLED:
            return None, sales
        useful = (split.count() >= LEAST_FILLED) & (split.nunique() > 1)
        streets.parts = [
            part for part in split.columns if useful[part] or part in ("street", "number")
        ]
        buildings = split[["street", "number"]].dropna().drop_duplicates().sort_values("number")
        steps = buildings.groupby("street")["number"].diff().dropna()
        streets.step = float(steps.median()) if len(steps) else 1.0
        return streets, streets._beside(sales, split)

    def name(self, part: str) -> str:
        return f"{' '.join(self.columns)} ({part})"

    def transform(self, houses: pd.DataFrame) -> pd.DataFrame:
        """The houses, with a column for each part of the address."""
        if self.name("street") in houses:
            return houses
        return self._beside(houses, self.layout.split(joined(houses.reindex(columns=self.columns))))

    def positions(self, houses: pd.DataFrame, street_codes: Array) -> Array:
        """NaN where the street is unknown or the number missing."""
        numbers = houses[self.name("number")].to_numpy(np.float64)
        return np.asarray(street_codes * STREET_LENGTH + numbers / self.step)

    def _beside(self, houses: pd.DataFrame, split: pd.DataFrame) -> pd.DataFrame:
        return houses.assign(**{self.name(part): split[part].array for part in self.parts})
