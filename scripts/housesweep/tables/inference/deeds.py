"""Finding the column of deed numbers, from its name or from the rows that share a value."""

import re
from collections.abc import Collection

import numpy as np

from housesweep.arrays import Mask
from housesweep.tables import names
from housesweep.tables.formats.cells import Cells, RawTable, matches
from housesweep.tables.grouping import distinct, first, group
from housesweep.tables.inference.types import guess_type

DEED = re.compile(
    r"deed|book ?(and )?page|liber|instr(ument)?\b|\bdoc(ument|num|no)?\b|reception|conveyance"
    r"|excise ?(tax )?(n|id)|recording ?n|mutation|\bacte?\b|akte|urkunde|escritura|rogito"
)
BOOK, PAGE = re.compile(r"\b(book|bk|liber|vol|volume)\b"), re.compile(r"\b(page|pg)\b")
LEAST_SHARED_DEEDS = 3


def find_deed(
    table: RawTable, priced: Mask, target: str, roles: dict[str, str], taken: Collection[str]
) -> str | None:
    """A deed has one date and one price, however many rows it has. `roles` are those known."""
    prices, date, parcel = table.columns[target].codes, roles.get("date"), roles.get("id")
    deals = group(prices, table.columns[date].codes) if date else group(prices)
    scores = {}
    for name, cells in table.columns.items():
        if name in taken or name in (date, parcel) or not _may_number_deeds(name, cells, priced):
            continue
        rows = priced & cells.spread(matches(cells.texts, "[1-9]"), False)
        deeds = group(cells.codes)
        repeats = np.flatnonzero(first(deeds, rows) != np.arange(len(rows)))
        one_deal = distinct(deeds, deals, rows) == 1
        if parcel:
            several = distinct(deeds, table.columns[parcel].codes, rows) > 1
            repeats = repeats[several[repeats]]
        shared = np.unique(deeds[repeats], return_index=True)[1]
        agreed = one_deal[repeats[shared]]
        share = agreed.mean() if len(agreed) else 1.0
        # Without a date, an amount that follows from the price would pass as well.
        shown = bool(date) and agreed.sum() >= LEAST_SHARED_DEEDS and share >= 0.8
        # Without an id, so would an address or a size on a row for each owner.
        shown = shown and (bool(parcel) or _is_code(name, cells))
        named = names.hints(DEED, name) and not names.hints(names.MONEY, name)
        if shown or (named and (share >= 0.3 or guess_type(name, cells).type == "text")):
            scores[name] = (shown + named, share)
    if scores:
        return max(scores, key=lambda name: scores[name])
    # On one day, the page tells deeds apart without its book.
    pages = [name for name in table.columns if names.hints(PAGE, name) and name not in taken]
    in_books = date and any(names.hints(BOOK, name) for name in table.columns)
    return pages[0] if pages and in_books else None


def _is_code(name: str, cells: Cells) -> bool:
    worded = cells.sample.share(matches(cells.sample.texts, r"\pL{2}.* | \pL{2}")) > 0.5
    return guess_type(name, cells).type == "text" and not worded


def _may_number_deeds(name: str, cells: Cells, priced: Mask) -> bool:
    codes = cells.codes[priced & cells.filled]
    if len(codes) < 0.3 * priced.sum() or np.count_nonzero(np.bincount(codes)) < 0.3 * len(codes):
        return False
    sample, kind = cells.sample, guess_type(name, cells).type
    # Such as the deeded acres.
    measured = kind == "number" and sample.share(matches(sample.texts, r"^\d{1,3}[.,]\d")) > 0.5
    return sample.share(matches(sample.texts, r"\d")) > 0.8 and kind != "date" and not measured
