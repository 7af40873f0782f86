"""The market sales of a table that has an estimate for each row to judge its price by."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from housesweep.arrays import Floats, Mask
from housesweep.config.data import Data
from housesweep.errors import UserError
from housesweep.tables.inference.columns import named_columns, schema_of, type_columns
from housesweep.tables.inference.proposals import marked_sales, with_roles
from housesweep.tables.records import Records
from housesweep.tables.schema import Column
from housesweep.tables.validity.rules import screen_unusable, validate
from housesweep.tables.validity.sales import Sales
from housesweep.tables.values.convert import Converted

# No column has this name, since names are tidied of line breaks.
ESTIMATE = "\nestimate"


@dataclass
class MarketSales:
    """A value for each row of `table`. Those in `used` are the sales."""

    table: Records
    data: Data
    prices: Floats
    dates: pd.Series | None
    used: Mask
    notes: list[str]

    def leave_out(self, rows: Mask, reason: str) -> None:
        if len(found := np.flatnonzero(rows & self.used)):
            self.notes.append(_left_out(self.table, reason, found))
            self.used = self.used & ~rows

    def require_some(self, what: str) -> None:
        if not self.used.any():
            raise UserError(" ".join([f"{self.table.source} has no {what}.", *self.notes]))


def market_sales(table: Records, given: Data, estimates: Floats, needs_dates: bool) -> MarketSales:
    notes = list(table.notes)
    data = _with_proposals(table, given, notes)
    columns = _typed(table, data, exact_dates=needs_dates or given.date is not None)
    sales = Sales(table, columns, schema_of(columns, data))
    screen, decisions = screen_unusable(sales, data, notes, needs_dates)
    judge = Column(name=ESTIMATE, type="number", role="prior")
    columns[ESTIMATE] = Converted(judge, pd.Series(estimates), np.zeros(len(table), dtype=bool))
    validate(screen, sales, data, decisions, notes, ESTIMATE)
    for reason, rows in screen.listing().groupby("reason"):
        notes.append(_left_out(table, str(reason), rows.index.to_numpy()))
    dates = columns[data.date].values if data.date else None
    return MarketSales(table, data, sales.prices, dates, screen.in_use, notes)


def _left_out(table: Records, reason: str, rows: np.ndarray) -> str:
    return f"Left out, {reason}: {len(rows):,}, the first in {table.origins.place(rows[0])}."


def _with_proposals(table: Records, given: Data, notes: list[str]) -> Data:
    data = with_roles(table, given)
    if data.validate_sales:
        rules = marked_sales(table, data, np.zeros(len(table), dtype=bool))
        notes += [
            f"'{name}' marks sales that are not market sales: {', '.join(rule.exclude)}."
            for name, rule in rules.items()
        ]
        data = data.model_copy(update={"keep": data.keep | rules})
    # Prices are judged by the estimate alone: other columns of such a table derive from the price.
    unplaced = data.model_copy(update=dict.fromkeys(("latitude", "longitude", "x", "y")))
    others = [name for name in table.columns if name not in named_columns(unplaced)]
    return unplaced.model_copy(update={"ignore": others})


def _typed(table: Records, data: Data, exact_dates: bool) -> dict[str, Converted]:
    try:
        return type_columns(table, data)
    except UserError:
        if exact_dates or not data.date or data.day_first is not None:
            raise
        # The rules ask which dates are equal and in which year they are, so either order will do.
        return type_columns(table, data.model_copy(update={"day_first": False}))
