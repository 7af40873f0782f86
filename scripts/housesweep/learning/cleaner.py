"""A recipe as learned from training rows: plain data that can be saved and applied to any rows."""

from typing import Any, Self

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from pydantic import BaseModel

from housesweep.arrays import Floats, as_numbers
from housesweep.config.schema import Recipe
from housesweep.errors import UserError
from housesweep.learning.categories import CategoryRule
from housesweep.learning.kinds import column_kinds, sale_year_column
from housesweep.learning.numbers import NumberRule
from housesweep.tables.names import find_column
from housesweep.tables.schema import Schema

MAX_FEATURES = 5000
# What a variant holds beside the features.
OWN_COLUMNS = ["_sale", "_held_out", "_price", "_within_fences"]


class Cleaner(BaseModel):
    numbers: list[NumberRule] = []
    categories: list[CategoryRule] = []
    # The columns of a raw recipe, which pass as they are.
    untouched: list[str] = []
    log_target: bool
    # Ages count back from this column, or from the latest year seen where it is blank or absent.
    sale_year_column: str | None
    latest_year: float

    @classmethod
    def fit(cls, training: pd.DataFrame, schema: Schema, recipe: Recipe) -> Self:
        kinds = column_kinds(training, schema)
        dropped = {find_column(name, kinds, "drop: the table of features") for name in recipe.drop}
        sold = sale_year_column(training, schema, kinds) if recipe.years == "ages" else None
        dated = [sold] if sold else [name for name in kinds if kinds[name] in ("year", "date")]
        latest = max(
            (np.nan_to_num(as_numbers(training[name], "years")).max() for name in dated), default=0
        )
        cleaner = cls(log_target=recipe.target == "log", sale_year_column=sold, latest_year=latest)
        sale_years = cleaner._sale_years(training)
        target = cleaner.to_target(training[schema.target].to_numpy())
        for name, kind in kinds.items():
            if name in dropped:
                continue
            if recipe.is_raw:
                cleaner.untouched.append(name)
            elif kind == "categorical":
                if category := CategoryRule.fit(training[name], target, recipe):
                    cleaner.categories.append(category)
            elif name != sold and (
                number := NumberRule.fit(training[name], kind, sale_years, recipe)
            ):
                cleaner.numbers.append(number)
        cleaner._check_width()
        return cleaner

    def _check_width(self) -> None:
        width = len(self.native_categories)
        if width == 0:
            raise UserError("the recipe leaves no column to learn from. Make it drop less.")
        if width > MAX_FEATURES:
            raise UserError(
                f"the recipe makes {width:,} columns, above the limit of {MAX_FEATURES:,}. "
                "Lower its max_levels, or use 'categories: target'."
            )

    @property
    def native_categories(self) -> list[bool]:
        """For each feature, whether a booster should read it as a category."""
        flags = [False] * (len(self.untouched) + len(self.numbers))
        for rule in self.categories:
            width = len(rule.levels) if rule.encoding == "onehot" else 1
            flags += [rule.encoding == "native"] * width
        return flags

    def to_target(self, prices: Floats) -> Floats:
        return np.log(prices) if self.log_target else prices

    def transform(self, houses: pd.DataFrame) -> pd.DataFrame:
        """Numbers first, then categories, each in file order."""
        return self._features(houses, {})

    def transform_training(self, training: pd.DataFrame, prices: Floats, seed: int) -> pd.DataFrame:
        cross_fitted = {
            rule.column: rule.cross_fitted(training[rule.column], self.to_target(prices), seed)
            for rule in self.categories
            if rule.encoding == "target"
        }
        return self._features(training, cross_fitted)

    def _features(self, houses: pd.DataFrame, encoded: dict[str, Floats]) -> pd.DataFrame:
        sale_years = self._sale_years(houses)
        named: list[tuple[str, Any]] = [(name, houses[name].array) for name in self.untouched]
        named += [
            (rule.name, rule.transform(houses[rule.column], sale_years)) for rule in self.numbers
        ]
        for rule in self.categories:
            if rule.column in encoded:
                named.append((rule.column, encoded[rule.column]))
            else:
                named += rule.transform(houses[rule.column]).items()
        features: dict[str, Any] = {}
        for name, values in named:
            features[unused_name(name, features)] = values
        return pd.DataFrame(features)

    def within_fences(self, houses: pd.DataFrame) -> NDArray[np.bool_]:
        inside, sale_years = np.ones(len(houses), bool), self._sale_years(houses)
        for rule in self.numbers:
            if rule.fences:
                values = rule.unscaled(houses[rule.column], sale_years)
                inside &= ~((values < rule.fences[0]) | (values > rule.fences[1]))
        return inside

    def _sale_years(self, houses: pd.DataFrame) -> Floats:
        if self.sale_year_column is None:
            return np.full(len(houses), self.latest_year)
        return np.nan_to_num(
            as_numbers(houses[self.sale_year_column], "years"), nan=self.latest_year
        )


def unused_name(name: str, taken: dict[str, Any]) -> str:
    """A column named `a=b` and level b of column a must both survive; so must our own `_sale`."""
    while name in taken or name in OWN_COLUMNS:
        name = f"({name})"
    return name
