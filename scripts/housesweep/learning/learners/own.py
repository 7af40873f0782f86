"""An estimator named by import path: a class, an instance or a factory."""

import contextlib
from typing import Any

import numpy as np
import pandas as pd

from housesweep.learning.learners.plain import Learner
from housesweep.learning.own_code import argument_names, build, settable


class Own(Learner):
    def __post_init__(self) -> None:
        self.estimator = build(self.source, self.params, self.seed, "predict")

    @classmethod
    def parameter_names(cls, source: Any) -> dict[str, str]:
        names = argument_names(source)
        # One that needs arguments cannot show what is nested in it.
        with contextlib.suppress(TypeError):
            names += settable(build(source, {}, 0, "predict"))
        return {name: name for name in names}

    def transform(self, features: pd.DataFrame) -> Any:
        """With the user's names. Sums of one-hot columns would overflow in their stored type."""
        return features.astype(dict.fromkeys(features.select_dtypes(np.uint8), float)).copy()


LEARNER = Own
