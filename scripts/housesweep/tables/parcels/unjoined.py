"""Noticing that the houses to price are the roll which the sales should have been joined to."""

import numpy as np

from housesweep.config.data import Data
from housesweep.errors import UserError
from housesweep.tables.formats.cells import RawTable
from housesweep.tables.formats.read import read_head, read_table
from housesweep.tables.inference.columns import named_columns
from housesweep.tables.inference.types import guess_type
from housesweep.tables.names import match_column
from housesweep.tables.parcels.key import find_key, roll_rows

LISTED_COLUMNS = 8
LEAST_SHARED = 0.25


def check_not_a_roll(sales: RawTable, data: Data, path: str) -> list[str]:
    """Refuse if most of what describes the houses is in their file alone; note it if some is."""
    settings, wanted = data.for_other_file(), list(sales.columns)
    if all(match_column(name, wanted) for name in read_head(path, settings, wanted).columns):
        return []
    houses = read_table(path, settings, wanted)
    extra = [name for name in _features(houses) if match_column(name, sales.columns) is None]
    if not extra:
        return []
    try:
        ours, theirs = find_key(sales, houses, data.target, None, None)
    except UserError:
        return []
    ids = sales.columns[ours]
    if guess_type(ours, ids).type == "number" and ours != data.id:
        return []
    if np.mean(roll_rows(ids, houses.columns[theirs]) >= 0) < LEAST_SHARED:
        return []
    listed = ", ".join(extra[:LISTED_COLUMNS])
    more = f" and {len(extra) - LISTED_COLUMNS} more" if extra[LISTED_COLUMNS:] else ""
    message = (
        f"{path} shares the id '{ours}' with the sales, and has columns that they lack: "
        f"{listed}{more}. No model can learn from those unless the file is joined to the sales: "
        f"add --parcels {path}."
    )
    unread = {*named_columns(data), *data.ignore}
    if len(extra) > len([name for name in _features(sales) if name not in unread]):
        raise UserError(message)
    return [message]


def _features(table: RawTable) -> list[str]:
    return [
        name
        for name, cells in table.columns.items()
        if len(cells.texts) > 1 and guess_type(name, cells).type in ("number", "category")
    ]
