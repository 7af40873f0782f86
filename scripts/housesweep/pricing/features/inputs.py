"""A typed table as whole, scaled numbers: what every later stage of pricing reads."""

from dataclasses import dataclass
from typing import Self

import numpy as np
import pandas as pd

from housesweep.arrays import Array, as_numbers, evenly
from housesweep.pricing.features.encoding import Category, Number
from housesweep.pricing.features.imputer import Imputer
from housesweep.pricing.features.market import MONTH, period_of
from housesweep.pricing.features.places import Map
from housesweep.pricing.features.selection import most_telling
from housesweep.pricing.features.streets import Streets
from housesweep.pricing.state import State
from housesweep.tables.schema import Schema

SAMPLE = 20_000


@dataclass
class Inputs:
    numbers: Array
    codes: Array
    """A category's code. Two more stand for a blank that has a meaning, and an unseen label."""
    gaps: Array
    """1 where a number is blank, in the columns where that has a meaning."""
    guessed: Array
    """True where a number, then a category, was unseen, or blank as it seldom was in training."""
    points: Array
    located: Array
    days: Array
    along: Array
    """The position along the street; NaN if it is unknown."""


def columns_read(schema: Schema) -> list[str]:
    """All that a model may read of a house."""
    names = [*(column.name for column in schema.predictors), *schema.address, schema.id]
    return list(dict.fromkeys(filter(None, names)))


class Encoder(State):
    numbers: list[Number]
    categories: list[Category]
    map: Map | None
    date: str | None
    last_day: float
    often_blank: Array
    """Where training had enough blanks to learn what one means."""
    imputer: Imputer
    streets: Streets | None = None

    @classmethod
    def fit(cls, sales: pd.DataFrame, schema: Schema) -> Self:
        return cls.fit_transform(sales, schema)[0]

    @classmethod
    def fit_transform(cls, sales: pd.DataFrame, schema: Schema) -> tuple[Self, Inputs]:
        """In the inputs, a sale with a stray date stands in the middle of the others."""
        land = Map.fit(sales, schema)
        date = schema.date if schema.date and sales[schema.date].notna().any() else None
        kinds_by_name = {column.name: column.type for column in schema.predictors}
        streets = None
        if schema.address:
            streets, sales = Streets.fit_transform(sales, schema.address)
        for name in map(streets.name, streets.parts) if streets else ():
            kinds_by_name[name] = "number" if sales[name].dtype.kind == "f" else "category"
        columns: list[Number | Category] = []
        for name, kind in kinds_by_name.items():
            if name != date and not (land and name in land.columns) and sales[name].notna().any():
                columns.append((Category if kind == "category" else Number).fit(name, sales[name]))
        first_day, last_day = period_of(as_numbers(sales[date])) if date else (0, 0)
        sample = sales.iloc[evenly(len(sales), SAMPLE)]
        columns = most_telling(columns, sample, np.log(sample[schema.target].to_numpy()))
        numbers = [column for column in columns if isinstance(column, Number)]
        categories = [column for column in columns if isinstance(column, Category)]
        values = _encode(sample, [*numbers, *categories], land)
        kinds = [False] * len(numbers) + [True] * len(categories)
        blanks = np.isnan(values[:, : len(kinds)]).sum(axis=0)
        encoder = cls(
            numbers=numbers,
            categories=categories,
            map=land,
            date=date,
            last_day=last_day,
            streets=streets,
            often_blank=blanks >= max(10, 0.002 * len(sample)),
            imputer=Imputer.fit(values, kinds + ([False, False, True] if land else [])),
        )
        inputs = encoder.transform(sales)
        inputs.days[(inputs.days < first_day) | (inputs.days > last_day)] = np.median(inputs.days)
        return encoder, inputs

    @property
    def columns(self) -> list[Number | Category]:
        return [*self.numbers, *self.categories]

    def transform(self, houses: pd.DataFrame) -> Inputs:
        houses = self.streets.transform(houses) if self.streets else houses
        values = _encode(houses, self.columns, self.map)
        filled = self.imputer.transform(values)
        first, end = len(self.numbers), len(self.columns)
        blank = np.isnan(values[:, :end])
        meant = blank & self.often_blank
        for at, category in enumerate(self.categories, first):
            unseen = blank[:, at] & houses[category.name].notna().to_numpy()
            meant[:, at] &= ~unseen
            filled[unseen, at] = len(category.levels) + 1
            filled[meant[:, at], at] = len(category.levels)
        days = as_numbers(houses[self.date]) if self.date else np.zeros(len(houses))
        along = np.full(len(houses), np.nan)
        for at, category in enumerate(self.categories, first):
            if self.streets and category.name == self.streets.name("street"):
                along = self.streets.positions(houses, values[:, at])
        return Inputs(
            along=along,
            numbers=filled[:, :first].astype(np.float32),
            codes=filled[:, first:end].astype(np.int32),
            gaps=meant[:, :first][:, self.often_blank[:first]].astype(np.float32),
            guessed=blank & ~meant,
            points=filled[:, end : end + 2].copy(),
            located=np.isfinite(values[:, end : end + 2].sum(axis=1)),
            days=np.where(np.isnan(days), self.last_day, days),
        )

    def months_ahead(self, inputs: Inputs) -> Array:
        """How long after the last sale each house is dated; 0 if it is not."""
        return np.asarray(np.maximum(inputs.days - self.last_day, 0) / MONTH)

    def oddness(self, inputs: Inputs) -> Array:
        """Signs of a house that is hard to price: extreme, little known, or in a thin market."""
        sizes = np.column_stack([np.abs(inputs.numbers), np.zeros(len(inputs.days))])
        remoteness = self.map.remoteness(inputs.points) if self.map else np.zeros(len(sizes))
        return np.column_stack(
            [sizes.mean(axis=1), sizes.max(axis=1), inputs.gaps.sum(axis=1), np.log1p(remoteness)]
        )


def _encode(houses: pd.DataFrame, columns: list[Number | Category], land: Map | None) -> Array:
    """The columns, then east, north and the area if there is a map."""
    values = np.empty((len(houses), len(columns) + 3 * bool(land)), order="F")
    for at, column in enumerate(columns):
        values[:, at] = column.transform(houses[column.name])
    if land:
        values[:, -3:-1] = land.locate(houses)
        values[:, -1] = land.area(values[:, -3:-1])
    return values
