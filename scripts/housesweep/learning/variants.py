"""One fold of the sales, cleaned by one recipe, and its parquet file."""

from dataclasses import dataclass
from pathlib import Path
from typing import Self

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
from numpy.typing import NDArray

from housesweep.arrays import Floats, Positions
from housesweep.config.schema import Recipe
from housesweep.errors import UserError
from housesweep.files import atomic
from housesweep.learning.cleaner import Cleaner
from housesweep.learning.folds import MIN_TRAINING_SALES, Fold
from housesweep.tables.schema import Schema

CLEANER_KEY = b"housesweep.cleaner"
OWN_COLUMNS = ["_sale", "_held_out", "_price", "_within_fences"]


@dataclass(frozen=True)
class Variant:
    """Training rows, then held-out rows. Held-out prices are not here, so no fit can see them."""

    cleaner: Cleaner
    table: pa.Table

    @classmethod
    def read(cls, path: Path) -> Self:
        table = pq.ParquetFile(path).read(use_threads=False)
        return cls(Cleaner.model_validate_json(table.schema.metadata[CLEANER_KEY]), table)

    def write(self, path: Path) -> None:
        table = self.table.replace_schema_metadata({CLEANER_KEY: self.cleaner.model_dump_json()})
        with atomic(path) as partial:
            pq.write_table(table, partial)

    @property
    def training_prices(self) -> Floats:
        prices: Floats = self.table["_price"].to_numpy()[~self.table["_held_out"].to_numpy()]
        return prices

    @property
    def held_out_sales(self) -> Positions:
        sales: Positions = self.table["_sale"].to_numpy()[self.table["_held_out"].to_numpy()]
        return sales

    @property
    def held_out_inliers(self) -> NDArray[np.bool_]:
        inside = self.table["_within_fences"].to_numpy()
        return np.asarray(inside[self.table["_held_out"].to_numpy()])

    def matrices(self, dtype: type[np.floating]) -> tuple[Floats, Floats]:
        """Training and held-out features, without names, which some libraries restrict."""
        columns = self.table.drop_columns(OWN_COLUMNS).columns
        training = len(self.training_prices)
        # Trees scan one column at a time, which is faster in column order.
        train = np.empty((training, len(columns)), dtype, order="F")
        held_out = np.empty((len(self.table) - training, len(columns)), dtype, order="F")
        for position, column in enumerate(columns):
            train[:, position], held_out[:, position] = np.split(column.to_numpy(), [training])
        return train, held_out


def make_variant(
    sales: pd.DataFrame, schema: Schema, fold: Fold, recipe: Recipe, seed: int
) -> Variant:
    training, held_out = sales.iloc[fold.train], sales.iloc[fold.held_out]
    cleaner = Cleaner.learn(training, schema, recipe)
    prices = training[schema.target].to_numpy()
    kept = cleaner.within_fences(training)
    if kept.sum() < MIN_TRAINING_SALES:
        raise UserError(
            f"'outliers: iqr' leaves {kept.sum()} of {len(kept):,} training sales, because a "
            "sale goes if any one column is outside its fences. Use 'outliers: keep'."
        )
    parts = [
        cleaner.training_features(training, prices, seed).assign(
            _sale=fold.train, _held_out=False, _price=prices, _within_fences=True
        )[kept],
        cleaner.features(held_out).assign(
            _sale=fold.held_out,
            _held_out=True,
            _price=np.nan,
            _within_fences=cleaner.within_fences(held_out),
        ),
    ]
    columns = {name: np.concatenate([part[name].to_numpy() for part in parts]) for name in parts[0]}
    return Variant(cleaner, pa.table(columns))
