"""Which parcels are among a model's sales."""

from typing import Self

import numpy as np
import pandas as pd

from housesweep.arrays import Array, as_numbers
from housesweep.pricing.features.parcels import Ids, is_counter
from housesweep.tables.schema import Schema


class Sold(Ids):
    numbers: list[str] = []
    sums: Array | None = None
    """Where the id only counts rows, a house must also have its sale's sum of `numbers`."""

    @classmethod
    def fit(cls, sales: pd.DataFrame, schema: Schema) -> Self | None:
        if schema.id is None or sales[schema.id].isna().all():
            return None
        sold, ranks = cls.rank(sales[schema.id])
        if is_counter(sold, ranks):
            sold.numbers = [column.name for column in schema.predictors if column.type == "number"]
            sold.sums = np.zeros(len(sold.keys))
            sold.sums[ranks[ranks >= 0]] = sold._summed(sales)[ranks >= 0]
        return sold

    def includes(self, houses: pd.DataFrame) -> Array:
        ranks = self.find(houses[self.column])
        if self.sums is None:
            return ranks >= 0
        return np.asarray((ranks >= 0) & np.isclose(self.sums[ranks], self._summed(houses), 1e-9))

    def parts(self, houses: pd.DataFrame, count: int) -> Array:
        """-1 for an unsold parcel. Neighbours in number are in different parts."""
        ranks = self.find(houses[self.column])
        return np.where(ranks < 0, -1, ranks % count)

    def _summed(self, houses: pd.DataFrame) -> Array:
        columns = (np.nan_to_num(as_numbers(houses[name])) for name in self.numbers)
        return sum(columns, np.zeros(len(houses)))
