"""What model.zip holds, and how a damaged or newer file is told from a good one."""

import io
import json
import zipfile
import zlib
from pathlib import Path
from typing import Self

import numpy as np
import pandas as pd
import pyarrow.parquet as pq
from pydantic import Field

from housesweep import __version__
from housesweep.arrays import evenly
from housesweep.errors import UserError
from housesweep.pricing.intervals import Intervals
from housesweep.pricing.migrations import VERSION, migrated
from housesweep.pricing.pricers import Blend, StudyModel
from housesweep.pricing.state import MANIFEST, State, read_state
from housesweep.tables.schema import Schema

FORMAT = "housesweep model"
CHECKED_SALES = 5
# In log price: above the rounding of another processor, below any real change.
TOLERANCE = 2e-3
DAMAGE = (
    zipfile.BadZipFile,
    zlib.error,
    EOFError,
    LookupError,
    ValueError,
    TypeError,
    RuntimeError,
)


class Saved(State):
    format: str = FORMAT
    version: int = VERSION
    written_by: str = __version__
    description: str
    table: Schema
    decimals: int
    sales: bytes
    """The training sales as parquet: the id, the price and the columns that the model reads."""
    checked_sales: bytes
    checked_logs: list[float]
    intervals: Intervals
    pricer: Blend | StudyModel = Field(discriminator="kind")

    @classmethod
    def of(
        cls,
        pricer: Blend | StudyModel,
        intervals: Intervals,
        sales: pd.DataFrame,
        schema: Schema,
        description: str,
    ) -> Self:
        kept = {schema.id, schema.target, *(column.name for column in schema.predictors)}
        sales = sales[[name for name in sales.columns if name in kept]]
        checked = sales.iloc[evenly(len(sales), CHECKED_SALES)]
        return cls(
            description=description,
            table=schema,
            # Whole units for ordinary prices, and as many digits for prices in millions.
            decimals=max(0, 4 - int(np.floor(np.log10(sales[schema.target].median())))),
            sales=sales.to_parquet(index=False, compression="zstd"),
            checked_sales=checked.to_parquet(index=False),
            checked_logs=pricer.appraise(checked).logs.tolist(),
            intervals=intervals,
            pricer=pricer,
        )

    @classmethod
    def load(cls, path: Path) -> Self:
        if not path.is_file():
            raise UserError(f"there is no model file '{path}'. A run saves results/model.zip.")
        try:
            _check_version(path)
            saved = cls.model_validate(migrated(read_state(path)))
            logs = saved.pricer.appraise(read_parquet(saved.checked_sales)).logs
        except (*DAMAGE, OSError) as error:
            if isinstance(error, PermissionError):
                raise
            raise UserError(
                f"'{path}' is damaged, or is not a housesweep model. Copy it again, or run the "
                "workflow to save a new one."
            ) from error
        if not np.allclose(logs, saved.checked_logs, rtol=0, atol=TOLERANCE):
            raise UserError(
                f"'{path}' no longer gives the prices that it gave when it was saved, so it is "
                f"damaged or a library has changed. Use housesweep {saved.written_by}, or run the "
                "workflow to save a new one."
            )
        return saved


def read_parquet(content: bytes) -> pd.DataFrame:
    table: pd.DataFrame = pq.ParquetFile(io.BytesIO(content)).read().to_pandas()
    return table


def _check_version(path: Path) -> None:
    with zipfile.ZipFile(path) as archive:
        manifest = json.loads(archive.read(MANIFEST))
    if manifest["format"] != FORMAT:
        raise ValueError("another kind of file")
    if manifest["version"] > VERSION:
        raise UserError(
            f"'{path}' was saved in a newer format ({manifest['version']}) than housesweep "
            f"{__version__} reads ({VERSION}). Upgrade housesweep to use it."
        )
