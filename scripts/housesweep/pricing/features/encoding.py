"""Each column of a typed table as numbers: scaled values, or codes for categories."""

from typing import Self

import numpy as np
import pandas as pd

from housesweep.arrays import Array, as_numbers, evenly
from housesweep.pricing.numerics import deviation
from housesweep.pricing.state import State

FEW_CODES = 20
SKEWED = 0.75
WILD_SPANS = 5


class Number(State):
    """A numeric column, held to its training range, with a long tail drawn in."""

    name: str
    low: float
    median: float
    high: float
    floor: float
    ceiling: float
    log_unit: float | None = None
    centre: float = 0.0
    spread: float = 1.0
    codes: list[float] = []
    """Every value, if they are so few and so often repeated that they may be codes."""

    @classmethod
    def fit(cls, name: str, cells: pd.Series) -> Self:
        values = as_numbers(cells)
        values = values[~np.isnan(values)]
        distinct, counts = np.unique(values, return_counts=True)
        sample = values[evenly(len(values), 50_000)]
        lower, median, upper = np.quantile(sample, [0.02, 0.5, 0.98], method="nearest")
        # One mistyped value must not squeeze all the others together, nor 0 for "never" the years.
        reach = WILD_SPANS * (upper - lower) or np.inf
        floor, ceiling = max(distinct[0], lower - reach), min(distinct[-1], upper + reach)
        never = len(distinct) > 2 and distinct[0] == 0 and distinct[1] > 4 * np.ptp(distinct[1:])
        if never:
            floor = distinct[1] - np.ptp(distinct[1:]) / 4
        column = cls(
            name=name,
            low=distinct[0],
            median=median,
            high=distinct[-1],
            floor=floor,
            ceiling=ceiling,
        )
        if len(distinct) <= FEW_CODES and np.median(counts) >= 5:
            column.codes = distinct.tolist() if (distinct == distinct.round()).all() else []
        held = column.scale(sample)
        skew = np.mean(((held - held.mean()) / deviation(held)) ** 3)
        if lower >= 0 and not never and skew > SKEWED and ceiling > 0:
            column.log_unit = float(np.median(values[values > 0])) / 4
            column.floor = max(floor, 0)
        scaled = column.scale(sample)
        column.centre, column.spread = float(scaled.mean()), float(deviation(scaled))
        return column

    def scale(self, values: Array) -> Array:
        values = np.clip(values, self.floor, self.ceiling)
        if self.log_unit:
            values = np.arcsinh(values / self.log_unit)
        return (values - self.centre) / self.spread

    def transform(self, cells: pd.Series) -> Array:
        values = as_numbers(cells)
        # A negative area is a mistake, not the smallest house ever sold.
        return self.scale(np.where((values < 0) & (self.low >= 0), np.nan, values))


class Category(State):
    """A column of labels, coded from the most frequent. An unseen label is coded as blank."""

    name: str
    levels: list[str]

    @property
    def size(self) -> int:
        """The number of codes: see Inputs.codes."""
        return len(self.levels) + 2

    @classmethod
    def fit(cls, name: str, cells: pd.Series) -> Self:
        counts = cells.value_counts().sort_index().sort_values(ascending=False, kind="stable")
        return cls(name=name, levels=counts.index.tolist())

    def transform(self, cells: pd.Series) -> Array:
        codes, labels = pd.factorize(cells)
        known = pd.Index(self.levels, dtype=object).get_indexer(labels.astype(object))
        return np.append(np.where(known < 0, np.nan, known), np.nan)[codes]
