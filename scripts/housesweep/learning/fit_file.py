"""A fit job's artifact: held-out prices, what was measured on each fold, and the specification."""

import json
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Self

import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq

from housesweep.arrays import Floats, Positions
from housesweep.files import atomic

METADATA_KEY = b"housesweep.fit"


@dataclass(frozen=True)
class FoldFit:
    """By price column: a job that serves several tree counts has one for each."""

    sales: Positions
    prices: dict[str, Floats]
    # fit_seconds, predict_seconds, train_rmsle, train_r2_log and clipped.
    measures: dict[str, dict[str, float]]

    def only(self, columns: list[str]) -> "FoldFit":
        prices = {column: self.prices[column] for column in columns}
        return FoldFit(self.sales, prices, {column: self.measures[column] for column in columns})


@dataclass(frozen=True)
class FitFile:
    spec: dict[str, Any]
    # `fold`, `sale` and the price columns, in the order of Folds.held_out.
    prices: pd.DataFrame
    # For each price column, the measures of each fold.
    measures: dict[str, list[dict[str, float]]]

    @classmethod
    def of_folds(cls, spec: dict[str, Any], folds: Sequence[FoldFit]) -> Self:
        prices = pd.concat(
            pd.DataFrame({"fold": number, "sale": fold.sales, **fold.prices})
            for number, fold in enumerate(folds, 1)
        )
        measures = {column: [fold.measures[column] for fold in folds] for column in folds[0].prices}
        return cls(spec, prices.reset_index(drop=True), measures)

    @classmethod
    def read(cls, path: Path) -> Self:
        table = pq.ParquetFile(path).read(use_threads=False)
        stored = json.loads(table.schema.metadata[METADATA_KEY])
        prices = pd.DataFrame({name: table[name].to_numpy() for name in table.column_names})
        return cls(stored["spec"], prices, stored["measures"])

    def write(self, path: Path) -> None:
        stored = json.dumps({"spec": self.spec, "measures": self.measures})
        columns = {name: values.to_numpy() for name, values in self.prices.items()}
        with atomic(path) as partial:
            pq.write_table(pa.table(columns, metadata={METADATA_KEY: stored}), partial)
