import numpy as np
import pytest
from sklearn.ensemble import StackingRegressor
from sklearn.linear_model import Ridge
from sklearn.model_selection import KFold
from sklearn.pipeline import make_pipeline
from sklearn.tree import DecisionTreeRegressor

from housesweep.learning.own_code import build


def test_a_stack_with_nothing_seeded_gives_the_same_estimates_twice():
    stack = StackingRegressor([("tree", DecisionTreeRegressor())], cv=KFold(3, shuffle=True))
    features = np.random.default_rng(0).normal(size=(60, 2))
    first, second = (
        build(stack, {}, 0, "predict").fit(features, features[:, 0]).predict(features) for _ in "ab"
    )
    np.testing.assert_array_equal(first, second)
    assert not hasattr(stack, "estimators_")


@pytest.mark.parametrize("params", [{"alpha": 3}, {"ridge__alpha": 3}])
def test_a_factory_gets_its_keywords_and_its_product_the_nested_ones(params):
    def factory(**keywords):
        return make_pipeline(Ridge(**keywords))

    assert build(factory, params, 7, "predict")[0].get_params().items() >= {
        ("alpha", 3),
        ("random_state", 7),
    }
