"""Random forests: grown in stages, on all of the job's threads."""

import itertools
from collections.abc import Iterator
from typing import Any

import numpy as np

from housesweep.arrays import Floats
from housesweep.learning.fitting import clock
from housesweep.learning.learners.plain import Learner, timed_stages


class Forest(Learner):
    dtype = np.float32

    def settings(self) -> dict[str, Any]:
        return {"n_jobs": self.threads}

    def fit(self, features: Floats, target: Floats) -> list[float]:
        if not self.trees:
            return super().fit(features, target)
        start, seconds = clock(), []
        for count in self.trees:
            self.estimator.set_params(n_estimators=count, warm_start=True).fit(features, target)
            seconds.append(clock() - start)
        return seconds

    def predict(self, features: Floats) -> Iterator[tuple[Floats, float]]:
        """Summed in order: the library's threads would add the trees in any order."""
        trees = self.estimator.estimators_
        totals = itertools.accumulate(tree.predict(features, check_input=False) for tree in trees)
        means = (total / count for count, total in enumerate(totals, 1))
        return timed_stages(means, self.trees or [len(trees)])


LEARNER = Forest
