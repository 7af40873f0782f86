"""The analyst's file of decisions to keep or drop sales."""

from dataclasses import dataclass
from pathlib import PurePath

import numpy as np
import pandas as pd

from housesweep.arrays import Array, Integers, Mask, as_numbers
from housesweep.errors import UserError, nearest_choice
from housesweep.tables.formats.cells import Cells, RawTable, matches
from housesweep.tables.formats.read import read_head, read_table, require_columns
from housesweep.tables.names import fold, match_column
from housesweep.tables.parcels.ids import match_ids
from housesweep.tables.validity.sales import Sales
from housesweep.tables.values.dates import Dates
from housesweep.tables.values.numbers import Numbers

DECISIONS = ("keep", "drop")
# What a spreadsheet leaves of a long id.
ROUNDED_ID = r"(?i)^\d[.,]\d+e\+\d+$"


@dataclass(frozen=True)
class Decisions:
    """For each row of the sales. `line` is the row of the review file that decided, or 0."""

    keep: Mask
    drop: Mask
    # Kept by a line that names this row alone, and not its whole sale.
    singly: Mask
    line: Integers

    @classmethod
    def none(cls, rows: int) -> "Decisions":
        keep, drop, singly = np.zeros((3, rows), dtype=bool)
        return cls(keep, drop, singly, np.zeros(rows, dtype=np.int64))


def read_decisions(path: str, sales: Sales) -> Decisions:
    decisions = Decisions.none(len(sales.table))
    if not read_head(path, None, ["decision"]).filled_per_row().any():
        return decisions
    review = read_table(path, None, ["decision"])
    verdicts = review.columns[require_columns(review, ["decision"])[0]]
    finder = _Finder(review, sales)
    for line in np.flatnonzero(verdicts.filled | review.broken).tolist():
        where, verdict = f"{path}, row {line + 1}", fold(verdicts.text(line))
        if review.broken[line]:
            raise UserError(f"{where} does not line up with the header. Mend it.")
        if verdict not in DECISIONS:
            raise UserError(
                f"{where}, column 'decision': '{verdicts.text(line)}' is neither keep nor drop. "
                "Write one of them, or leave the cell blank."
            )
        rows = finder.rows(line, where)
        chosen, opposite = decisions.keep, decisions.drop
        if verdict == "drop":
            chosen, opposite = opposite, chosen
        if opposite[rows].any():
            other = decisions.line[rows[opposite[rows]][0]]
            raise UserError(f"{where} says {verdict} of a sale, and row {other} the opposite.")
        chosen[rows], decisions.line[rows] = True, line + 1
        decisions.singly[rows] |= verdict == "keep" and len(rows) == 1
    return decisions


class _Finder:
    """Finds a line's sales by what it says of them, since a new export moves their rows."""

    def __init__(self, review: RawTable, sales: Sales) -> None:
        self.review, self.origins = review, sales.table.origins
        schema = sales.schema
        # For each column: the sales' values, and each line's possible readings.
        self.tests: dict[str, tuple[Array, Mask, Array]] = {}
        for key, name in (("id", schema.id), ("deed", schema.deed)):
            if name and (cells := self._column(name, key)):
                known = sales.table.columns[name]
                given = cells.spread(~matches(cells.texts, ROUNDED_ID), False)
                places = match_ids(cells.texts, known.texts)
                readings = cells.spread(np.where(places < 0, -2, places), -2)[:, None]
                self.tests[key] = (known.codes.astype(np.int64), given, readings)
        if schema.date and sales.days is not None and (cells := self._column(schema.date, "date")):
            both = Dates.parse("date", cells, loose=True).readings.values()
            days = [as_numbers(pd.Series(cells.spread(reading, "NaT"))) for reading in both]
            self.tests["date"] = (sales.days, cells.filled, np.column_stack(days))
        if cells := self._column(schema.target, "price"):
            numbers = Numbers.parse("price", cells, money=True)
            unit = numbers.usual_unit()
            prices = [cells.spread(numbers.values(mark, unit), np.nan) for mark in ".,"]
            self.tests["price"] = (
                sales.prices.round(4),
                cells.filled,
                np.column_stack(prices).round(4),
            )
        self.file, self.row = self._column("file"), self._column("row")
        self._sorted: dict[str, tuple[Integers, Array]] = {}

    def _column(self, *names: str) -> Cells | None:
        found = [column for name in names if (column := match_column(name, self.review.columns))]
        return self.review.columns[found[0]] if found else None

    def rows(self, line: int, where: str) -> Integers:
        given = [key for key, (_, filled, _) in self.tests.items() if filled[line]]
        numbered = self._numbered(line, where, required=not given)
        if len(numbered) and len(self._agreeing(numbered, given, line)):
            return numbered
        rows = self._agreeing(self._having(given[0], line), given, line)
        if not len(rows):
            raise UserError(
                f"{where}: no sale has this {' and '.join(given)}. Correct the row, or delete it "
                "if the sale has left the files."
            )
        if len(rows) > 1 and given[0] not in ("id", "deed"):
            raise UserError(
                f"{where}: {len(rows)} sales have this {' and '.join(given)}. Add its `row`."
            )
        return rows

    def _having(self, key: str, line: int) -> Integers:
        values, _, readings = self.tests[key]
        if key not in self._sorted:
            self._sorted[key] = np.argsort(values), np.sort(values)
        order, ordered = self._sorted[key]
        starts, ends = (np.searchsorted(ordered, readings[line], s) for s in ("left", "right"))
        return np.unique(np.concatenate([order[a:b] for a, b in zip(starts, ends, strict=True)]))

    def _agreeing(self, rows: Integers, given: list[str], line: int) -> Integers:
        for key in given:
            values, _, readings = self.tests[key]
            rows = rows[np.isin(values[rows], readings[line])]
        return rows

    def _numbered(self, line: int, where: str, required: bool) -> Integers:
        """The row that a line gives by file and number. If it is `required`, it must exist."""
        files, number = self.origins.files, self.row.text(line) if self.row else ""
        name = self.file.text(line) if self.file else ""
        named = [n for n, file in enumerate(files) if file == name or not name]
        named = named or [n for n, f in enumerate(files) if PurePath(f).name == PurePath(name).name]
        number = number.removesuffix(".0")
        if not number:
            problem = "it names no sale. Give the sale's id and date, or its `file` and `row`."
        elif not named:
            problem = f"'{name}' is not a sales file. {nearest_choice(name, files)}"
        elif len(named) > 1:
            problem = "there are several sales files, so say which in a column `file`."
        else:
            start, end = np.searchsorted(self.origins.file, [named[0], named[0] + 1])
            if number.isdecimal() and 0 < int(number) <= end - start:
                return np.array([start + int(number) - 1])
            problem = f"{files[named[0]]} has no row '{number}'."
        if required:
            raise UserError(f"{where}: {problem}")
        return np.zeros(0, dtype=np.int64)
