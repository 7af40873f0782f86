"""The hedonic model with its neighbours' residuals, which the recipe has already fitted."""

from typing import Literal, Self

from housesweep.pricing.features import Features
from housesweep.pricing.state import Array, State


class KrigedLinear(State):
    name: Literal["kriged_linear"] = "kriged_linear"

    @classmethod
    def fit(cls, features: Features, target: Array, seed: int) -> Self:
        return cls()

    def predict(self, features: Features) -> Array:
        return features.kriged
