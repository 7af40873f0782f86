"""LightGBM."""

import itertools
from collections.abc import Iterator
from typing import Any

import numpy as np
from lightgbm.basic import _ConfigAliases

from housesweep.arrays import Floats
from housesweep.learning.fitting import clock
from housesweep.learning.learners.plain import Learner, TreeTimer


class LightGBM(Learner):
    def __post_init__(self) -> None:
        # Given as an alias, such as eta, a value would lose to the estimator's own default.
        names = self.parameter_names(self.source)
        self.params = {names.get(name, name): value for name, value in self.params.items()}
        super().__post_init__()

    @classmethod
    def parameter_names(cls, source: Any) -> dict[str, str]:
        names = super().parameter_names(source)
        # The library lists its native parameters nowhere else, and ignores unknown ones.
        for native, aliases in _ConfigAliases._get_all_param_aliases().items():
            names |= dict.fromkeys(aliases, next((a for a in aliases if a in names), native))
        return names

    def settings(self) -> dict[str, Any]:
        # Left to itself, the library picks its histogram layout by timing both.
        layout = {} if self.params.get("force_row_wise") else {"force_col_wise": True}
        # Without a frequency it ignores `subsample`, and it cannot sample in two ways at once.
        sampled = self.params.get("subsample", 1) != 1 and "goss" not in self.params.values()
        return {"verbose": -1, "deterministic": True, "subsample_freq": int(sampled)} | layout

    def fit(self, features: Floats, target: Floats) -> list[float]:
        timer = TreeTimer()
        options: dict[str, Any] = {
            "categorical_feature": np.flatnonzero(self.native_categories).tolist(),
            "callbacks": [lambda _: timer.tick()],
        }
        if self.params.get("early_stopping_round"):
            stop = self.stopping_rows(len(target))
            options |= {"eval_X": features[stop], "eval_y": target[stop]}
            features, target = features[~stop], target[~stop]
        self.estimator.fit(features, target, **options)
        return timer.seconds_at(self.trees)

    def predict(self, features: Floats) -> Iterator[tuple[Floats, float]]:
        """Each count adds its own trees to the last one's sum, unless a link function follows."""
        if len(self.trees) <= 1 or self.params.keys() & {"objective", "reg_sqrt"}:
            yield from super().predict(features)
            return
        booster, total, seconds = self.estimator.booster_, 0.0, 0.0
        for first, end in itertools.pairwise([0, *self.trees]):
            start = clock()
            total = total + booster.predict(features, first, end - first, num_threads=1)
            seconds += clock() - start
            yield np.asarray(total), seconds

    def predict_with(self, features: Floats, trees: int) -> Floats:
        booster = self.estimator.booster_
        estimates: Floats = booster.predict(features, num_iteration=trees or None, num_threads=1)
        return estimates


LEARNER = LightGBM
