"""In models of format 1: the hedonic model, plus what its neighbours' residuals say."""

import numpy as np

from housesweep.arrays import Array
from housesweep.pricing.features.features import Features
from housesweep.pricing.members import Member


class KrigedLinear(Member):
    name: str = "kriged_linear"
    residuals: Array

    def predict(self, features: Features) -> Array:
        return np.asarray(features.hedonic + features.neighbours.mean(self.residuals))
