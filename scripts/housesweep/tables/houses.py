"""Houses to price, typed as the sales were. No row is dropped or moved."""

from dataclasses import dataclass, field
from pathlib import Path

import pandas as pd

from housesweep.config.data import FileSettings
from housesweep.errors import UserError, nearest_choice
from housesweep.tables.formats.cells import RawTable, from_frame
from housesweep.tables.formats.read import read_head, read_table
from housesweep.tables.names import match_column
from housesweep.tables.schema import Schema
from housesweep.tables.values.conventions import Conventions
from housesweep.tables.values.convert import blank_impossible_places, convert

LISTED_COLUMNS = 10


class MissingColumnsError(UserError):
    """The houses lack a column that the model reads."""


@dataclass(frozen=True)
class Houses:
    """`unreadable` marks the cells of `table` that are blank because they could not be read."""

    table: pd.DataFrame
    unreadable: pd.DataFrame
    notes: list[str] = field(default_factory=list)


def read_houses(
    path: str | Path, schema: Schema, settings: FileSettings | None, needed: list[str]
) -> Houses:
    return _typed(read_table(path, settings, needed), schema, settings, needed)


def type_houses(frame: pd.DataFrame, schema: Schema, needed: list[str]) -> Houses:
    if frame.index.name is not None and frame.index.name not in frame.columns:
        frame = frame.reset_index()
    return _typed(from_frame(frame), schema, None, needed)


def check_houses(
    path: str | Path, schema: Schema, settings: FileSettings | None, needed: list[str]
) -> None:
    """Raise what `read_houses` would for a missing column, without reading every row."""
    _locate(read_head(path, settings, needed), schema, needed)


def _locate(table: RawTable, schema: Schema, needed: list[str]) -> dict[str, str]:
    """The file's name for each of the schema's columns that is wanted and present."""
    known = {column.name for column in schema.columns}
    # A column that the sales had under that very name cannot stand in for another.
    spare = [name for name in table.columns if name not in known]
    wanted = {*needed, schema.id, schema.date, schema.prior, *schema.address}
    located = {}
    for column in schema.columns:
        if column.name in wanted:
            name = column.name if column.name in table.columns else match_column(column.name, spare)
            if name is not None:
                located[column.name] = name
    missing = [name for name in needed if name not in located and name != schema.date]
    if missing:
        listed = ", ".join(f"'{name}'" for name in missing[:LISTED_COLUMNS])
        more = f" and {len(missing) - LISTED_COLUMNS} more" if missing[LISTED_COLUMNS:] else ""
        unused = [name for name in spare if name not in located.values()]
        hint = f" {nearest_choice(missing[0], unused)}" if unused else ""
        raise MissingColumnsError(
            f"{table.source} has no column {listed}{more}, which the model needs. Add each one, "
            f"with blanks where the value is unknown.{hint}"
        )
    return located


def _typed(
    table: RawTable, schema: Schema, settings: FileSettings | None, needed: list[str]
) -> Houses:
    located = _locate(table, schema, needed)
    conventions = Conventions(table, settings)
    columns = {
        column.name: convert(column, located[column.name], conventions, replay=True)
        for column in schema.columns
        if column.name in located
    }
    blank_impossible_places(columns, schema)
    for name, converted in columns.items():
        # In a row with too many or too few cells, any value may be under the wrong name.
        if name != schema.id and table.broken.any():
            converted.values = converted.values.mask(table.broken)
            converted.unreadable = converted.unreadable | table.broken
    index = pd.RangeIndex(len(table))
    return Houses(
        pd.DataFrame({name: c.values for name, c in columns.items()}, index=index),
        pd.DataFrame({name: c.unreadable for name, c in columns.items()}, index=index),
        table.notes,
    )
