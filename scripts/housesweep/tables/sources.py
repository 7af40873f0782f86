"""Reading everything that `data` names as sales into one table."""

from dataclasses import replace
from pathlib import Path

from housesweep.config.data import Data
from housesweep.errors import UserError
from housesweep.tables.formats.cells import RawTable
from housesweep.tables.formats.read import read_table, require_columns
from housesweep.tables.inference.columns import named_columns
from housesweep.tables.names import match_column
from housesweep.tables.parcels.ids import one_spelling
from housesweep.tables.parcels.join import join_sales
from housesweep.tables.parcels.key import find_key
from housesweep.tables.records import Records
from housesweep.tables.stacking import stack


def read_sales(data: Data) -> tuple[Records, Data]:
    """The sales files with the roll's columns, and `data` with the key on which they joined."""
    wanted = [data.target] if data.parcels else named_columns(data)
    tables = [read_table(path, data, wanted) for path in data.sales_files]
    for table in tables:
        require_columns(table, [data.target])
    _check_different(data.sales_files)
    sales = stack(tables, data.source, data.ignore)
    if data.parcels is None:
        return sales, data

    ours = data.id and match_column(data.id, sales.columns)
    roll = read_roll(data)
    theirs = match_column(data.id, roll.columns) if data.id else None
    if data.parcels_id:
        theirs = require_columns(roll, [data.parcels_id])[0]
    if data.id and not ours and (data.parcels_id or not theirs):
        require_columns(sales, [data.id])
    target = require_columns(sales, [data.target])[0]
    key = (ours, theirs) if ours and theirs else find_key(sales, roll, target, ours, theirs)
    joined = join_sales(sales, roll, key, data.model_copy(update={"target": target}))
    return joined, data.model_copy(
        update={"id": key[0], "parcels_id": None if key[0] == key[1] else key[1]}
    )


def read_roll(data: Data) -> RawTable:
    assert data.parcels is not None
    key = data.parcels_id or data.id
    settings = data.for_other_file().model_copy(update={"decimal": data.decimal})
    return read_table(data.parcels, settings, [key] if key else [])


def with_one_spelling(table: Records, data: Data) -> Records:
    """So that a parcel's sales stay together although a spreadsheet took one file's zeros."""
    if data.id is None or data.parcels or len(table.origins.files) == 1:
        return table
    ids = one_spelling(table.columns[data.id], table.origins.file)
    return replace(table, columns=table.columns | {data.id: ids})


def _check_different(paths: list[str]) -> None:
    seen: dict[Path, str] = {}
    for path in paths:
        if (earlier := seen.setdefault(Path(path).resolve(), path)) != path:
            raise UserError(f"{earlier} and {path} are the same file. Give it once.")
