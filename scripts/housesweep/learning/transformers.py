"""A recipe's `transform`: scikit-learn transformers, fitted on a fold's training rows."""

from typing import Any

import numpy as np
import pandas as pd

from housesweep.arrays import Floats
from housesweep.config.schema import Recipe
from housesweep.config.studies import describe
from housesweep.errors import UserError
from housesweep.learning.cleaner import MAX_FEATURES, unused_name
from housesweep.learning.own_code import as_given, build, imported


def transformed(
    training: pd.DataFrame, target: Floats, held_out: pd.DataFrame, recipe: Recipe, seed: int
) -> tuple[pd.DataFrame, pd.DataFrame]:
    for path, params in recipe.transformers:
        source = imported(path)
        training, held_out = as_given(training), as_given(held_out)
        try:
            transformer = build(source, params, seed, "transform")
            # A target encoder cross-fits its training rows only in fit_transform.
            if hasattr(transformer, "fit_transform"):
                made = transformer.fit_transform(training, target)
            else:
                transformer.fit(training, target)
                made = transformer.transform(training)
            training = _named(made, transformer, len(training))
            held_out = _named(transformer.transform(held_out), transformer, len(held_out))
            held_out = held_out[training.columns]
        except (MemoryError, UserError):
            raise
        except Exception as error:
            raise UserError(
                f"{describe(path, params)} raised {type(error).__name__}: {error}"
            ) from error
    return training, held_out


def _named(made: Any, transformer: Any, rows: int) -> pd.DataFrame:
    count, width = np.shape(made)
    if count != rows or width > MAX_FEATURES:
        raise ValueError(
            f"it made {count:,} rows of {rows:,}, and {width:,} columns. It must keep every row, "
            f"and make at most {MAX_FEATURES:,} columns."
        )
    if not isinstance(made, pd.DataFrame):
        try:
            names = transformer.get_feature_names_out()
        except AttributeError:
            names = [f"x{position}" for position in range(width)]
        values = made.toarray() if hasattr(made, "toarray") else made
        made = pd.DataFrame(values, columns=names).infer_objects()
    columns: dict[str, Any] = {}
    for name, values in made.items():
        columns[unused_name(str(name), columns)] = values.array
    return pd.DataFrame(columns)
