"""Finding columns that were computed from the price, from their values."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import combinations, product

import numpy as np
import pandas as pd

from housesweep.arrays import Floats, Integers, evenly
from housesweep.tables import names
from housesweep.tables.inference import relations
from housesweep.tables.inference.relations import CLOSE, LEAST_ROWS, MOST, Logged, steady_share
from housesweep.tables.schema import Schema

SAMPLED_SALES = 1_500
SCREENED_SALES = 300
SUMMED_COLUMNS = 6
NEAR_COPY, NAMED_NEAR_COPY = 0.9, 0.7
DERIVED_NAME = re.compile(r"\b(per\b|pp|psf|ratio|rate|adj|gain|profit|diff)")
SIZE_NAME = re.compile(r"area|sq|\bsf\b|size|living|m2|fläche|surface|acre")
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
    findings = []
    for name in features:
        chosen = common
        if len(sales) > SAMPLED_SALES and common.frame[name].count() < SCREENED_SALES / 3:
            chosen = sample(np.flatnonzero(sales[name].notna()))
        findings += [(name, finding) for finding in chosen.findings(name) if finding.to_blame]
    # Once a column is known to leak, whatever gives the price together with it is innocent.
    leaks: dict[str, str] = {}
    for name, finding in sorted(findings, key=lambda f: (len(f[1].partners), -f[1].share)):
        if name not in leaks and leaks.keys().isdisjoint(finding.partners):
            leaks[name] = finding.how
    return {name: leaks[name] for name in features if name in leaks}


def near_copies(sales: pd.DataFrame, schema: Schema) -> dict[str, float]:
    """The features that are amounts of money and follow the price closely, with the correlation."""
    sample = sales.iloc[evenly(len(sales), 10 * SAMPLED_SALES)]
    logs = np.log(sample[schema.target].to_numpy())
    found = {}
    for column in schema.predictors:
        if column.role == "feature" and column.type == "number":
            values = Logged.of(sample[column.name].to_numpy(), step=0).logs
            correlation = _correlation(values, logs)
            if correlation >= NAMED_NEAR_COPY and (
                names.hints(names.MONEY, column.name)
                or (correlation >= NEAR_COPY and _is_price_sized(values, logs))
            ):
                found[column.name] = correlation
    return found


def _is_price_sized(values: Floats, logs: Floats) -> bool:
    return bool(abs(np.nanmedian(values - logs)) < np.log(20))


def _correlation(values: Floats, logs: Floats) -> float:
    known = ~np.isnan(values)
    if known.sum() < LEAST_ROWS or np.ptp(values[known]) == 0 or np.ptp(logs[known]) == 0:
        return 0.0
    return float(np.corrcoef(values[known], logs[known])[0, 1])


def _sounds_derived(name: str) -> int:
    """From -2 for `living area` to 2 for `price per foot`."""
    if "/" in name or names.hints(DERIVED_NAME, name):
        return 2
    if "$" in name or names.hints(names.MONEY, name):
        return 1
    return -2 if names.hints(SIZE_NAME, name) else 0


class _Sample:
    """Sales that all have different prices."""

    def __init__(
        self, frame: pd.DataFrame, prices: Floats, numeric: list[str], dated: list[str]
    ) -> None:
        self.frame, self.prices, self.log_prices = frame, prices, np.log(prices)
        self.dated = dated
        self.values = {name: frame[name].to_numpy() for name in numeric}
        self.logged = {name: Logged.of(values) for name, values in self.values.items()}
        # A price per square foot may be over two floors' areas, or over house and basement.
        sizes = sorted(numeric, key=lambda n: -_correlation(self.logged[n].logs, self.log_prices))
        self.partners: list[tuple[str, ...]] = [(name,) for name in numeric]
        self.partners += combinations(sizes[:SUMMED_COLUMNS], 2)
        totals = (np.sum([self.values[name] for name in parts], axis=0) for parts in self.partners)
        self.partner_logs = np.array([Logged.of(total, step=0).logs for total in totals])

    def _codes(self, name: str) -> Floats:
        codes = pd.factorize(self.frame[name], sort=True)[0]
        return np.where(codes < 0, np.nan, codes)

    def findings(self, name: str) -> list[Finding]:
        if name not in self.values:
            banded = relations.is_in_price_order(self._codes(name), self.prices, ordered=False)
            return [Finding("sorts the sales into price bands")] if banded else []
        values, column = self.values[name], self.logged[name]
        varied = len(np.unique(values[~np.isnan(values)])) >= LEAST_ROWS
        positive = np.isfinite(column.logs).sum() >= LEAST_ROWS
        if varied and positive and relations.is_multiple(column, self.prices):
            return [Finding("is the price, or a fixed multiple of it")]
        if varied and relations.is_logarithm(values, self.prices):
            return [Finding("is the logarithm of the price")]
        if relations.is_in_price_order(values, self.prices, ordered=True):
            return [Finding("rises or falls strictly with the price")]
        if not varied:
            return []
        # The honest half of a pair could pass the remaining tests too.
        if (paired := [*self._products(name), *self._sums(name)]) or not positive:
            return paired
        if _is_price_sized(column.logs, self.log_prices) and (
            relations.has_few_ratios(column, self.prices)
            or any(
                relations.is_steady_along(column, self.prices, self._codes(date))
                for date in self.dated
            )
        ):
            return [Finding("is the price adjusted by an index or a rate")]
        # A whole area also divides the price, where a builder sells at a round rate.
        if relations.rounding_step(values) < 1 and relations.divides_price(column, self.prices):
            return [Finding("is the price per unit of some size")]
        return []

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
            half, slack = len(rows) // 2, column.slack + CLOSE
            alone = column.logs - signs[0] * self.log_prices
            # Comparing pairs of rows rules out most partners without taking a median.
            rest = alone[rows] - signs[1] * self.partner_logs[:, rows]
            gaps = np.abs(rest[:, :half] - rest[:, half : 2 * half])
            agreeing = (gaps <= slack[rows[:half]] + slack[rows[half : 2 * half]]).sum(axis=1)
            found = False
            for index in np.flatnonzero(agreeing > 0.15 * np.isfinite(gaps).sum(axis=1)):
                parts = self.partners[index]
                if name in parts or (found and len(parts) > 1):
                    continue
                together = alone - signs[1] * self.partner_logs[index]
                share = steady_share(together, slack)
                unaided = steady_share(np.where(np.isnan(together), np.nan, alone), slack)
                if share > MOST and share > unaided + 0.25:
                    found = True
                    derived = self._is_derived(name, column, parts, together) or bool(form)
                    partner = " plus ".join(f"'{part}'" for part in parts)
                    yield Finding(how.format(partner) + form, share, parts, derived)

    def _is_derived(
        self, name: str, column: Logged, parts: tuple[str, ...], together: Floats
    ) -> bool:
        """Price = rate x area holds either way round, so which of the two was computed?"""
        other = parts[0]
        partner = self.logged[other]
        by_name = _sounds_derived(name) - _sounds_derived(other)
        if len(parts) > 1:
            return _sounds_derived(name) >= 0
        if self.frame[other].nunique() < LEAST_ROWS:  # A count, such as bedrooms.
            return True
        if abs(by_name) >= 2:
            return by_name > 0
        mine, theirs = (relations.rounding_fit(together, c.slack) for c in (column, partner))
        if abs(mine - theirs) > 0.1:
            return mine > theirs
        return (by_name, self.frame[name].nunique()) >= (0, self.frame[other].nunique())

    def _sums(self, name: str) -> Iterator[Finding]:
        """Where the price is a sum or a difference, such as the last price plus a gain."""
        values = self.values[name]
        telling = np.where(values != 0, values, np.nan)
        usual = np.median(self.prices)
        if np.nanmax(np.abs(telling)) < 0.01 * usual:
            return
        for other, partner in self.values.items():
            for sign, partner_sign in ((1, 1), (1, -1), (-1, 1)):
                rest = self.prices - sign * telling - partner_sign * partner
                exact = np.abs(rest[~np.isnan(rest) & (partner != 0)]) <= 1e-5 * usual
                if other != name and len(exact) >= LEAST_ROWS and exact.mean() > MOST:
                    # A loan and a deposit are both to blame; a gain is, and the last price is not.
                    mine = ((values < 0).any(), _sounds_derived(name))
                    theirs = ((partner < 0).any(), _sounds_derived(other))
                    how = f"gives the price when combined with '{other}'"
                    yield Finding(how, exact.mean(), to_blame=bool(mine >= theirs))
