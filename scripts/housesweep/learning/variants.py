"""A variant: one fold of the sales as one recipe made it, and its parquet file."""

import json
from collections.abc import Collection
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Self

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq

from housesweep.arrays import Array, Floats, Mask, Positions
from housesweep.config.schema import Recipe
from housesweep.errors import UserError
from housesweep.files import atomic
from housesweep.learning.cleaner import OWN_COLUMNS, Cleaner
from housesweep.learning.folds import MIN_TRAINING_SALES, Fold
from housesweep.learning.transformers import transformed
from housesweep.tables.schema import Schema

FORM_KEY, CLEANER_KEY = b"housesweep.variant", b"housesweep.cleaner"


@dataclass(frozen=True)
class Variant:
    """Training rows, then held-out rows. Held-out prices are not here, so no fit can see them."""

    table: pa.Table

    @classmethod
    def of(
        cls,
        fold: Fold,
        training: pd.DataFrame,
        prices: Floats,
        held_out: pd.DataFrame,
        cleaner: Cleaner | None = None,
        inliers: Mask | bool = True,
        native: Collection[str] = (),
    ) -> Self:
        """A study's variant carries its cleaner. Any other is fitted on the log price."""
        # Parquet would not keep the order of a transformer's categories, so they go as codes.
        levels = training.select_dtypes("category").dtypes.to_dict()
        training, held_out = (
            part.assign(
                **{str(n): kind.categories.get_indexer(part[n]) for n, kind in levels.items()}
            )
            for part in (training, held_out)
        )
        tables = [
            _table(training, fold.train, False, prices, True),
            _table(held_out, fold.held_out, True, np.nan, inliers),
        ]
        form = {
            "training_rows": len(training),
            "categories": {k: [v.categories.tolist(), v.ordered] for k, v in levels.items()},
            "log_target": cleaner is None or cleaner.log_target,
            "native_categories": [name in native for name in training],
        }
        metadata = {FORM_KEY: json.dumps(form, default=str)}
        if cleaner:
            metadata[CLEANER_KEY] = cleaner.model_dump_json()
        return cls(
            pa.concat_tables(tables, promote_options="permissive").replace_schema_metadata(metadata)
        )

    @classmethod
    def read(cls, path: Path) -> Self:
        return cls(pq.ParquetFile(path).read(use_threads=False))

    def write(self, path: Path) -> None:
        with atomic(path) as partial:
            pq.write_table(self.table, partial, use_dictionary=False, write_statistics=False)

    @property
    def cleaner(self) -> Cleaner:
        return Cleaner.model_validate_json(self.table.schema.metadata[CLEANER_KEY])

    @property
    def log_target(self) -> bool:
        return bool(self._form["log_target"])

    @property
    def native_categories(self) -> list[bool]:
        return list(self._form["native_categories"])

    @property
    def training(self) -> pd.DataFrame:
        return self._features(held_out=False)

    @property
    def held_out(self) -> pd.DataFrame:
        return self._features(held_out=True)

    @property
    def training_prices(self) -> Floats:
        return np.asarray(self._part(held_out=False)["_price"])

    @property
    def target(self) -> Floats:
        return np.log(self.training_prices) if self.log_target else self.training_prices

    @property
    def held_out_sales(self) -> Positions:
        return np.asarray(self._part(held_out=True)["_sale"])

    @property
    def held_out_inliers(self) -> Mask:
        return np.asarray(self._part(held_out=True)["_within_fences"])

    @property
    def _form(self) -> Any:
        return json.loads(self.table.schema.metadata[FORM_KEY])

    def _features(self, held_out: bool) -> pd.DataFrame:
        part = self._part(held_out).drop_columns(OWN_COLUMNS)
        features: pd.DataFrame = part.to_pandas(split_blocks=True, use_threads=False)
        for name, (levels, ordered) in self._form["categories"].items():
            features[name] = pd.Categorical.from_codes(features[name], levels, ordered)
        return features

    def _part(self, held_out: bool) -> pa.Table:
        rows = self._form["training_rows"]
        return self.table.slice(rows) if held_out else self.table.slice(0, rows)


def _table(features: pd.DataFrame, *own: Array | float) -> pa.Table:
    columns = {name: _stored(values) for name, values in features.items()}
    beside = (np.broadcast_to(values, len(features)).copy() for values in own)
    return pa.table(columns | dict(zip(OWN_COLUMNS, beside, strict=True)))


def _stored(values: pd.Series) -> Any:
    """A blank number stays NaN, which is read back without a copy."""
    return (
        values.to_numpy()
        if isinstance(values.dtype, np.dtype) and values.dtype != object
        else pa.array(values)
    )


def make_variant(
    sales: pd.DataFrame, schema: Schema, fold: Fold, recipe: Recipe, seed: int
) -> Variant:
    training, held_out = sales.iloc[fold.train], sales.iloc[fold.held_out]
    cleaner = Cleaner.fit(training, schema, recipe)
    prices = training[schema.target].to_numpy()
    kept = cleaner.within_fences(training)
    if kept.sum() < MIN_TRAINING_SALES:
        raise UserError(
            f"'outliers: iqr' leaves {kept.sum()} of {len(kept):,} training sales, because a "
            "sale goes if any one column is outside its fences. Use 'outliers: keep'."
        )
    known, unknown = cleaner.transform_training(training, prices, seed), cleaner.transform(held_out)
    codes = known.loc[kept, cleaner.native_categories].reset_index(drop=True)
    target = cleaner.to_target(prices[kept])
    known, unknown = transformed(known[kept], target, unknown, recipe, seed)
    # Codes that a transformer has changed, as by scaling them, are plain numbers.
    after = known.reset_index(drop=True)
    native = [str(name) for name in codes if name in after and codes[name].equals(after[name])]
    used, inliers = Fold(fold.train[kept], fold.held_out), cleaner.within_fences(held_out)
    return Variant.of(used, known, prices[kept], unknown, cleaner, inliers, native)
