"""Which sales each fold trains on, and which it holds out."""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Self

import numpy as np
import pandas as pd

from housesweep.arrays import Positions
from housesweep.errors import UserError
from housesweep.files import atomic

MIN_TRAINING_SALES = 5


@dataclass(frozen=True)
class Fold:
    """Positions in sales.parquet."""

    train: Positions
    held_out: Positions

    @classmethod
    def of_all(cls, sales: int) -> Self:
        """For the final fit, which holds nothing out."""
        return cls(np.arange(sales), np.arange(0))

    def with_share(self, share: float, seed: int) -> "Fold":
        """A random share of the training sales, which holds every smaller share."""
        count = round(share * len(self.train))
        if count < MIN_TRAINING_SALES:
            raise UserError(
                f"a train_share of {share:g} leaves {count} of {len(self.train):,} training sales, "
                f"and a fit needs {MIN_TRAINING_SALES}. Raise it."
            )
        drawn = np.random.default_rng(seed).permutation(len(self.train))
        return Fold(self.train[drawn < count], self.held_out)


@dataclass(frozen=True)
class Folds:
    """A row for each use of a sale: `fold` (from 1), `sale`, `held_out` and `block`.

    Sales in one block may err together, so the bootstrap keeps them together.
    """

    table: pd.DataFrame
    by_time: bool

    @classmethod
    def read(cls, path: Path) -> Self:
        table = pd.read_parquet(path)
        return cls(table, table.attrs.pop("by_time"))

    def write(self, path: Path) -> None:
        table = self.table.copy(deep=False)
        table.attrs["by_time"] = self.by_time
        with atomic(path) as partial:
            table.to_parquet(partial, index=False)

    def __iter__(self) -> Iterator[Fold]:
        for _, uses in self.table.groupby("fold"):
            sales, held_out = uses["sale"].to_numpy(np.int64), uses["held_out"].to_numpy()
            yield Fold(sales[~held_out], sales[held_out])

    @property
    def held_out(self) -> pd.DataFrame:
        """The rows that every fit prices, in the order in which it stores them."""
        return self.table[self.table["held_out"]].drop(columns="held_out").reset_index(drop=True)

    def priced(self, prices: pd.Series) -> pd.DataFrame:
        """The same rows, each with its true `price`."""
        held_out = self.held_out
        return held_out.assign(price=prices.to_numpy()[held_out["sale"]])
