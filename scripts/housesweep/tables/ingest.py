"""From the sales files to the sales in use, the rows set aside and the schema."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from housesweep.arrays import Integers, Mask
from housesweep.config.data import Data
from housesweep.errors import UserError
from housesweep.tables.formats.cells import RawTable
from housesweep.tables.formats.limits import MIN_SALES
from housesweep.tables.inference.columns import resolve_names, schema_of, type_columns
from housesweep.tables.inference.copies import near_copies
from housesweep.tables.inference.leaks import find_leaks
from housesweep.tables.inference.roles import as_degrees
from housesweep.tables.names import match_column
from housesweep.tables.parcels.buildings import other_area_name
from housesweep.tables.parcels.join import Joined
from housesweep.tables.records import Records
from housesweep.tables.schema import Buildings, Column, Schema
from housesweep.tables.sources import read_sales, with_one_spelling
from housesweep.tables.validity.prices import TOKEN, Amounts
from housesweep.tables.validity.rules import Validated, screen_unusable, validate
from housesweep.tables.validity.sales import Sales
from housesweep.tables.validity.screening import Example, Screen
from housesweep.tables.validity.to_review import review_list
from housesweep.tables.values.convert import Converted
from housesweep.tables.values.scale import usual_sizes

LEAK, NEAR_COPY = "a leak", "a near-copy of the price"


@dataclass(frozen=True)
class Ingested:
    """Each sale is in data row `rows`, counted from 1, of the file `files`.

    `set_aside` and `to_review` are indexed by position among the rows of all the files.
    """

    sales: pd.DataFrame
    rows: Integers
    files: list[str]
    set_aside: pd.DataFrame
    examples: list[Example]
    to_review: pd.DataFrame
    schema: Schema
    notes: list[str]


def ingest(data: Data) -> Ingested:
    return ingest_table(*read_sales(data))


def ingest_table(table: RawTable, data: Data) -> Ingested:
    data = resolve_names(table, data)
    if data.x and data.y and (degrees := as_degrees(table, data.x, data.y)):
        data = data.model_copy(update={"x": None, "y": None, **degrees})
    table = with_one_spelling(Records.of(table), data)
    columns = type_columns(table, data)
    notes = list(table.notes)
    rows = Sales(table, columns, schema_of(columns, data))
    screen, decisions = screen_unusable(rows, data, notes)
    _check_enough(table, screen, columns[data.target])

    # Tokens would hide a leak, which holds only for prices that were paid.
    paid = screen.in_use & (rows.prices > TOKEN * Amounts(rows.prices, screen.in_use).usual)
    _leave_out_uninformative(columns, screen.in_use)
    _leave_out_leaks(columns, _frame(columns, paid), data, notes)
    if data.until and isinstance(table, Joined):
        _leave_out_what_parcels_lack(columns, table, notes)
    rows.schema = schema_of(columns, data)
    validated = validate(screen, rows, data, decisions, notes)
    _check_enough(table, screen, columns[data.target])
    _leave_out_uninformative(columns, screen.in_use)
    _check_predictors(table, schema_of(columns, data))

    notes += _unreadable_notes(table, columns, screen)
    buildings = _add_other_buildings(table, columns, validated, screen.in_use)
    used = np.flatnonzero(screen.in_use)
    unscaled = (*data.same_scale, *data.address)
    for name, converted in columns.items():
        column = converted.column
        if (column.role, column.type) == ("feature", "number") and name not in unscaled:
            column.usual = usual_sizes(converted.values.to_numpy()[used])
    encoding = data.encoding or table.guessed.get("encoding")
    return Ingested(
        sales=_frame(columns, screen.in_use),
        rows=table.origins.row[used],
        files=table.origins.names(used),
        set_aside=screen.listing(),
        examples=screen.examples,
        to_review=review_list(rows, screen.in_use, screen.kept, validated.rough),
        schema=schema_of(columns, data).model_copy(
            update={"buildings": buildings, "encoding": encoding}
        ),
        notes=notes,
    )


def _frame(columns: dict[str, Converted], rows: Mask) -> pd.DataFrame:
    frame = pd.DataFrame(
        {name: converted.values for name, converted in columns.items()}, copy=False
    )
    return frame if rows.all() else frame[rows].reset_index(drop=True)


def _add_other_buildings(
    table: Records, columns: dict[str, Converted], validated: Validated, used: Mask
) -> Buildings | None:
    """Make a feature of the other buildings' area, if enough sales show what it is worth."""
    buildings, other_area = validated.buildings, validated.other_area
    if isinstance(table, Joined) and table.buildings and not buildings:
        buildings, other_area = table.buildings, table.other_area
    if not buildings or not buildings.area or other_area is None:
        return buildings
    name = other_area_name(buildings.area)
    is_read = columns[buildings.area].column.role == "feature"
    if name in columns or not is_read or np.count_nonzero(other_area[used]) < MIN_SALES:
        return buildings
    column = Column(name=name, type="number", role="feature", reason="summed over a parcel's rows")
    columns[name] = Converted(column, pd.Series(other_area), np.zeros(len(used), dtype=bool))
    return buildings.model_copy(update={"other_area": name})


def _check_predictors(table: RawTable, schema: Schema) -> None:
    if not schema.predictors:
        reasons = [f"'{c.name}' ({c.reason})" for c in schema.columns if c.reason]
        left_out = f" Left out: {', '.join(reasons)}." if reasons else ""
        raise UserError(f"{table.source} has no column to predict the price from.{left_out}")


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


def _leave_out_what_parcels_lack(
    columns: dict[str, Converted], table: Joined, notes: list[str]
) -> None:
    """A roll values unsold parcels too, and those have no deed's columns."""
    for name, converted in columns.items():
        is_sales_own = name in table.own.columns and match_column(name, table.in_both) is None
        if converted.column.role == "feature" and is_sales_own:
            _leave_out(converted, "not in the parcel roll")
            notes.append(f"'{name}' is left out, since the parcels to value do not have it.")


def _leave_out_uninformative(columns: dict[str, Converted], used: Mask) -> None:
    for converted in columns.values():
        if converted.column.role == "feature":
            values = converted.values[used]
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
            _leave_out(columns[name], f"{LEAK}: it {how}")
            notes.append(
                f"'{name}' is left out as a leak: it {how}. If it is known before a house sells, "
                "list it under `allow_leaks`."
            )
    for name, correlation in near_copies(sales, schema_of(columns, data)).items():
        if name not in data.allow_leaks:
            columns[name].column.reason = NEAR_COPY
            notes.append(
                f"'{name}' follows the price closely (correlation {correlation:.2f}), as an asking "
                "price, an assessed value or a tax does. It is kept, so every estimate will lean "
                "on it. To compare with it instead, give it as `prior` (--prior); if it is unknown "
                "before a house sells, list it under `ignore`."
            )


def _unreadable_notes(table: Records, columns: dict[str, Converted], screen: Screen) -> list[str]:
    notes = []
    for name, converted in columns.items():
        rows = np.flatnonzero(converted.unreadable & screen.in_use)
        column = converted.column
        if len(rows) and column.role != "ignored":
            what = "places" if column.role == "location" else f"{column.type}s"
            place = table.origins_of(name).place(rows[0])
            example = f"'{table.columns[name].text(rows[0])[:40]}' in {place}"
            notes.append(
                f"Cells of '{name}' that are not {what} count as blank: {len(rows):,}, such as "
                f"{example}."
            )
            counted = f"unreadable cells: {len(rows):,}"
            column.reason = f"{column.reason}; {counted}" if column.reason else counted
    return notes
