"""LightGBM."""

from typing import Any

import numpy as np
from lightgbm.basic import _ConfigAliases

from housesweep.arrays import Floats
from housesweep.learning.learners.plain import Learner, TreeTimer


class LightGBM(Learner):
    def __post_init__(self) -> None:
        # Given as an alias, such as eta, a value would lose to the estimator's own default.
        names = Learner.parameter_names(self.estimator_class)
        own = {
            alias: name
            for aliases in _ConfigAliases._get_all_param_aliases().values()
            for name in set(names).intersection(aliases)
            for alias in aliases
        }
        self.params = {own.get(name, name): value for name, value in self.params.items()}
        super().__post_init__()

    @classmethod
    def parameter_names(cls, estimator_class: Any) -> list[str]:
        # The library lists its native parameters nowhere else, and ignores unknown ones.
        native = _ConfigAliases._get_all_param_aliases()
        return super().parameter_names(estimator_class) + [n for ns in native.values() for n in ns]

    def settings(self) -> dict[str, Any]:
        # Left to itself, the library picks its histogram layout by timing both.
        layout = {} if self.params.get("force_row_wise") else {"force_col_wise": True}
        return {"verbose": -1, "deterministic": True} | layout

    def fit(self, features: Floats, target: Floats) -> list[float]:
        timer = TreeTimer()
        options: dict[str, Any] = {
            "categorical_feature": np.flatnonzero(self.native_categories).tolist(),
            "callbacks": [lambda _: timer.tick()],
        }
        if any(self.params.get(name) for name in _ConfigAliases.get("early_stopping_round")):
            stop = self.stopping_rows(len(target))
            options["eval_set"] = [(features[stop], target[stop])]
            features, target = features[~stop], target[~stop]
        self.estimator.fit(features, target, **options)
        return timer.seconds_at(self.trees)

    def predict_with(self, features: Floats, trees: int) -> Floats:
        booster = self.estimator.booster_
        estimates: Floats = booster.predict(features, num_iteration=trees or None, num_threads=1)
        return estimates


LEARNER = LightGBM
