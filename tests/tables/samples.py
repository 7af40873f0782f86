"""Small tables, and short ways to read them."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
import pandas as pd

from housesweep.config.data import Data
from housesweep.tables.formats.cells import RawTable, from_frame
from housesweep.tables.ingest import Ingested, ingest, ingest_table
from housesweep.tables.schema import Column

AMES = Path(__file__).resolve().parents[2] / "data" / "ames"


def sales(count: int = 80, seed: int = 0) -> pd.DataFrame:
    random = np.random.default_rng(seed)
    area = random.integers(700, 3_500, count)
    town = random.choice(["Süd", "Nord", 'C (all), "x"'], count)
    worth = 150 * area * np.where(town == "Nord", 1.3, 1) * random.lognormal(0, 0.15, count)
    return pd.DataFrame(
        {
            "parcel": [f"{7 * n + 3:08d}" for n in random.permutation(count)],
            "sold": pd.Timestamp("2020-01-01")
            + pd.to_timedelta(random.integers(0, 900, count), "D"),
            "town": town,
            "area": area,
            "baths": random.choice([1, 1.5, 2.25, 3], count),
            "price": worth.round(-2).astype(int),
        }
    )


def ames() -> pd.DataFrame:
    return pd.read_csv(AMES / "train.csv", keep_default_na=False, na_values=["NA"])


def from_file(path: Path, **settings: object) -> Ingested:
    roles = {"target": "price", "id": "parcel", "date": "sold"}
    return ingest(Data.model_validate({"path": str(path)} | roles | settings))


def from_table(frame: pd.DataFrame, **settings: object) -> Ingested:
    data = Data.model_validate({"path": "sales", "target": "price"} | settings)
    return ingest_table(from_frame(frame), data)


def raw(**columns: Sequence[str]) -> RawTable:
    return from_frame(pd.DataFrame(columns, dtype="str"))


def column(ingested: Ingested, name: str) -> Column:
    return next(column for column in ingested.schema.columns if column.name == name)


def reasons(ingested: Ingested) -> dict[int, str]:
    return dict(zip(ingested.set_aside["row"], ingested.set_aside["reason"], strict=True))
