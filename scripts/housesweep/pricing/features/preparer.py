"""The pricing recipe: all that is learned from training sales before any member is fitted."""

from dataclasses import dataclass
from itertools import groupby
from typing import Self

import numpy as np
import pandas as pd

from housesweep.arrays import Array
from housesweep.pricing.features.hedonic import Effects, Hedonic
from housesweep.pricing.features.inputs import Encoder, Inputs
from housesweep.pricing.features.kriging import Kriging, Neighbours
from housesweep.pricing.features.market import Market
from housesweep.pricing.numerics import deviation, in_chunks, winsorise
from housesweep.pricing.state import State
from housesweep.tables.schema import Schema

MOST_COVARIATES = 12
COMPARED_COVARIATES = 4
DIRECTIONS = 6
YEAR = 365.25


@dataclass
class Features:
    """What members read. Their target is the log price less `market`."""

    house: Array
    """The house itself: its numbers, categories, place and date."""
    effects: Array
    """What each column adds in the hedonic model."""
    around: Array
    """What the prices of other sales nearby, or of the same street, say."""
    difficulty: Array
    """Signs of how wide the house's range should be."""
    market: Array
    hedonic: Array
    kriged: Array
    """The hedonic estimate, corrected by the neighbours' residuals."""
    guess_variance: Array
    """How much the values that had to be guessed could move the log price."""
    months_ahead: Array
    neighbours: Neighbours

    def to_frame(self) -> pd.DataFrame:
        """A column for each vector, and `name.0`, `name.1` and so on for each matrix."""
        blocks = vars(self) | {"neighbours": self.neighbours.rows}
        columns = {}
        for name, block in (blocks | {"weights": self.neighbours.weights}).items():
            if block.ndim == 1:
                columns[name] = block
            else:
                columns |= {f"{name}.{at}": column for at, column in enumerate(block.T)}
        return pd.DataFrame(columns, copy=False)

    @classmethod
    def from_frame(cls, frame: pd.DataFrame) -> Self:
        blocks = {
            name: (frame[name] if name in frame else frame[list(columns)]).to_numpy()
            for name, columns in groupby(frame.columns, lambda column: column.partition(".")[0])
        }
        neighbours = Neighbours(blocks.pop("neighbours"), blocks.pop("weights"))
        return cls(neighbours=neighbours, **blocks)


class Preparer(State):
    encoder: Encoder
    hedonic: Hedonic
    market: Market
    sizes: Array
    """How much each number, then each category, moves log prices."""
    leading: Array
    """The columns that matter most, and so decide what is similar."""
    kriging: Kriging
    residuals: Array
    logs: Array

    @classmethod
    def fit_transform(cls, sales: pd.DataFrame, schema: Schema, seed: int) -> tuple[Self, Features]:
        """The recipe, and the sales' own features, in which no sale sees its own price."""
        encoder = Encoder.fit(sales, schema)
        inputs = encoder.transform(sales)
        logs = np.log(sales[schema.target].to_numpy(np.float64))
        hedonic, market, effects = Hedonic.fit(encoder, inputs, logs)
        logs = logs - market.level(inputs.days)
        residuals = winsorise(logs - effects.total)
        sizes = np.append(effects.numbers.std(axis=0), effects.categories.std(axis=0))
        # A long list's effects are made of other sales' prices, which the kernel must not see.
        usable = sizes * np.append(np.ones(len(encoder.numbers)), np.sign(hedonic.sizes))
        leading = np.argsort(-usable, kind="stable")[
            : min(MOST_COVARIATES, np.count_nonzero(usable))
        ]
        covariates = _covariates(encoder, inputs, effects, leading)
        search, scales = _first_scales(encoder, covariates, sizes[leading])
        preparer = cls(
            encoder=encoder,
            hedonic=hedonic,
            market=market,
            sizes=sizes,
            leading=leading,
            kriging=Kriging.fit(covariates, residuals, search, scales, seed),
            residuals=residuals,
            logs=logs,
        )
        return preparer, preparer._features(inputs, effects, own=True)

    def transform(self, houses: pd.DataFrame) -> Features:
        inputs = self.encoder.transform(houses)
        return self._features(inputs, self.hedonic.effects(self.encoder, inputs), own=False)

    def _features(self, inputs: Inputs, effects: Effects, own: bool) -> Features:
        covariates = _covariates(self.encoder, inputs, effects, self.leading)
        near, variance = self.kriging.neighbours(covariates, own)
        # Without coordinates the place is a guess, and the neighbours are not the house's own.
        near.weights[~inputs.located] = 0
        correction = near.mean(self.residuals)
        kriged = effects.total + correction
        scatter = _mean_over(np.abs(self.residuals), near.rows)
        joint = np.array(self.hedonic.sizes, dtype=bool)
        around = [correction, kriged, np.log(variance), scatter, effects.categories[:, ~joint]]
        around += [_mean_over(self.residuals, near.rows[:, :count]) for count in (4, None)]
        around.append(_mean_over(self.logs, near.rows))
        house = [inputs.numbers, inputs.gaps, effects.categories[:, joint], effects.total]
        if self.encoder.date:
            house.append((inputs.days - self.encoder.last_day).clip(max=0) / YEAR)
        if self.encoder.map:
            house += self._place(inputs, effects, covariates, near)
        difficulty = [np.log(variance), np.log(scatter + 1e-3), np.abs(correction)]
        variances = self.encoder.imputer.unexplained[: len(self.sizes)] * self.sizes**2
        unplaced = ~inputs.located * self.residuals.var()
        return Features(
            house=_matrix(house),
            effects=_matrix([effects.numbers, effects.categories[:, joint], effects.place]),
            around=_matrix(around),
            difficulty=_matrix([*difficulty, self.encoder.oddness(inputs)]),
            market=self.market.level(inputs.days),
            hedonic=effects.total,
            kriged=kriged,
            guess_variance=inputs.guessed @ variances + unplaced,
            months_ahead=self.encoder.months_ahead(inputs),
            neighbours=near,
        )

    def _place(
        self, inputs: Inputs, effects: Effects, covariates: Array, near: Neighbours
    ) -> list[Array]:
        """Coordinates along several directions, and how the house differs from its neighbours."""
        east, north = inputs.points.T
        turns = np.arange(DIRECTIONS) * np.pi / DIRECTIONS
        columns = [east * np.cos(turn) + north * np.sin(turn) for turn in turns]
        columns += [effects.place, effects.total - effects.place]
        worth, first = 2, covariates.shape[1] - len(self.leading)
        for at in [worth, *range(first, covariates.shape[1])[:COMPARED_COVARIATES]]:
            columns.append(
                covariates[:, at] - _mean_over(self.kriging.covariates[:, at], near.rows)
            )
        return columns


def _matrix(blocks: list[Array]) -> Array:
    columns = [column for block in blocks for column in np.atleast_2d(block.T)]
    return np.array(columns, np.float32).T


def _mean_over(values: Array, rows: Array) -> Array:
    return in_chunks(lambda part: values[rows[part]].mean(axis=1, dtype=np.float64), len(rows))


def _covariates(encoder: Encoder, inputs: Inputs, effects: Effects, leading: Array) -> Array:
    """Place, worth and date, by which neighbours are found; then the leading columns."""
    worth = effects.numbers.sum(axis=1)
    covariates = [inputs.points, worth if encoder.map else worth + effects.categories.sum(axis=1)]
    if encoder.date:
        covariates.append(np.minimum(inputs.days - encoder.last_day, YEAR) / YEAR)
    first = inputs.numbers.shape[1]
    for at in leading:
        covariates.append(
            inputs.numbers[:, at] if at < first else effects.categories[:, at - first]
        )
    return np.ascontiguousarray(_matrix(covariates))


def _first_scales(encoder: Encoder, covariates: Array, sizes: Array) -> tuple[Array, Array]:
    """The scales of the search for neighbours, and those from which each kernel starts."""
    likeness = (sizes + 1e-4) / deviation(covariates[:, covariates.shape[1] - len(sizes) :])

    def scales(place: float, worth: float, date: float, columns: float) -> list[float]:
        places, dates = [place] * 2 * bool(encoder.map), [date] * bool(encoder.date)
        return [*places, worth, *dates, *likeness * columns]

    if encoder.map is None:
        search = scales(0, 1, 0.03, 1)[:10]
        return np.array(search), np.array([scales(0, 1, 0.1, 2), scales(0, 1, 0.1, 12)])
    district, alike = scales(0.5, 0.5, 0.05, 0.5), scales(0.2, 2, 0.2, 4)
    building = scales(10, 1, 0.1, 1)
    return np.trim_zeros(np.array(scales(1, 2, 0.2, 0))), np.array([district, alike, building])
