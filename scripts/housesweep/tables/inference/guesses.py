"""The guesses that decided how the sales were read, as settings that would read them the same."""

from housesweep.config.data import Data
from housesweep.tables.parcels.join import Joined
from housesweep.tables.records import Records
from housesweep.tables.schema import Column, Schema
from housesweep.tables.values.dates import Dates
from housesweep.tables.values.numbers import Numbers


def guessed_settings(table: Records, data: Data, schema: Schema) -> dict[str, object]:
    """Only what `data` left open, and what holds for every file and column."""
    found: dict[str, object] = {}
    if len(data.sales_files) == 1:
        found |= (table.own if isinstance(table, Joined) else table).guessed
    read = [c for c in schema.columns if c.role != "ignored" and c.name in table.columns]
    for key in ("decimal", "day_first"):
        settled = [column for column in read if getattr(column, key) is not None]
        verdicts = {getattr(column, key) for column in settled}
        if len(verdicts) == 1 and any(_reads_both_ways(table, column) for column in settled):
            found[key] = verdicts.pop()
    found = {key: value for key, value in found.items() if getattr(data, key) is None}
    # A category has a reason only where its cells look like numbers.
    codes = [c.name for c in read if c.type == "category" and c.role == "feature" and c.reason]
    if codes := [name for name in codes if name not in data.categorical]:
        found["categorical"] = [*data.categorical, *codes]
    return found


def _reads_both_ways(table: Records, column: Column) -> bool:
    name, cells = column.name, table.columns[column.name].sample
    parsed = Dates.parse(name, cells, True) if column.type == "date" else Numbers.parse(name, cells)
    return bool(parsed.ambiguous.any())
