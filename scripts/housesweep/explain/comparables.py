"""The sales most like a house, in the ways that matter to its price. No price is looked at."""

from collections.abc import Mapping

import numpy as np
import pandas as pd

from housesweep.arrays import Floats, Mask, Positions, as_numbers, evenly
from housesweep.explain.factors import Factor
from housesweep.explain.kinds import kind_columns
from housesweep.tables.schema import Schema

KILOMETRES_PER_DEGREE = 111.2
# On a big map, only this many of the nearest sales are considered.
NEAREST_SALES = 20_000
SAMPLE = 2000
# Unlikeness is on the scale of the log price. A valuer wants near and recent sales whatever
# the model thinks of place and date, so these have weights of their own.
PLACE_WEIGHT = 0.4
AREA_WEIGHT = 0.15
WEIGHT_OF_A_YEAR = 0.05
DAYS_IN_A_YEAR = 365.25
# Of its columns, how many may change between two sales of one house.
CHANGED_SHARE = 0.3

# A house's cells as numbers: a category is its place among the sales' sorted values.
Coded = Mapping[str, float]


class SalesIndex:
    """The sales as numbers, made once and searched for each house."""

    def __init__(
        self,
        sales: pd.DataFrame,
        schema: Schema,
        effects: Mapping[Factor, float],
        level_effects: Mapping[str, pd.Series],
        id_is_a_place: bool,
    ) -> None:
        self._schema, self._count = schema, len(sales)
        self._levels: dict[str, pd.Index] = {}
        self._values: dict[str, Floats] = {}
        for name in sales.columns.drop(schema.target):
            if sales[name].dtype.kind in "fM":
                self._values[name] = as_numbers(sales[name])
            else:
                codes, self._levels[name] = pd.factorize(sales[name], sort=True)
                self._values[name] = np.where(codes < 0, np.nan, codes)
        self._effects = {f.name: size for f, size in effects.items() if f.kind == "column"}
        places = (name for f in effects if f.kind == "location" for name in f.columns)
        self._places = [name for name in places if id_is_a_place or name != schema.id]
        self._details = [name for name in schema.needed if name != schema.date]
        # The last is for a blank or an unseen level.
        self._worth = {
            name: np.append(logs.reindex(self._levels[name]).fillna(logs.median()), logs.median())
            for name, logs in level_effects.items()
        }
        self.kinds = kind_columns(sales, self._effects)

    def coded(self, houses: pd.DataFrame) -> list[Coded]:
        columns = self._numbers(houses.reindex(columns=list(self._values)))
        return [dict(zip(columns, row, strict=True)) for row in zip(*columns.values(), strict=True)]

    def _numbers(self, table: pd.DataFrame) -> dict[str, Floats]:
        numbers = {}
        for name in table.columns:
            cells = table[name]
            if name not in self._levels:
                numbers[name] = as_numbers(cells)
                continue
            codes = self._levels[name].get_indexer(pd.Index(cells)).astype(float)
            # An unseen value equals none, and falls between its neighbours in order.
            unseen = (codes < 0) & cells.notna().to_numpy()
            codes[codes < 0] = np.nan
            if unseen.any():
                codes[unseen] = self._levels[name].searchsorted(cells[unseen]) - 0.5
            numbers[name] = codes
        return numbers

    def offsets(self, house: Coded) -> Floats:
        """East and north of the house, in kilometres or the units of x and y. NaN if unknown."""
        if self._schema.coordinates is None:
            return np.full((self._count, 2), np.nan)
        east, north = (self._values[name] - house[name] for name in self._schema.coordinates)
        if not self._schema.latitude:
            return np.column_stack([east, north])
        east = ((east + 180) % 360 - 180) * np.cos(np.radians(house[self._schema.latitude]))
        return np.column_stack([east, north]) * KILOMETRES_PER_DEGREE

    def own_sales(self, house: Coded) -> Mask:
        """The same id, or a twin in every column that no date (or else no id) tells apart.

        `house` has its own date, if any, not the valuation date.
        """
        schema, twins = self._schema, np.arange(self._count)
        known = [name for name in (schema.date, schema.id) if name and not np.isnan(house[name])]
        for name in (*self._details, *known[:1]):
            twins = twins[~_differs(self._values[name][twins], house[name])]
        own = self._same_id(house)
        own[twins] = True
        return own

    def latest_own_sale(self, house: Coded) -> int | None:
        if not self._schema.date:
            return None
        own = np.flatnonzero(self._same_id(house))
        # Ids that are only row numbers meet by chance, so the details must agree too.
        changed = [_differs(self._values[name][own], house[name]) for name in self._details]
        own = own[np.mean(changed, axis=0) <= CHANGED_SHARE] if changed else own
        return int(own[self._values[self._schema.date][own].argmax()]) if len(own) else None

    def _same_id(self, house: Coded) -> Mask:
        name = self._schema.id
        return self._values[name] == house[name] if name else np.zeros(self._count, dtype=bool)

    def most_alike(self, house: Coded, distance: Floats, allowed: Mask, count: int) -> Positions:
        """Positions in the sales, most alike first, with no property twice."""
        pool, located = np.flatnonzero(allowed), bool(np.isfinite(distance).any())
        if located and len(pool) > NEAREST_SALES:
            pool = np.sort(pool[np.argpartition(distance[pool], NEAREST_SALES)[:NEAREST_SALES]])

        def gaps(name: str) -> Floats:
            values = self._values[name][pool]
            if name in self._levels:
                return _differs(values, house[name]).astype(float)
            return np.asarray(np.abs(values - house[name]))

        unlikeness = np.zeros(len(pool))
        for name, effect in self._effects.items():
            if name in self._worth:
                codes = np.append(self._values[name][pool], house[name])
                worth = self._worth[name][np.where(codes % 1 == 0, codes, -1).astype(int)]
                unlikeness += (worth[:-1] - worth[-1]) ** 2 + (effect / 2) ** 2 * gaps(name)
            else:
                unlikeness += effect**2 * _relative(gaps(name) ** 2)
        for name, weight in self.kinds.items():
            unlikeness += weight**2 * _differs(self._values[name][pool], house[name])
        if self._schema.date:
            years = np.nan_to_num(gaps(self._schema.date)) / DAYS_IN_A_YEAR
            unlikeness += (WEIGHT_OF_A_YEAR * years) ** 2
        if located:
            # Prices change fastest over the first few streets.
            unlikeness += PLACE_WEIGHT**2 * _relative(distance[pool])
        else:
            for name in self._places:
                # Parcel numbers that are close in order are mostly close on the ground.
                is_id = name == self._schema.id
                apart = np.abs(self._values[name][pool] - house[name]) if is_id else gaps(name)
                unlikeness += AREA_WEIGHT**2 * _relative(np.sqrt(apart))
        best = np.arange(len(pool))
        if len(pool) > SAMPLE:
            best = np.flatnonzero(unlikeness <= np.partition(unlikeness, SAMPLE)[SAMPLE])
        best = best[np.argsort(unlikeness[best], kind="stable")]
        if self._schema.id:
            ids = pd.Series(self._values[self._schema.id][pool[best]])
            best = best[(ids.isna() | ~ids.duplicated()).to_numpy()]
        return pool[best[:count]]


def _differs(values: Floats, value: float) -> Mask:
    """Two blanks are alike."""
    return np.asarray(~np.isnan(values) if np.isnan(value) else values != value)


def _relative(gaps: Floats) -> Floats:
    """1 for an average gap, and for an unknown one. A few giants must not set the average."""
    known = gaps[evenly(len(gaps), SAMPLE)]
    known = known[np.isfinite(known)]
    if not known.any():
        return np.minimum(np.nan_to_num(gaps), 1)
    usual = np.minimum(known, np.quantile(known[known > 0], 0.95)).mean()
    return np.asarray(np.nan_to_num(gaps / usual, nan=1))
