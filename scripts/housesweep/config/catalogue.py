"""The models that a study can name, and the members of the blend."""

from dataclasses import dataclass

from housesweep.errors import UserError, nearest_choice


@dataclass(frozen=True)
class ModelEntry:
    estimator: str
    # The module of housesweep.learning.learners that drives the estimator.
    learner: str = "plain"
    # The default n_estimators, where the first k trees of a fit equal a fit of k trees.
    trees: int | None = None
    takes_blanks: bool = False
    takes_native_categories: bool = False
    # CPU seconds for a million cells at the default size, to ask a cluster for run time.
    cost: float = 1
    # Parameters that it is known to take, so that checking them need not import its library.
    usual: tuple[str, ...] = ()


_BOOSTING = ("n_estimators", "learning_rate", "max_depth")

MODELS = {
    "tree": ModelEntry("sklearn.tree.DecisionTreeRegressor", takes_blanks=True),
    "random_forest": ModelEntry(
        "sklearn.ensemble.RandomForestRegressor",
        "forest",
        100,
        takes_blanks=True,
        cost=15,
        usual=("n_estimators", "max_features"),
    ),
    "gradient_boosting": ModelEntry(
        "sklearn.ensemble.GradientBoostingRegressor", "gradient_boosting", 100, cost=5
    ),
    "xgboost": ModelEntry(
        "xgboost.XGBRegressor",
        "xgboost",
        100,
        takes_blanks=True,
        takes_native_categories=True,
        usual=_BOOSTING,
    ),
    "lightgbm": ModelEntry(
        "lightgbm.LGBMRegressor",
        "lightgbm",
        100,
        takes_blanks=True,
        takes_native_categories=True,
        usual=_BOOSTING,
    ),
    "linear": ModelEntry("sklearn.linear_model.LinearRegression", "linear"),
    "ridge": ModelEntry("sklearn.linear_model.Ridge", usual=("alpha",)),
    "lasso": ModelEntry("sklearn.linear_model.Lasso"),
    "elastic_net": ModelEntry("sklearn.linear_model.ElasticNet"),
    "sgd": ModelEntry("sklearn.linear_model.SGDRegressor"),
}


@dataclass(frozen=True)
class MemberEntry:
    # The module of housesweep.pricing.members, and the class in it.
    home: str
    # CPU seconds for a million cells of one split.
    cost: float
    description: str


MEMBERS = {
    "kernel": MemberEntry(
        "kernel.Kernel", 3, "Kernel regression: a smooth average over the most similar sales."
    ),
    "kriged_trees": MemberEntry(
        "trees.KrigedTrees", 12, "Boosted trees on the house itself, corrected by nearby sales."
    ),
    "neighbour_trees": MemberEntry(
        "trees.NeighbourTrees", 14, "Boosted trees that also read what nearby sales fetched."
    ),
    "network": MemberEntry(
        "network.Network", 16, "Small neural networks, corrected by nearby sales."
    ),
}
# The name of the blend's study and recipe, and of its own row.
PRICING, BLEND = "pricing", "blend"

# Among an estimator's parameter names: it is a function that takes any keyword.
ANY_NAME = "**"

# With any of these, the number of trees is decided elsewhere, or later trees alter earlier ones.
_BREAKS_PREFIX = (
    "early_stop",
    "n_iter",
    "num_iteration",
    "num_tree",
    "num_round",
    "nrounds",
    "num_boost_round",
    "max_iter",
    "rate_drop",
    "one_drop",
)
_BOOSTER_KEYS = ("booster", "boosting_type", "boosting", "boost")
_ADDITIVE_BOOSTERS = (None, "gbtree", "gbdt", "goss")


def model_entry(name: str) -> ModelEntry:
    if name in MODELS:
        return MODELS[name]
    # Given names, the boosters would refuse a column such as `area [sq ft]`.
    for booster in (MODELS["xgboost"], MODELS["lightgbm"]):
        if name == booster.estimator:
            return booster
    if "." in name and all(part.isidentifier() for part in name.split(".")):
        return ModelEntry(name, "own", takes_blanks=True, cost=50)
    raise UserError(
        f"unknown model '{name}'. {nearest_choice(name, MODELS)} "
        "Any other regressor goes by its import path, such as sklearn.svm.SVR."
    )


def price_column(trees: int | None) -> str:
    return "price" if trees is None else f"price_{trees}_trees"


def tree_count(entry: ModelEntry, params: dict[str, object]) -> int | None:
    """The setting's number of trees, if a longer fit can stand in for it."""
    count = params.get("n_estimators", entry.trees)
    if entry.trees is None or type(count) is not int or count < 1:
        return None
    if any(name.startswith(_BREAKS_PREFIX) and params[name] for name in params):
        return None
    if any(params.get(key) not in _ADDITIVE_BOOSTERS for key in _BOOSTER_KEYS):
        return None
    return count
