"""Least squares, whatever the units of the columns."""

from typing import Any

import numpy as np

from housesweep.arrays import Floats
from housesweep.learning.learners.plain import Learner


class LeastSquares(Learner):
    def settings(self) -> dict[str, Any]:
        # The solver's cut-off for small singular values: above rounding, below any real column.
        return {"tol": 1e-10}

    def fit(self, features: Floats, target: Floats) -> list[float]:
        """The cut-off is relative to the largest column, so one in money would erase the rest."""
        spans = np.ptp(features, axis=0)
        spans[spans == 0] = 1
        seconds = super().fit(features / spans, target)
        self.estimator.coef_ /= spans
        return seconds


LEARNER = LeastSquares
