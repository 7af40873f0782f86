"""The adjusted grid: each comparable's price, moved to the subject line by line."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np
import pandas as pd

from housesweep.arrays import Floats
from housesweep.explain.factors import Factor
from housesweep.explain.shapley import rounded_to_total
from housesweep.tables.names import unique_names

# Beyond these the comparables are said to disagree: with the value, and with each other.
CLOSE, WIDE = 0.1, 0.4
# A sale whose adjustments come to more than this share of its price is hardly comparable.
HEAVY = 0.5
OWN_COLUMNS = ("subject", "comparable", "price", "adjusted_price")


@dataclass(frozen=True)
class Grid:
    """A row for each comparable. `adjustments` has a column for each factor."""

    sales: pd.DataFrame
    names: list[str]
    prices: Floats
    adjustments: Floats
    adjusted: Floats

    @classmethod
    def of(
        cls,
        sales: pd.DataFrame,
        names: list[str],
        prices: Floats,
        logs: Floats,
        factors: list[Factor],
        decimals: int,
    ) -> Self:
        """`logs` is what each factor adds to the model's log price, from comparable to subject.

        As valuers do, the date comes first, and the other lines are in the money of that date.
        """
        is_date = np.array([factor.kind == "date" for factor in factors])
        prices = prices.round(decimals)
        moved = prices * np.exp(logs[:, is_date].sum(axis=1))
        rest = logs[:, ~is_date].sum(axis=1)
        growth = np.divide(np.expm1(rest), rest, out=np.ones(len(rest)), where=rest != 0)
        amounts = np.where(is_date, (moved - prices)[:, None], logs * (moved * growth)[:, None])
        adjusted = (moved * np.exp(rest)).round(decimals)
        for row, total in zip(amounts, adjusted - prices, strict=True):
            row[:] = rounded_to_total(row, total, decimals)
        return cls(sales, names, prices, amounts, adjusted)

    @property
    def middle(self) -> float:
        return float(np.median(self.adjusted)) if len(self.adjusted) else np.nan

    @property
    def gross(self) -> Floats:
        """All of a comparable's adjustments, up or down, as a share of its price."""
        return np.asarray(np.abs(self.adjustments).sum(axis=1) / self.prices)

    @property
    def is_scattered(self) -> bool:
        return bool(np.ptp(self.adjusted) > WIDE * self.middle)

    @property
    def is_heavily_adjusted(self) -> bool:
        return bool(np.median(self.gross) > HEAVY)

    def supports(self, value: float) -> bool:
        return abs(self.middle / value - 1) <= CLOSE


def unshrunk(logs: Floats, residuals: Floats, shrinkage: float, factors: list[Factor]) -> Floats:
    """Takes a comparable's own price back out of its adjustments.

    A model that learned from a sale prices that house too near its price, which would draw every
    comparable towards the estimate. As with leverage in a regression, the residual is scaled back
    up. The lines other than the date share the difference by their size, and none changes sign.
    """
    sizes = np.abs(logs) * [factor.kind != "date" for factor in factors]
    gross = np.maximum(sizes.sum(axis=1), 1e-12)
    lost = np.clip((shrinkage - 1) * residuals, -gross, gross)
    return np.asarray(logs + sizes * (lost / gross)[:, None])


def grid_table(grids: Sequence[tuple[str, Grid]], factors: list[Factor]) -> pd.DataFrame:
    """Subjects with their grids as one table, in which a row's numbers add up to its last."""
    columns = unique_names([*OWN_COLUMNS, *(factor.name for factor in factors)])[len(OWN_COLUMNS) :]
    parts = [
        pd.DataFrame(
            {"subject": subject, "comparable": grid.names, "price": grid.prices}
            | dict(zip(columns, grid.adjustments.T, strict=True))
            | {"adjusted_price": grid.adjusted}
        )
        for subject, grid in grids
    ]
    return pd.concat(parts, ignore_index=True)
