"""The blend as a scikit-learn estimator."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, Self

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator, RegressorMixin
from sklearn.utils.validation import check_is_fitted
from threadpoolctl import threadpool_limits

from housesweep.arrays import Floats
from housesweep.config.load import validated
from housesweep.config.schema import Config
from housesweep.errors import UserError
from housesweep.learning.splitting import make_folds
from housesweep.pricing.model import Day, Model
from housesweep.pricing.portfolio import fit_portfolio
from housesweep.tables.derive import add_derived
from housesweep.tables.formats.cells import from_frame
from housesweep.tables.ingest import ingest_table

NOT_OF_THE_DATA = ("validation", "folds", "random_state")


class PriceRegressor(RegressorMixin, BaseEstimator):  # type: ignore[misc]
    """Reads, validates and fits a DataFrame of sales with the code that the workflow runs.

    The parameters are the keys of the config's `data` section. `validation` and `folds` choose the
    splits inside the sales, from which the blend's weights and the ranges are learned.
    """

    def __init__(
        self,
        *,
        date: str | None = None,
        id: str | None = None,
        latitude: str | None = None,
        longitude: str | None = None,
        x: str | None = None,
        y: str | None = None,
        address: str | Sequence[str] | None = None,
        deed: str | None = None,
        prior: str | None = None,
        ignore: Sequence[str] | None = None,
        categorical: Sequence[str] | None = None,
        numeric: Sequence[str] | None = None,
        allow_leaks: Sequence[str] | None = None,
        derive: Mapping[str, str] | None = None,
        day_first: bool | None = None,
        validate_sales: bool = True,
        validation: str | None = None,
        folds: int = 3,
        random_state: int | None = 0,
    ) -> None:
        self.date, self.id, self.address, self.deed, self.prior = date, id, address, deed, prior
        self.latitude, self.longitude, self.x, self.y = latitude, longitude, x, y
        self.ignore, self.categorical, self.numeric = ignore, categorical, numeric
        self.allow_leaks, self.derive, self.day_first = allow_leaks, derive, day_first
        self.validate_sales, self.validation, self.folds = validate_sales, validation, folds
        self.random_state = random_state

    def fit(self, X: pd.DataFrame, y: ArrayLike) -> Self:
        houses, target = _frame(X), str(getattr(y, "name", None) or "price")
        if target in houses:
            raise UserError(f"X has a column '{target}', as the price is called. Take it out of X.")
        config = self._config(target)
        sales = houses.assign(**{target: np.ravel(np.asarray(y))})
        # As in the workflow's jobs: more threads would round differently, and are slower.
        with threadpool_limits(1):
            ingested = ingest_table(from_frame(sales), config.data)
            sales, schema = add_derived(ingested.sales, ingested.schema, config.data.derive)
            folds = make_folds(sales, schema, config.validation, config.seed)
            assembly, _ = fit_portfolio(sales, schema, folds, config.seed)
            self.saved_ = assembly.calibrate(sales, schema, folds).final
        self.model_ = Model(self.saved_)
        self.set_aside_, self.notes_ = ingested.set_aside, ingested.notes
        self.feature_names_in_ = np.array(X.columns, dtype=object)
        self.n_features_in_ = X.shape[1]
        return self

    def predict(self, X: pd.DataFrame) -> Floats:
        return self.price(X)["price"].to_numpy(copy=True)

    def predict_interval(self, X: pd.DataFrame) -> Floats:
        """The low and the high end of each house's 90% range."""
        return self.price(X)[["low", "high"]].to_numpy()

    def price(self, X: pd.DataFrame, as_of: Day = None) -> pd.DataFrame:
        """The table that `housesweep predict` writes, with the index of `X`."""
        check_is_fitted(self)
        with threadpool_limits(1):
            return self.model_.price(_frame(X), as_of).set_axis(X.index)

    def save(self, path: str | Path) -> None:
        """Write a model.zip, for `Model.load` and the commands."""
        check_is_fitted(self)
        self.saved_.save(Path(path))

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = tags.input_tags.string = tags.input_tags.categorical = True
        return tags

    def _config(self, target: str) -> Config:
        given = {key: value for key, value in self.get_params().items() if value is not None}
        data = {key: value for key, value in given.items() if key not in NOT_OF_THE_DATA}
        raw = {
            "data": data | {"path": "X", "target": target},
            "validation": {"folds": self.folds}
            | ({"method": self.validation} if self.validation else {}),
            "seed": self.random_state or 0,
            "pricing": {},
        }
        return validated(Config, raw, source="PriceRegressor")


def _frame(houses: object) -> pd.DataFrame:
    if not isinstance(houses, pd.DataFrame):
        raise UserError("PriceRegressor finds columns by name, so X must be a pandas DataFrame.")
    return houses.reset_index(drop=True)
