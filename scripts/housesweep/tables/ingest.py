"""From a sales file to the sales in use, the rows set aside and the schema."""

from dataclasses import dataclass
from functools import partial

import numpy as np
import pandas as pd

from housesweep.arrays import Integers
from housesweep.config.data import Data
from housesweep.errors import UserError
from housesweep.tables.formats.cells import Cells, RawTable
from housesweep.tables.formats.limits import MIN_SALES
from housesweep.tables.formats.read import read_table
from housesweep.tables.inference.columns import (
    named_columns,
    resolve_names,
    schema_of,
    type_columns,
)
from housesweep.tables.inference.leaks import find_leaks, near_copies
from housesweep.tables.schema import Schema
from housesweep.tables.validity.keep import passes
from housesweep.tables.validity.screening import (
    Reason,
    Screen,
    screen_dates,
    screen_duplicates,
    screen_prices,
    screen_slips,
)
from housesweep.tables.values.convert import Converted


@dataclass(frozen=True)
class Ingested:
    """`rows` and `set_aside.row` count the file's data rows from 1."""

    sales: pd.DataFrame
    rows: Integers
    set_aside: pd.DataFrame
    schema: Schema
    notes: list[str]


def ingest(data: Data) -> Ingested:
    return ingest_table(read_table(data.sales_files[0], data, named_columns(data)), data)


def ingest_table(table: RawTable, data: Data) -> Ingested:
    data = resolve_names(table, data)
    notes = list(table.notes)
    columns = type_columns(table, data)
    screen = _screen(table, columns, data, notes)
    _check_enough(table, screen, columns[data.target])

    sales = _frame(columns, screen)
    _leave_out_uninformative(columns, sales)
    _leave_out_leaks(columns, sales, data, notes)
    predictors = [column.name for column in schema_of(columns, data).predictors]
    if not predictors:
        reasons = [f"'{n}' ({c.column.reason})" for n, c in columns.items() if c.column.reason]
        left_out = f" Left out: {', '.join(reasons)}." if reasons else ""
        raise UserError(f"{table.source} has no column to predict the price from.{left_out}")

    # After the leaks, because a price per square foot would vouch for a mistyped price.
    prices = columns[data.target].values.to_numpy()
    screen_slips(screen, table.columns[data.target], prices, sales[predictors])
    if screen.in_use.sum() < len(sales):
        _check_enough(table, screen, columns[data.target])
        sales = _frame(columns, screen)
    notes += _unreadable_notes(table, columns, screen)
    rows = np.flatnonzero(screen.in_use) + 1
    return Ingested(sales, rows, screen.listing(), schema_of(columns, data), notes)


def _screen(table: RawTable, columns: dict[str, Converted], data: Data, notes: list[str]) -> Screen:
    has_cells = table.filled_per_row() > 0
    if not has_cells.all():
        notes.append(f"Empty rows were skipped: {(~has_cells).sum():,}.")
    screen = Screen(has_cells)
    screen.set_aside(table.broken, Reason.BROKEN, lambda _: "it does not line up with the header")
    for name, rule in data.keep.items():
        cells = table.columns[name]
        kept = passes(rule, cells, columns[name], notes)
        screen.set_aside(~kept, Reason.NOT_KEPT, partial(_holds, name, cells))
    screen_prices(screen, table.columns[data.target], columns[data.target])
    if data.date is not None:
        screen_dates(screen, table.columns[data.date], columns[data.date])
    screen_duplicates(screen, table, columns, notes)
    return screen


def _holds(name: str, cells: Cells, row: int) -> str:
    return f"{name} is {cells.text(row) or 'blank'}"


def _frame(columns: dict[str, Converted], screen: Screen) -> pd.DataFrame:
    frame = pd.DataFrame(
        {name: converted.values for name, converted in columns.items()}, copy=False
    )
    return frame if screen.in_use.all() else frame[screen.in_use].reset_index(drop=True)


def _check_enough(table: RawTable, screen: Screen, target: Converted) -> None:
    prices = target.values[screen.in_use]
    if len(prices) < MIN_SALES:
        counts = screen.listing()["reason"].value_counts()
        listed = ", ".join(f"{count:,} ({reason})" for reason, count in counts.items())
        raise UserError(
            f"{table.source} has too few sales to split into folds: {len(prices)} usable, where "
            f"at least {MIN_SALES} are needed." + (f" Rows set aside: {listed}." if listed else "")
        )
    if prices.min() == prices.max():
        raise UserError(
            f"{table.source}: the target '{target.column.name}' is constant, {prices.min():,.10g} "
            "in every sale, so there is nothing to predict. Check `target`."
        )


def _leave_out(converted: Converted, reason: str) -> None:
    converted.column = converted.column.model_copy(
        update={"role": "ignored", "reason": reason, "levels": []}
    )


def _leave_out_uninformative(columns: dict[str, Converted], sales: pd.DataFrame) -> None:
    for name, converted in columns.items():
        if converted.column.role == "feature":
            values = sales[name]
            if values.isna().all():
                _leave_out(converted, "empty")
            elif (values == values.iloc[0]).all():
                _leave_out(converted, "the same in every sale")


def _leave_out_leaks(
    columns: dict[str, Converted], sales: pd.DataFrame, data: Data, notes: list[str]
) -> None:
    for name, how in find_leaks(sales, schema_of(columns, data)).items():
        if name in data.allow_leaks:
            columns[name].column.reason = f"kept by `allow_leaks`, though it {how}"
            notes.append(
                f"'{name}' {how}. It is kept because `allow_leaks` lists it, so the scores will "
                "look better than the prices are."
            )
        else:
            _leave_out(columns[name], f"a leak: it {how}")
            notes.append(
                f"'{name}' is left out as a leak: it {how}. If it is known before a house sells, "
                "list it under `allow_leaks`."
            )
    for name, correlation in near_copies(sales, schema_of(columns, data)).items():
        if name not in data.allow_leaks:
            columns[name].column.reason = "a near-copy of the price"
            notes.append(
                f"'{name}' follows the price closely (correlation {correlation:.2f}), as an asking "
                "or assessed price does. It is kept; list it under `ignore` unless it is known "
                "before a house sells."
            )


def _unreadable_notes(table: RawTable, columns: dict[str, Converted], screen: Screen) -> list[str]:
    notes = []
    for name, converted in columns.items():
        rows = np.flatnonzero(converted.unreadable & screen.in_use)
        column = converted.column
        if len(rows) and column.role != "ignored":
            what = "places" if column.role == "location" else f"{column.type}s"
            example = f"'{table.columns[name].text(rows[0])[:40]}' in row {rows[0] + 1}"
            notes.append(
                f"Cells of '{name}' that are not {what} count as blank: {len(rows):,}, such as "
                f"{example}."
            )
            counted = f"unreadable cells: {len(rows):,}"
            column.reason = f"{column.reason}; {counted}" if column.reason else counted
    return notes
