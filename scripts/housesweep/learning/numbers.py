"""What a recipe learns about one numeric column, and how it applies that."""

from typing import Self

import numpy as np
import pandas as pd
from pydantic import BaseModel

from housesweep.arrays import Floats, as_numbers
from housesweep.config.schema import Recipe
from housesweep.learning.kinds import Kind, fences, is_skewed


class NumberRule(BaseModel):
    column: str
    as_age: bool = False
    fill: float | None = None
    log: bool = False
    fences: tuple[float, float] | None = None
    centre: float = 0
    spread: float = 1

    @classmethod
    def fit(cls, column: pd.Series, kind: Kind, sale_years: Floats, recipe: Recipe) -> Self | None:
        """None if the recipe drops the column, or the training rows never fill it."""
        as_age = recipe.years == "ages" and kind in ("year", "date")
        rule = cls(column=str(column.name), as_age=as_age)
        values = rule.unscaled(column, sale_years)
        blank = np.isnan(values)
        if blank.all() or (recipe.missing == "drop_columns" and blank.any()):
            return None
        if recipe.missing != "keep":
            typical = np.median if recipe.missing == "median" else np.mean
            rule.fill = float(typical(values[~blank]))
        rule.log = recipe.skewed == "log" and kind == "continuous" and is_skewed(values)
        values = rule.unscaled(column, sale_years)
        if recipe.outliers == "iqr" and kind in ("continuous", "discrete"):
            rule.fences = fences(values)
        if recipe.scale == "standard":
            rule.centre, rule.spread = centre_and_spread(values)
        return rule

    @property
    def name(self) -> str:
        return f"age from {self.column}" if self.as_age else self.column

    def unscaled(self, column: pd.Series, sale_years: Floats) -> Floats:
        values = as_numbers(column, "years")
        if self.as_age:
            values = np.where(values == 0, np.nan, sale_years - values)
        if self.fill is not None:
            values = np.where(np.isnan(values), self.fill, values)
        return np.log1p(np.maximum(values, 0)) if self.log else values

    def transform(self, column: pd.Series, sale_years: Floats) -> Floats:
        return (self.unscaled(column, sale_years) - self.centre) / self.spread


def centre_and_spread(values: Floats) -> tuple[float, float]:
    # The deviation of a constant column is rounding error, not 0.
    varies = np.nanmax(values) > np.nanmin(values)
    return float(np.nanmean(values)), float(np.nanstd(values)) if varies else 1.0
