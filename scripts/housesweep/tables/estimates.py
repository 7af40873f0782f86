"""A table of estimates beside sale prices, for a ratio study."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from housesweep.arrays import Floats
from housesweep.config.data import Data
from housesweep.errors import UserError
from housesweep.tables.formats.read import read_table, require_columns
from housesweep.tables.inference.columns import named_columns, schema_of, type_columns
from housesweep.tables.inference.proposals import marked_sales, with_roles
from housesweep.tables.records import Records
from housesweep.tables.schema import Column
from housesweep.tables.validity.rules import screen_unusable, validate
from housesweep.tables.validity.sales import Sales
from housesweep.tables.values.conventions import Conventions
from housesweep.tables.values.convert import Converted, convert


@dataclass(frozen=True)
class Estimates:
    price: Floats
    estimate: Floats
    group: "pd.Series[str] | None"
    notes: list[str]


def read_estimates(given: Data, estimate: str, by: str | None) -> Estimates:
    """The valid sales of `given`, whose target is the price, that have an estimate."""
    wanted = [given.target, estimate, *([by] if by else [])]
    table = Records.of(read_table(given.sales_files[0], given, wanted))
    price, estimate, *groups = require_columns(table, wanted)
    if price == estimate:
        raise UserError(f"--estimate and --price both name column '{price}'. Name two columns.")
    notes = list(table.notes)
    data = _with_proposals(table, given.model_copy(update={"prior": estimate}), notes)
    try:
        columns = _typed(table, data, given)
    except UserError as error:
        message = str(error).replace("`prior`", "--estimate").replace("`target`", "--price")
        raise UserError(message) from None
    sales = Sales(table, columns, schema_of(columns, data))
    screen, decisions = screen_unusable(sales, data, notes, needs_dates=False)
    validate(screen, sales, data, decisions, notes, estimate)

    estimates = columns[estimate].values.to_numpy()
    left_out = {str(k): list(rows) for k, rows in screen.listing().groupby("reason")["row"]}
    left_out["no estimate above 0"] = list(np.flatnonzero(screen.in_use & ~(estimates > 0)) + 1)
    notes += [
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
        group = convert(column, name, Conventions(table, data), False).values[used].rename(name)
    return Estimates(sales.prices[used], estimates[used], group, notes)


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


def _typed(table: Records, data: Data, given: Data) -> dict[str, Converted]:
    try:
        return type_columns(table, data)
    except UserError:
        if given.date or not data.date or given.day_first is not None:
            raise
        # The rules ask which dates are equal and in which year they are, so either order will do.
        return type_columns(table, data.model_copy(update={"day_first": False}))
