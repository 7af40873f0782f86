"""scikit-learn's gradient boosting."""

from collections.abc import Iterator

import numpy as np

from housesweep.arrays import Floats
from housesweep.learning.learners.plain import Learner, TreeTimer, timed_stages


class GradientBoosting(Learner):
    dtype = np.float32

    def fit(self, features: Floats, target: Floats) -> list[float]:
        timer = TreeTimer()
        self.estimator.fit(features, target, monitor=timer.tick)
        return timer.seconds_at(self.trees)

    def predict(self, features: Floats) -> Iterator[tuple[Floats, float]]:
        if len(self.trees) <= 1:
            return super().predict(features)
        return timed_stages(self.estimator.staged_predict(features), self.trees)


LEARNER = GradientBoosting
