"""Which houses to explain, and their prices."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa

from housesweep.errors import UserError, nearest_choice
from housesweep.pricing.model import Day, Model
from housesweep.tables.formats.read import read_table
from housesweep.tables.formats.text import read_lines
from housesweep.tables.houses import Houses
from housesweep.tables.names import find_column
from housesweep.tables.parcels.ids import match_ids
from housesweep.tables.schema import Schema

SEARCHED_IDS = 2000


def listed_ids(path: Path, header: str | None) -> list[str]:
    """The id column of a table, or else an id on each line."""
    try:
        table = read_table(path, None, [header or ""])
        cells = table.columns[find_column(header or "", table.columns, table.source)]
        ids = cells.series().dropna().tolist()
    except UserError:
        ids = [cell for line in read_lines(path) if (cell := line.strip().strip('"'))]
    if not ids:
        raise UserError(f"{path} lists no id. Write one on each line.")
    return ids


def choose_houses(
    houses: pd.DataFrame,
    schema: Schema,
    ids: Sequence[str],
    rows: Sequence[int],
    every: bool,
    file: Path,
) -> list[int]:
    """Positions in `houses`. A property that has several rows alike is chosen once."""
    for row in rows:
        if not 1 <= row <= len(houses):
            raise UserError(f"--row {row}: {file} has rows 1 to {len(houses):,}.")
    has_ids = schema.id in houses
    if ids and not has_ids:
        lacking = f"{file} has no column '{schema.id}'" if schema.id else "the model has no id"
        raise UserError(f"{lacking}. Choose the house with --row.")
    if not has_ids or schema.id is None:
        return list(range(len(houses))) if every else [row - 1 for row in dict.fromkeys(rows)]
    shared = houses[houses[schema.id].notna() & houses[schema.id].duplicated(keep=False)]
    distinct = houses[schema.id].drop(shared.index[shared.duplicated()])
    if every:
        return list(distinct.index)
    known = distinct.dropna().unique()
    places = match_ids(pa.array([name.strip() for name in ids], pa.string()), pa.array(known))
    named = distinct[distinct.isin(known[places[places >= 0]])]
    positions = [
        _position_of(wanted, named.index[named == (known[at] if at >= 0 else None)], distinct, file)
        for wanted, at in zip(ids, places, strict=True)
    ]
    return list(dict.fromkeys([*positions, *(row - 1 for row in rows)]))


def _position_of(wanted: str, found: pd.Index, ids: pd.Series, file: Path) -> int:
    if found.empty:
        hint = nearest_choice(wanted, ids.dropna()[:SEARCHED_IDS])
        raise UserError(f"{file} has no house with {ids.name} '{wanted}'. {hint}")
    if len(found) > 1:
        rows = ", ".join(str(position + 1) for position in found[:10])
        raise UserError(f"{file} has {ids.name} '{wanted}' in rows {rows}. Choose one with --row.")
    return int(found[0])


def priced_subjects(model: Model, houses: Houses, positions: list[int], as_of: Day) -> pd.DataFrame:
    """The rows of the priced table for those of the houses that have a price."""
    table, unreadable = (
        part.iloc[positions].reset_index(drop=True) for part in (houses.table, houses.unreadable)
    )
    priced = model.price(replace(houses, table=table, unreadable=unreadable), as_of)
    priced = priced.assign(row=np.array(positions) + 1).dropna(subset="price")
    if priced.empty:
        raise UserError(
            f"the house in row {positions[0] + 1} has no price to explain: every column that the "
            "model reads is blank or unreadable. Fill some in."
        )
    return priced
