"""Which of two columns that give the price together was computed from it."""

import re

import numpy as np
import pandas as pd

from housesweep.arrays import Floats
from housesweep.tables import names
from housesweep.tables.inference.relations import LEAST_ROWS, MOST, SIZES, Logged, rounding_fit
from housesweep.tables.inference.types import FEW_VALUES

DERIVED_NAME = re.compile(
    r"\b((per|pro|par|por|za|за)\b|pp|psf|ratio|rate|adj|gain|profit|diff|unit price)"
    r"|[單单単][價价価]|단가|평당"
)
CURRENCY_IN_NAME = re.compile(r"(?i)[$€£¥₹₩₽]|(?<![a-z])(eur|usd|gbp|chf|pln|zł|kr)(?![a-z])")
# Beyond this correlation with the price, a column is an amount and no size.
AMOUNT = 0.95


def sounds_derived(name: str) -> int:
    """From -2 for `living area` to 2 for `price per foot`."""
    sized = names.hints(names.SIZE, name)
    money = names.hints(names.MONEY, name) or CURRENCY_IN_NAME.search(name) is not None
    if "/" in name or names.hints(DERIVED_NAME, name) or (money and sized):
        return 2
    return 1 if money else -2 if sized else 0


def correlation(values: Floats, others: Floats) -> float:
    known = ~np.isnan(values) & ~np.isnan(others)
    if known.sum() < LEAST_ROWS or np.ptp(values[known]) == 0 or np.ptp(others[known]) == 0:
        return 0.0
    return float(np.corrcoef(values[known], others[known])[0, 1])


class Blame:
    """Price = rate x area holds either way round. The area is the one that suits the house."""

    def __init__(self, values: dict[str, Floats], prices: Floats, days: list[Floats]) -> None:
        self.values, self.log_prices, self.days = values, np.log(prices), days
        self.distinct = {name: pd.Series(cells).nunique() for name, cells in values.items()}

    def falls_on(self, name: str, other: str, differences: Floats | None = None) -> bool:
        """`differences` are those of the relation's logarithms, if it is a known formula."""
        by_name = sounds_derived(name) - sounds_derived(other)
        if self._is_given(name) != self._is_given(other):
            return self._is_given(other)
        # A size's name alone settles nothing, since `m2` is in the name of a unit price too.
        if abs(by_name) >= 2 and max(sounds_derived(name), sounds_derived(other)) > 0:
            return by_name > 0
        mine, theirs = Logged.of(self.values[name]), Logged.of(self.values[other])
        closeness = [correlation(column.logs, self.log_prices) for column in (mine, theirs)]
        by_rounding = 0
        if differences is not None:
            fit = rounding_fit(differences, mine.slack) - rounding_fit(differences, theirs.slack)
            by_rounding = int(np.sign(fit)) if abs(fit) > 0.1 else 0
        if max(closeness) < AMOUNT and self._multiply(mine, theirs):
            # Rounding is weak evidence here: a register may round the area after dividing by it.
            lead = self._size_likeness(other, theirs.logs) - self._size_likeness(name, mine.logs)
            return lead + 0.1 * by_rounding + 0.15 * by_name > 0
        order = (int(by_name / 2), by_rounding, by_name, self.distinct[name], closeness[0])
        return order >= (0, 0, 0, self.distinct[other], closeness[1])

    def _multiply(self, one: Logged, other: Logged) -> bool:
        """Whether the price is about their product, as opposed to their ratio."""
        tried = (one.logs + other.logs, one.logs - other.logs, one.logs, other.logs)
        return bool(np.argmax([abs(correlation(logs, self.log_prices)) for logs in tried]) == 0)

    def _is_given(self, name: str) -> bool:
        """A count, such as bedrooms, or an index that the date fixes."""
        values = self.values[name]
        return self.distinct[name] < LEAST_ROWS or any(
            np.mean(np.diff(values[np.argsort(days)]) == 0) > MOST for days in self.days
        )

    def _size_likeness(self, name: str, logs: Floats) -> float:
        """A size is of a size's order, grows with the rooms and the price, and ignores the date."""
        counts = [v for other, v in self.values.items() if self.distinct[other] <= FEW_VALUES]
        grows = max((correlation(logs, values) for values in counts), default=0)
        drifts = max((abs(correlation(logs, days)) for days in self.days), default=0)
        sized = SIZES[0] <= np.nanmedian(self.values[name]) <= SIZES[1]
        return float(sized + grows - drifts + correlation(logs, self.log_prices) / 3)
