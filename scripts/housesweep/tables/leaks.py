"""Finding columns that were computed from the price, from their values."""

import re
from collections.abc import Iterator
from itertools import combinations

import numpy as np
import pandas as pd

from housesweep.tables import names, relations
from housesweep.tables.cells import Floats, Integers, evenly
from housesweep.tables.relations import CLOSE, LEAST_ROWS, MOST, Logged, steady_share
from housesweep.tables.schema import Schema

SAMPLED_SALES = 1_500
SCREENED_SALES = 300
SUMMED_COLUMNS = 6
NEAR_COPY, NAMED_NEAR_COPY = 0.9, 0.7
DERIVED_NAME = re.compile(r"\b(per|pp|pp?sf|ppsqft|ppm2?|ratio|adj|adjusted|gain|profit|diff)")
# The signs of the log price and of the log partner in the log of a derived column.
PRODUCTS = {
    (1, -1): "is the price divided by {}",
    (1, 1): "is the price times {}",
    (-1, 1): "is {} divided by the price",
}


def find_leaks(sales: pd.DataFrame, schema: Schema) -> dict[str, str]:
    """The features that were computed from the price, each with a phrase that says how."""
    prices = sales[schema.target].to_numpy()
    usable = [c for c in schema.columns if c.type != "text" and c.role != "target"]
    features = [c.name for c in usable if c.role == "feature" and c.type != "date"]
    numeric = [c.name for c in usable if c.type == "number"]
    dated = [c.name for c in usable if c.type == "date"]

    def sample(rows: Integers) -> "_Sample":
        rows = rows[evenly(len(rows), 20 * SAMPLED_SALES)]
        rows = np.sort(rows[np.unique(prices[rows], return_index=True)[1]])
        rows = rows[evenly(len(rows), SAMPLED_SALES)]
        return _Sample(sales.iloc[rows], prices[rows], numeric, dated)

    common = sample(np.arange(len(sales)))
    leaks = {}
    for name in features:
        chosen = common
        if len(sales) > SAMPLED_SALES and common.frame[name].count() < SCREENED_SALES / 3:
            chosen = sample(np.flatnonzero(sales[name].notna()))
        if how := chosen.explain(name):
            leaks[name] = how
    return leaks


def near_copies(sales: pd.DataFrame, schema: Schema) -> dict[str, float]:
    """The features that are amounts of money and follow the price closely, with the correlation."""
    sample = sales.iloc[evenly(len(sales), 10 * SAMPLED_SALES)]
    logs = np.log(sample[schema.target].to_numpy())
    found = {}
    for column in schema.predictors:
        if column.role == "feature" and column.type == "number":
            values = Logged.of(sample[column.name].to_numpy(), step=0).logs
            correlation = _correlation(values, logs)
            if correlation >= NAMED_NEAR_COPY:
                like_a_price = abs(np.nanmedian(values - logs)) < np.log(20)
                named = names.hints(names.MONEY, column.name)
                if named or (like_a_price and correlation >= NEAR_COPY):
                    found[column.name] = correlation
    return found


def _correlation(values: Floats, logs: Floats) -> float:
    known = ~np.isnan(values)
    if known.sum() < LEAST_ROWS or np.ptp(values[known]) == 0 or np.ptp(logs[known]) == 0:
        return 0.0
    return float(np.corrcoef(values[known], logs[known])[0, 1])


class _Sample:
    """Sales that all have different prices."""

    def __init__(
        self, frame: pd.DataFrame, prices: Floats, numeric: list[str], dated: list[str]
    ) -> None:
        self.frame, self.prices, self.log_prices = frame, prices, np.log(prices)
        self.dated = dated
        self.values = {name: frame[name].to_numpy() for name in numeric}
        self.logged = {name: Logged.of(values) for name, values in self.values.items()}
        self.closeness = {n: _correlation(c.logs, self.log_prices) for n, c in self.logged.items()}
        # A price per square foot may be over two floors' areas, or over house and basement.
        sizes = sorted(numeric, key=lambda name: -self.closeness[name])[:SUMMED_COLUMNS]
        self.partners: list[tuple[str, ...]] = [(n,) for n in numeric] + list(
            combinations(sizes, 2)
        )
        self.partner_logs = np.array(
            [
                Logged.of(np.sum([self.values[name] for name in parts], axis=0), step=0).logs
                for parts in self.partners
            ]
        )

    def _codes(self, name: str) -> Floats:
        codes = pd.factorize(self.frame[name], sort=True)[0]
        return np.where(codes < 0, np.nan, codes)

    def explain(self, name: str) -> str | None:
        """How a column follows from the price, if it does."""
        if name not in self.values:
            banded = relations.is_in_price_order(self._codes(name), self.prices, ordered=False)
            return "sorts the sales into price bands" if banded else None
        values, column = self.values[name], self.logged[name]
        varied = len(np.unique(values[~np.isnan(values)])) >= LEAST_ROWS
        positive = np.isfinite(column.logs).sum() >= LEAST_ROWS
        if varied and positive and relations.is_multiple(column, self.prices):
            return "is the price, or a fixed multiple of it"
        if varied and relations.is_logarithm(values, self.prices):
            return "is the logarithm of the price"
        if relations.is_in_price_order(values, self.prices, ordered=True):
            return "rises or falls strictly with the price"
        if not varied:
            return None
        related = False
        for how, is_derived in (*self._products(name), *self._sums(name)):
            if is_derived:
                return how
            related = True
        # The honest half of a pair passes the remaining tests too.
        if related or not positive:
            return None
        if self.closeness[name] > 0.5 and (
            relations.has_few_ratios(column, self.prices)
            or any(
                relations.is_steady_along(column, self.prices, self._codes(date))
                for date in self.dated
            )
        ):
            return "is the price adjusted by an index or a rate"
        if relations.divides_price(column, self.prices):
            return "is the price per unit of some size"
        return None

    def _products(self, name: str) -> Iterator[tuple[str, bool]]:
        """Each way that this column and a partner give the price, and whether it is to blame."""
        values = self.values[name]
        forms = [self.logged[name]]
        if (values < 0).any() and (values > 0).any():  # A premium, as a fraction or in percent.
            step = relations.rounding_step(values)
            forms += [Logged.of(1 + values / scale, step / scale) for scale in (1, 100, -1, -100)]
        for column in forms:
            rows = np.flatnonzero(~np.isnan(column.logs))[:SCREENED_SALES]
            half = len(rows) // 2
            if len(rows) < LEAST_ROWS:
                continue
            slack = column.slack + CLOSE
            for (price_sign, partner_sign), how in PRODUCTS.items():
                alone = column.logs - price_sign * self.log_prices
                # Comparing pairs of rows rules out most partners without taking a median.
                rest = alone[rows] - partner_sign * self.partner_logs[:, rows]
                gaps = np.abs(rest[:, :half] - rest[:, half : 2 * half])
                agreeing = (gaps <= slack[rows[:half]] + slack[rows[half : 2 * half]]).sum(axis=1)
                found = False
                for index in np.flatnonzero(agreeing > 0.15 * np.isfinite(gaps).sum(axis=1)):
                    parts = self.partners[index]
                    if found and len(parts) > 1:
                        break
                    together = alone - partner_sign * self.partner_logs[index]
                    share = steady_share(together, slack)
                    unaided = steady_share(np.where(np.isnan(together), np.nan, alone), slack)
                    if name in parts or share <= MOST or unaided > share - 0.25:
                        continue
                    found = True
                    derived = len(parts) > 1 or self._is_derived(name, column, parts[0], together)
                    yield how.format(" plus ".join(f"'{part}'" for part in parts)), derived

    def _is_derived(self, name: str, column: Logged, other: str, together: Floats) -> bool:
        """Price = rate x area holds either way round, so which of the two was computed?"""
        partner = self.logged[other]
        if np.nanmedian(partner.slack) >= relations.COARSEST:  # A count, such as bedrooms.
            return True
        # The computed column comes back to its last digit. The other one does too only if it has
        # fewer digits.
        mine, theirs = (steady_share(together, 1.05 * c.slack + 1e-9) for c in (column, partner))
        mine_named, theirs_named = _sounds_derived(name), _sounds_derived(other)
        if max(mine, theirs) > MOST and abs(mine - theirs) > 0.25:
            return mine > theirs
        if mine_named != theirs_named:
            return mine_named > theirs_named
        if max(mine, theirs) > MOST:
            if abs(mine - theirs) > 0.02:
                return mine > theirs
            return bool(np.nanmedian(column.slack) <= np.nanmedian(partner.slack))
        return bool(self.frame[name].nunique() >= self.frame[other].nunique())

    def _sums(self, name: str) -> Iterator[tuple[str, bool]]:
        """Likewise where the price is a sum or a difference, such as a gain over the last sale."""
        values = self.values[name]
        telling = np.where(values != 0, values, np.nan)
        if not np.nanmax(np.abs(telling)) > 0.01 * np.median(self.prices):
            return
        for other, partner in self.values.items():
            for sign, partner_sign in ((1, 1), (1, -1), (-1, 1)):
                rest = self.prices - sign * telling - partner_sign * partner
                rest = rest[~np.isnan(rest) & (partner != 0)]
                exact = np.abs(rest) <= 1e-5 * np.median(self.prices)
                if other != name and len(rest) >= LEAST_ROWS and exact.mean() > MOST:
                    # A loan and a deposit are both to blame; a gain is, and the last price is not.
                    mine = ((values < 0).any(), _sounds_derived(name))
                    theirs = ((partner < 0).any(), _sounds_derived(other))
                    yield f"gives the price when combined with '{other}'", bool(mine >= theirs)


def _sounds_derived(name: str) -> int:
    if "/" in name or names.hints(DERIVED_NAME, name):
        return 2
    return int(names.hints(names.MONEY, name))
