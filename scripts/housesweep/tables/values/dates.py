"""Dates as people write them, and whether a column puts the day or the month first."""

import datetime
import re
import unicodedata
from dataclasses import dataclass
from typing import TypeAlias

import numpy as np
import pyarrow.compute as pc
from numpy.typing import NDArray

from housesweep.arrays import Mask
from housesweep.tables.formats.cells import Cells, matches
from housesweep.tables.names import fold

Days: TypeAlias = NDArray[np.datetime64]
Day: TypeAlias = datetime.date | None

MONTH_NAMES = (
    "january januar janvier enero gennaio januari janeiro janner",
    "february februar fevrier febrero febbraio februari fevereiro",
    "march marz mars marzo maart marco marts mrz mrt",
    "april avril abril aprile",
    "may mai mayo maggio mei maio maj",
    "june juni juin junio giugno junho",
    "july juli juillet julio luglio julho",
    "august aout agosto augustus augusti",
    "september septembre septiembre settembre setembro",
    "october oktober octobre octubre ottobre outubro",
    "november novembre noviembre novembro",
    "december dezember decembre diciembre dicembre dezembro desember",
)
MONTHS = {
    spelling: number
    for number, names in enumerate(MONTH_NAMES, start=1)
    for name in names.split()
    for spelling in (name, name[:3], name[:4])
    if spelling != "jui"
}
TIME_OF_DAY = (
    r"(?i)(T|,?\s+(at\s+)?)\d{1,2}(:\d\d(:\d\d)?|\d{4})([.,]\d+)?\s*([ap]\.?m\.?)?"
    r"\s*(Z|[A-Z]{3,4})?\s*([+-]\d\d(:?\d\d)?)?$"
)
FILLER = re.compile(
    r"^(mon|tue|wed|thu|fri|sat|sun)[a-z]*\b|(?<=\d)(st|nd|rd|th|er)\b|\b(of|de)\b"
    r"|[年月日년월일]|(?<=\d) ?[\u0433r]\.?$"
)
YEARS, TAIWANESE_YEARS = range(1600, 2200), range(40, 150)
# Two-digit years follow POSIX, so that nothing depends on today's date.
LAST_SHORT_YEAR, LONGEST_PAUSE = 68, 5
SERIAL_ZERO, UNIX_ZERO = datetime.date(1899, 12, 30), datetime.date(1970, 1, 1)
QUARTER = (["q"], ["第", "四半期"], ["第", "季度"])
SERIALS = (10_000, 80_000)


def _day(year: str | int, month: str | int, day: str | int = 1) -> Day:
    number = int(year)
    if isinstance(year, str) and len(year) == 2:
        number += 2000 if number <= LAST_SHORT_YEAR else 1900
    elif isinstance(year, str) and len(year) == 3 and number in TAIWANESE_YEARS:
        number += 1911
    elif number - 543 in range(1900, 2100):  # The Thai calendar.
        number -= 543
    try:
        return datetime.date(number, int(month), int(day)) if number in YEARS else None
    except (ValueError, OverflowError):
        return None


def _from_number(text: str) -> Day:
    """A year, a decimal year, a spreadsheet's serial number, 201410, 20141013 or Unix time."""
    number = float(text.replace(",", "."))
    if not 0 < number < 5e12:
        return None
    whole = int(number)
    if whole in YEARS:
        months = 12 * (number - whole)
        if abs(months - round(months)) < 0.01:
            return _day(whole + round(months) // 12, round(months) % 12 + 1)
        return datetime.date(whole, 1, 1) + datetime.timedelta(int(365.25 * (number - whole)))
    if SERIALS[0] < number < SERIALS[1]:
        return SERIAL_ZERO + datetime.timedelta(whole)
    digits = str(whole)
    if len(text) == 7 and text.isdecimal():  # Taiwan's 1031013.
        return _day(text[:3], text[3:5], text[5:])
    if len(digits) in (6, 8):
        return _day(digits[:4], digits[4:6], digits[6:] or 1)
    if len(digits) >= 9:
        return UNIX_ZERO + datetime.timedelta(whole // (86_400_000 if whole > 5e9 else 86_400))
    return None


def _with_month_name(month: int, numbers: list[str], named_first: bool, loose: bool) -> Day:
    if len(numbers) == 2:
        day, year = numbers[::-1] if len(numbers[0]) == 4 else numbers
        return _day(year, month, day)
    if len(numbers) == 1 and (len(numbers[0]) == 4 or (loose and named_first)):
        return _day(numbers[0], month)
    return None


def _read(text: str, loose: bool) -> tuple[Day, Day]:
    """The date with the day first, and with the month first. Most spellings give one date twice."""
    text = "".join(
        c for c in unicodedata.normalize("NFKD", fold(text)) if not unicodedata.combining(c)
    )
    if len(text) > 40 or ":" in text:
        return None, None
    if re.fullmatch(r"[0-9]+([.,][0-9]+)?(e\+?[0-9]+)?", text) and not re.fullmatch(
        r"\d\d?\.\d{4}", text
    ):
        day = _from_number(text) if loose else None
        return day, day
    parts = re.findall(r"[0-9]+|[^\W0-9_]+", FILLER.sub(" ", text))
    numbers = [part for part in parts if part.isdecimal()]
    names = [part for part in parts if not part.isdecimal()]
    lengths = tuple(map(len, numbers))
    day = None
    if len(names) == 1 and names[0] in MONTHS:
        day = _with_month_name(MONTHS[names[0]], numbers, parts[0] == names[0], loose)
    elif names in QUARTER and sorted(lengths) == [1, 4]:
        quarter, year = sorted(numbers, key=len)
        day = _day(year, 3 * int(quarter) - 2)
    elif names:
        pass
    elif len(numbers) == 3 and lengths[0] in (3, 4):
        day = _day(*numbers)
    elif len(numbers) == 3 and lengths[2] in (2, 4):
        first, second, year = numbers
        return _day(year, second, first), _day(year, first, second)
    elif sorted(lengths) in ([1, 4], [2, 4]) and (loose or "." not in text):
        month, year = sorted(numbers, key=len)
        day = _day(year, month)
    return day, day


@dataclass
class Dates:
    """A column read both ways. The arrays have an entry for each distinct text."""

    name: str
    cells: Cells
    readings: dict[bool, Days]

    @classmethod
    def parse(cls, name: str, cells: Cells, loose: bool) -> "Dates":
        """`loose` is for a column known to hold dates, where 41925 and Oct-14 are dates too."""
        days = pc.replace_substring_regex(cells.texts, TIME_OF_DAY, "").dictionary_encode()
        timed = not loose and bool(matches(cells.texts, r"^\d{8}T\d").any())
        pairs = [_read(text, loose or timed) for text in days.dictionary.to_pylist()]
        both = np.array(pairs, dtype="datetime64[us]").reshape(-1, 2)[days.indices.to_numpy()]
        return cls(name, cells, {True: both[:, 0], False: both[:, 1]})

    @property
    def last_year(self) -> int | None:
        """Where two-digit years end, if they run through 68 and 69, as years of building do."""
        days = np.fmin(*self.readings.values())
        years = np.unique(days[self._has_short_year].astype("datetime64[Y]").astype(int) + 1970)
        if len(years) < 3 or years[0] + 100 - years[-1] > LONGEST_PAUSE:
            return None
        return int(years[np.argmax(np.diff(years))] + np.diff(years).max() // 2)

    @property
    def _has_short_year(self) -> Mask:
        return self.readable & ~matches(self.cells.texts, r"\d{3}")

    def days(self, day_first: bool, last_year: int | None) -> Days:
        days = self.readings[day_first]
        if last_year is None:
            return days
        late = self._has_short_year & (days >= np.datetime64(str(last_year + 1)))
        months = days.astype("datetime64[M]")
        return np.where(late, months - np.timedelta64(1200, "M") + (days - months), days)

    @property
    def readable(self) -> Mask:
        return np.asarray(~np.isnat(self.readings[True]) | ~np.isnat(self.readings[False]))

    @property
    def ambiguous(self) -> Mask:
        """Texts such as 01/02/2024."""
        one, other = self.readings[True], self.readings[False]
        return np.asarray(~np.isnat(one) & ~np.isnat(other) & (one != other))

    def only(self, day_first: bool) -> Mask:
        """Texts that are a date in just this order."""
        return np.asarray(
            ~np.isnat(self.readings[day_first]) & np.isnat(self.readings[not day_first])
        )

    @property
    def day_first(self) -> bool | None:
        """The order that the column's cells show, a few slips aside."""
        ambiguous = self.cells.count(self.ambiguous)
        slips = ambiguous / 20 + (ambiguous >= 10)
        for order in (True, False):
            against = self.cells.count(self.only(not order))
            if self.cells.count(self.only(order)) > max(20 * against, slips):
                return order
        return None

    def rules_out(self, day_first: bool) -> bool:
        """Whether too many cells for slips are no dates in that order."""
        against = self.only(not day_first)
        return bool(against.sum() > 2 and self.cells.share(against) > 0.25)

    @property
    def hinted_day_first(self) -> bool | None:
        """The order that the column's name states. Dates with points put the day first."""
        if stated := re.search(r"\b(dd?\W?mm?|mm?\W?dd?)\W?yy", fold(self.name)):
            return stated[1].startswith("d")
        dotted = matches(self.cells.texts, r"^\d\d?\. ?\d\d?\.")
        return True if dotted.any() and dotted[self.ambiguous].all() else None
