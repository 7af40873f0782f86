"""A table of estimates beside sale prices, for a ratio study."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

import numpy as np
import pandas as pd

from housesweep.arrays import Floats
from housesweep.config.data import Data
from housesweep.errors import UserError
from housesweep.tables.formats.read import require_columns
from housesweep.tables.market_sales import MarketSales, market_sales
from housesweep.tables.records import Records, conventions_by_column
from housesweep.tables.schema import Column
from housesweep.tables.sources import read_roll, read_sales
from housesweep.tables.values.convert import convert


@dataclass(frozen=True)
class Estimates:
    price: Floats
    values: dict[str, Floats]
    groups: list[pd.Series]
    dates: pd.Series | None
    # Each estimate over the prior value: of the sold parcels, and of the unsold ones.
    changes: dict[str, tuple[Floats, Floats]]
    notes: list[str]


def read_estimates(
    given: Data, estimates: Sequence[str], by: Sequence[str], needs_dates: bool = False
) -> Estimates:
    """The valid sales of `given`, whose target is the price, that have every estimate."""
    table, data = read_sales(given)
    (price,) = require_columns(table, [data.target])
    estimates, by = (list(dict.fromkeys(require_columns(table, [*n]))) for n in (estimates, by))
    if price in estimates:
        raise UserError(f"--estimate and --price both name column '{price}'. Name two columns.")
    values = {name: _column(table, name, "number", data).to_numpy() for name in estimates}
    first = estimates[0]
    data = data.model_copy(update={"prior": first})
    try:
        sales = market_sales(table, data, values[first], needs_dates)
    except UserError as error:
        message = str(error).replace("`prior`", "--estimate").replace("`target`", "--price")
        raise UserError(message) from None
    if needs_dates and sales.dates is None:
        raise UserError(f"{table.source} has no plain date of sale. Name its column with --date.")
    for name in estimates:
        sales.leave_out(~(values[name] > 0), f"no {name if estimates[1:] else 'estimate'} above 0")
    sales.require_some(f"row with numbers above 0 in '{', '.join(estimates)}' and '{price}'")
    used = sales.used
    return Estimates(
        price=sales.prices[used],
        values={name: column[used] for name, column in values.items()},
        groups=[_column(table, name, "category", data)[used] for name in by],
        dates=None if sales.dates is None else sales.dates[used],
        changes=_changes(sales, estimates, given.prior) if given.prior else {},
        notes=sales.notes,
    )


def _column(
    table: Records, name: str, kind: Literal["number", "category"], data: Data
) -> pd.Series:
    column = Column(name=name, type=kind, role="target" if kind == "number" else "feature")
    return convert(column, name, conventions_by_column(table, data)[name], False).values.rename(
        name
    )


def _changes(
    sales: MarketSales, estimates: Sequence[str], prior: str
) -> dict[str, tuple[Floats, Floats]]:
    data, parcels, sold, unsold = sales.data, sales.table, sales.used, ~(sales.prices > 0)
    if data.parcels and data.id:
        parcels, ids = Records.of(read_roll(data)), sales.table.columns[data.id].series()
        (key,) = require_columns(parcels, [data.parcels_id or data.id])
        sold = parcels.columns[key].series().isin(ids[sales.used]).to_numpy()
        unsold = ~sold
    prior, *estimates = require_columns(parcels, [prior, *estimates])
    before = _column(parcels, prior, "number", data).to_numpy()
    changes = {}
    for name in (name for name in estimates if name != prior):
        after = _column(parcels, name, "number", data).to_numpy()
        known = (before > 0) & (after > 0)
        change = np.divide(after, before, where=known, out=np.zeros(len(known)))
        changes[name] = change[known & sold], change[known & unsold]
    return changes
