"""Which rows are not market sales, and why. The rules are gross, because they see every row."""

from collections.abc import Callable
from enum import StrEnum

import numpy as np
import pandas as pd

from housesweep.arrays import Floats, Mask
from housesweep.tables.formats.cells import Cells, RawTable
from housesweep.tables.inference.types import ROW_NUMBER
from housesweep.tables.validity.typos import extra_zeros
from housesweep.tables.values.convert import Converted

TOKEN_SHARE = 0.01
# Above this share of look-alike sales, rows that are identical arise by chance as well.
LOOK_ALIKE_SHARE = 0.01
STRAY_DATE_GAP = np.timedelta64(30 * 365, "D")


class Reason(StrEnum):
    BROKEN = "wrong number of cells"
    NOT_KEPT = "outside the keep filter"
    NO_PRICE = "no price"
    UNREADABLE_PRICE = "unreadable price"
    ZERO_PRICE = "zero or negative price"
    TOKEN_PRICE = "token price"
    TOTAL = "totals row"
    NO_DATE = "no date"
    STRAY_DATE = "implausible date"
    DUPLICATE = "duplicate"
    EXTRA_ZEROS = "price with extra zeros"
    ABSURD_PRICE = "implausible price"


class Screen:
    """The rows still in use. A row is set aside once, for the first reason that applies."""

    def __init__(self, in_use: Mask) -> None:
        self.in_use = in_use.copy()
        self._listed: list[tuple[int, str, str]] = []

    def set_aside(self, rows: Mask, reason: Reason, detail: Callable[[int], str]) -> None:
        chosen = np.flatnonzero(rows & self.in_use).tolist()
        self._listed += [(row + 1, reason.value, detail(row)) for row in chosen]
        self.in_use[chosen] = False

    def listing(self) -> pd.DataFrame:
        listing = pd.DataFrame(sorted(self._listed), columns=["row", "reason", "detail"])
        return listing.astype({"row": "int64", "reason": "str", "detail": "str"})


def screen_prices(screen: Screen, cells: Cells, target: Converted) -> None:
    prices = target.values.to_numpy()
    screen.set_aside(~cells.filled, Reason.NO_PRICE, cells.text)
    screen.set_aside(target.unreadable, Reason.UNREADABLE_PRICE, cells.text)
    screen.set_aside(prices <= 0, Reason.ZERO_PRICE, cells.text)
    rows = np.flatnonzero(screen.in_use)
    if len(rows) < 3:
        return
    positive = prices[rows]
    if np.isclose(positive[-1], positive[:-1].sum(), rtol=1e-4):
        last = np.arange(len(prices)) == rows[-1]
        screen.set_aside(last, Reason.TOTAL, lambda _: "its price is the sum of the others")
    # Transfers for $1 or $10 can outnumber the sales, so they must not set the usual price.
    high = np.quantile(positive, 0.9, method="lower")
    usual = np.median(positive[positive > high / 1_000])
    screen.set_aside(
        prices <= TOKEN_SHARE * usual,
        Reason.TOKEN_PRICE,
        lambda row: f"{cells.text(row)}, where the median is {usual:,.10g}",
    )


def screen_slips(screen: Screen, cells: Cells, prices: Floats, features: pd.DataFrame) -> None:
    """`features` has a row for each row still in use; `prices` has one for each row of the file."""
    slips, rough = np.zeros(len(prices), dtype=bool), np.zeros(len(prices))
    slips[screen.in_use], rough[screen.in_use] = extra_zeros(features, prices[screen.in_use])

    def detail(row: int) -> str:
        return f"{cells.text(row)}, where similar houses sell for about {rough[row]:,.0f}"

    screen.set_aside(slips & (prices % 10 == 0), Reason.EXTRA_ZEROS, detail)
    screen.set_aside(slips, Reason.ABSURD_PRICE, detail)


def screen_dates(screen: Screen, cells: Cells, date: Converted) -> None:
    """A sale without a believable date has no place in time order or in a market index."""
    days = date.values.to_numpy()
    screen.set_aside(np.isnat(days), Reason.NO_DATE, cells.text)
    known = np.sort(days[screen.in_use])
    if len(known):
        margin = max(len(known) // 50, min(len(known) // 5, 2))
        early, late = known[margin], known[-1 - margin]
        gap = max(STRAY_DATE_GAP, late - early)
        screen.set_aside((days < early - gap) | (days > late + gap), Reason.STRAY_DATE, cells.text)


def screen_duplicates(
    screen: Screen, table: RawTable, columns: dict[str, Converted], notes: list[str]
) -> None:
    """Set aside a row that repeats an earlier one in every column."""
    rows = np.flatnonzero(screen.in_use)
    house = np.zeros(len(rows), dtype=np.uint64)
    sale = house.copy()
    identified = np.zeros(len(rows), dtype=bool)
    for name, converted in columns.items():
        column = converted.column
        if column.reason == ROW_NUMBER.reason:
            continue
        values = converted.values
        codes = table.columns[name].codes if column.type == "text" else pd.factorize(values)[0]
        if column.role == "target":
            sale = codes[rows].astype(np.uint64)
        else:
            house = pd.util.hash_array(house + codes[rows].astype(np.uint64))
        if column.role == "id":
            identified = codes[rows] >= 0
    sale = pd.util.hash_array(house + sale)
    _, firsts, groups = np.unique(sale, return_index=True, return_inverse=True)
    repeated = firsts[groups] != np.arange(len(rows))
    # Flats of one type in one block do sell in the same month, now and then for the same price.
    look_alikes = len(firsts) - len(np.unique(house))
    by_chance = repeated & ~identified
    if by_chance.any() and look_alikes > max(LOOK_ALIKE_SHARE * len(rows), by_chance.sum()):
        notes.append(
            f"Rows that repeat an earlier row were kept: {by_chance.sum():,}. They have no id, and "
            f"{look_alikes:,} others differ only in price, so they may well be separate sales."
        )
        repeated &= identified
    original = np.full(len(table), -1)
    original[rows[repeated]] = rows[firsts[groups[repeated]]]
    screen.set_aside(original >= 0, Reason.DUPLICATE, lambda row: f"of row {original[row] + 1}")
