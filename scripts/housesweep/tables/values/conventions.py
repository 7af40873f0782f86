"""Settling what a cell alone leaves open: by the settings, then its column, then its file.

A setting gives way only in a column of which much cannot be read that way, and a note says so.
"""

from collections.abc import Iterable
from functools import cached_property
from typing import TypeVar

import numpy as np

from housesweep.config.data import FileSettings
from housesweep.errors import UserError
from housesweep.tables.formats.cells import RawTable, matches
from housesweep.tables.values.dates import Dates
from housesweep.tables.values.numbers import OTHER_MARK, Numbers

Verdict = TypeVar("Verdict")


def _unanimous(verdicts: Iterable[Verdict | None]) -> Verdict | None:
    given = {verdict for verdict in verdicts if verdict is not None}
    return given.pop() if len(given) == 1 else None


class Conventions:
    """A file's decimal mark and date order. Its other columns are consulted only when needed."""

    def __init__(
        self, table: RawTable, settings: FileSettings | None, notes: list[str] | None = None
    ) -> None:
        self.table = table
        self.notes = table.notes if notes is None else notes
        self.settings = settings or FileSettings()

    @cached_property
    def _file_marks(self) -> list[str | None]:
        samples = (Numbers.parse(name, cells.sample) for name, cells in self.table.columns.items())
        return [
            numbers.mark
            for numbers in samples
            if numbers.cells.share(~np.isnan(numbers.values(".", numbers.usual_unit()))) > 0.5
        ]

    @cached_property
    def _file_day_first(self) -> bool | None:
        samples = (Dates.parse(n, cells.sample, False) for n, cells in self.table.columns.items())
        return _unanimous(d.day_first for d in samples if d.cells.share(d.readable) > 0.8)

    def _note_exception(self, name: str, setting: str) -> None:
        note = f"Much of '{name}' cannot be read as `{setting}` says, so it was read the other way."
        if note not in self.notes:
            self.notes.append(note)

    def mark(self, numbers: Numbers) -> str | None:
        """The column's decimal mark, if anything shows it."""
        given = self.settings.decimal
        if given and not numbers.rules_out(given):
            return given
        if given and numbers.ambiguous.any():
            self._note_exception(numbers.name, "decimal")
        if given or numbers.sure_mark:
            return OTHER_MARK[given] if given else numbers.sure_mark
        if not numbers.ambiguous.any():
            return None
        marks = [numbers.mark, *self._file_marks]
        # Where commas are decimal marks, files separate their cells with something else.
        commas = matches(numbers.digits, ",")[numbers.ambiguous].all()
        if commas and self.table.separator == "," and not any(marks):
            return "."
        return _unanimous(marks)

    def required_mark(self, numbers: Numbers) -> str | None:
        mark = self.mark(numbers)
        if mark is None and numbers.ambiguous.any():
            where = self.table.where(numbers.name, numbers.ambiguous)
            first = numbers.cells.codes[np.argmax(numbers.cells.spread(numbers.ambiguous, False))]
            point, comma = (numbers.readings[option][first] for option in ".,")
            raise UserError(
                f"{where} is {point:g} if the decimal mark is a point and {comma:g} if it is a "
                'comma, and the file does not show which. Set `decimal` to "." or "," '
                "(--decimal point, --decimal comma)."
            )
        return mark

    def day_first(self, dates: Dates, otherwise: bool | None = None) -> bool | None:
        """The column's date order. None means that no cell depends on it."""
        given, shown = self.settings.day_first, dates.day_first
        if given is not None:
            if shown in (None, given) or not dates.rules_out(given):
                return given
            self._note_exception(dates.name, "day_first")
        if shown is not None:
            return shown
        how = "Set `day_first` to true or false (--day-first, --month-first)."
        if dates.only(True).any() and dates.only(False).any():
            one, other = (self.table.where(dates.name, dates.only(o)) for o in (True, False))
            raise UserError(
                f"{one} has the day first, but {other} has the month first. Correct the column, "
                f"or choose which dates to trust. {how}"
            )
        if not dates.ambiguous.any():
            return dates.hinted_day_first
        for order in (dates.hinted_day_first, self._file_day_first, otherwise):
            if order is not None:
                return order
        where = self.table.where(dates.name, dates.ambiguous)
        raise UserError(f"{where} could have the day or the month first. {how}")
