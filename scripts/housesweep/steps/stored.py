"""Reading what ingest and split wrote."""

import json

import pandas as pd

from housesweep.arrays import Floats
from housesweep.learning.folds import Folds
from housesweep.plan import paths
from housesweep.tables.schema import Schema


def read_schema() -> Schema:
    return Schema(**json.loads(paths.INGEST.read_bytes())["schema"])


def read_sales(columns: list[str] | None = None) -> pd.DataFrame:
    return pd.read_parquet(paths.SALES, columns=columns and list(dict.fromkeys(columns)))


def read_folds() -> Folds:
    return Folds(pd.read_parquet(paths.FOLDS))


def read_held_out() -> pd.DataFrame:
    """The `fold`, `sale`, `block` and true `price` of each row that the fits price."""
    target = read_schema().target
    return read_folds().priced(read_sales([target])[target])


def read_estimates(fit: str, column: str) -> Floats:
    """A leaderboard row's held-out prices, in the order of `read_held_out`."""
    return pd.read_parquet(paths.fit_file(fit), columns=[column])[column].to_numpy()
