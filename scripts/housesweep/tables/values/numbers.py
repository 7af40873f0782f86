"""Numbers as people write them, and which of `.` and `,` is a column's decimal mark."""

from collections import Counter
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from housesweep.arrays import Floats, Mask
from housesweep.tables.formats.cells import Cells, Texts, matches
from housesweep.tables.values.units import (
    MEASURES,
    conversion,
    is_currency,
    split_amount,
    unit_in_name,
)

OTHER_MARK = {".": ",", ",": "."}
BARE = r"^-?[0-9][0-9.,]*$"
# A part wider than this is a code such as 12-3456, not a range of sizes.
WIDEST_RANGE = 10


def _grammar(mark: str) -> str:
    group = f"[{OTHER_MARK[mark]} ']"
    indian = r"|[1-9]\d?(,\d\d)+,\d{3}" if mark == "." else ""
    whole = rf"\d+|[1-9]\d{{0,2}}({group}\d{{3}})+{indian}"
    scientific = rf"\d+([{mark}]\d*)?e[+-]?\d{{1,3}}"
    return rf"^-?(({whole})([{mark}]\d*)?|[{mark}]\d+|{scientific})$"


def _values(digits: Texts, mark: str) -> Floats:
    """The numbers under one decimal mark; NaN where the digits cannot be read that way."""
    valid = pc.if_else(pa.array(matches(digits, _grammar(mark))), digits, None)
    for separator in (OTHER_MARK[mark], " ", "'"):
        valid = pc.replace_substring(valid, separator, "")
    numbers = pc.replace_substring(valid, ",", ".").cast(pa.float64())
    return np.array(numbers.to_numpy(zero_copy_only=False), dtype=float)


@dataclass
class Numbers:
    """A column read both ways. The arrays have an entry for each distinct text."""

    name: str
    cells: Cells
    digits: Texts
    readings: dict[str, Floats]
    units: dict[str, list[int]]
    scaled: Mask

    @classmethod
    def parse(cls, name: str, cells: Cells, money: bool = False) -> "Numbers":
        size = len(cells.texts)
        dressed = ~matches(cells.texts, BARE)
        positions = np.flatnonzero(dressed)
        amounts = [split_amount(text, money) for text in cells.texts.take(positions).to_pylist()]
        firsts = pa.array([amount.first for amount in amounts], cells.texts.type)
        digits = pc.replace_with_mask(cells.texts, pa.array(dressed), firsts)
        factors = np.ones(size)
        factors[positions] = [amount.factor for amount in amounts]
        ranges = positions[[bool(amount.last) for amount in amounts]] if amounts else positions
        lasts = pa.array([amount.last for amount in amounts if amount.last], pa.string())
        readings = {}
        for mark in OTHER_MARK:
            values = _values(digits, mark)
            if len(ranges):
                low, high = values[ranges], _values(lasts, mark)
                plausible = (low <= high) & (high <= WIDEST_RANGE * np.maximum(low, 1))
                values[ranges] = np.where(plausible, (low + high) / 2, np.nan)
            # Rounded, so that 1.1M is 1,100,000 to the last digit.
            values = np.where(np.abs(factors) > 1, np.round(values * factors, 6), values * factors)
            readings[mark] = np.where(np.isfinite(values), values, np.nan)
        readings[","] = np.where(cells.stored, readings["."], readings[","])
        units: dict[str, list[int]] = {}
        for position, amount in zip(positions.tolist(), amounts, strict=True):
            if amount.unit:
                units.setdefault(amount.unit, []).append(position)
        return cls(name, cells, digits, readings, units, np.abs(factors) != 1)

    @cached_property
    def ambiguous(self) -> Mask:
        """Texts such as 1.710, which mean something else under each mark."""
        point, comma = self.readings["."], self.readings[","]
        return np.asarray(~np.isnan(point) & ~np.isnan(comma) & (point != comma))

    def _only(self, mark: str) -> int:
        """How many cells are numbers under this decimal mark alone."""
        readings = self.readings[mark], self.readings[OTHER_MARK[mark]]
        return self.cells.count(~np.isnan(readings[0]) & np.isnan(readings[1]))

    def rules_out(self, mark: str) -> bool:
        """Whether too many cells for slips are no numbers under the mark, as 47.51 and 47.5123."""
        against = self._only(OTHER_MARK[mark])
        return against > max(4 * self._only(mark), self.cells.count(self.ambiguous) / 10, 2)

    @cached_property
    def votes(self) -> Counter[str]:
        """How many cells speak for each decimal mark."""
        cells = self.cells
        money = np.zeros(len(cells.texts), dtype=bool)
        for unit, positions in self.units.items():
            money[positions] = is_currency(unit)
        votes: Counter[str] = Counter()
        for mark, other in OTHER_MARK.items():
            votes[mark] = self._only(mark)
            if self.ambiguous.any():
                grouped = self.ambiguous & matches(self.digits, f"[{other}]")
                # Money has no third decimal.
                votes[mark] += cells.count(grouped & money & ~self.scaled)
                # What writes 910 without decimals would not pad 1.71 to 1.710.
                if (grouped & matches(self.digits, "0$")).any():
                    votes[mark] += cells.count(matches(self.digits, r"^[1-9]\d\d$"))
        return votes

    @property
    def mark(self) -> str | None:
        """The decimal mark that the column's own cells speak for."""
        ((mark, most),) = self.votes.most_common(1)
        return mark if most > 4 * self.votes[OTHER_MARK[mark]] else None

    @property
    def sure_mark(self) -> str | None:
        """The same, where it rests on more than a slip or two among ambiguous cells."""
        mark = self.mark
        return mark if mark and 10 * self.votes[mark] >= self.cells.count(self.ambiguous) else None

    def usual_unit(self, any_word: bool = False) -> str | None:
        """The unit that many cells state, or else the one in the column's name."""
        shares = {
            unit: self.cells.counts[positions].sum() / self.cells.counts.sum()
            for unit, positions in self.units.items()
        }
        known = {
            unit: share
            for unit, share in shares.items()
            if is_currency(unit)
            or (unit in MEASURES and share >= 0.2)
            or (any_word and share > 0.5)
        }
        named = unit_in_name(self.name)
        if not known:
            return named or self._unit_of_bare_cells()
        if named in known and sum(known.values()) < 1:
            return named
        return max(sorted(known), key=lambda unit: known[unit])

    def _unit_of_bare_cells(self) -> str | None:
        """A unit that a few cells state is everyone's if their numbers look like the rest."""
        values = np.fmax(self.readings["."], self.readings[","])
        for unit in sorted(self.units.keys() & MEASURES.keys()):
            stated, rest = values[self.units[unit]], np.delete(values, self.units[unit])
            stated, rest = stated[stated > 0], rest[rest > 0]
            if len(stated) and len(rest) and 1 / 3 < np.median(stated) / np.median(rest) < 3:
                return unit
        return None

    def values(self, mark: str, unit: str | None) -> Floats:
        """The numbers in `unit`. The mark matters only to ambiguous texts."""
        preferred, other = self.readings[mark], self.readings[OTHER_MARK[mark]]
        values = np.where(np.isnan(preferred), other, preferred)
        for written, positions in self.units.items():
            values[positions] *= conversion(written, unit, self.name)
        return values
