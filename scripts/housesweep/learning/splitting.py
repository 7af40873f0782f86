"""Splitting the sales into folds: at random, in time or by area."""

import math
from collections.abc import Iterator

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from housesweep.arrays import Positions
from housesweep.config.schema import Validation
from housesweep.errors import UserError
from housesweep.learning.folds import MIN_TRAINING_SALES, Fold, Folds
from housesweep.tables.names import find_column
from housesweep.tables.schema import Schema

HOLDOUT_SHARE = 0.2
TIME_SHARE = 0.3
TIME_BLOCKS = 40
AREAS_PER_FOLD = 8
MIN_HELD_OUT_SALES = 2


def make_folds(sales: pd.DataFrame, schema: Schema, validation: Validation, seed: int) -> Folds:
    if validation.method == "time":
        assert schema.date
        folds, blocks = _rolling_origin(sales[schema.date], validation)
    else:
        by_area = validation.method == "area"
        blocks = _areas(sales, schema, validation) if by_area else _properties(sales, schema)
        try:
            folds = list(_shuffled(blocks, validation, seed))
        except ValueError:  # Fewer blocks than the splitter needs.
            folds = []
    if not folds or any(
        len(f.train) < MIN_TRAINING_SALES or len(f.held_out) < MIN_HELD_OUT_SALES for f in folds
    ):
        raise UserError(
            f"{len(sales):,} sales are too few for this validation: each of its "
            f"{validation.splits} folds needs {MIN_TRAINING_SALES} sales to train on and "
            f"{MIN_HELD_OUT_SALES} to hold out. Add sales, or lower validation.folds."
        )
    uses = pd.concat(_uses(number, fold, blocks) for number, fold in enumerate(folds, 1))
    return Folds(uses, by_time=validation.method == "time")


def _uses(number: int, fold: Fold, blocks: Positions) -> pd.DataFrame:
    sales = np.concatenate([fold.train, fold.held_out])
    return pd.DataFrame(
        {
            "fold": np.int16(number),
            "sale": sales.astype(np.int32),
            "held_out": np.arange(len(sales)) >= len(fold.train),
            "block": blocks[sales].astype(np.int32),
        }
    )


def _shuffled(blocks: Positions, validation: Validation, seed: int) -> Iterator[Fold]:
    """scikit-learn's splitters, on whole blocks."""
    from sklearn.model_selection import RepeatedKFold, ShuffleSplit  # `init` need not wait for it.

    if validation.method == "holdout":
        share = validation.test_share or HOLDOUT_SHARE
        splitter = ShuffleSplit(validation.repeats, test_size=share, random_state=seed)
    else:
        splitter = RepeatedKFold(
            n_splits=validation.folds, n_repeats=validation.repeats, random_state=seed
        )
    for train, held_out in splitter.split(np.arange(blocks.max() + 1)):
        place = np.argsort(np.concatenate([train, held_out]))[blocks]
        is_held_out = place >= len(train)
        # Rows keep the order that the splitter gives them, since a forest's draws depend on it.
        sales = np.argsort(place if validation.method == "holdout" else is_held_out, kind="stable")
        yield Fold(sales[~is_held_out[sales]], sales[is_held_out[sales]])


def _properties(sales: pd.DataFrame, schema: Schema) -> Positions:
    """A number for each property, so that its repeat sales stay on one side of a fold."""
    if schema.id is None:
        return np.arange(len(sales))
    codes = pd.factorize(sales[schema.id])[0]
    unnamed = -1 - np.arange(len(sales))
    return pd.factorize(np.where(codes < 0, unnamed, codes))[0]


def _rolling_origin(dates: pd.Series, validation: Validation) -> tuple[list[Fold], Positions]:
    """Consecutive windows of the latest sales; no date is split between two windows."""
    day, days = pd.factorize(dates.dt.normalize(), sort=True)
    if len(days) <= validation.folds:
        raise UserError(
            f"column '{dates.name}' has only {len(days)} different dates, too few for "
            f"{validation.folds} folds in time. Set validation.method to kfold."
        )
    share = validation.test_share or TIME_SHARE
    marks = np.linspace(1 - share, 1, validation.folds, endpoint=False)
    starts = np.quantile(day, marks, method="higher")
    # Where many sales share a date, move the windows apart so that none is empty.
    steps = np.arange(validation.folds)
    starts = np.maximum.accumulate(np.clip(starts - steps, 1, len(days) - validation.folds)) + steps
    folds = [
        Fold(
            np.flatnonzero((day >= 0) & (day < start)), np.flatnonzero((day >= start) & (day < end))
        )
        for start, end in zip(starts, [*starts[1:], len(days)], strict=True)
    ]
    edges = np.quantile(day[day >= starts[0]], np.linspace(0, 1, TIME_BLOCKS, endpoint=False))
    return folds, np.digitize(day, np.unique(edges))


def _areas(sales: pd.DataFrame, schema: Schema, validation: Validation) -> Positions:
    if validation.area:
        column = find_column(validation.area, sales.columns, "validation.area: the table")
        areas = pd.factorize(sales[column], use_na_sentinel=False)[0]
    else:
        assert schema.coordinates
        points = sales[list(schema.coordinates)].to_numpy(float, copy=True)
        if schema.latitude:
            points[:, 0] *= np.cos(np.radians(np.nanmedian(points[:, 1])))
        areas = _spatial_blocks(points, validation.folds * AREAS_PER_FOLD)
    if areas.max() + 1 < validation.folds:
        raise UserError(
            f"the sales lie in only {areas.max() + 1} areas, too few for {validation.folds} "
            "folds. Name a finer column in validation.area, or lower validation.folds."
        )
    return areas


def _spatial_blocks(points: NDArray[np.float64], at_least: int) -> Positions:
    """Halve the map along its longer side until there are enough blocks of like size."""
    located = np.isfinite(points).all(axis=1)
    blocks = np.where(located, 0, -1)
    for _ in range(math.ceil(math.log2(at_least))):
        blocks[located] *= 2
        for block in np.unique(blocks[located]):
            inside = np.flatnonzero(blocks == block)
            along = points[inside, points[inside].std(axis=0).argmax()]
            blocks[inside] += along > np.median(along)
    return pd.factorize(blocks)[0]
