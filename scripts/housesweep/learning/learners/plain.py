"""Driving a regressor of the catalogue."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any, ClassVar

import numpy as np
import pandas as pd

from housesweep.arrays import Floats
from housesweep.config.catalogue import price_column
from housesweep.learning.fitting import clock
from housesweep.learning.own_code import argument_names

STOPPING_SHARE = 0.1


@dataclass
class Learner:
    source: Any
    params: dict[str, Any]
    trees: list[int]
    native_categories: list[bool]
    seed: int
    threads: int
    estimator: Any = field(init=False)

    dtype: ClassVar[type[np.floating]] = np.float64
    scored_training_rows: int = field(init=False, default=20_000)

    def __post_init__(self) -> None:
        accepted = self.parameter_names(self.source)
        offered = {"random_state": self.seed, "n_jobs": 1} | self.settings()
        own = {name: value for name, value in offered.items() if name in accepted}
        size = {"n_estimators": self.trees[-1]} if self.trees else {}
        self.estimator = self.source(**own | self.params | size)

    @classmethod
    def parameter_names(cls, source: Any) -> dict[str, str]:
        """Each name that it takes, with the one that it is an alias of, or else itself."""
        return {name: name for name in argument_names(source)}

    def settings(self) -> dict[str, Any]:
        """Parameters that the workflow sets unless the user does."""
        return {}

    @property
    def columns(self) -> list[str]:
        return [price_column(count) for count in self.trees] or [price_column(None)]

    def transform(self, features: pd.DataFrame) -> Any:
        """Without names, which some libraries restrict, and in the order in which trees scan."""
        return np.require(features.to_numpy(self.dtype), requirements=["F", "W"])

    def fit(self, features: Floats, target: Floats) -> list[float]:
        """Fit, and give the seconds that it took to reach each tree count."""
        start = clock()
        self.estimator.fit(features, target)
        return [clock() - start]

    def predict(self, features: Floats) -> Iterator[tuple[Floats, float]]:
        """The estimates at each tree count, with the seconds that they took."""
        for trees in self.trees or [0]:
            start = clock()
            yield self.predict_with(features, trees), clock() - start

    def predict_with(self, features: Floats, trees: int) -> Floats:
        """The estimates of the first so many trees, or of the whole model for 0."""
        estimates: Floats = self.estimator.predict(features)
        return estimates

    def stopping_rows(self, count: int) -> np.ndarray:
        """Training rows kept back to decide when to stop; held-out rows must never do that."""
        return np.random.default_rng(self.seed).permutation(count) < count * STOPPING_SHARE


class TreeTimer:
    """The time from its creation to the end of each tree."""

    def __init__(self) -> None:
        self._start = clock()
        self._seconds: list[float] = []

    def tick(self, *_: object) -> bool:
        self._seconds.append(clock() - self._start)
        return False

    def seconds_at(self, trees: list[int]) -> list[float]:
        # A booster that finds no more splits stops short of its count.
        return [self._seconds[:count][-1] for count in trees] or [clock() - self._start]


def timed_stages(stages: Iterator[Floats], trees: list[int]) -> Iterator[tuple[Floats, float]]:
    """Pick tree counts out of the estimates after each tree, timing only the trees."""
    seconds, start = 0.0, clock()
    for count, estimates in enumerate(stages, 1):
        if count in trees:
            seconds += clock() - start
            yield estimates.copy(), seconds
            start = clock()


LEARNER = Learner
