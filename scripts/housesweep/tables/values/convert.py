"""Turning a column's cells into values of its type, for sales and for houses to price alike."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa

from housesweep.arrays import Floats, Mask
from housesweep.tables import names
from housesweep.tables.schema import Column, Schema
from housesweep.tables.values.categories import answer, spellings
from housesweep.tables.values.conventions import Conventions
from housesweep.tables.values.dates import Dates
from housesweep.tables.values.numbers import OTHER_MARK, Numbers

LATITUDES, LONGITUDES = (-90, 90), (-180, 360)


@dataclass
class Converted:
    """`column` records how the cells were written. `unreadable` has an entry for each row."""

    column: Column
    values: "pd.Series[Any]"
    unreadable: Mask


def convert(column: Column, name: str, conventions: Conventions, replay: bool) -> Converted:
    """Read the file's column `name`. With `replay`, follow what `column` recorded of the sales."""
    cells = conventions.table.columns[name]
    learned: dict[str, object] = {}
    if column.type == "number":
        money = column.role == "target" or names.hints(names.MONEY, column.name)
        numbers = Numbers.parse(name, cells, money)
        if replay:
            per_text = _replayed(numbers, column, conventions)
            if column.span == (1, 1):  # The sales wrote yes and no as 1 and 0.
                said = np.array([answer(text) for text in cells.texts.to_pylist()], dtype=float)
                per_text = np.where(np.isnan(per_text), said, per_text)
        else:
            mark = conventions.required_mark(numbers)
            unit = numbers.usual_unit(any_word=bool(column.reason) or column.role == "target")
            per_text = numbers.values(mark or ".", unit)
            learned = {"decimal": mark, "unit": unit}
            sizes = np.abs(per_text[np.abs(per_text) > 0])
            if len(sizes):
                learned["span"] = (float(sizes.min()), float(sizes.max()))
        values = pd.Series(cells.spread(per_text, np.nan))
    elif column.type == "date":
        dates = Dates.parse(name, cells, loose=True)
        day_first = conventions.day_first(dates, otherwise=column.day_first)
        last_year = column.last_year if replay else dates.last_year
        values = pd.Series(cells.spread(dates.days(bool(day_first), last_year), "NaT"))
        learned = {"day_first": day_first, "last_year": last_year}
    elif column.type == "category" and column.role != "id":
        spelled = spellings(cells, column.levels)
        values = cells.series(pa.array(spelled, pa.large_string()))
        learned = {"levels": sorted({level for level in spelled if level is not None})}
    else:
        values = cells.as_written() if replay and column.role == "id" else cells.series()
    unreadable = cells.filled & values.isna().to_numpy() & (column.type != "category")
    return Converted(column if replay else column.model_copy(update=learned), values, unreadable)


def _replayed(numbers: Numbers, column: Column, conventions: Conventions) -> Floats:
    mark = conventions.mark(numbers) or column.decimal or "."
    usual = numbers.values(mark, column.unit)
    if numbers.sure_mark or conventions.settings.decimal or column.span is None:
        return usual
    # The column does not say what 1.710 means. It is read as the rest of the file or the sales
    # were written, unless the other reading gives more values of a size that the sales had.
    other = numbers.values(OTHER_MARK[mark], column.unit)
    low, high = column.span[0] / 10, column.span[1] * 10
    fits, other_fits = (
        numbers.cells.count((low <= size) & (size <= high)) for size in map(np.abs, (usual, other))
    )
    return other if other_fits > fits else usual


def settle_places(columns: dict[str, Converted], schema: Schema, replay: bool) -> None:
    """Blank the coordinates that are off the globe, or at 0, 0 as failed geocoding leaves them."""
    pair = [columns[name] for name in schema.coordinates or () if name in columns]
    if len(pair) < 2:
        return
    nowhere = ((pair[0].values == 0) & (pair[1].values == 0)).to_numpy()
    for converted, (low, high) in zip(pair, (LONGITUDES, LATITUDES), strict=True):
        outside = ((converted.values < low) | (converted.values > high)).to_numpy()
        impossible = nowhere | outside if schema.latitude else nowhere
        converted.values = converted.values.mask(impossible)
        converted.unreadable = converted.unreadable | impossible
    if schema.longitude:
        _wrap_longitudes(pair[0], replay)


def _wrap_longitudes(longitude: Converted, replay: bool) -> None:
    """From -180 to 180, or from 0 to 360 where the sales lie on both sides of 180, as in Fiji."""
    values, column = longitude.values, longitude.column
    centred = values.where(values <= 180, values - 360)
    if replay:
        eastern = column.span is not None and column.span[1] > 180
    else:
        eastern = centred.min() < 0 < centred.max() and centred.abs().median() > 150
    longitude.values = values.where(values >= 0, values + 360) if eastern else centred
    if not replay and longitude.values.notna().any():
        sizes = longitude.values.abs()
        longitude.column = column.model_copy(
            update={"span": (float(sizes.min()), float(sizes.max()))}
        )
