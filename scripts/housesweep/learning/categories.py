"""What a recipe learns about one categorical column, and how it applies that."""

from typing import Any, Literal, Self

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from pydantic import BaseModel

from housesweep.arrays import Floats
from housesweep.config.schema import Recipe
from housesweep.learning.numbers import centre_and_spread

UNSEEN = -1
INNER_FOLDS = 5
# A level's mean counts as much as the overall mean once the level has this many sales.
SMOOTHING_SALES = 10
MAX_NATIVE_LEVELS = 1000

Codes = NDArray[np.intp]


class CategoryRule(BaseModel):
    column: str
    encoding: Literal["onehot", "ordinal", "native", "target", "keep"]
    # In sorted order, with None last for "missing", as scikit-learn's encoders have them.
    levels: list[str | None]
    fill: str | None = None
    # For target encoding: each level's smoothed mean, then the overall mean for unseen levels.
    means: list[float] = []
    centre: float = 0
    spread: float = 1

    @classmethod
    def fit(cls, column: pd.Series, target: Floats, recipe: Recipe) -> Self | None:
        """None if the recipe drops the column, or the training rows never fill it."""
        blank = column.isna()
        if recipe.categories == "drop" or blank.all():
            return None
        if recipe.missing == "drop_columns" and blank.any():
            return None
        counts = column.value_counts().sort_index().sort_values(ascending=False, kind="stable")
        cap = {"onehot": recipe.max_levels, "native": MAX_NATIVE_LEVELS}.get(recipe.categories)
        levels: list[str | None] = [*sorted(counts.index[:cap])]
        rule = cls(column=str(column.name), encoding=recipe.categories, levels=levels)
        if recipe.blank_category == "most_frequent":
            rule.fill = str(counts.index[0])
        elif blank.any():
            rule.levels.append(None)
        if rule.encoding == "target":
            rule.means = _level_means(rule.codes(column), target, len(rule.levels)).tolist()
        if recipe.scale == "standard" and rule.encoding in ("ordinal", "target"):
            rule.centre, rule.spread = centre_and_spread(rule.transform(column)[rule.column])
        return rule

    def codes(self, column: pd.Series) -> Codes:
        found, values = pd.factorize(column)
        position = {level: code for code, level in enumerate(self.levels)}
        # factorize marks a blank as -1, which picks the last entry here.
        codes = [position.get(value, UNSEEN) for value in [*values.tolist(), self.fill]]
        return np.array(codes)[found]

    def transform(self, column: pd.Series) -> dict[str, Any]:
        if self.encoding == "keep":
            return {self.column: (column.fillna(self.fill) if self.fill else column).array}
        codes = self.codes(column)
        if self.encoding == "onehot":
            return {
                f"{self.column}={level or '(missing)'}": (codes == code).view(np.uint8)
                for code, level in enumerate(self.levels)
            }
        if self.encoding == "native":
            return {self.column: np.where(codes == UNSEEN, np.nan, codes)}
        values = np.array(self.means)[codes] if self.encoding == "target" else codes
        return {self.column: (values - self.centre) / self.spread}

    def cross_fitted(self, column: pd.Series, target: Floats, seed: int) -> Floats:
        """Target encoding for the training rows, in which no sale sees its own price."""
        codes, values = self.codes(column), np.empty(len(column))
        part = np.random.default_rng(seed).permutation(len(codes)) % INNER_FOLDS
        for inner in range(INNER_FOLDS):
            own = part == inner
            values[own] = _level_means(codes[~own], target[~own], len(self.levels))[codes[own]]
        return (values - self.centre) / self.spread


def _level_means(codes: Codes, target: Floats, levels: int) -> Floats:
    totals = np.bincount(codes, target, minlength=levels + 1)
    counts = np.bincount(codes, minlength=levels + 1)
    means: Floats = (totals + SMOOTHING_SALES * target.mean()) / (counts + SMOOTHING_SALES)
    return means
