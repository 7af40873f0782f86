"""Finding the pair of columns on which the sales and a parcel roll join."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from housesweep.arrays import Floats, Integers, evenly
from housesweep.errors import UserError
from housesweep.tables import names
from housesweep.tables.formats.cells import Cells, RawTable
from housesweep.tables.inference.types import guess_type
from housesweep.tables.parcels.ids import match_ids
from housesweep.tables.values.numbers import Numbers

SAMPLED_SALES = 2_000
LEAST_MATCHED = 0.05


def rough_numbers(name: str, cells: Cells) -> Floats:
    """A column's numbers, good enough to rank rows by before the column has been settled."""
    numbers = Numbers.parse(name, cells)
    return cells.spread(numbers.values(numbers.mark or ".", numbers.usual_unit()), np.nan)


def roll_rows(ids: Cells, key: Cells) -> Integers:
    """For each id, the first row of the roll that has it, or -1."""
    rows = np.full(len(key.texts) + 1, -1)
    filled = np.flatnonzero(key.filled)
    codes, positions = np.unique(key.codes[filled], return_index=True)
    rows[codes] = filled[positions]
    return ids.spread(rows[match_ids(ids.texts, key.texts)], -1)


def find_key(
    sales: RawTable, roll: RawTable, target: str, ours: str | None, theirs: str | None
) -> tuple[str, str]:
    """The id's column in the sales and in the roll. Either may be given."""
    rows = evenly(len(sales), SAMPLED_SALES)
    prices = rough_numbers(target, sales.columns[target].take(rows))
    lefts = [ours] if ours else [name for name in _candidates(sales, 0.02) if name != target]
    rights = [theirs] if theirs else list(_candidates(roll, 0.2))
    samples = [sales.columns[name].take(rows) for name in lefts]
    scores = {}
    for right in rights:
        key = roll.columns[right]
        for left, matched in zip(lefts, _matches(samples, key), strict=True):
            share = float(np.mean(matched >= 0))
            if share < LEAST_MATCHED:
                continue
            alike = names.squeeze(left) == names.squeeze(right)
            explains = _explains_price(roll, right, matched, prices)
            counted = _is_counter(left, sales.columns[left])
            labels = _is_label(left, sales) + _is_label(right, roll)
            # Row numbers match each other, and so do any two ranges of whole numbers.
            if explains or ours or theirs or (not counted and (alike or labels == 2)):
                unique = len(key.texts) / key.filled.sum()
                scores[left, right] = (
                    share * unique + explains + 0.2 * (alike + labels) - 0.6 * counted
                )
    if not scores:
        what = f"the ids in '{ours}'" if ours else "the values of any column"
        raise UserError(
            f"No column of {roll.source} holds {what} of {sales.source}, so the two cannot be "
            "joined. Name the parcel's id with `id` (--id), and with `parcels_id` (--parcels-id) "
            "if the roll calls it something else. An id in several parts must be one column."
        )
    return max(scores, key=lambda pair: scores[pair])


def _candidates(table: RawTable, least_distinct: float) -> Iterator[str]:
    for name, cells in table.columns.items():
        varied = len(cells.texts) >= max(least_distinct * len(table), min(len(table), 5))
        if varied and guess_type(name, cells).type != "date":
            yield name


def _matches(samples: list[Cells], key: Cells) -> list[Integers]:
    """`roll_rows` of each sample, in one pass over the roll's ids."""
    if not samples:
        return []
    together = Cells.from_values(pd.concat([cells.series() for cells in samples]))
    return np.split(roll_rows(together, key), len(samples))


def _is_label(name: str, table: RawTable) -> bool:
    return guess_type(name, table.columns[name]).type != "number"


def _is_counter(name: str, cells: Cells) -> bool:
    """A record's own number: it never repeats, and rises from row to row."""
    if len(cells.texts) < cells.filled.sum():
        return False
    steps = np.diff(rough_numbers(name, cells.take(np.arange(min(len(cells.codes), 500)))))
    return bool(len(steps) and np.mean(steps == 1) > 0.8)


def _explains_price(roll: RawTable, key: str, matched: Integers, prices: Floats) -> bool:
    """Joined on the right key, some number in the roll follows the price."""
    usable = (matched >= 0) & (prices > 0)
    if usable.sum() < 10:
        return False
    ranks = pd.Series(prices[usable]).rank()
    for name, cells in roll.columns.items():
        if name != key:
            values = pd.Series(rough_numbers(name, cells.take(matched[usable]))).rank()
            known = values.notna()
            if values.nunique() > 1 and ranks[known].nunique() > 1:
                bar = max(0.2, 3.5 / np.sqrt(known.sum()))
                if abs(values.corr(ranks)) > bar:
                    return True
    return False
