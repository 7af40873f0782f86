"""The hedonic model that the recipe fitted, plus what its neighbours' residuals say."""

from typing import Literal, Self

import numpy as np

from housesweep.arrays import Array
from housesweep.pricing.features.preparer import Features
from housesweep.pricing.state import State


class KrigedLinear(State):
    name: Literal["kriged_linear"] = "kriged_linear"
    residuals: Array

    @classmethod
    def fit(cls, features: Features, target: Array, seed: int) -> Self:
        return cls(residuals=features.neighbours.settle(target - features.hedonic))

    def predict(self, features: Features) -> Array:
        return np.asarray(features.hedonic + features.neighbours.mean(self.residuals))
