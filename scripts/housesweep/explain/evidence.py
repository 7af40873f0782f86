"""What stands behind each house's price, from the saved model alone."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import partial

import numpy as np
import pandas as pd

from housesweep.arrays import Floats, Mask, Positions
from housesweep.errors import UserError
from housesweep.explain.comparables import Coded, SalesIndex
from housesweep.explain.factors import OWN_SALE, factors_of
from housesweep.explain.grid import Grid, unshrunk
from housesweep.explain.shapley import rounded_to_total, shapley
from housesweep.explain.typical import level_effects, typical_house, typical_starts, usual_effects
from housesweep.pricing.model import Day, Model

HOUSES_AT_ONCE = 50
MAPPED_SALES = 3000
# So many more sales are found than shown, and the ones that can be valued more surely move up:
# by a place for each 1.7% by which their range is narrower.
SPARE, PLACES_PER_LOG_WIDTH = 7, 60
# Of a price: by so much, single precision can differ between one batch and another.
NOISE = 1e-5


@dataclass(frozen=True)
class Choice:
    """How many comparables, and the sales that the user adds or excludes, by name."""

    count: int = 5
    add: Sequence[str] = ()
    exclude: Sequence[str] = ()


@dataclass(frozen=True)
class Comparables:
    # In the model's sales.
    positions: Positions
    added: Mask
    # From the house: of the comparables, and of the sales around.
    offsets: Floats
    other_offsets: Floats


@dataclass(frozen=True)
class Evidence:
    # The typed row, dated at the valuation date, and its row of the priced table.
    house: pd.Series
    priced: pd.Series
    # Its id, or else its row.
    name: str
    own_sale: pd.Series | None
    # The typical house's price, and what each factor adds to it.
    start: float
    amounts: Floats
    comparables: Comparables
    grid: Grid


class Explainer:
    def __init__(self, model: Model, choice: Choice | None = None) -> None:
        self.model, self.choice = model, choice or Choice()
        self.factors, sales = factors_of(model), model.sales
        if model.uses_own_sales and model.schema.id:
            self.factors.append(OWN_SALE)
        numbered = "sale " + pd.Series(range(1, len(sales) + 1)).astype("str")
        self._names = sales[model.schema.id].fillna(numbered) if model.schema.id else numbered
        self._added = [self._sales_named(name)[-1] for name in dict.fromkeys(self.choice.add)]
        # A house's details are those of its latest sale: it may have been rebuilt since another.
        in_order = (
            sales[model.schema.date].argsort(kind="stable") if model.schema.date else sales.index
        )
        superseded = self._names.iloc[in_order].duplicated(keep="last")
        self._allowed = ~superseded.sort_index().to_numpy()
        for name in (*self.choice.add, *self.choice.exclude):
            self._allowed[self._sales_named(name)] = False
        self._estimate = partial(model.estimate, own_sales=False)
        self.typical = typical_house(sales)
        self._columns = [name for factor in self.factors for name in factor.columns]
        self._starts = typical_starts(self._estimate, self.typical, sales, self.factors)
        self.index = SalesIndex(
            sales,
            model.schema,
            usual_effects(self._estimate, sales, self.factors),
            level_effects(self._estimate, self._starts, sales, self.factors),
            model.schema.id in model.place_columns,
        )

    def _sales_named(self, name: str) -> Positions:
        """In order of date."""
        found = np.flatnonzero(self._names.isin([name.strip(), f"sale {name.strip()}"]))
        if not len(found):
            raise UserError(
                f"the model learned from no sale '{name}'. Name a sale as the grid does, such as "
                f"'{self._names.iloc[0]}'. A sale that was set aside, or that came after the "
                "roll's date, is not in the model."
            )
        date = self.model.schema.date
        return found[self.model.sales[date].iloc[found].argsort(kind="stable")] if date else found

    def explain(
        self, houses: pd.DataFrame, priced: pd.DataFrame, as_of: Day = None
    ) -> Iterator[Evidence]:
        """For each row of `priced`, whose `row` counts the typed `houses` from 1."""
        as_of = as_of or (self.model.roll.as_of if self.model.roll else None)
        for at in range(0, len(priced), HOUSES_AT_ONCE):
            part = priced[at : at + HOUSES_AT_ONCE]
            yield from self._explain(houses.take(part["row"].to_numpy() - 1), part, as_of)

    def _explain(self, given: pd.DataFrame, priced: pd.DataFrame, as_of: Day) -> Iterator[Evidence]:
        model, schema = self.model, self.model.schema
        given = given.join(model.sales[[name for name in self._columns if name not in given]][:0])
        table = given.copy()
        if schema.date:
            table[schema.date] = model.valuation_dates(given, as_of)
        undated, coded = self.index.coded(given), self.index.coded(table)
        days = table[schema.date] if schema.date and as_of else [None] * len(table)
        found = [self._comparables(*house) for house in zip(undated, coded, days, strict=True)]
        found = self._surest(found)
        lines = self._lines(table[self._columns])
        for at, grid in enumerate(self._grids(table[self._columns], found, lines)):
            house, row = table.iloc[at], priced.iloc[at]
            amounts = rounded_to_total(lines[at], row["price"], model.decimals)
            own, has_id = self.index.latest_own_sale(undated[at]), pd.notna(house.get(schema.id))
            yield Evidence(
                house=house,
                priced=row,
                name=house[schema.id] if schema.id and has_id else f"row {row['row']}",
                own_sale=None if own is None else model.sales.iloc[own],
                start=amounts[0],
                amounts=amounts[1:],
                comparables=found[at],
                grid=grid,
            )

    def _lines(self, houses: pd.DataFrame) -> Floats:
        """For each house: the typical house's price, then what each factor adds."""
        walks = np.tile(np.arange(len(self._starts)), len(houses))
        ends = houses.take(np.arange(len(houses)).repeat(len(self._starts)))
        shares = shapley(self._estimate, self._starts.take(walks), ends, self.factors, walks)
        lines = np.column_stack([shares.start, shares.amounts])
        lines = lines.reshape(len(houses), len(self._starts), -1).mean(axis=1)
        if OWN_SALE in self.factors:
            own = self.model.estimate(houses) - lines.sum(axis=1)
            lines[:, -1] = own * (np.abs(own) > NOISE * lines.sum(axis=1))
        return np.asarray(lines)

    def _comparables(self, undated: Coded, house: Coded, day: pd.Timestamp | None) -> Comparables:
        own = self.index.own_sales(undated)
        allowed = self._allowed & ~own
        if day is not None:
            earlier = allowed & (self.model.sales[self.model.schema.date] <= day).to_numpy()
            allowed = earlier if earlier.sum() >= self.choice.count else allowed
        offsets = self.index.offsets(house)
        distance = np.hypot(*offsets.T)
        alike = self.index.most_alike(house, distance, allowed, self.choice.count + SPARE)
        sales = np.append(alike, [sale for sale in self._added if not own[sale]]).astype(np.int64)
        near = np.argpartition(distance, min(MAPPED_SALES, len(distance) - 1))[:MAPPED_SALES]
        added = np.arange(len(sales)) >= len(alike)
        return Comparables(sales, added, offsets[sales], offsets[near])

    def _surest(self, found: list[Comparables]) -> list[Comparables]:
        positions = np.unique(np.concatenate([each.positions for each in found]))
        widths = pd.Series(self.model.half_widths(self.model.sales.take(positions)), positions)
        kept = []
        for each in found:
            alike = widths[each.positions[~each.added]].to_numpy()
            places = np.arange(len(alike)) + PLACES_PER_LOG_WIDTH * np.log(alike)
            best = np.sort(np.argsort(places, kind="stable")[: self.choice.count])
            at = np.append(best, np.flatnonzero(each.added))
            kept.append(
                Comparables(
                    each.positions[at], each.added[at], each.offsets[at], each.other_offsets
                )
            )
        return kept

    def _grids(
        self, houses: pd.DataFrame, found: list[Comparables], lines: Floats
    ) -> Iterator[Grid]:
        model, factors = self.model, self.factors
        positions = np.concatenate([comparables.positions for comparables in found])
        subjects = np.arange(len(houses)).repeat([len(each.positions) for each in found])
        sales, names = model.sales.take(positions), self._names.take(positions)
        prices = sales[model.schema.target].to_numpy()
        moves = shapley(
            self._estimate, sales[self._columns], houses.take(subjects), factors, positions
        )
        logs = unshrunk(moves.logs, np.log(prices / moves.start), model.shrinkage, factors)
        if OWN_SALE in factors:
            logs[:, -1] = np.log1p(lines[:, -1] / lines[:, :-1].sum(axis=1))[subjects]
        for at in range(len(houses)):
            own = subjects == at
            yield Grid.of(
                sales[own], list(names[own]), prices[own], logs[own], factors, model.decimals
            )
