"""From a fitted pricer to saved models with calibrated intervals."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
import pandas as pd

from housesweep.arrays import Array, as_numbers, evenly
from housesweep.errors import UserError
from housesweep.learning.folds import MIN_TRAINING_SALES, Folds
from housesweep.pricing.intervals import PARTS, Appraisal, Intervals
from housesweep.pricing.model import Model
from housesweep.pricing.notices import notices
from housesweep.pricing.numerics import by_size
from housesweep.pricing.saved import Pricer, Saved
from housesweep.tables.schema import Schema

SAMPLE = 1000
MOST_SHRINKAGE = 5


@dataclass
class Calibrated:
    final: Saved
    last_fold: Saved
    # Each held-out sale's `price`, `estimate`, `low` and `high`, and `to_last_sale`: the factor
    # that brings them to the price level of the last sale.
    held_out: pd.DataFrame


@dataclass
class Assembly:
    name: str
    final: Pricer
    last_fold: Pricer
    held_out: Appraisal
    # The final pricer's method, on other sales.
    refit: Callable[[pd.DataFrame, Schema], Pricer]
    # For the first fold (0) or the last (-1): some training sales, as the others price them.
    within: Callable[[int], tuple[Appraisal, Array]]

    def calibrate(
        self, sales: pd.DataFrame, schema: Schema, folds: Folds, own_sales: bool = True
    ) -> Calibrated:
        """Without `own_sales`, no parcel's price will rest on any sale of that parcel."""
        prices = sales[schema.target]
        truth = folds.priced(prices)
        half_widths, last_intervals = self._unseen_ranges(truth, prices, folds.by_time)
        estimates, factors = np.exp(self.held_out.logs), np.exp(half_widths)
        held_out = truth.assign(
            estimate=estimates,
            low=estimates / factors,
            high=estimates * factors,
            to_last_sale=self._to_last_sale(sales)[truth["sale"]],
        )
        intervals = Intervals.fit(self.held_out, truth, folds.by_time)
        final = Saved.of(self.final, intervals, sales, schema, self.name)
        errors = (held_out["estimate"] - held_out["price"]).abs() * held_out["to_last_sale"]
        final.typical_error = float(errors.mean())
        final.notices = notices(self.final, truth["sale"].nunique())
        if own_sales:
            final.shrinkage = _shrinkage(final, sales, held_out)
        else:
            final.without_own_sales = self._without_each_part(final, sales, schema)
        training = sales.iloc[list(folds)[-1].train]
        last_fold = Saved.of(self.last_fold, last_intervals, training, schema, self.name)
        return Calibrated(final, last_fold, held_out)

    def _unseen_ranges(
        self, truth: pd.DataFrame, prices: pd.Series, by_time: bool
    ) -> tuple[Array, Intervals]:
        """Held-out half widths and the last fold's intervals, each blind to the prices it is for.

        In time, a window's come from earlier windows. Otherwise a sale's come from other blocks.
        """

        def from_held_out(rows: Array) -> Intervals:
            return Intervals.fit(self.held_out.take(rows), truth[rows], by_time)

        def from_training(fold: int) -> Intervals:
            appraisal, sales = self.within(fold)
            tried = {"fold": 0, "sale": sales, "price": prices.to_numpy()[sales]}
            return Intervals.fit(appraisal, pd.DataFrame(tried))

        parts = pd.factorize(truth["fold" if by_time else "block"])[0]
        if not by_time:
            parts = (parts if parts.max() else np.arange(len(truth))) % PARTS
        half_widths = np.empty(len(truth))
        for part in np.unique(parts):
            others = parts < part if by_time else parts != part
            intervals = from_held_out(others) if others.any() else from_training(0)
            half_widths[parts == part] = intervals.half_widths(self.held_out.take(parts == part))
        # Other shuffled folds were trained on the last fold's prices, so their errors will not do.
        return half_widths, intervals if by_time else from_training(-1)

    def _to_last_sale(self, sales: pd.DataFrame) -> Array:
        if (date := self.final.encoder.date) is None:
            return np.ones(len(sales))
        days = np.fmin(as_numbers(sales[date]), self.final.encoder.last_day)
        return np.exp(-self.final.market.level(days))

    def _without_each_part(self, saved: Saved, sales: pd.DataFrame, schema: Schema) -> list[Pricer]:
        if saved.sold is None:
            raise UserError(
                "to leave out each parcel's own sales, name its id column as `data.id`."
            )
        # More parts lose fewer sales each, which matters most where fits are cheapest.
        count = min(round(by_size(len(sales), 8, 5, 3)), len(saved.sold.keys))
        parts = saved.sold.parts(sales, count)
        if min((parts != part).sum() for part in range(count)) < MIN_TRAINING_SALES:
            raise UserError("the sales are of too few parcels to price each without its own.")
        return [self.refit(sales[parts != part], schema) for part in range(count)]


def _shrinkage(saved: Saved, sales: pd.DataFrame, held_out: pd.DataFrame) -> float:
    unseen = pd.Series(np.log(held_out["price"] / held_out["estimate"]))
    # A whole fold's miss is a failed forecast of the market, which says nothing of one house.
    unseen -= unseen.groupby(held_out["fold"]).transform("median")
    rows = evenly(len(held_out), SAMPLE)
    estimates = Model(saved).estimate(sales.take(held_out["sale"].to_numpy()[rows]), False)
    seen = np.log(held_out["price"].to_numpy()[rows] / estimates)
    sizes = [np.median(np.abs(residuals)) for residuals in (unseen.to_numpy()[rows], seen)]
    return float(np.clip(sizes[0] / max(sizes[1], 1e-9), 1, MOST_SHRINKAGE))
