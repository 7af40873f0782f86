"""Prices that nobody paid for the house: none, a token, a placeholder or a slip of the keys."""

import numpy as np

from housesweep.arrays import Floats, Mask
from housesweep.tables.formats.cells import Cells
from housesweep.tables.grouping import distinct, group, median, total
from housesweep.tables.inference.relations import rounding_step
from housesweep.tables.validity.rough import Rough
from housesweep.tables.validity.screening import Reason, Screen
from housesweep.tables.values.convert import Converted

# Shares of the usual price: a token whatever was sold, and a token unless its kind is that cheap.
ALWAYS_TOKEN, TOKEN = 0.001, 0.01
# A price is a slip at this many times the rough price. The bar rises from the first figure to the
# second as the columns explain less, and is the second for a house unlike the others.
LEAST_RATIO, MOST_RATIO = 7.0, 50.0
ABSURD_RATIO = 200.0
FILLERS = [
    float(digits[:length])
    for digits in ("9" * 15, "8" * 15, "1" * 15, "123456789")
    for length in range(5, len(digits) + 1)
]


def screen_unpriced(screen: Screen, cells: Cells, target: Converted) -> None:
    prices = target.values.to_numpy()
    for unpriced, reason in (
        (~cells.filled, Reason.NO_PRICE),
        (target.unreadable, Reason.UNREADABLE_PRICE),
        (prices <= 0, Reason.ZERO_PRICE),
    ):
        screen.set_aside(unpriced, reason, cells.text, even_if_kept=True)
    rows = np.flatnonzero(screen.in_use)
    if len(rows) > 2 and np.isclose(prices[rows[-1]], prices[rows[:-1]].sum(), rtol=1e-4):
        last = np.arange(len(prices)) == rows[-1]
        screen.set_aside(
            last, Reason.TOTAL, evidence=lambda _: "its price is the sum of the others"
        )


class Amounts:
    """How often each amount occurs. Wrong prices may be most of a file, but are few amounts."""

    def __init__(self, prices: Floats, used: Mask) -> None:
        self.prices, self.groups = prices, group(prices)
        self.count = total(self.groups, used)
        ordered = np.sort(prices[used])
        below, above = (
            np.searchsorted(ordered, prices / 1.5),
            np.searchsorted(ordered, prices * 1.5),
        )
        self.nearby = above - below - self.count
        self.spike = used & (self.count >= 3) & (self.count >= self.nearby / 4)
        amounts = np.unique(ordered)
        sizeable = used & (prices > ALWAYS_TOKEN * np.quantile(amounts, 0.9, method="lower"))
        bargained = sizeable & ~self.spike
        # In a short table, or one of list prices, every amount stands out.
        if len(np.unique(prices[bargained])) < len(np.unique(prices[sizeable])) / 2:
            bargained, self.spike = sizeable, np.zeros(len(prices), dtype=bool)
        self.usual = float(np.median(prices[bargained]))
        self.plausible = bargained & (prices > TOKEN * self.usual)


def screen_fillers(
    screen: Screen, cells: Cells, amounts: Amounts, rough: Rough, days: Floats | None
) -> None:
    """Set aside the amounts that stand in for a price."""
    prices, residuals = amounts.prices, rough.unexplained
    unrelated = _unrelated(screen.in_use, amounts, rough, days)
    one_digit = np.isclose(prices % 10 ** np.floor(np.log10(np.fmax(prices, 1e-9))), 0)
    far_below = residuals < -np.log(np.where(one_digit, 20, MOST_RATIO))
    token = (
        (prices <= ALWAYS_TOKEN * amounts.usual)
        | ((prices <= TOKEN * amounts.usual) & (residuals < -np.log(LEAST_RATIO)))
        | ((prices <= 0.1 * amounts.usual) & (far_below | unrelated))
    )
    filler = np.isin(prices, FILLERS) & (np.abs(residuals) > max(np.log(4), 4 * rough.deviation))

    def evidence(row: int) -> str:
        count = int(amounts.count[row])
        return rough.comparison(row) + (f"; {count:,} rows have this amount" if count > 2 else "")

    screen.set_aside(token & ~filler, Reason.TOKEN_PRICE, cells.text, evidence)
    screen.set_aside(unrelated | filler, Reason.PLACEHOLDER_PRICE, cells.text, evidence)


def _unrelated(used: Mask, amounts: Amounts, rough: Rough, days: Floats | None) -> Mask:
    """One amount, on many days, for houses of every worth."""
    spike, groups = used & (amounts.spike | np.isin(amounts.prices, FILLERS)), amounts.groups
    if not spike.any():
        return spike
    size = median(groups, np.abs(rough.unexplained), spike)
    far = (size > max(np.log(2), 3 * rough.deviation)) & (amounts.count >= amounts.nearby / 2)
    # Amid the real prices it takes many rows, and houses as varied as the whole market's.
    centre = np.median(rough.logs[used])
    own_centre = median(groups, rough.logs, spike)
    spread = median(groups, np.abs(rough.logs - own_centre), spike)
    usual_spread = np.median(np.abs(rough.logs[used] - centre))
    amid = (amounts.count >= 20) & (size > 1.2 * rough.deviation) & (spread > 0.7 * usual_spread)
    amid &= np.abs(own_centre - centre) < 0.6 * usual_spread
    # On a single day, it is the total of a deed.
    scattered = True if days is None else distinct(groups, days, spike) >= 3
    return np.asarray(spike & (far | amid) & scattered)


def screen_slips(screen: Screen, cells: Cells, amounts: Amounts, rough: Rough) -> None:
    """Tell prices typed with extra zeros from houses that really are dear."""
    prices, residuals = amounts.prices, np.nan_to_num(rough.unexplained)
    bar = np.clip(7 * rough.deviation, np.log(LEAST_RATIO), np.log(MOST_RATIO))
    zeros = np.clip(np.round(residuals / np.log(10)), 1, 2)
    shortened = prices / 10**zeros / min(rounding_step(prices[screen.in_use]) or 1e-6, 1)
    ends_in_zeros = np.abs(shortened - shortened.round()) < 1e-3
    fits_without = np.abs(residuals - zeros * np.log(10)) < max(3 * rough.deviation, np.log(1.5))
    dear = prices > amounts.usual * LEAST_RATIO / 2
    bars = np.where(rough.ordinary & fits_without, bar, np.log(MOST_RATIO))
    for rows, reason in (
        (ends_in_zeros & (residuals > bars), Reason.EXTRA_ZEROS),
        (residuals > np.log(ABSURD_RATIO), Reason.ABSURD_PRICE),
    ):
        screen.set_aside(dear & rows, reason, cells.text, rough.comparison)
