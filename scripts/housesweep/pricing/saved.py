"""What model.zip holds, and how a damaged or newer file is told from a good one."""

import json
import zipfile
from pathlib import Path
from typing import Annotated, Self

import numpy as np
import pandas as pd
from pydantic import Field

from housesweep import __version__
from housesweep.arrays import evenly
from housesweep.errors import UserError
from housesweep.pricing.blend_pricer import Blend
from housesweep.pricing.equity import Equity
from housesweep.pricing.features.inputs import columns_read
from housesweep.pricing.intervals import Intervals
from housesweep.pricing.migrations import VERSION, migrated
from housesweep.pricing.prior import RollTerms
from housesweep.pricing.sold import Sold
from housesweep.pricing.state import MANIFEST, State, read_parquet, read_state
from housesweep.pricing.study_pricer import StudyModel
from housesweep.tables.schema import Column, Schema

FORMAT = "housesweep model"
CHECKED_SALES = 5
# In log price: above the rounding of another processor, below any real change.
TOLERANCE = 2e-3

Pricer = Annotated[Blend | StudyModel, Field(discriminator="kind")]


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
    pricer: Pricer
    sold: Sold | None = None
    without_own_sales: list[Pricer] = []
    """If any, the pricer as fitted without each part of the sold parcels: see `Sold.parts`."""
    typical_error: float | None = None
    """The held-out mean absolute error, at the price level of the last sale."""
    notices: list[str] = []
    shrinkage: float = 1
    """How many times smaller the residuals of its own sales are than held-out ones."""
    equity: Equity | None = None
    roll: RollTerms | None = None

    @classmethod
    def of(
        cls,
        pricer: Pricer,
        intervals: Intervals,
        sales: pd.DataFrame,
        schema: Schema,
        description: str,
    ) -> Self:
        kept = {schema.target, *columns_read(schema)}
        sales = sales[[name for name in sales.columns if name in kept]]
        checked = sales.iloc[evenly(len(sales), CHECKED_SALES)]
        columns = [_as_in(sales, column) for column in schema.columns]
        return cls(
            description=description,
            table=schema.model_copy(update={"columns": columns}),
            # Whole units for ordinary prices, and as many digits for prices in millions.
            decimals=max(0, 4 - int(np.floor(np.log10(sales[schema.target].median())))),
            sales=sales.to_parquet(index=False, compression="zstd"),
            checked_sales=checked.to_parquet(index=False),
            checked_logs=pricer.appraise(checked).logs.tolist(),
            intervals=intervals,
            pricer=pricer,
            sold=Sold.fit(sales, schema),
        )

    @classmethod
    def load(cls, path: Path) -> Self:
        if not path.is_file():
            raise UserError(f"there is no model file '{path}'. A run saves results/model.zip.")
        try:
            _check_version(path)
            saved = cls.model_validate(migrated(read_state(path)))
            logs = saved.pricer.appraise(read_parquet(saved.checked_sales)).logs
        except (UserError, PermissionError, MemoryError, ImportError):
            raise
        except Exception as error:  # Each library has errors of its own for a damaged entry.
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


def _as_in(sales: pd.DataFrame, column: Column) -> Column:
    """How to read the column, with no value of an ignored column or of a row set aside."""
    if column.role == "ignored":
        return Column(name=column.name, type=column.type, role=column.role)
    cells = sales.get(column.name, pd.Series()).dropna()
    sizes = np.abs(cells[cells != 0].to_numpy()) if column.span else np.zeros(0)
    return column.model_copy(
        update={
            "reason": "",
            "levels": sorted(cells.unique()) if column.levels else [],
            "span": (float(np.min(sizes)), float(np.max(sizes))) if len(sizes) else None,
        }
    )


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
