"""An estimator named by import path: a class, an instance or a factory."""

import contextlib
from typing import Any

import pandas as pd

from housesweep.config.catalogue import ANY_NAME
from housesweep.learning.learners.plain import Learner
from housesweep.learning.own_code import argument_names, as_given, build, settable, takes_any_name


class Own(Learner):
    def __post_init__(self) -> None:
        self.estimator = build(self.source, self.params, self.seed, "predict")

    @classmethod
    def parameter_names(cls, source: Any) -> dict[str, str]:
        names = argument_names(source) + [ANY_NAME] * takes_any_name(source)
        # One that needs arguments cannot show what is nested in it.
        with contextlib.suppress(TypeError):
            names += settable(build(source, {}, 0, "predict"))
        return {name: name for name in names}

    def transform(self, features: pd.DataFrame) -> Any:
        return as_given(features)


LEARNER = Own
