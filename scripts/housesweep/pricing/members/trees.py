"""Two LightGBM members: one reads the neighbours' prices, the other is corrected by them."""

from functools import cached_property
from typing import Any, Self

import numpy as np

from housesweep.arrays import Array
from housesweep.pricing.features.features import Features
from housesweep.pricing.members import Member
from housesweep.pricing.numerics import by_size, is_wild, robust_spread, sample_weights
from housesweep.pricing.state import State

MOST_SALES_PER_TREE = 150_000


class Trees(State):
    text: bytes
    """LightGBM's own model format."""

    @cached_property
    def _booster(self) -> Any:
        import lightgbm

        return lightgbm.Booster(model_str=self.text.decode())

    def predict(self, columns: Array) -> Array:
        return np.asarray(self._booster.predict(np.ascontiguousarray(columns), num_threads=1))


def _boost(
    columns: Array,
    target: Array,
    weights: Array,
    rounds: float,
    seed: int,
    effort: float,
    **settings: float,
) -> tuple[Trees, Array]:
    """The trees, and their estimates for the training rows."""
    import lightgbm

    sales = len(target)
    params = {
        "objective": "huber",
        "num_leaves": round(by_size(sales, 7, 31, 63)),
        "min_data_in_leaf": round(by_size(sales, 4, 14, 30)),
        "feature_fraction": by_size(sales, 0.4, 0.4, 0.6),
        "bagging_fraction": min(0.8, MOST_SALES_PER_TREE / sales),
        "bagging_freq": 1 if sales < MOST_SALES_PER_TREE else 5,
        "lambda_l2": 5,
        "max_bin": 127,
        "feature_pre_filter": False,
        "seed": seed,
        "num_threads": 1,
        "force_col_wise": True,
        "deterministic": True,
        "verbose": -1,
    }
    # Fewer trees take longer steps.
    settings["learning_rate"] /= effort**0.6
    data = lightgbm.Dataset(columns, target, weight=weights)
    booster = lightgbm.train(
        params | settings, data, round(rounds * effort), keep_training_booster=True
    )
    fitted = np.empty(sales)

    def keep(estimates: Array, _: object) -> tuple[str, float, bool]:
        fitted[:] = estimates
        return "", 0.0, False

    # The library has these already; predicting them again would cost a third of the fit.
    booster.eval_train(keep)
    return Trees(text=booster.model_to_string().encode()), fitted


def _weights(features: Features, target: Array) -> Array:
    weights = sample_weights(features.hedonic, by_size(len(target), 0.1, 0.5, 0.1))
    return np.asarray(weights / weights.mean() * ~is_wild(target - features.kriged))


class NeighbourTrees(Member):
    """Randomised trees on what the hedonic model and the neighbours leave unexplained."""

    PRIOR = (0.13, 0.33, 0.32)

    name: str = "neighbour_trees"
    trees: Trees

    @classmethod
    def fit(cls, features: Features, target: Array, seed: int, effort: float = 1) -> Self:
        sales, residuals = len(target), target - features.kriged
        trees, _ = _boost(
            np.hstack([features.house, features.around]),
            residuals,
            _weights(features, target),
            by_size(sales, 300, 850, 450),
            seed,
            effort,
            learning_rate=by_size(sales, 0.025, 0.058, 0.19),
            alpha=by_size(sales, 0.8, 0.8, 1.6) * robust_spread(residuals),
            extra_trees=True,
        )
        return cls(trees=trees)

    def predict(self, features: Features) -> Array:
        columns = np.hstack([features.house, features.around])
        return np.asarray(features.kriged + self.trees.predict(columns))


class KrigedTrees(Member):
    """Trees on the house alone, plus what its neighbours' residuals say."""

    PRIOR = (0.2, 0.24, 0.42)

    name: str = "kriged_trees"
    trees: Trees
    residuals: Array
    start: float = 0
    """The share of the hedonic estimate from which the trees start."""

    @classmethod
    def fit(cls, features: Features, target: Array, seed: int, effort: float = 1) -> Self:
        sales = len(target)
        start = by_size(sales, 0.01, 0.5, 1)
        wanted = target - start * features.hedonic
        trees, fitted = _boost(
            features.house,
            wanted,
            _weights(features, target),
            by_size(sales, 800, 800, 900),
            seed,
            effort,
            learning_rate=by_size(sales, 0.03, 0.06, 0.15),
            alpha=by_size(sales, 3, 2, 4) * robust_spread(target - features.kriged),
            extra_trees=sales < 5000,
            num_leaves=round(by_size(sales, 7, 28, 32)),
        )
        residuals = features.comparables.shrink(wanted - fitted)
        return cls(trees=trees, residuals=residuals, start=start)

    def predict(self, features: Features) -> Array:
        own = self.start * features.hedonic + self.trees.predict(features.house)
        return np.asarray(own + features.comparables.mean(self.residuals))
