"""Several sales files, such as one a year, as one table."""

from collections.abc import Sequence

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from housesweep.arrays import Integers, Mask, evenly
from housesweep.errors import UserError
from housesweep.tables.formats.cells import STORED, Cells, RawTable, Texts, spell
from housesweep.tables.formats.limits import check_shape
from housesweep.tables.inference.types import IDENTIFIER, guess_type
from housesweep.tables.names import match_column
from housesweep.tables.records import Origins, Records, guessed_alike, short_names
from housesweep.tables.values.dates import Dates
from housesweep.tables.values.numbers import Numbers

SAMPLED_CELLS = 300


def stack(tables: list[RawTable], source: str, ignored: Sequence[str]) -> Records:
    """The files one after another, under the first one's column names."""
    first, *others = tables
    if not others:
        return Records.of(first)
    check_shape(source, sum(map(len, tables)), len(first.columns))
    parts: dict[str, dict[str, Cells]] = {}
    for table in tables:
        spare = [name for name in parts if name not in table.columns]
        for name, cells in table.columns.items():
            known = name if name in parts else match_column(name, spare)
            parts.setdefault(known or name, {})[table.source] = cells
    short = short_names(table.source for table in tables)
    notes = [f"{short[table.source]}: {note}" for table in tables for note in table.notes]
    columns = {}
    for name, files in parts.items():
        if match_column(name, ignored) is None:
            notes += _check_present(name, files, tables)
            files = _in_one_convention(name, files)
        blank = Cells.from_values([""])
        columns[name] = _joined_up(
            [files.get(t.source) or blank.take(np.zeros(len(t), int)) for t in tables]
        )
    return Records(
        source,
        columns,
        np.concatenate([table.broken for table in tables]),
        separator=first.separator if all(t.separator == first.separator for t in others) else None,
        notes=notes,
        labels=frozenset().union(*(table.labels for table in tables)),
        guessed=guessed_alike(tables),
        origins=Origins.of(tables),
    )


def _check_present(name: str, files: dict[str, Cells], tables: list[RawTable]) -> list[str]:
    """A column of remarks may come and go. A measure, a date or an id was probably renamed."""
    lacking = [table.source for table in tables if table.source not in files]
    if not lacking:
        return []
    source, cells = max(files.items(), key=lambda file: len(file[1].texts))
    guess = guess_type(name, cells)
    having = next(table for table in tables if table.source == source)
    renamed = any(match_column(n, having.columns) is None for t in tables for n in t.columns)
    if (
        guess.type in ("number", "date")
        or guess == IDENTIFIER
        or (renamed and guess.type != "text")
    ):
        raise UserError(
            f"{lacking[0]} has no column '{name}', which {source} has. Sales files need the same "
            "columns: rename it, add it with blank cells, or list it under `ignore` (--ignore). "
            "A file of parcels goes under `parcels` (--parcels)."
        )
    listed = ", ".join(short_names(lacking).values())
    return [f"'{name}' is not in {listed}, so it is blank in those rows."]


def _in_one_convention(name: str, files: dict[str, Cells]) -> dict[str, Cells]:
    """Where the files differ in date order or decimal mark, settle each one's cells by itself."""
    orders, marks = {}, {}
    for source, cells in files.items():
        filled = np.flatnonzero(cells.filled)
        sample = cells.take(filled[evenly(len(filled), SAMPLED_CELLS)])
        dates, numbers = Dates.parse(name, sample, loose=False), Numbers.parse(name, sample)
        if sample.share(dates.readable) > 0.8:
            orders[source] = dates.day_first
        elif sample.share(~np.isnan(numbers.values(".", numbers.usual_unit()))) > 0.8:
            marks[source] = numbers.sure_mark
    if {True, False} <= set(orders.values()):
        return {source: _with_iso_dates(name, source, cells) for source, cells in files.items()}
    if {".", ","} <= set(marks.values()):
        return {source: _with_plain_numbers(name, source, cells) for source, cells in files.items()}
    return files


def _with_iso_dates(name: str, source: str, cells: Cells) -> Cells:
    dates = Dates.parse(name, cells, loose=False)
    if dates.day_first is None and dates.ambiguous.any():
        raise _undecided(name, source, "whether the day or the month comes first")
    days = dates.readings[bool(dates.day_first)]
    if dates.day_first is None:
        days = np.fmin(days, dates.readings[True])
    return _respelled(cells, ~np.isnat(days), np.datetime_as_string(days, "D").tolist())


def _with_plain_numbers(name: str, source: str, cells: Cells) -> Cells:
    numbers = Numbers.parse(name, cells)
    if numbers.mark is None and numbers.ambiguous.any():
        raise _undecided(name, source, "its decimal mark")
    values = numbers.values(numbers.mark or ".", numbers.usual_unit())
    return _respelled(cells, numbers.ambiguous, list(map(spell, values.tolist())))


def _undecided(name: str, source: str, what: str) -> UserError:
    return UserError(
        f"The sales files write '{name}' in different ways, and {source} does not show {what}. "
        "Save the files in the same way."
    )


def _marked_texts(cells: Cells) -> Texts:
    texts = cells.texts.cast(pa.large_string())
    stored = pc.utf8_replace_slice(texts, 0, 0, STORED)
    return pc.if_else(pa.array(cells.stored, pa.bool_()), stored, texts)


def _respelled(cells: Cells, chosen: Mask, spellings: list[str]) -> Cells:
    texts = pc.if_else(
        pa.array(chosen), pa.array(spellings, pa.large_string()), _marked_texts(cells)
    )
    return _recoded(texts, cells.codes)


def _joined_up(parts: list[Cells]) -> Cells:
    offsets = np.cumsum([0, *(len(cells.texts) for cells in parts)])
    codes = [np.where(c.filled, c.codes + n, -1) for c, n in zip(parts, offsets, strict=False)]
    return _recoded(pa.concat_arrays(list(map(_marked_texts, parts))), np.concatenate(codes))


def _recoded(texts: Texts, codes: Integers) -> Cells:
    """Cells from texts that may repeat."""
    merged = Cells.from_texts(texts)
    return Cells(np.append(merged.codes, -1)[codes], merged.texts, merged.stored)
