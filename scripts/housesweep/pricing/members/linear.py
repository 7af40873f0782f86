"""The hedonic model that the recipe fitted, plus what its neighbours' residuals say."""

from typing import Self

import numpy as np

from housesweep.arrays import Array
from housesweep.pricing.features.features import Features
from housesweep.pricing.members import Member


class KrigedLinear(Member):
    PRIOR = (0.15, 0.03, 0.03)

    name: str = "kriged_linear"
    residuals: Array

    @classmethod
    def fit(cls, features: Features, target: Array, seed: int) -> Self:
        return cls(residuals=features.neighbours.shrink(target - features.hedonic))

    def predict(self, features: Features) -> Array:
        return np.asarray(features.hedonic + features.neighbours.mean(self.residuals))
