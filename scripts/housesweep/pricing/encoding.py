"""Each column of a typed table as numbers: scaled values, or codes for categories."""

from typing import Self

import numpy as np
import pandas as pd

from housesweep.pricing.numerics import deviation, evenly
from housesweep.pricing.state import Array, State

FEW_CODES = 20
SKEWED = 0.75


def as_numbers(cells: pd.Series) -> Array:
    """Numbers as they are and dates as days since 1970, with NaN for anything else."""
    if cells.dtype.kind == "M":
        values = (cells.to_numpy("datetime64[s]") - np.datetime64(0, "s")) / np.timedelta64(1, "D")
    else:
        values = cells.to_numpy(np.float64, na_value=np.nan)
    return np.where(np.isfinite(values), values, np.nan)


class Number(State):
    """A numeric column, held to its training range, with a long tail drawn in."""

    name: str
    low: float
    median: float
    high: float
    log_unit: float | None = None
    centre: float = 0.0
    spread: float = 1.0
    codes: list[float] = []
    """Every value, if there are so few that they may be codes."""

    @classmethod
    def learn(cls, name: str, cells: pd.Series) -> Self:
        values = as_numbers(cells)
        values = values[~np.isnan(values)]
        distinct = np.unique(values)
        column = cls(name=name, low=distinct[0], median=np.median(values), high=distinct[-1])
        if len(distinct) <= FEW_CODES and len(values) >= 10 * len(distinct):
            column.codes = distinct.tolist() if (distinct == distinct.round()).all() else []
        sample = values[evenly(len(values), 50_000)]
        skew = np.mean(((sample - sample.mean()) / deviation(sample)) ** 3)
        if column.low >= 0 and skew > SKEWED:
            column.log_unit = float(np.median(values[values > 0])) / 4
        scaled = column.scale(sample)
        column.centre, column.spread = float(scaled.mean()), float(deviation(scaled))
        return column

    def scale(self, values: Array) -> Array:
        values = np.clip(values, self.low, self.high)
        if self.log_unit:
            values = np.arcsinh(values / self.log_unit)
        return (values - self.centre) / self.spread

    def encode(self, cells: pd.Series) -> Array:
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
    def learn(cls, name: str, cells: pd.Series) -> Self:
        counts = cells.value_counts().sort_index().sort_values(ascending=False, kind="stable")
        return cls(name=name, levels=counts.index.tolist())

    def encode(self, cells: pd.Series) -> Array:
        codes, labels = pd.factorize(cells)
        known = pd.Index(self.levels, dtype=object).get_indexer(labels.astype(object))
        return np.append(np.where(known < 0, np.nan, known), np.nan)[codes]
