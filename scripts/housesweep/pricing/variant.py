"""One split's features as a parquet file: a row group of training sales, then a held-out one."""

from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq

from housesweep.arrays import Array
from housesweep.files import atomic
from housesweep.learning.folds import Fold
from housesweep.pricing.features.kriging import Neighbours
from housesweep.pricing.features.preparer import Features, Preparer
from housesweep.tables.schema import Schema

TRAINING, HELD_OUT = 0, 1


def prepare_split(
    sales: pd.DataFrame, schema: Schema, fold: Fold, seed: int, path: Path
) -> Preparer:
    """Write the variant, which holds no held-out price, and return the recipe as learned."""
    training = sales.iloc[fold.train]
    preparer, features = Preparer.learn(training, schema, seed)
    tables = [_table(features, fold.train, training[schema.target].to_numpy(np.float64))]
    if len(fold.held_out):
        features = preparer.transform(sales.iloc[fold.held_out].drop(columns=schema.target))
        tables.append(_table(features, fold.held_out, np.full(len(fold.held_out), np.nan)))
    options = {"use_dictionary": False, "write_statistics": False}
    with atomic(path) as partial, pq.ParquetWriter(partial, tables[0].schema, **options) as writer:
        for table in tables:
            writer.write_table(table, row_group_size=len(table))
    return preparer


def read_variant(path: Path, part: int) -> tuple[Features, Array, Array]:
    """The features of one part, its positions among the sales, and its prices."""
    file = pq.ParquetFile(path)
    blocks: dict[str, list[str]] = {}
    for name in file.schema_arrow.names:
        blocks.setdefault(name.partition(".")[0], []).append(name)

    def read(block: str) -> Array:
        table = file.read_row_group(part, blocks.pop(block), use_threads=False)
        values = np.array([column.to_numpy() for column in table.columns]).T
        return values if "." in table.column_names[0] else values[:, 0]

    sales, prices = read("sale"), read("price")
    neighbours = Neighbours(read("neighbour"), read("weight"))
    return Features(neighbours=neighbours, **{b: read(b) for b in list(blocks)}), sales, prices


def _table(features: Features, sales: Array, prices: Array) -> pa.Table:
    near = features.neighbours
    blocks = {name: block for name, block in vars(features).items() if block is not near}
    columns = {"sale": sales, "price": prices}
    for name, block in (blocks | {"neighbour": near.rows, "weight": near.weights}).items():
        if block.ndim == 1:
            columns[name] = block
        else:
            columns |= {f"{name}.{at}": column for at, column in enumerate(block.T)}
    return pa.table(columns)
