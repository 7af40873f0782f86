import numpy as np
import pytest
from sklearn import metrics

from housesweep.stats.metrics import METRICS


def sample(seed, shape=50):
    generator = np.random.default_rng(seed)
    price = generator.lognormal(12, 0.5, shape)
    return price, price * generator.lognormal(0, 0.2, shape)


@pytest.mark.parametrize("seed", range(5))
def test_metrics_agree_with_scikit_learn(seed):
    price, estimate = sample(seed)
    expected = {
        "mae": metrics.mean_absolute_error(price, estimate),
        "mse": metrics.mean_squared_error(price, estimate),
        "rmse": metrics.root_mean_squared_error(price, estimate),
        "r2": metrics.r2_score(price, estimate),
        "rmsle": metrics.root_mean_squared_error(np.log(price), np.log(estimate)),
        "r2_log": metrics.r2_score(np.log(price), np.log(estimate)),
    }
    assert {name: METRICS[name](price, estimate) for name in expected} == pytest.approx(expected)


def test_mdape_is_in_percent():
    assert METRICS["mdape"](np.full(3, 100.0), np.array([99, 110, 50.0])) == pytest.approx(10)


@pytest.mark.parametrize("name", METRICS)
def test_a_metric_scores_many_samples_at_once_in_any_order(name):
    price, estimate = sample(0, (4, 30))
    one_by_one = [METRICS[name](p[::-1], e[::-1]) for p, e in zip(price, estimate, strict=True)]
    assert METRICS[name](price, estimate) == pytest.approx(np.array(one_by_one))
