"""One row of a study, in the form in which a saved model prices with it."""

from functools import cached_property
from typing import Any, ClassVar, Literal

import numpy as np
import pandas as pd

from housesweep.arrays import Array
from housesweep.learning.cleaner import Cleaner
from housesweep.pricing.features.inputs import Encoder
from housesweep.pricing.features.market import Market
from housesweep.pricing.intervals import Appraisal
from housesweep.pricing.members.trees import Trees
from housesweep.pricing.state import State
from housesweep.pricing.tree_arrays import TreeArrays


class Linear(State):
    coefficients: Array
    intercept: float

    def predict(self, columns: Array) -> Array:
        return np.asarray(columns @ self.coefficients + self.intercept)


class XGBoostTrees(State):
    ubjson: bytes
    """XGBoost's own model format."""
    missing: float | None = None
    """The value that stands for a blank, which that format does not hold."""

    @cached_property
    def _booster(self) -> Any:
        import xgboost

        return xgboost.Booster({"nthread": 1}, model_file=bytearray(self.ubjson))

    def predict(self, columns: Array) -> Array:
        import xgboost

        types = self._booster.feature_types
        matrix = xgboost.DMatrix(
            columns, feature_types=types, missing=self.missing, enable_categorical=True, nthread=1
        )
        return np.asarray(self._booster.predict(matrix), np.float64)


class StudyModel(State):
    """The encoder and the market serve flags, ranges and comparable sales, not the price."""

    kind: Literal["study"] = "study"
    cleaner: Cleaner
    estimator: Linear | Trees | XGBoostTrees | TreeArrays
    limits: tuple[float, float]
    encoder: Encoder
    market: Market

    # A study reads neither addresses nor parcel numbers.
    site_columns: ClassVar[list[str]] = []
    locates_sites: ClassVar[bool] = False

    def appraise(self, houses: pd.DataFrame, own_sales: bool = True) -> Appraisal:
        """It looks up no sale, so `own_sales` changes nothing."""
        estimates = self.estimator.predict(self.cleaner.transform(houses).to_numpy(np.float64))
        logs = estimates if self.cleaner.log_target else np.log(np.clip(estimates, *self.limits))
        return plain_appraisal(np.clip(logs, *np.log(self.limits)), houses, self.encoder)


def plain_appraisal(logs: Array, houses: pd.DataFrame, encoder: Encoder) -> Appraisal:
    inputs = encoder.transform(houses)
    return Appraisal(
        logs, encoder.oddness(inputs), np.zeros(len(logs)), encoder.months_ahead(inputs)
    )
