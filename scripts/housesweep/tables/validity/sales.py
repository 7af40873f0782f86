"""What the rules know about every row of the table, in use or not."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from housesweep.arrays import Floats, Integers, as_numbers
from housesweep.tables.formats.cells import matches
from housesweep.tables.grouping import distinct, first, group, total
from housesweep.tables.inference.deeds import BOOK, PAGE
from housesweep.tables.names import hints
from housesweep.tables.records import Records
from housesweep.tables.schema import Schema
from housesweep.tables.values.convert import Converted

# A deed may be dated a little differently on its parcels. On more dates, its number is reused.
MOST_DATES_OF_A_DEED = 3


@dataclass
class Sales:
    table: Records
    columns: dict[str, Converted]
    schema: Schema

    @cached_property
    def prices(self) -> Floats:
        return self.columns[self.schema.target].values.to_numpy(float)

    @cached_property
    def days(self) -> Floats | None:
        date = self.schema.date
        return None if date is None else np.floor(as_numbers(self.columns[date].values))

    @cached_property
    def day_codes(self) -> Integers:
        return group(np.zeros(len(self.table)) if self.days is None else self.days)

    @cached_property
    def years(self) -> Floats:
        if self.schema.date is None:
            return np.full(len(self.table), np.nan)
        return as_numbers(self.columns[self.schema.date].values.dt.year)

    @cached_property
    def deeds(self) -> Integers:
        """A number for each deed, or -1. Offices number deeds anew each year."""
        if self.schema.deed is None:
            return np.full(len(self.table), -1)
        cells = self.table.columns[self.schema.deed]
        numbered = cells.spread(matches(cells.texts, r"[1-9]"), False)
        deeds = group(cells.codes, self.years)
        reused = distinct(deeds, self.day_codes, numbered) > MOST_DATES_OF_A_DEED
        placeholder = reused & (total(group(cells.codes), numbered) > 0.02 * len(deeds))
        deeds = group(deeds, np.where(reused | self._is_page, self.day_codes, -1))
        return np.where(numbered & ~placeholder, deeds, -1)

    @property
    def _is_page(self) -> bool:
        """Whether the deed's column is only the page, which recurs from book to book."""
        name = self.schema.deed or ""
        return hints(PAGE, name) and not hints(BOOK, name)

    @cached_property
    def occasions(self) -> Integers:
        """The same for the rows of one day, or of one deed that was entered on several."""
        return self.day_codes[first(group(self.deeds), self.deeds >= 0)]
