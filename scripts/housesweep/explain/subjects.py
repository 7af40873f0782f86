"""Which houses to explain, and their prices."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd

from housesweep.errors import UserError, nearest_choice
from housesweep.pricing.model import Day, Model
from housesweep.tables.houses import Houses
from housesweep.tables.schema import Schema

SEARCHED_IDS = 2000


def listed_ids(path: Path, header: str | None) -> list[str]:
    """An id on each line, perhaps under the id column's name."""
    content = path.read_bytes()
    is_wide = content.startswith((b"\xff\xfe", b"\xfe\xff"))
    text = content.decode("utf-16" if is_wide else "utf-8-sig", errors="replace")
    ids = [line.strip().strip('"') for line in text.splitlines() if line.strip()]
    if header and ids and ids[0].casefold() == header.casefold():
        del ids[0]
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
    folded = distinct.str.casefold()
    named = distinct[folded.isin([wanted.strip().casefold() for wanted in ids])]
    positions = [_position_of(wanted, named, distinct, file) for wanted in ids]
    return list(dict.fromkeys([*positions, *(row - 1 for row in rows)]))


def _position_of(wanted: str, named: pd.Series, ids: pd.Series, file: Path) -> int:
    found = named.index[named == wanted.strip()]
    if found.empty:
        found = named.index[named.str.casefold() == wanted.strip().casefold()]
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
