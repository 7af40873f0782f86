"""One module for each way of driving an estimator, loaded only by the jobs that need it."""

import importlib
import sys
from pathlib import Path
from typing import Any

from housesweep.errors import UserError, nearest_choice
from housesweep.learning.learners.plain import Learner


def learner_class(name: str) -> type[Learner]:
    found: type[Learner] = importlib.import_module(f"{__name__}.{name}").LEARNER
    return found


def estimator_class(import_path: str) -> Any:
    # Last in the path, so that a file in the project cannot stand in for a library.
    if str(Path.cwd()) not in sys.path:
        sys.path.append(str(Path.cwd()))
    module_name, _, name = import_path.rpartition(".")
    try:
        module = importlib.import_module(module_name)
    except Exception as error:
        raise UserError(f"cannot import {import_path}: {error}") from error
    if not hasattr(module, name):
        raise UserError(f"{module_name} has no '{name}'. {nearest_choice(name, dir(module))}")
    found = getattr(module, name)
    if not (hasattr(found, "fit") and hasattr(found, "predict")):
        raise UserError(f"{import_path} is not a regressor: it needs fit and predict methods.")
    return found
