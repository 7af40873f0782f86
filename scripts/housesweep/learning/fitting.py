"""Fitting one model on one fold."""

import warnings
from dataclasses import dataclass, fields
from typing import Any, Self

import numpy as np

from housesweep.arrays import Floats
from housesweep.config.studies import describe
from housesweep.errors import UserError
from housesweep.learning.fit_file import FoldFit
from housesweep.learning.learners import estimator_class, learner_class
from housesweep.learning.learners.plain import Learner
from housesweep.learning.variants import Variant
from housesweep.plan.fits import price_column

# A price this many times beyond the training prices is a numerical accident, not an opinion.
WILD_FACTOR = 5
MAX_SCORED_TRAINING_ROWS = 20_000


@dataclass(frozen=True)
class FitSpec:
    model: str
    estimator: str
    learner: str
    params: dict[str, Any]
    # The tree counts to price at, ascending; empty if the parameters say everything.
    trees: list[int]
    seed: int

    @classmethod
    def of(cls, spec: dict[str, Any]) -> Self:
        return cls(**{field.name: spec[field.name] for field in fields(cls)})

    @classmethod
    def of_column(cls, spec: dict[str, Any], column: str) -> Self:
        """For fitting one row of the leaderboard again, without the other tree counts."""
        return cls.of(spec | {"trees": [n for n in spec["trees"] if price_column(n) == column]})

    def make_learner(self, native_categories: list[bool], threads: int) -> Learner:
        return learner_class(self.learner)(
            estimator_class(self.estimator),
            self.params,
            self.trees,
            native_categories,
            self.seed,
            threads,
        )


def fit_fold(spec: FitSpec, variant: Variant, threads: int) -> FoldFit:
    try:
        with warnings.catch_warnings():
            warnings.showwarning = lambda message, *_: print(f"Note: {spec.model}: {message}")
            return _fit_fold(spec, variant, threads)
    except (MemoryError, UserError):
        raise
    except Exception as error:
        # Whatever a library throws here comes from a setting that the user chose.
        cause = str(error).partition("Stack trace:")[0].strip()
        raise UserError(
            f"{describe(spec.model, spec.params)} raised {type(error).__name__}: {cause}"
        ) from error


def _fit_fold(spec: FitSpec, variant: Variant, threads: int) -> FoldFit:
    cleaner, known = variant.cleaner, variant.training_prices
    learner = spec.make_learner(cleaner.native_categories, threads)
    train, held_out = variant.matrices(learner.dtype)
    fit_seconds = learner.fit(train, cleaner.to_target(known))

    scored = slice(None, None, -(-len(known) // MAX_SCORED_TRAINING_ROWS))
    limits = price_limits(known)
    columns = [price_column(count) for count in spec.trees] or [price_column(None)]
    fold = FoldFit(variant.held_out_sales, {}, {})
    for column, seconds, (estimates, predict_seconds), (fitted, _) in zip(
        columns, fit_seconds, learner.predict(held_out), learner.predict(train[scored]), strict=True
    ):
        prices = fold.prices[column] = to_prices(estimates, cleaner.log_target, limits)
        fold.measures[column] = {
            "fit_seconds": seconds,
            "predict_seconds": predict_seconds,
            "clipped": int(np.isin(prices, limits).sum()),
            **training_scores(known[scored], to_prices(fitted, cleaner.log_target, limits)),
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
