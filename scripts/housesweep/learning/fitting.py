"""The fit loop, for a study's models and the blend's members alike."""

import time
from collections.abc import Callable, Iterable, Iterator
from typing import Any, Protocol, TypeVar

import numpy as np
import pandas as pd

from housesweep.arrays import Floats
from housesweep.learning.fit_file import FitFile, FoldFit
from housesweep.learning.variants import Variant

# A price this many times beyond the training prices is a numerical accident, not an opinion.
WILD_FACTOR = 5
# CPU time is the same however many threads share the work, or other jobs the machine.
clock = time.process_time


class Fittable(Protocol):
    """A model that gives one column of prices, or one for each tree count."""

    @property
    def columns(self) -> list[str]: ...

    @property
    def scored_training_rows(self) -> int: ...

    def transform(self, features: pd.DataFrame) -> Any:
        """The features in the form that `fit` and `predict` take."""

    def fit(self, features: Any, target: Floats) -> list[float]:
        """Fit, and give the seconds that each column took."""

    def predict(self, features: Any) -> Iterator[tuple[Floats, float]]:
        """Each column's estimates, with the seconds that they took."""


Fitted = TypeVar("Fitted", bound=Fittable)


def fit_folds(
    make: Callable[[Variant], Fitted], variants: Iterable[Variant], spec: dict[str, Any]
) -> tuple[FitFile, Fitted]:
    """Every fold's held-out prices, and the model as fitted on the last."""
    folds = []
    for variant in variants:
        model = make(variant)
        folds.append(fit_fold(model, variant))
        del variant  # So that two folds are never in memory at once.
    return FitFile.of_folds(spec, folds), model


def fit_fold(model: Fittable, variant: Variant) -> FoldFit:
    training, known = variant.training, variant.training_prices
    fit_seconds = model.fit(model.transform(training), variant.target)
    scored = slice(None, None, -(-len(known) // model.scored_training_rows))
    limits, fold = price_limits(known), FoldFit(variant.held_out_sales, {}, {})
    for column, seconds, (estimates, predict_seconds), (fitted, _) in zip(
        model.columns,
        fit_seconds,
        model.predict(model.transform(variant.held_out)),
        model.predict(model.transform(training.iloc[scored])),
        strict=True,
    ):
        prices = fold.prices[column] = to_prices(estimates, variant.log_target, limits)
        fold.measures[column] = {
            "fit_seconds": seconds,
            "predict_seconds": predict_seconds,
            "clipped": int(np.isin(prices, limits).sum()),
            **training_scores(known[scored], to_prices(fitted, variant.log_target, limits)),
        }
    return fold


def price_limits(training_prices: Floats) -> tuple[float, float]:
    return float(training_prices.min() / WILD_FACTOR), float(training_prices.max() * WILD_FACTOR)


def to_prices(estimates: Floats, log_target: bool, limits: tuple[float, float]) -> Floats:
    estimates = np.asarray(estimates, np.float64).reshape(-1)
    if np.isnan(estimates).any():
        raise ValueError("some of its predictions are not numbers")
    with np.errstate(over="ignore"):
        return np.clip(np.exp(estimates) if log_target else estimates, *limits)


def training_scores(prices: Floats, fitted: Floats) -> dict[str, float]:
    squared_error, variance = np.mean(np.log(fitted / prices) ** 2), np.log(prices).var()
    return {
        "train_rmsle": float(np.sqrt(squared_error)),
        "train_r2_log": float(1 - squared_error / variance) if variance else np.nan,
    }
