"""The pricing recipe: all that is learned from training sales before any member is fitted."""

from dataclasses import dataclass
from typing import Self

import numpy as np
import pandas as pd

from housesweep.arrays import Array
from housesweep.pricing.features.hedonic import Effects, Hedonic
from housesweep.pricing.features.inputs import Inputs, Reader
from housesweep.pricing.features.kriging import Kriging, Neighbours
from housesweep.pricing.features.market import Market
from housesweep.pricing.numerics import deviation, in_chunks, tame
from housesweep.pricing.state import State
from housesweep.tables.schema import Schema

MOST_TRAITS = 12
COMPARED_TRAITS = 4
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
    clues: Array
    """Signs of how wide the house's range should be."""
    market: Array
    hedonic: Array
    kriged: Array
    """The hedonic estimate, corrected by the neighbours' residuals."""
    guess_variance: Array
    """How much the values that had to be guessed could move the log price."""
    months_ahead: Array
    neighbours: Neighbours

    def take(self, rows: Array) -> "Features":
        near = self.neighbours
        blocks = {name: block[rows] for name, block in vars(self).items() if block is not near}
        return Features(neighbours=Neighbours(near.rows[rows], near.weights[rows]), **blocks)


class Preparer(State):
    reader: Reader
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
    def learn(cls, sales: pd.DataFrame, schema: Schema, seed: int) -> tuple[Self, Features]:
        """The recipe, and the sales' own features, in which no sale sees its own price."""
        reader = Reader.learn(sales, schema)
        inputs = reader.read(sales)
        logs = np.log(sales[schema.target].to_numpy(np.float64))
        hedonic, market, effects = Hedonic.learn(reader, inputs, logs)
        logs = logs - market.level(inputs.days)
        residuals = tame(logs - effects.total)
        sizes = np.append(effects.numbers.std(axis=0), effects.categories.std(axis=0))
        # A long list's effects are made of other sales' prices, which the kernel must not see.
        usable = sizes * np.append(np.ones(len(reader.numbers)), np.sign(hedonic.sizes))
        leading = np.argsort(-usable, kind="stable")[: min(MOST_TRAITS, np.count_nonzero(usable))]
        traits = _traits(reader, inputs, effects, leading)
        search, scales = _first_scales(reader, traits, sizes[leading])
        preparer = cls(
            reader=reader,
            hedonic=hedonic,
            market=market,
            sizes=sizes,
            leading=leading,
            kriging=Kriging.learn(traits, residuals, search, scales, seed),
            residuals=residuals,
            logs=logs,
        )
        return preparer, preparer._features(inputs, effects, own=True)

    def transform(self, houses: pd.DataFrame) -> Features:
        inputs = self.reader.read(houses)
        return self._features(inputs, self.hedonic.effects(self.reader, inputs), own=False)

    def _features(self, inputs: Inputs, effects: Effects, own: bool) -> Features:
        traits = _traits(self.reader, inputs, effects, self.leading)
        near, variance = self.kriging.neighbours(traits, own)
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
        if self.reader.date:
            house.append((inputs.days - self.reader.last_day).clip(max=0) / YEAR)
        if self.reader.map:
            house += self._place(inputs, effects, traits, near)
        clues = [np.log(variance), np.log(scatter + 1e-3), np.abs(correction)]
        doubts = self.reader.filler.doubt[: len(self.sizes)] * self.sizes**2
        unplaced = ~inputs.located * self.residuals.var()
        return Features(
            house=_matrix(house),
            effects=_matrix([effects.numbers, effects.categories[:, joint], effects.place]),
            around=_matrix(around),
            clues=_matrix([*clues, self.reader.oddness(inputs)]),
            market=self.market.level(inputs.days),
            hedonic=effects.total,
            kriged=kriged,
            guess_variance=inputs.guessed @ doubts + unplaced,
            months_ahead=self.reader.months_ahead(inputs),
            neighbours=near,
        )

    def _place(
        self, inputs: Inputs, effects: Effects, traits: Array, near: Neighbours
    ) -> list[Array]:
        """Coordinates along several directions, and how the house differs from its neighbours."""
        east, north = inputs.points.T
        turns = np.arange(DIRECTIONS) * np.pi / DIRECTIONS
        columns = [east * np.cos(turn) + north * np.sin(turn) for turn in turns]
        columns += [effects.place, effects.total - effects.place]
        worth, first = 2, traits.shape[1] - len(self.leading)
        for at in [worth, *range(first, traits.shape[1])[:COMPARED_TRAITS]]:
            columns.append(traits[:, at] - _mean_over(self.kriging.traits[:, at], near.rows))
        return columns


def _matrix(blocks: list[Array]) -> Array:
    columns = [column for block in blocks for column in np.atleast_2d(block.T)]
    return np.array(columns, np.float32).T


def _mean_over(values: Array, rows: Array) -> Array:
    return in_chunks(lambda part: values[rows[part]].mean(axis=1, dtype=np.float64), len(rows))


def _traits(reader: Reader, inputs: Inputs, effects: Effects, leading: Array) -> Array:
    """Place, worth and date, by which neighbours are found; then the leading columns."""
    worth = effects.numbers.sum(axis=1)
    traits = [inputs.points, worth if reader.map else worth + effects.categories.sum(axis=1)]
    if reader.date:
        traits.append(np.minimum(inputs.days - reader.last_day, YEAR) / YEAR)
    first = inputs.numbers.shape[1]
    for at in leading:
        traits.append(inputs.numbers[:, at] if at < first else effects.categories[:, at - first])
    return np.ascontiguousarray(_matrix(traits))


def _first_scales(reader: Reader, traits: Array, sizes: Array) -> tuple[Array, Array]:
    """The scales of the search for neighbours, and those from which each kernel starts."""
    likeness = (sizes + 1e-4) / deviation(traits[:, traits.shape[1] - len(sizes) :])

    def scales(place: float, worth: float, date: float, columns: float) -> list[float]:
        places, dates = [place] * 2 * bool(reader.map), [date] * bool(reader.date)
        return [*places, worth, *dates, *likeness * columns]

    if reader.map is None:
        search = scales(0, 1, 0.03, 1)[:10]
        return np.array(search), np.array([scales(0, 1, 0.1, 2), scales(0, 1, 0.1, 12)])
    district, alike = scales(0.5, 0.5, 0.05, 0.5), scales(0.2, 2, 0.2, 4)
    building = scales(10, 1, 0.1, 1)
    return np.trim_zeros(np.array(scales(1, 2, 0.2, 0))), np.array([district, alike, building])
