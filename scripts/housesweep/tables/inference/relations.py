"""Tests of whether numbers were computed from the price. Each allows for rounding.

Every function takes rows with different prices, so that no relation holds merely because a price
repeats, and asks only that the relation hold for most of them.
"""

from dataclasses import dataclass

import numpy as np

from housesweep.arrays import Floats, Integers

MOST = 0.5
LEAST_ROWS = 12
# Relative differences that count as none, beyond what a column's rounding explains.
EXACT, CLOSE = 0.0003, 0.002
# The usual size of a home lies between these, in any unit.
SIZES = (10, 10_000)
LEAST_RATE, MOST_RATES = 20, 120
FINE, COARSEST = 0.005, 0.03


@dataclass(frozen=True)
class Logged:
    """Logarithms of a column's positive values, and how far rounding can have moved each."""

    logs: Floats
    slack: Floats

    @classmethod
    def of(cls, values: Floats, step: float | None = None) -> "Logged":
        positive = np.where(values > 0, values, np.nan)
        steps = np.fmax(rounding_step(values), _digit_steps(positive)) if step is None else step
        return cls(np.log(positive), np.minimum(steps / 2 / positive, COARSEST))


def _digit_steps(positive: Floats) -> Floats | float:
    """Each value's step, where a register gives only two or three significant digits."""
    for digits in (2, 3):
        steps = 10 ** (np.floor(np.log10(positive)) + 1 - digits)
        multiples = (positive / steps)[np.isfinite(positive)]
        if len(multiples) and np.allclose(multiples, np.round(multiples), rtol=0, atol=1e-6):
            return np.asarray(steps)
    return 0.0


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


def peak_share(differences: Floats, slack: Floats) -> float:
    """The same at the commonest difference, which need not be the middle one."""
    known = ~np.isnan(differences)
    return float(within(differences[known], slack[known]).max(initial=0) / max(known.sum(), 1))


def within(values: Floats, reach: Floats) -> Integers:
    """How many of the values lie within each one's reach."""
    ordered = np.sort(values)
    return np.searchsorted(ordered, values + reach) - np.searchsorted(ordered, values - reach)


def spikes(differences: Floats, slack: Floats) -> Floats:
    """For each row, the share of rows that have its very difference, where few come near it.

    Nothing in a market makes such a spike: there, near misses are as common as hits.
    """
    usable = ~np.isnan(differences) & (slack < FINE)
    if usable.sum() < 2 * LEAST_ROWS:
        return np.zeros(1)
    values, reach = differences[usable], slack[usable] + np.median(slack[usable]) + 1e-9
    hits, near = within(values, reach), within(values, 4 * reach)
    return np.where((hits >= 3) & (hits >= 0.7 * near), hits / np.isfinite(differences).sum(), 0)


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


def is_priced_by_rate(values: Floats, price: Floats) -> bool:
    """Whether the price was computed from the column, as a builder's is from the floor area."""
    size, price = values[values > 0], price[values > 0]
    rates = np.round(price / size)
    whole = np.abs(price - rates * size) <= rounding_step(price) / 2 + 1e-6
    whole &= (rates >= LEAST_RATE) & (size <= SIZES[1])
    if whole.mean() <= MOST or len(np.unique(rates[whole])) > MOST_RATES:
        return False
    # A fee of 0.5% is a rate of 200 too, so only the other sales can tell which came first.
    percent = size / price / 10 ** np.floor(np.log10(size / price) - 1)
    others = np.abs(percent - np.round(percent)) > percent * (rounding_step(size) / size / 2 + 1e-6)
    if others.sum() < max(LEAST_ROWS, 0.1 * len(size)):
        return False
    exact = np.abs(price - rates * size) < 1e-6
    # A fee rises in step with the price. A size rises more slowly, since much else sets the price.
    fit, variances = np.polyfit(np.log(price[others]), np.log(size[others]), 1, cov=True)
    return bool(exact[others].mean() > MOST or fit[0] + 2 * np.sqrt(variances[0, 0]) < 1)


def divides_price(column: Logged, price: Floats) -> bool:
    """The price per unit of a size that is not in the file: dividing gives whole numbers."""
    sizes = price / np.exp(column.logs)
    slack = sizes * (column.slack + 1e-9)
    telling = (slack < 0.1) & (sizes > 5)
    if telling.sum() < max(2 * LEAST_ROWS, MOST * np.isfinite(sizes).sum()):
        return False
    whole = (np.abs(sizes - np.round(sizes)) <= slack)[telling]
    return bool(whole.mean() > MOST and len(np.unique(np.round(sizes[telling]))) >= LEAST_ROWS)
