"""XGBoost."""

from typing import Any

import numpy as np
from xgboost.callback import TrainingCallback

from housesweep.arrays import Floats
from housesweep.learning.learners.plain import Learner, TreeTimer

# The library's parameters that its scikit-learn class only passes through.
NATIVE_PARAMETERS = """
    updater refresh_leaf process_type max_cached_hist_node
    sample_type normalize_type rate_drop one_drop skip_drop feature_selector top_k
    tweedie_variance_power huber_slope quantile_alpha seed_per_iteration
"""
ALIASES = {
    "alpha": "reg_alpha",
    "eta": "learning_rate",
    "lambda": "reg_lambda",
    "min_split_loss": "gamma",
}


class Ticking(TrainingCallback):
    def __init__(self, timer: TreeTimer) -> None:
        self.timer = timer

    def after_iteration(self, model: Any, epoch: int, evals_log: Any) -> bool:
        return self.timer.tick()


class XGBoost(Learner):
    dtype = np.float32

    @classmethod
    def parameter_names(cls, source: Any) -> dict[str, str]:
        native = {name: name for name in NATIVE_PARAMETERS.split()}
        return super().parameter_names(source) | native | ALIASES

    def settings(self) -> dict[str, Any]:
        if not any(self.native_categories):
            return {}
        types = ["c" if native else "q" for native in self.native_categories]
        return {"enable_categorical": True, "feature_types": types}

    def fit(self, features: Floats, target: Floats) -> list[float]:
        timer = TreeTimer()
        self.estimator.set_params(callbacks=[Ticking(timer)])
        if self.params.get("early_stopping_rounds"):
            stop = self.stopping_rows(len(target))
            watched = [(features[stop], target[stop])]
            self.estimator.fit(features[~stop], target[~stop], eval_set=watched, verbose=False)
        else:
            self.estimator.fit(features, target)
        return timer.seconds_at(self.trees)

    def predict_with(self, features: Floats, trees: int) -> Floats:
        first = (0, trees) if trees else None
        estimates: Floats = self.estimator.predict(features, iteration_range=first)
        return estimates


LEARNER = XGBoost
