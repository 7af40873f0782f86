"""Tests of whether numbers were computed from the price. Each allows for rounding.

Every function takes rows with different prices, so that no relation holds merely because a price
repeats, and asks only that the relation hold for most of them.
"""

from dataclasses import dataclass

import numpy as np

from housesweep.arrays import Floats

MOST = 0.5
LEAST_ROWS = 12
# Relative differences that count as none, beyond what a column's rounding explains.
EXACT, CLOSE = 0.0003, 0.002
COARSEST = 0.03


@dataclass(frozen=True)
class Logged:
    """Logarithms of a column's positive values, and how far rounding can have moved each."""

    logs: Floats
    slack: Floats

    @classmethod
    def of(cls, values: Floats, step: float | None = None) -> "Logged":
        positive = np.where(values > 0, values, np.nan)
        step = rounding_step(values) if step is None else step
        return cls(np.log(positive), np.minimum(step / 2 / positive, COARSEST))


def rounding_step(values: Floats) -> float:
    """The largest power of ten that nearly all the values are multiples of."""
    known = np.abs(values[~np.isnan(values) & (values != 0)])[:200]
    steps = 10.0 ** np.arange(4, -7, -1)
    multiples = known[:, None] / steps
    whole = (np.abs(multiples - np.round(multiples)) < 1e-4) & (multiples > 0.5)
    found = steps[whole.sum(axis=0) >= 0.9 * len(known)]
    return float(found[0]) if len(found) else 0.0


def steady_share(differences: Floats, slack: Floats | float) -> float:
    """The share of rows at one constant difference; 0 if too few rows are known."""
    known = ~np.isnan(differences)
    if known.sum() < LEAST_ROWS:
        return 0.0
    offsets = np.abs(differences - np.median(differences[known]))
    return float((offsets <= slack)[known].mean())


def rounding_fit(differences: Floats, slack: Floats) -> float:
    """The log-likelihood that one column's rounding is what the differences consist of.

    The computed column comes back to its last digit. A coarser column does too, but with room to
    spare, which makes it the less likely cause.
    """
    known = ~np.isnan(differences)
    offsets = np.abs(differences[known] - np.median(differences[known]))
    room = 1.05 * slack[known] + 1e-9
    return float(np.mean(np.log((offsets <= room) / room + 0.1 / CLOSE)))


def is_multiple(column: Logged, price: Floats) -> bool:
    """A copy, a commission, or the price in other units."""
    fine = np.nanmedian(column.slack) < COARSEST / 3
    return bool(fine and steady_share(column.logs - np.log(price), column.slack + EXACT) > 0.6)


def is_logarithm(values: Floats, price: Floats) -> bool:
    slack = rounding_step(values) / 2 + 1e-5
    return any(
        slack < 0.06 * np.std(logs) and steady_share(values - logs, slack) > MOST
        for logs in (np.log(price), np.log10(price), np.log2(price))
    )


def is_in_price_order(codes: Floats, price: Floats, ordered: bool) -> bool:
    """Price bands, ranks and stepped taxes: sorting by the price also sorts the column."""
    known = ~np.isnan(codes)
    by_price = codes[known][np.argsort(price[known])]
    _, counts = np.unique(by_price, return_counts=True)
    if len(counts) < 3 or len(by_price) < 50:
        return False
    steps = np.diff(by_price)
    changes_by_chance = len(by_price) * (1 - ((counts / len(by_price)) ** 2).sum())
    if ordered:
        against = min((steps < 0).sum(), (steps > 0).sum())
        return bool(changes_by_chance >= 25 and against <= 0.01 * changes_by_chance)
    changes = (steps != 0).sum()
    return bool(changes < 1.5 * len(counts) and changes_by_chance > 5 * changes)


def has_few_ratios(column: Logged, price: Floats) -> bool:
    """The price times an index that is not in the file: the ratio repeats to the last digit."""
    ratios = column.logs - np.log(price)
    usable = ~np.isnan(ratios) & (column.slack < 1e-4)
    if usable.sum() < 4 * LEAST_ROWS:
        return False
    order = np.argsort(ratios[usable])
    gaps, slack = np.diff(ratios[usable][order]), column.slack[usable][order][1:] + 1e-9
    tied = gaps <= 2 * slack
    # By chance, gaps just too wide to be ties would be about as common as ties.
    nearly = ~tied & (gaps <= 6 * slack)
    return bool(tied.mean() > 0.6 and nearly.sum() < 0.25 * (~tied).sum())


def is_steady_along(column: Logged, price: Floats, order: Floats) -> bool:
    """The price times something that changes only with time, or from group to group."""
    ratios = column.logs - np.log(price)
    known = ~np.isnan(ratios) & ~np.isnan(order)
    if known.sum() < 2 * LEAST_ROWS:
        return False
    along = np.argsort(order[known], kind="stable")
    ratios, slack = ratios[known][along], 2 * column.slack[known][along] + EXACT
    neighbours = np.mean(np.abs(np.diff(ratios)) <= slack[1:])
    strangers = np.mean(np.abs(ratios - np.roll(ratios, len(ratios) // 2)) <= slack)
    return bool(neighbours > MOST and neighbours > 3 * strangers)


def divides_price(column: Logged, price: Floats) -> bool:
    """The price per unit of a size that is not in the file: dividing gives whole numbers."""
    sizes = price / np.exp(column.logs)
    slack = sizes * (column.slack + 1e-9)
    telling = (slack < 0.1) & (sizes > 5)
    if telling.sum() < max(2 * LEAST_ROWS, MOST * np.isfinite(sizes).sum()):
        return False
    whole = (np.abs(sizes - np.round(sizes)) <= slack)[telling]
    return bool(whole.mean() > MOST and len(np.unique(np.round(sizes[telling]))) >= LEAST_ROWS)
