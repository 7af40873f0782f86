"""Guessing a column's type from its values, with its name as a hint."""

import re
from dataclasses import dataclass

import numpy as np
import pyarrow.compute as pc

from housesweep.tables import names
from housesweep.tables.formats.cells import NO_ANSWER, SAMPLE_SIZE, Cells, matches
from housesweep.tables.formats.limits import MAX_CATEGORIES, MIN_SALES
from housesweep.tables.inference.people import is_personal
from housesweep.tables.schema import ColumnType
from housesweep.tables.values.dates import Dates
from housesweep.tables.values.numbers import Numbers
from housesweep.tables.values.units import MEASURES, unit_in_name

WHOLE = r"^\d+([.,]00?)?$"
WHOLE_OR_GROUPED = r"^\d+([.,\pZ]\d{3})*([.,]00?)?$"
NAMES_A_CODE = re.compile(r"\b(id|key|code|cd|pin|no|nr|number|parcel)$")
STRAY_SHARE = 0.1
# With more distinct values than this, numbers measure something. With fewer, they may be classes.
FEW_VALUES = 20
FREE_TEXT_LENGTH = 80
MOST_LABELS = 200


@dataclass(frozen=True)
class Guess:
    """A column of type `text` is never a feature."""

    type: ColumnType
    reason: str = ""


IDENTIFIER = Guess("text", "an identifier")
ROW_NUMBER = Guess("text", "a row number")
PERSONAL = Guess("text", "personal details")


def guess_type(name: str, cells: Cells, stored_as_label: bool = False) -> Guess:
    if not len(cells.texts):
        return Guess("text", "empty")
    if is_personal(name, cells.sample):
        return PERSONAL
    if named := _named_code(name, cells):
        return named
    if _is_whole(cells) and _counts_rows(name, cells):
        return ROW_NUMBER
    if _holds_dates(name, cells.sample):
        return Guess("date")
    if code := _code(name, cells):
        return code
    few = len(cells.texts) <= MOST_LABELS and _distinct_share(cells) < 0.1
    if stored_as_label and few and matches(cells.texts, r"^\d+$").all():
        return Guess("category", "a code that the file stores as text")
    if _holds_numbers(name, cells.sample):
        return Guess("number")
    return _category(cells)


def _distinct_share(cells: Cells) -> float:
    return len(cells.texts) / int(cells.counts.sum())


def _is_whole(cells: Cells, pattern: str = WHOLE) -> bool:
    return cells.sample.share(matches(cells.sample.texts, pattern)) >= 1 - STRAY_SHARE


def _named_code(name: str, cells: Cells) -> Guess | None:
    """Postcodes, ids and district numbers, which their names give away."""
    whole = _is_whole(cells, WHOLE_OR_GROUPED)
    coded = whole or _is_whole(cells, r"^\d[\d\pL.-]*$")
    if names.hints(names.POSTCODE, name):
        return _category(cells, "a postcode", always_up_to=100) if coded else None
    is_amount = names.hints(names.MONEY, name) and not names.hints(NAMES_A_CODE, name)
    if is_amount or "date" in names.words(name) or unit_in_name(name):
        return None
    if names.hints(names.IDENTIFIER, name):
        if _distinct_share(cells) > 0.3 and len(cells.texts) >= MIN_SALES:
            return IDENTIFIER
        # However often its parcels were sold.
        if names.hints(names.PROPERTY_ID, name) and len(cells.texts) > FEW_VALUES:
            return IDENTIFIER
        if whole and names.words(name).endswith(("id", "key")):
            return _category(cells, "a code")
    if coded and names.hints(names.AREA_CODE, name):
        return _category(cells, "a code", always_up_to=100)
    return None


def _holds_dates(name: str, sample: Cells) -> bool:
    named = names.hints(names.DATE, name)
    numbers = matches(sample.texts, r"^-?[\d]+([.,]\d+)?$")
    if sample.share(matches(sample.texts, r"\d")) < 0.8:
        return False
    if sample.share(numbers) > 0.5:
        # No amounts or codes are all valid months, or days, of recent years.
        packed = r"^(19[7-9]|20[0-4])\d(0[1-9]|1[0-2])(0[1-9]|[12]\d|3[01])?$"
        if len(sample.texts) > 5 and sample.share(matches(sample.texts, packed)) > 0.98:
            return not names.hints(names.MONEY, name)
        # Whole years stay numbers, and so does anything that may be an amount.
        dated = r"^((19|20)\d\d([.,]\d*[1-9]\d*|[01]\d([0-3]\d)?)|[2-5]\d{4}([.,]\d+)?)$"
        dated += r"|^(1\d{9}|1?\d{9}000)$"  # Unix times, as JSON holds them.
        dated += r"|^[01]\d\d[01]\d[0-3]\d$"  # Taiwan's years.
        if not named or names.hints(names.MONEY, name):
            return False
        if sample.share(matches(sample.texts, dated)) < 0.5:
            return False
        named_outright = "dat" in names.words(name)
        if sample.share(matches(sample.texts, r"^\d{5}\b")) > 0.5 and not named_outright:
            return False
    # Most columns are not dates, which a few cells are enough to show.
    for cells in (sample.take(np.flatnonzero(sample.filled)[:50]), sample):
        share = cells.share(Dates.parse(name, cells, loose=named).readable)
        if share == 0:
            return False
    return share >= 0.8


def _counts_rows(name: str, cells: Cells) -> bool:
    """Whether the numbers go up row by row, though rows were filtered out or files joined."""
    unnamed = names.UNNAMED.fullmatch(name) is not None
    if unnamed and _distinct_share(cells) == 1:
        return True
    if len(cells.texts) < MIN_SALES or not (unnamed or _distinct_share(cells) > 0.3):
        return False
    first = cells.take(np.arange(min(len(cells.codes), SAMPLE_SIZE)))
    steps = np.diff(first.spread(Numbers.parse(name, first).values(".", None), np.nan))
    return bool(np.mean((steps >= 1) & (steps <= 3)) > 0.9 and np.mean(steps == 1) > 0.5)


def _code(name: str, cells: Cells) -> Guess | None:
    """Digits that label something and measure nothing."""
    sample = cells.sample
    distinct = _distinct_share(cells)
    lengths = pc.utf8_length(sample.texts).to_numpy()
    one_width = sample.share(lengths == np.median(lengths)) > 0.95
    if _is_whole(cells):
        padded = sample.share(matches(sample.texts, r"^0\d"))
        if padded > 0.05 or (padded and lengths.min() == lengths.max()):
            return IDENTIFIER if distinct > 0.9 else _category(cells, "a code with leading zeros")
        if distinct > 0.5 and np.median(lengths) > 11 and not names.hints(names.MONEY, name):
            return IDENTIFIER
    # Such as 14F02 among 14137, 2A among 21, or P-100203.
    lettered = matches(sample.texts, r"^\d+[A-Z][\dA-Z]*$") & ~matches(sample.texts, "[KM]$")
    if (
        one_width
        and distinct < 0.5
        and sample.count(lettered) >= max(3, 0.01 * sample.counts.sum())
    ):
        return _category(cells, "a code")
    if one_width and distinct > 0.5 and _is_whole(cells, r"^[A-Z._-]+\d{6,}$|^\d+-\d{4,}[\d-]*$"):
        return IDENTIFIER if len(cells.texts) >= MIN_SALES else None
    # Districts such as 2.1 and 2.10, which as numbers would be one.
    if distinct < 0.3 and _is_whole(cells, r"^\d+\.\d\d?$"):
        texts = set(sample.texts.to_pylist())
        twins = sum(f"{text}0" in texts and not text.endswith(".0") for text in texts)
        if twins and not any(re.search(r"\.0\d|\.[5-9]\d$", text) for text in texts):
            return _category(cells, "a code")
    return None


def _holds_numbers(name: str, sample: Cells) -> bool:
    answered = ~matches(sample.texts, NO_ANSWER)
    cells = sample.count(answered)
    if 2 * sample.count(matches(sample.texts, r"\pN")) < max(cells, 1):
        return False
    numbers = Numbers.parse(name, sample, money=names.hints(names.MONEY, name))
    unit = numbers.usual_unit()
    readable = ~np.isnan(numbers.values(".", unit))
    stray = answered & ~readable
    strays, varied = sample.count(stray), readable.sum() > FEW_VALUES
    # Classes such as 1, 2, 2A and 4.
    lettered = sample.count(stray & matches(sample.texts, r"^\d+\pL$"))
    if not varied and lettered >= max(3, 0.01 * cells):
        return False
    # Zones such as RS1 and RM2, or layouts such as 1K, are not rupees, ringgit or thousands.
    short_code = matches(sample.texts, r"^(\pL+[ -]?\d\d?|\d\d?\pL)$")
    if not varied and unit not in MEASURES and sample.share(short_code) > 0.5:
        return False
    # Classes such as 210 (One family).
    if (
        _distinct_share(sample) < 0.3
        and sample.share(matches(sample.texts, r"^\d+ ?[(\[]\pL")) > 0.5
    ):
        return False
    # "Ask the agent" may fill many cells, but it is one text among many numbers.
    repeated_remark = varied and stray.sum() <= readable.sum() / 5 and strays <= cells / 2
    return bool(strays <= max(STRAY_SHARE * cells, min(3, cells / 4)) or repeated_remark)


def _category(cells: Cells, reason: str = "", always_up_to: int = MIN_SALES - 1) -> Guess:
    """A category, unless its values repeat too seldom for a model to learn from them."""
    levels = len(cells.texts)
    sample = cells.sample
    if sample.share(matches(sample.texts, r"(?i)^(https?://|www\.)")) > 0.5:
        return Guess("text", "web addresses")
    if levels <= always_up_to:
        return Guess("category", reason)
    if cells.share(cells.counts == 1) > 0.6 or (levels > 1_000 and _distinct_share(cells) > 0.4):
        return Guess("text", "nearly every value is different")
    if levels > MAX_CATEGORIES:
        return Guess("text", f"more than {MAX_CATEGORIES:,} different values")
    if levels > 100 and np.median(pc.utf8_length(sample.texts).to_numpy()) > FREE_TEXT_LENGTH:
        return Guess("text", "free text")
    return Guess("category", reason)
