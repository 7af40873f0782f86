"""Finding columns that were computed from the price, from their values."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import combinations, product

import numpy as np
import pandas as pd

from housesweep.arrays import Floats, Integers, evenly
from housesweep.tables.inference import outcomes, relations
from housesweep.tables.inference.blame import Blame, correlation, sounds_derived
from housesweep.tables.inference.outcomes import PINNED
from housesweep.tables.inference.relations import CLOSE, LEAST_ROWS, MOST, Logged, steady_share
from housesweep.tables.schema import Column, Schema

SAMPLED_SALES = 1_500
SCREENED_SALES = 300
SUMMED_COLUMNS = 6
FITTED_PARTNERS, ADJUSTING_COLUMNS = 3, 60
# A formula that holds to the last digit on this share of the sales is no coincidence.
SOME = 0.2
# The signs of the log price and of the log partner in the log of a derived column.
PRODUCTS = {
    (1, -1): "is the price divided by {}",
    (1, 1): "is the price times {}",
    (-1, 1): "is {} divided by the price",
}


@dataclass(frozen=True)
class Finding:
    """How a column follows from the price, on what share of the rows, and with whose help."""

    how: str
    share: float = np.inf
    partners: tuple[str, ...] = ()
    to_blame: bool = True


def find_leaks(sales: pd.DataFrame, schema: Schema) -> dict[str, str]:
    """The features that were computed from the price, each with a phrase that says how."""
    prices = sales[schema.target].to_numpy()
    usable = [c for c in schema.columns if c.type != "text" and c.role not in ("target", "ignored")]
    features = [c.name for c in usable if c.role == "feature" and c.type != "date"]

    def sample(rows: Integers) -> "_Sample":
        rows = rows[evenly(len(rows), 20 * SAMPLED_SALES)]
        rows = np.sort(rows[np.unique(prices[rows], return_index=True)[1]])
        rows = rows[evenly(len(rows), SAMPLED_SALES)]
        return _Sample(sales.iloc[rows], prices[rows], usable)

    common = sample(np.arange(len(sales)))
    samples = dict.fromkeys(features, common)
    for name in features:
        if len(sales) > SAMPLED_SALES and common.frame[name].count() < SCREENED_SALES / 3:
            samples[name] = sample(np.flatnonzero(sales[name].notna()))
    leaks = {name: how for name in features if (how := samples[name].alone(name))}
    cleared: set[str] = set()
    for test in (_Sample.by_formula, _Sample.by_ratio, _Sample.by_fit):
        known = set(leaks)
        suspects = [name for name in features if name not in known and name not in cleared]
        findings = [
            (name, found) for name in suspects for found in test(samples[name], name, known)
        ]
        # Once a column is known to leak, whatever gives the price together with it is innocent.
        for name, found in sorted(findings, key=lambda f: (len(f[1].partners), -f[1].share)):
            if found.to_blame and name not in leaks and leaks.keys().isdisjoint(found.partners):
                leaks[name] = found.how
        cleared |= {name for name, found in findings if not leaks.keys().isdisjoint(found.partners)}
    return {name: leaks[name] for name in features if name in leaks}


class _Sample:
    """Sales that all have different prices."""

    def __init__(self, frame: pd.DataFrame, prices: Floats, columns: list[Column]) -> None:
        self.frame, self.prices, self.log_prices = frame, prices, np.log(prices)
        self.columns = columns
        numeric = [column.name for column in columns if column.type == "number"]
        self.values = {name: frame[name].to_numpy() for name in numeric}
        self.codes = {c.name: self._codes(c.name) for c in columns if c.type != "number"}
        self.logged = {name: Logged.of(values) for name, values in self.values.items()}
        days = [self.codes[column.name] for column in columns if column.type == "date"]
        self.blame = Blame(self.values, prices, days)
        # A price per square foot may be over two floors' areas, or over house and basement.
        sizes = sorted(numeric, key=lambda n: -correlation(self.logged[n].logs, self.log_prices))
        self.partners: list[tuple[str, ...]] = [(name,) for name in numeric]
        self.partners += combinations(sizes[:SUMMED_COLUMNS], 2)
        totals = (np.sum([self.values[name] for name in parts], axis=0) for parts in self.partners)
        self.partner_logs = np.array([Logged.of(total, step=0).logs for total in totals])
        # A register may round the area after dividing by it. A count is exact.
        self.partner_slack = np.zeros_like(self.partner_logs)
        for place, name in enumerate(numeric):
            if self._is_varied(name):
                self.partner_slack[place] = self.logged[name].slack

    def _codes(self, name: str) -> Floats:
        codes = pd.factorize(self.frame[name], sort=True)[0]
        return np.where(codes < 0, np.nan, codes)

    def _is_varied(self, name: str) -> bool:
        return name in self.values and self.blame.distinct[name] >= LEAST_ROWS

    def _may_be_amount(self, name: str) -> bool:
        """Where a builder sells at a rate, the floor area follows the price as a fee does."""
        if not self._is_varied(name) or np.isfinite(self.logged[name].logs).sum() < LEAST_ROWS:
            return False
        sound = sounds_derived(name)
        return sound > 0 or (
            sound == 0 and not relations.is_priced_by_rate(self.values[name], self.prices)
        )

    @cached_property
    def _telling(self) -> "_Sample":
        """Without the sales at the asking price or a builder's rate, where any partner would do."""
        echoed = np.zeros(len(self.prices), dtype=bool)
        for name, column in self.logged.items():
            ratios = column.logs - self.log_prices
            known = np.flatnonzero(~np.isnan(ratios))
            hits = relations.within(ratios[known], np.full(len(known), 2 * relations.EXACT))
            if hits.max(initial=0) > max(SOME * len(known), LEAST_ROWS) and not self.alone(name):
                echoed[known[hits > hits.max() / 2]] = True
        if not echoed.any():
            return self
        return _Sample(self.frame[~echoed], self.prices[~echoed], self.columns)

    def alone(self, name: str) -> str | None:
        if name not in self.values:
            banded = relations.is_in_price_order(self.codes[name], self.prices, ordered=False)
            return "sorts the sales into price bands" if banded else None
        values = self.values[name]
        if self._may_be_amount(name) and (
            relations.is_multiple(self.logged[name], self.prices)
            or steady_share(self.logged[name].logs - self.log_prices, PINNED) > 0.8
        ):
            return "is the price, or a fixed multiple of it"
        if self._is_varied(name) and relations.is_logarithm(values, self.prices):
            return "is the logarithm of the price"
        in_order = relations.is_in_price_order(values, self.prices, ordered=True)
        if in_order and sounds_derived(name) >= 0:
            return "rises or falls strictly with the price"
        return None

    def by_formula(self, name: str, leaks: set[str]) -> list[Finding]:
        rest = self._telling
        return [*rest._products(name), *rest._sums(name)] if rest._is_varied(name) else []

    def by_ratio(self, name: str, leaks: set[str]) -> list[Finding]:
        """Whether the column's ratio to the price is fixed by something, in the file or not."""
        if not self._may_be_amount(name):
            return []
        values, column = self.values[name], self.logged[name]
        if outcomes.has_few_rates(values, self.prices):
            return [Finding("is the price times one of a few rates")]
        # A whole area also divides the price, where a builder sells at a round rate.
        if relations.rounding_step(values) < 1 and relations.divides_price(column, self.prices):
            return [Finding("is the price per unit of some size")]
        if correlation(column.logs, self.log_prices) < 0.2:
            return []
        numbers = self._likely_partners(name, [n for n in self.values if n != name], least=0)
        orders = self.codes | {other: self.values[other] for other in numbers}
        return [
            Finding(f"is the price times a rate that changes with '{other}'", partners=(other,))
            for other, order in orders.items()
            if outcomes.is_steady_along(column, self.prices, order)
            and (other in self.codes or self.blame.falls_on(name, other))
        ]

    def by_fit(self, name: str, leaks: set[str]) -> list[Finding]:
        return list(self._telling._fits(name, leaks)) if self._telling._is_varied(name) else []

    def _fits(self, name: str, leaks: set[str]) -> Iterator[Finding]:
        """Whether a regression on the column, alone or with one other, pins the price."""
        values, prices = self.values[name], self.prices
        others = [other for other in self.values if other != name and other not in leaks]
        alone = outcomes.looseness(prices, [values])
        if alone < PINNED / 3 and self._may_be_amount(name):
            yield Finding(f"gives the price to within {PINNED:.1%}")
        for other in self._likely_partners(name, others, least=0.5):
            partner = self.values[other]
            pair = together = outcomes.pair_looseness(prices, values, partner)
            apart = min(alone, outcomes.looseness(prices, [partner]))
            adjusting: list[str] = []
            if PINNED < pair < min(apart / 2, 0.1):
                rest = {n: self.values[n] for n in others[:ADJUSTING_COLUMNS] if n != other}
                together, adjusting = outcomes.adjusted_looseness(prices, values, partner, rest)
            if together <= min(PINNED, apart / 4):
                how = f"gives the price to within {PINNED:.1%} when combined with '{other}'"
                yield Finding(how, 1 - pair, (other, *adjusting), self.blame.falls_on(name, other))

    def _likely_partners(self, name: str, others: list[str], least: float) -> list[str]:
        """The columns with which it explains most of the price's ranks, and `least` of them."""
        shared, with_price = self._correlations
        gain = (with_price - shared[name] * with_price[name]) ** 2 / (1.001 - shared[name] ** 2)
        best = (gain[others] + with_price[name] ** 2).nlargest(FITTED_PARTNERS)
        return list(best.index[best >= least])

    @cached_property
    def _correlations(self) -> tuple[pd.DataFrame, "pd.Series[float]"]:
        ranks = pd.DataFrame(np.column_stack([*self.values.values(), self.prices])).rank()
        found, names = ranks.corr(min_periods=LEAST_ROWS).fillna(0).to_numpy(), list(self.values)
        return pd.DataFrame(found[:-1, :-1], names, names), pd.Series(found[-1, :-1], names)

    def _forms(self, name: str) -> Iterator[tuple[Logged, str]]:
        """The column as it is, and as what it may stand for."""
        values = self.values[name]
        step = relations.rounding_step(values)
        yield self.logged[name], ""
        if (values < 0).any() and (values > 0).any():
            for scale in (1, 100, -1, -100):
                yield Logged.of(1 + values / scale, step / abs(scale)), ", as a premium"
        if step <= 0.01 and np.nanmax(np.abs(values)) < 20:
            yield Logged(values, np.full(len(values), step / 2)), ", as a logarithm"

    def _products(self, name: str) -> Iterator[Finding]:
        for (column, form), (signs, how) in product(self._forms(name), PRODUCTS.items()):
            rows = np.flatnonzero(~np.isnan(column.logs))[:SCREENED_SALES]
            if len(rows) < LEAST_ROWS:
                continue
            half = len(rows) // 2
            alone = column.logs - signs[0] * self.log_prices
            # Comparing pairs of rows rules out most partners without taking a median.
            rest = alone[rows] - signs[1] * self.partner_logs[:, rows]
            gaps = np.abs(rest[:, :half] - rest[:, half : 2 * half])
            room = column.slack[rows] + self.partner_slack[:, rows] + CLOSE
            agreeing = (gaps <= room[:, :half] + room[:, half : 2 * half]).sum(axis=1)
            found = False
            for index in np.flatnonzero(agreeing > SOME**2 * np.isfinite(gaps).sum(axis=1)):
                parts = self.partners[index]
                if name in parts or (found and len(parts) > 1):
                    continue
                partner = signs[1] * self.partner_logs[index]
                together = alone - partner
                rounding = np.minimum(column.slack + self.partner_slack[index], relations.COARSEST)
                slack = rounding + CLOSE
                share = steady_share(together, slack)
                if share <= MOST:
                    spike = relations.spikes(together, rounding)
                    if (share := spike.max()) < SOME or share * len(spike) < LEAST_ROWS:
                        continue
                # Neither may do as well without the other.
                halves = (alone, -signs[0] * self.log_prices - partner, column.logs - partner)
                unaided = max(relations.peak_share(half + 0 * together, slack) for half in halves)
                if unaided < max(share - 0.25, share / 2):
                    found = True
                    derived = bool(form) or (
                        sounds_derived(name) >= 0
                        if len(parts) > 1
                        else self.blame.falls_on(name, parts[0], together)
                    )
                    listed = " plus ".join(f"'{part}'" for part in parts)
                    yield Finding(how.format(listed) + form, share, parts, derived)

    def _sums(self, name: str) -> Iterator[Finding]:
        """Where the price is a sum or a difference, such as the last price plus a gain."""
        values = self.values[name]
        nonzero = np.where(values != 0, values, np.nan)
        usual = np.median(self.prices)
        if np.nanmax(np.abs(nonzero)) < 0.01 * usual:
            return
        for other, partner in self.values.items():
            for sign, partner_sign in ((1, 1), (1, -1), (-1, 1)):
                rest = self.prices - sign * nonzero - partner_sign * partner
                exact = (
                    np.abs(rest[~np.isnan(rest) & (np.abs(partner) > 1e-4 * usual)]) <= 1e-5 * usual
                )
                if other != name and len(exact) >= LEAST_ROWS and exact.mean() > MOST:
                    # A loan and a deposit are both to blame; a gain is, and the last price is not.
                    mine = ((values < 0).any(), sounds_derived(name))
                    theirs = ((partner < 0).any(), sounds_derived(other))
                    how = f"gives the price when combined with '{other}'"
                    yield Finding(how, exact.mean(), to_blame=bool(mine >= theirs))
