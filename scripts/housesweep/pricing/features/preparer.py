"""The pricing recipe: all that is learned from training sales before any member is fitted."""

from functools import cached_property
from typing import Self

import numpy as np
import pandas as pd

from housesweep.arrays import Array, evenly
from housesweep.pricing.features import nearness
from housesweep.pricing.features.features import Features
from housesweep.pricing.features.hedonic import Effects, Hedonic
from housesweep.pricing.features.inputs import Encoder, Inputs, columns_read
from housesweep.pricing.features.kriging import Kriging
from housesweep.pricing.features.market import YEAR, Market
from housesweep.pricing.features.neighbourhood import Neighbours, Sites
from housesweep.pricing.features.parcels import Numbered, Parcels
from housesweep.pricing.features.resales import Resales
from housesweep.pricing.features.trends import Trends
from housesweep.pricing.numerics import as_matrix, in_chunks, winsorise
from housesweep.pricing.state import State
from housesweep.tables.schema import Schema

MOST_COVARIATES = 16
COMPARED_COVARIATES = 8
# Its place among the covariates, after east and north.
WORTH = 2
DIRECTIONS = 6
DONORS = 5000
# No member may tell fewer of the latest sales than this from the rest by their date.
LEAST_LATEST = 40


class Preparer(State):
    encoder: Encoder
    hedonic: Hedonic
    market: Market
    trends: Trends = Trends()
    parcels: Parcels | None = None
    resales: Resales | None = None
    sizes: Array
    """How much each number, then each category, moves log prices."""
    leading: Array
    """The columns that matter most, and so decide what is similar."""
    compared: int = 4
    """In how many of those a house is set against its neighbours."""
    kriging: Kriging
    lookalikes: Kriging | None = None
    residuals: Array
    logs: Array
    latest: float = 0
    """In years from the last sale: later dates are all alike to the members."""
    donors: bytes | None = None
    """A sample of the sales as parquet, in whose places a house with none is priced."""

    @property
    def site_columns(self) -> list[str]:
        """The address and the id, as far as they are read."""
        address = self.encoder.streets.columns if self.encoder.streets else []
        parcels = self.parcels
        return [
            *address,
            *([parcels.column] if parcels and (parcels.ordered or self.resales) else []),
        ]

    @property
    def sites(self) -> list[list[str]]:
        """The columns of the address, and of the parcel number, if they tell the place."""
        streets, parcels = self.encoder.streets, self.parcels
        return [
            *([streets.columns] if streets else []),
            *([[parcels.column]] if parcels and parcels.ordered else []),
        ]

    @cached_property
    def residual_variance(self) -> float:
        return float(self.residuals.var()) + 1e-12

    @classmethod
    def fit_transform(
        cls, sales: pd.DataFrame, schema: Schema, seed: int, quick: bool = False
    ) -> tuple[Self, Features]:
        """The recipe, and the sales' own features, in which no sale sees its own price.

        If `quick`, kriging gets half the work, which is enough to measure errors by.
        """
        encoder, inputs = Encoder.fit_transform(sales, schema)
        log_prices = np.log(sales[schema.target].to_numpy(np.float64))
        hedonic, market, effects = Hedonic.fit(encoder, inputs, log_prices)
        logs = log_prices - market.level(inputs.days)
        trends = Trends.fit(encoder, inputs, effects.total, logs - effects.total)
        local = trends.transform(encoder, inputs, effects.total)
        logs = logs - local
        residuals = winsorise(logs - effects.total)
        sizes = np.append(effects.numbers.std(axis=0), effects.categories.std(axis=0))
        # A long list's effects are made of other sales' prices, which the kernel must not see.
        usable = sizes * np.append(np.ones(len(encoder.numbers)), np.sign(hedonic.sizes))
        leading = np.argsort(-usable, kind="stable")[
            : min(MOST_COVARIATES, np.count_nonzero(usable))
        ]
        parcels, numbered = None, Numbered.unknown(len(sales))
        if schema.id:
            # A map tells what is near better than any numbering.
            telling = None if encoder.map or schema.id_ignored else residuals
            parcels, numbered = Parcels.fit_transform(sales[schema.id], telling, log_prices)
        resold = not schema.id_ignored and Resales.can_fit(numbered.ranks, inputs.days)
        covariates = nearness.covariates_of(encoder, inputs, effects, leading)
        along = _along(encoder, parcels, inputs, numbered, own=True)
        sites = Sites(
            covariates,
            list(along.values()),
            numbered.ranks if resold else None,
            np.arange(len(sales)),
        )
        kriging, lookalikes = nearness.fit_krigings(
            encoder, sites, list(along), residuals, sizes[leading], seed, quick
        )
        for each in filter(None, (kriging, lookalikes)):
            each.parcels = numbered.ranks.astype(np.int32) if parcels else None
        years = np.sort(inputs.days - encoder.last_day) / YEAR
        preparer = cls(
            encoder=encoder,
            hedonic=hedonic,
            market=market,
            trends=trends,
            parcels=parcels,
            sizes=sizes,
            leading=leading,
            compared=COMPARED_COVARIATES,
            kriging=kriging,
            lookalikes=lookalikes,
            residuals=residuals,
            logs=effects.total + residuals,
            latest=years[-min(len(years), max(LEAST_LATEST, len(years) // 50))],
            donors=sales.iloc[evenly(len(sales), DONORS)][columns_read(schema)].to_parquet(
                index=False
            ),
        )
        features = preparer._features(inputs, effects, sites, local)
        if resold:
            preparer.resales = Resales.fit(numbered.ranks, inputs.days, logs - features.kriged)
        return preparer, preparer._with_resales(features, numbered.ranks, inputs.days)

    def transform(self, houses: pd.DataFrame, own_sales: bool = True) -> Features:
        """Without `own_sales`, a parcel's sales are neither its neighbours nor its history."""
        inputs = self.encoder.transform(houses)
        effects = self.hedonic.effects(self.encoder, inputs)
        numbered = Numbered.unknown(len(houses))
        if self.parcels and (self.parcels.column in self.site_columns or not own_sales):
            numbered = self.parcels.transform(houses)
        sites = Sites(
            nearness.covariates_of(self.encoder, inputs, effects, self.leading),
            list(_along(self.encoder, self.parcels, inputs, numbered, own=False).values()),
            # Its own sales speak through the resale curve, if there is one.
            numbered.ranks if self.resales or not own_sales else None,
        )
        local = self.trends.transform(self.encoder, inputs, effects.total)
        features = self._features(inputs, effects, sites, local)
        return self._with_resales(features, np.where(own_sales, numbered.ranks, -1), inputs.days)

    def _with_resales(self, features: Features, parcels: Array, days: Array) -> Features:
        if self.resales:
            history = self.resales.transform(parcels, days)
            features.market = features.market + history[:, 0]
            features.house = as_matrix([features.house, history[:, 1:]])
        return features

    def _features(self, inputs: Inputs, effects: Effects, sites: Sites, local: Array) -> Features:
        near, variance, rows = _weighed(self.kriging, sites, inputs.located)
        correction, alike, from_alike = near.mean(self.residuals), None, []
        if self.lookalikes:
            alike, alike_variance, alike_rows = _weighed(self.lookalikes, sites, inputs.located)
            second = alike.mean(self.residuals)
            from_alike = [second - correction, np.log(alike_variance)]
            from_alike += [_mean_over(values, alike_rows) for values in (self.residuals, self.logs)]
            correction = (correction + second) / 2
        kriged = effects.total + correction
        scatter = _mean_over(np.abs(self.residuals), rows)
        joint = np.array(self.hedonic.sizes, dtype=bool)
        around = [correction, kriged, np.log(variance), scatter, effects.categories[:, ~joint]]
        around += [_mean_over(self.residuals, rows[:, :count]) for count in (4, None)]
        around += [_mean_over(self.logs, rows), *from_alike]
        house = [inputs.numbers, inputs.gaps, effects.categories[:, joint], effects.total]
        if self.encoder.date:
            house.append(((inputs.days - self.encoder.last_day) / YEAR).clip(max=self.latest))
        if self.encoder.map:
            house += _directions(inputs.points)
            house += [effects.place, effects.total - effects.place]
            house += self._contrasts(sites.covariates, near.rows)
        difficulty = [np.log(variance), np.log(scatter + 1e-3), np.abs(correction)]
        variances = self.encoder.imputer.unexplained[: len(self.sizes)] * self.sizes**2
        return Features(
            house=as_matrix(house),
            effects=as_matrix([effects.numbers, effects.categories[:, joint], effects.place]),
            around=as_matrix(around),
            difficulty=as_matrix([*difficulty, self.encoder.oddness(inputs)]),
            market=self.market.level(inputs.days) + local,
            hedonic=effects.total,
            kriged=kriged,
            guess_variance=inputs.guessed @ variances + ~inputs.located * self.residual_variance,
            months_ahead=self.encoder.months_ahead(inputs),
            neighbours=near,
            lookalikes=alike,
        )

    def _contrasts(self, covariates: Array, rows: Array) -> list[Array]:
        """How the house differs from its neighbours, in its worth and in the leading columns."""
        leading = range(covariates.shape[1] - len(self.leading), covariates.shape[1])
        return [
            covariates[:, at] - _mean_over(self.kriging.covariates[:, at], rows)
            for at in (WORTH, *leading[: self.compared])
        ]


def _weighed(kriging: Kriging, sites: Sites, located: Array) -> tuple[Neighbours, Array, Array]:
    """The sales with their weights, the variance that they leave, and those that trees may read."""
    near, variance = kriging.neighbours(sites)
    # Without coordinates the place is a guess, and the neighbours are not the house's own.
    near.weights[~located] = 0
    # Where the neighbours tell nothing, trees would only learn their noise.
    return near, variance, near.rows if kriging.trust else np.zeros_like(near.rows)


def _along(
    encoder: Encoder, parcels: Parcels | None, inputs: Inputs, numbered: Numbered, own: bool
) -> dict[tuple[float, int, float], Array]:
    """The positions on each line that there is. With a map there is none."""
    along = {}
    if parcels and parcels.ordered:
        along[nearness.PARCEL_LINE] = numbered.positions
    if encoder.streets and not encoder.map:
        along[nearness.STREET_LINE] = inputs.along
    return {kind: nearness.on_line(positions, own) for kind, positions in along.items()}


def _directions(points: Array) -> list[Array]:
    turns = np.arange(DIRECTIONS) * np.pi / DIRECTIONS
    return [points[:, 0] * np.cos(turn) + points[:, 1] * np.sin(turn) for turn in turns]


def _mean_over(values: Array, rows: Array) -> Array:
    return in_chunks(lambda part: values[rows[part]].mean(axis=1, dtype=np.float64), len(rows))
