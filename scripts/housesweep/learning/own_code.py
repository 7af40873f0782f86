"""Estimators and transformers that the config names by import path."""

import importlib
import inspect
import sys
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from housesweep.errors import UserError, nearest_choice


def imported(import_path: str) -> Any:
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
    return getattr(module, name)


def argument_names(source: Any) -> list[str]:
    """Of a function, or of a class and each parent that it passes further keywords to."""
    if _is_instance(source):
        return []
    names: list[str] = []
    for maker in source.__mro__[:-1] if inspect.isclass(source) else [source]:
        parameters = inspect.signature(
            maker.__init__ if inspect.isclass(maker) else maker
        ).parameters
        kinds = {name: parameter.kind.name for name, parameter in parameters.items()}
        names += [name for name, kind in kinds.items() if "VAR" not in kind and name != "self"]
        if "VAR_KEYWORD" not in kinds.values():
            break
    return names


def takes_any_name(source: Any) -> bool:
    return inspect.isfunction(source) and inspect.getfullargspec(source).varkw is not None


def build(source: Any, params: dict[str, Any], seed: int, verb: str) -> Any:
    """From a class, an instance or a factory. Its parts get the seed and one thread, unless set."""
    from sklearn.base import clone

    own, accepted = {"random_state": seed, "n_jobs": 1}, argument_names(source)
    if takes_any_name(source):
        accepted += [name for name in params if "__" not in name]
    # For code that draws from NumPy's global generator.
    np.random.seed(seed)  # noqa: NPY002
    arguments = {name: value for name, value in (own | params).items() if name in accepted}
    made = clone(source, safe=False) if _is_instance(source) else source(**arguments)
    if not (hasattr(made, "fit") and verb in dir(type(made))):
        raise UserError(f"{type(made).__name__} cannot be used: it needs fit and {verb} methods.")
    for name, value in settable(made).items():
        part = name.rpartition("__")[2]
        if part == "n_jobs" or (part == "random_state" and value is None and name not in params):
            made.set_params(**{name: own[part]})
        elif hasattr(value, "split") and getattr(value, "random_state", seed) is None:
            value.random_state = seed
    if rest := {name: value for name, value in params.items() if name not in accepted}:
        made.set_params(**rest)
    return made


def settable(estimator: Any) -> dict[str, Any]:
    return dict(estimator.get_params()) if hasattr(estimator, "set_params") else {}


def as_given(features: pd.DataFrame) -> pd.DataFrame:
    """A copy for the user's code, in which sums of one-hot columns cannot overflow."""
    wide = dict.fromkeys(features.select_dtypes(np.uint8), float)
    return features.astype(wide).reset_index(drop=True).copy()


def _is_instance(source: Any) -> bool:
    return not inspect.isclass(source) and (hasattr(source, "fit") or not callable(source))
