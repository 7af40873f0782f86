"""One module for each way of driving an estimator, loaded only by the jobs that need it."""

import importlib

from housesweep.learning.learners.plain import Learner


def learner_class(name: str) -> type[Learner]:
    found: type[Learner] = importlib.import_module(f"{__name__}.{name}").LEARNER
    return found
