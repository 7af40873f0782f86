"""Deciding each column's type and role, from the config and from its values."""

import numpy as np

from housesweep.config.data import Data
from housesweep.errors import UserError
from housesweep.tables.formats.cells import RawTable
from housesweep.tables.formats.limits import MAX_CATEGORIES
from housesweep.tables.formats.read import require_columns
from housesweep.tables.inference.types import guess_type
from housesweep.tables.records import Records, conventions_by_column
from housesweep.tables.schema import Column, ColumnType, Role, Schema
from housesweep.tables.validity.dates import no_such_day
from housesweep.tables.values.convert import Converted, convert, settle_places

ROLES: dict[str, tuple[ColumnType, Role]] = {
    "target": ("number", "target"),
    "id": ("text", "id"),
    "date": ("date", "date"),
    "latitude": ("number", "location"),
    "longitude": ("number", "location"),
    "x": ("number", "location"),
    "y": ("number", "location"),
    "deed": ("text", "deed"),
    "prior": ("number", "prior"),
}
LISTS = ("address", "ignore", "categorical", "numeric", "allow_leaks")
COMPATIBLE = (
    {"allow_leaks", "numeric"},
    {"allow_leaks", "categorical"},
    {"ignore", "id"},
    {"categorical", "id"},
    {"ignore", "deed"},
    {"ignore", "prior"},
    *({"address", key} for key in ("id", "categorical", "numeric")),
    {"ignore", "numeric"},
    {"ignore", "categorical"},
    *({"numeric", key} for key, (kind, _) in ROLES.items() if kind == "number"),
)


def named_columns(data: Data) -> list[str]:
    """The columns that the config gives a role, the target first."""
    return [name for key in ROLES if (name := getattr(data, key)) is not None]


def resolve_names(table: RawTable, data: Data) -> Data:
    """The config with each column spelled as the file spells it."""
    resolved: dict[str, object] = {}
    uses: dict[str, list[str]] = {}
    for key in (*ROLES, *LISTS):
        given = getattr(data, key)
        if given is not None:
            found = require_columns(table, given if key in LISTS else [given])
            resolved[key] = found if key in LISTS else found[0]
            for name in found:
                for other in uses.setdefault(name, []):
                    if other != key and {other, key} not in COMPATIBLE:
                        raise UserError(
                            f"The column '{name}' is given as both `{other}` and `{key}`. "
                            "Choose one."
                        )
                uses[name].append(key)
    if data.year_built is not None:
        resolved["year_built"] = require_columns(table, [data.year_built])[0]
    resolved["same_scale"] = require_columns(table, data.same_scale)
    for key in ("keep", "labels"):
        given = getattr(data, key)
        resolved[key] = dict(zip(require_columns(table, list(given)), given.values(), strict=True))
    return data.model_copy(update=resolved)


def schema_of(columns: dict[str, Converted], data: Data) -> Schema:
    roles = {
        key: getattr(data, key) for key in (*ROLES, "parcels_id", "address", "labels", "currency")
    }
    described = [converted.column for converted in columns.values()]
    return Schema(columns=described, id_ignored=data.id in data.ignore, **roles)


def type_columns(table: Records, data: Data) -> dict[str, Converted]:
    columns = {}
    for name, conventions in conventions_by_column(table, data).items():
        column = _decide(table, name, data)
        try:
            columns[name] = convert(column, name, conventions, replay=False)
        except UserError:
            if column.role != "ignored":
                raise
            # A column that nothing reads need not be settled.
            as_text = column.model_copy(update={"type": "text"})
            columns[name] = convert(as_text, name, conventions, replay=False)
    settle_places(columns, schema_of(columns, data), replay=False)
    for key in ROLES:
        if key not in ("id", "deed") and (name := getattr(data, key)) is not None:
            _check_readable(table, key, columns[name])
    for name in data.numeric:
        _check_readable(table, "numeric", columns[name])
    if data.year_built and columns[data.year_built].column.type not in ("number", "date"):
        raise UserError(
            f"{table.source}: the column '{data.year_built}', given as `year_built`, does not "
            "hold years. Check `year_built`, or list the column under `numeric`."
        )
    return columns


def _decide(table: RawTable, name: str, data: Data) -> Column:
    for key, (kind, role) in ROLES.items():
        if getattr(data, key) == name:
            return Column(name=name, type=kind, role=role)
    cells = table.columns[name]
    if name in data.numeric:
        kind, reason = "number", "listed under `numeric`"
    elif name in data.categorical:
        kind, reason = "category", "listed under `categorical`"
        if len(cells.texts) > MAX_CATEGORIES:
            raise UserError(
                f"{table.source}: '{name}' has {len(cells.texts):,} different values, and the "
                f"limit for a category is {MAX_CATEGORIES:,}. Take it out of `categorical`."
            )
    else:
        guess = guess_type(name, cells, name in table.labels)
        kind, reason = guess.type, guess.reason
    if name in data.ignore:
        return Column(name=name, type=kind, role="ignored", reason="listed under `ignore`")
    if kind == "text" and name in data.address:
        return Column(name=name, type=kind, role="address")
    return Column(
        name=name, type=kind, role="ignored" if kind == "text" else "feature", reason=reason
    )


def _check_readable(table: Records, key: str, converted: Converted) -> None:
    """Refuse a column that was given a role which most of its cells do not fit."""
    name, cells = converted.column.name, table.columns[converted.column.name]
    wrong = converted.unreadable & ~no_such_day(cells) if key == "date" else converted.unreadable
    filled, unreadable = int(cells.filled.sum()), int(wrong.sum())
    if not filled:
        raise UserError(f"{table.source}: the column '{name}', given as `{key}`, is empty.")
    # Prices are often withheld in words, and a column is listed as numeric because it has many.
    if unreadable > filled * (0.95 if key in ("target", "prior", "numeric") else 0.5):
        row = int(np.argmax(wrong))
        expected = key if key in ("latitude", "longitude") else converted.column.type
        advice = f"Check `{key}`."
        if key in ("latitude", "longitude"):
            advice = (
                "Check that the two are not swapped. Give projected coordinates as `x` and `y`."
            )
        elif key == "date":
            advice += " Dates may be written as 2024-01-31, 31/01/2024 or Jan 2024."
        raise UserError(
            f"{table.cell(name, row)} is not a "
            f"{expected}, and neither are {unreadable - 1:,} more of its {filled:,} cells. {advice}"
        )
