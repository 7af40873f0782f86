"""A table of estimates beside sale prices, for a ratio study."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd

from housesweep.arrays import Floats
from housesweep.config.data import FileSettings
from housesweep.errors import UserError
from housesweep.tables.formats.read import read_table, require_columns
from housesweep.tables.schema import Column
from housesweep.tables.validity.screening import Screen, screen_prices
from housesweep.tables.values.conventions import Conventions
from housesweep.tables.values.convert import Converted, convert


@dataclass(frozen=True)
class Estimates:
    price: Floats
    estimate: Floats
    group: "pd.Series[str] | None"
    notes: list[str]


def read_estimates(
    path: Path, settings: FileSettings, estimate: str, price: str, by: str | None
) -> Estimates:
    wanted = [price, estimate, *([by] if by else [])]
    table = read_table(path, settings, wanted)
    price, estimate, *groups = require_columns(table, wanted)
    if price == estimate:
        raise UserError(f"--estimate and --price both name column '{price}'. Name two columns.")
    conventions = Conventions(table, settings)

    def amounts(name: str) -> Converted:
        return convert(Column(name=name, type="number", role="target"), name, conventions, False)

    prices, estimates = amounts(price), amounts(estimate).values.to_numpy()
    screen = Screen((table.filled_per_row() > 0) & ~table.broken)
    screen_prices(screen, table.columns[price], prices)
    left_out = {str(k): list(rows) for k, rows in screen.listing().groupby("reason")["row"]}
    left_out["wrong number of cells"] = list(np.flatnonzero(table.broken) + 1)
    left_out["no estimate above 0"] = list(np.flatnonzero(screen.in_use & ~(estimates > 0)) + 1)
    notes = [
        f"Left out, {reason}: {len(rows):,}, the first in row {rows[0]}."
        for reason, rows in left_out.items()
        if rows
    ]
    used = screen.in_use & (estimates > 0)
    if not used.any():
        problem = f"{table.source} has no row with numbers above 0 in '{estimate}' and '{price}'."
        raise UserError(" ".join([problem, *notes]))
    group = None
    for name in groups:
        column = Column(name=name, type="category", role="feature")
        group = convert(column, name, conventions, False).values[used].rename(name)
    return Estimates(prices.values.to_numpy()[used], estimates[used], group, table.notes + notes)
