"""Random forests: grown once, on all of the job's threads."""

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
        start = clock()
        self.estimator.set_params(n_estimators=self.trees[-1]).fit(features, target)
        # Each tree costs the same on average, so a smaller forest takes its share of the time.
        each = (clock() - start) / self.trees[-1]
        return [each * count for count in self.trees]

    def predict(self, features: Floats) -> Iterator[tuple[Floats, float]]:
        """Summed in order: the library's threads would add the trees in any order."""
        trees = self.estimator.estimators_
        totals = itertools.accumulate(tree.predict(features, check_input=False) for tree in trees)
        means = (total / count for count, total in enumerate(totals, 1))
        return timed_stages(means, self.trees or [len(trees)])


LEARNER = Forest
