"""Refitting one row of the leaderboard, to be saved in place of the blend."""

from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from housesweep.arrays import Array, Floats, evenly
from housesweep.config.schema import Recipe
from housesweep.errors import UserError
from housesweep.learning.fit_spec import FitSpec
from housesweep.learning.fitting import price_limits
from housesweep.learning.folds import Fold
from housesweep.learning.learners.plain import Learner
from housesweep.learning.variants import Variant, make_variant
from housesweep.pricing.assembly import Assembly
from housesweep.pricing.features.hedonic import Hedonic
from housesweep.pricing.features.inputs import Encoder
from housesweep.pricing.intervals import Appraisal
from housesweep.pricing.members.trees import Trees
from housesweep.pricing.study_pricer import Linear, StudyModel, XGBoostTrees, plain_appraisal
from housesweep.pricing.tree_arrays import TreeArrays
from housesweep.tables.schema import Schema

TRIED_ONE_IN = 4
CHECKED_ROWS = 2000
# Relative to the target. XGBoost sums in single precision.
TOLERANCE = 1e-5

Plain = Linear | Trees | XGBoostTrees | TreeArrays


def assemble_study_model(
    name: str,
    stored: dict[str, Any],
    column: str,
    estimates: Floats,
    sales: pd.DataFrame,
    schema: Schema,
    folds: list[Fold],
) -> Assembly:
    """`stored` is the specification of the row's fit, and `estimates` are its held-out prices."""
    spec, recipe = FitSpec.of_column(stored, column), Recipe(**stored["recipe"])
    schema = _without_address(schema)
    by_fold = np.split(np.log(estimates), np.cumsum([len(fold.held_out) for fold in folds[:-1]]))
    held_out = [
        plain_appraisal(
            logs, sales.iloc[fold.held_out], Encoder.fit(sales.iloc[fold.train], schema)
        )
        for fold, logs in zip(folds, by_fold, strict=True)
    ]

    refit = partial(_refit, spec, recipe)

    def within(fold: int) -> tuple[Appraisal, Array]:
        train = folds[fold].train
        tried = np.arange(len(train)) % TRIED_ONE_IN == 0
        pricer = refit(sales.iloc[train[~tried]], schema)
        return pricer.appraise(sales.iloc[train[tried]]), train[tried]

    return Assembly(
        name,
        refit(sales, schema),
        refit(sales.iloc[folds[-1].train], schema),
        Appraisal.join(held_out),
        refit,
        within,
    )


def _refit(spec: FitSpec, recipe: Recipe, sales: pd.DataFrame, schema: Schema) -> StudyModel:
    variant = make_variant(sales, schema, Fold.of_all(len(sales)), recipe, spec.seed)
    learner = spec.make_learner(variant, 1)
    learner.fit(learner.transform(variant.training), variant.target)
    encoder, inputs = Encoder.fit_transform(sales, _without_address(schema))
    logs = np.log(sales[schema.target].to_numpy())
    return StudyModel(
        cleaner=variant.cleaner,
        estimator=_checked(spec.model, learner, variant),
        limits=price_limits(variant.training_prices),
        encoder=encoder,
        market=Hedonic.fit(encoder, inputs, logs)[1],
    )


def _without_address(schema: Schema) -> Schema:
    return schema.model_copy(update={"address": []})


def _checked(model: str, learner: Learner, variant: Variant) -> Plain:
    """The estimator as plain data, once that has given the estimates that it gave itself."""
    rows = variant.training.iloc[evenly(len(variant.target), CHECKED_ROWS)]
    plain = _plain(model, learner.estimator, learner.transform(rows))
    *_, (expected, _) = learner.predict(learner.transform(rows))
    gaps = np.abs(plain.predict(rows.to_numpy(np.float64)) - expected)
    if not (gaps <= TOLERANCE * np.abs(variant.target).mean()).all():
        raise UserError(
            f"{model} cannot be saved with these parameters: it did not converge on all the sales, "
            "or gives other prices once saved. Save another row."
        )
    return plain


def _plain(model: str, estimator: Any, features: Array) -> Plain:
    if model in ("tree", "random_forest", "gradient_boosting"):
        return TreeArrays.of(estimator, features)
    if model == "lightgbm":
        return Trees(text=estimator.booster_.model_to_string().encode())
    if model == "xgboost":
        booster = estimator.get_booster()
        if best := booster.attr("best_iteration"):
            booster = booster[: int(best) + 1]
        missing = None if pd.isna(estimator.missing) else estimator.missing
        return XGBoostTrees(ubjson=bytes(booster.save_raw("ubj")), missing=missing)
    return Linear(coefficients=estimator.coef_, intercept=np.ravel(estimator.intercept_)[0])
