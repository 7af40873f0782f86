"""Houses to price, typed as the sales were. No row is dropped or moved."""

import difflib
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

import numpy as np
import pandas as pd

from housesweep.arrays import Integers
from housesweep.config.data import FileSettings
from housesweep.errors import UserError, nearest_choice
from housesweep.tables.formats.cells import RawTable, from_frame
from housesweep.tables.formats.read import read_head, read_table, require_columns
from housesweep.tables.grouping import group
from housesweep.tables.inference.roles import propose_place
from housesweep.tables.names import match_column
from housesweep.tables.parcels.buildings import main_buildings
from housesweep.tables.parcels.ids import identified
from housesweep.tables.parcels.join import Joined, join
from housesweep.tables.records import Records, conventions_by_column
from housesweep.tables.schema import Buildings, Schema
from housesweep.tables.values.convert import convert, settle_places
from housesweep.tables.values.scale import check_scales

LISTED_COLUMNS = 10


class MissingColumnsError(UserError):
    """The houses lack a column that the model reads."""


@dataclass(frozen=True)
class Houses:
    """`unreadable` marks the cells of `table` that are blank because they could not be read."""

    table: pd.DataFrame
    unreadable: pd.DataFrame
    notes: list[str] = field(default_factory=list)
    # Columns that were asked for by name, as the file writes them.
    carried: pd.DataFrame = field(default_factory=pd.DataFrame)


def read_houses(
    path: str | Path,
    schema: Schema,
    settings: FileSettings | None,
    needed: list[str],
    parcels: str | Path | None = None,
    carry: Sequence[str] = (),
) -> Houses:
    """Columns that the file lacks are taken from the roll `parcels`, by the id."""
    settings = _with_sales_encoding(settings, schema)
    table = read_table(path, settings, _wanted(schema, needed))
    table = _with_roll(table, schema, settings, needed, parcels, read_table)
    carried = {name: table.columns[name].as_written() for name in require_columns(table, [*carry])}
    return replace(_typed(table, schema, settings, needed), carried=pd.DataFrame(carried))


def type_houses(frame: pd.DataFrame, schema: Schema, needed: list[str]) -> Houses:
    if frame.index.name is not None and frame.index.name not in frame.columns:
        frame = frame.reset_index()
    return _typed(from_frame(frame), schema, None, needed)


def check_houses(
    path: str | Path,
    schema: Schema,
    settings: FileSettings | None,
    needed: list[str],
    parcels: str | Path | None = None,
) -> None:
    """Raise what `read_houses` would for a missing column, without reading every row."""
    settings = _with_sales_encoding(settings, schema)
    table = read_head(path, settings, _wanted(schema, needed))
    _locate(_with_roll(table, schema, settings, needed, parcels, read_head), schema, needed)


def _with_sales_encoding(settings: FileSettings | None, schema: Schema) -> FileSettings:
    settings = settings or FileSettings()
    fallback = settings.fallback_encoding or schema.encoding
    return settings.model_copy(update={"fallback_encoding": fallback})


def _wanted(schema: Schema, needed: list[str]) -> list[str]:
    return [*needed, *filter(None, [schema.id])]


def _id_column(table: RawTable, names: Iterable[str | None]) -> str | None:
    found = (match_column(name, table.columns) for name in names if name)
    return next(filter(None, found), None)


def _with_roll(
    table: RawTable,
    schema: Schema,
    settings: FileSettings | None,
    needed: list[str],
    parcels: str | Path | None,
    read: Callable[[str | Path, FileSettings | None, list[str]], RawTable],
) -> RawTable:
    ours = _id_column(table, (schema.id, schema.parcels_id))
    lacking = [n for n in _required(schema, needed) if match_column(n, table.columns) is None]
    if parcels is None or schema.id is None or ours is None or not lacking:
        return table
    key = schema.parcels_id or schema.id
    roll = read(parcels, settings and settings.for_other_file(), [key])
    # A roll's date is that of the parcel's last sale, not the one at which to price it.
    roll.columns.pop(match_column(schema.date or "", roll.columns) or "", None)
    joined = join(
        Records.of(table), roll, (ours, require_columns(roll, [key])[0]), schema.buildings
    )
    if not joined.found.all():
        joined.notes.append(
            f"Houses with no parcel in {parcels}: {(~joined.found).sum():,}, the first in row "
            f"{joined.found.argmin() + 1}."
        )
    return joined


def _required(schema: Schema, needed: list[str]) -> list[str]:
    optional = (schema.date, schema.buildings and schema.buildings.other_area)
    return [name for name in needed if name not in optional]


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
    if schema.id and schema.parcels_id and (key := match_column(schema.parcels_id, spare)):
        located.setdefault(schema.id, key)
    if schema.coordinates and located.keys().isdisjoint(schema.coordinates):
        # A map file names its coordinates itself.
        for key, name in propose_place(table, spare).items():
            if (ours := getattr(schema, key)) in wanted - {None}:
                located[ours] = name
    missing = [name for name in _required(schema, needed) if name not in located]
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
    table = Records.of(table)
    conventions = conventions_by_column(table, settings)
    columns = {
        column.name: convert(column, name, conventions[name], replay=True)
        for column in schema.columns
        if (name := located.get(column.name))
    }
    settle_places(columns, schema, replay=True)
    for name, converted in columns.items():
        # In a row with too many or too few cells, any value may be under the wrong name.
        if name != schema.id and table.broken.any():
            converted.values = converted.values.mask(table.broken)
            converted.unreadable = converted.unreadable | table.broken
    index = pd.RangeIndex(len(table))
    houses = Houses(
        pd.DataFrame({name: c.values for name, c in columns.items()}, index=index),
        pd.DataFrame({name: c.unreadable for name, c in columns.items()}, index=index),
        table.notes,
    )
    check_scales(houses.table, schema, settings.same_scale if settings else [], table.source)
    houses.notes.extend(_absence_notes(table, schema, located))
    if schema.buildings:
        _merge_buildings(houses, table, located.get(schema.id or ""), schema, schema.buildings)
    return houses


def _absence_notes(table: RawTable, schema: Schema, located: dict[str, str]) -> Iterator[str]:
    unused = [name for name in table.columns if name not in located.values()]
    losses = {schema.id: "are known by their rows", schema.date: "have no dates of their own"}
    for name, loss in losses.items():
        if name and name not in located:
            similar = difflib.get_close_matches(name, unused, n=1)
            hint = f" If '{similar[0]}' is meant, rename it." if similar else ""
            yield f"{table.source} has no column '{name}', so its houses {loss}.{hint}"


def _merge_buildings(
    houses: Houses, read: Records, id_column: str | None, schema: Schema, rule: Buildings
) -> None:
    """Describe each row of a parcel as the whole property, as the sales were described."""
    table, rows = houses.table, np.arange(len(houses.table))
    main: Integers = rows
    other_area = np.zeros(len(rows))
    if id_column:
        # On two dates, a parcel is two houses to price.
        parcels = group(*(table[name] for name in (schema.id, schema.date) if name in table))
        area = table[rule.area].to_numpy() if rule.area in table else None
        named = identified(read.columns[id_column]) & ~read.broken
        main, other_area = main_buildings(parcels, named, area)
    if isinstance(read, Joined) and rule.area in read.roll.columns:
        other_area = read.other_area
    if rule.other_area and rule.other_area not in table:
        table[rule.other_area], houses.unreadable[rule.other_area] = other_area, False
    if merged := np.count_nonzero(main != rows):
        for frame in (table, houses.unreadable):
            for name in frame.columns:
                frame[name] = frame[name].array[main]
        houses.notes.append(
            f"Rows that are further buildings of a parcel: {merged:,}. Every row of a parcel has "
            "the price of the whole property."
        )
