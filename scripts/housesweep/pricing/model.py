"""A saved model, ready to price houses."""

import datetime as dt
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import cached_property
from pathlib import Path
from typing import Self

import numpy as np
import pandas as pd

from housesweep.arrays import Array, as_numbers
from housesweep.config.data import FileSettings
from housesweep.errors import UserError
from housesweep.pricing.features.inputs import columns_read
from housesweep.pricing.flags import flag_houses
from housesweep.pricing.intervals import Appraisal
from housesweep.pricing.prior import PRIOR_COLUMNS, RollTerms, with_prior
from housesweep.pricing.saved import Saved
from housesweep.pricing.state import read_parquet
from housesweep.tables.derive import with_derived
from housesweep.tables.houses import Houses, read_houses, type_houses
from housesweep.tables.schema import Schema

CHUNK = 10_000
OWN_COLUMNS = ("row", "price", "low", "high", "flags", "valuation_date", "own_sale", *PRIOR_COLUMNS)

Day = str | dt.date | None


class Model:
    """Prices houses: `Model.load("model.zip").price(houses)`."""

    def __init__(self, saved: Saved) -> None:
        self._saved, self._pricer = saved, saved.pricer

    @classmethod
    def load(cls, path: str | Path) -> Self:
        """Read a model file, and check that it still gives the prices stored in it."""
        return cls(Saved.load(Path(path)))

    @property
    def schema(self) -> Schema:
        return self._saved.table

    @property
    def description(self) -> str:
        return self._saved.description

    @property
    def decimals(self) -> int:
        """To how many places prices are rounded."""
        return self._saved.decimals

    @cached_property
    def sales(self) -> pd.DataFrame:
        """The typed training sales: their id, price and `columns`."""
        return read_parquet(self._saved.sales)

    @property
    def columns(self) -> list[str]:
        """What the model reads. Houses need each of these, except the date, id and address."""
        return list(dict.fromkeys([*self.schema.needed, *self.place_columns]))

    @property
    def place_columns(self) -> list[str]:
        """Those that say which place a house is: its coordinates, address and parcel number."""
        names = [*(self.schema.coordinates or ()), *self._pricer.site_columns]
        if self.schema.id and not self.uses_own_sales:
            names.append(self.schema.id)
        return list(dict.fromkeys(names))

    @property
    def uses_own_sales(self) -> bool:
        """If not, a parcel is priced by a fit that saw none of its sales."""
        return not self._saved.without_own_sales

    @property
    def typical_error(self) -> float | None:
        """The held-out mean absolute error, at the price level of the last sale."""
        return self._saved.typical_error

    @property
    def notices(self) -> list[str]:
        """Sentences that whoever relies on the prices should read."""
        return self._saved.notices

    @property
    def shrinkage(self) -> float:
        """How many times smaller the residuals of its own sales are than held-out ones."""
        return self._saved.shrinkage

    @property
    def roll(self) -> RollTerms | None:
        """If the model was fitted for a roll, it prices at the roll's date unless told another."""
        return self._saved.roll

    def without_roll(self) -> Self:
        """The same model, pricing each house at its own date."""
        return type(self)(self._saved.model_copy(update={"roll": None}))

    def read(
        self,
        path: str | Path,
        settings: FileSettings | None = None,
        parcels: str | Path | None = None,
        carry: Sequence[str] = (),
    ) -> Houses:
        """Houses from any file that `housesweep init` reads, filled in from the roll `parcels`."""
        return read_houses(path, self.schema, settings, self.schema.needed, parcels, carry)

    def price(
        self, houses: pd.DataFrame | Houses, as_of: Day = None, threads: int = 1
    ) -> pd.DataFrame:
        """A row for each house, in order: `row`, its id, `price`, `low`, `high`, `flags`,
        `valuation_date` and `own_sale`; then `prior`, `gap` and `change` if they have a prior.
        """
        if isinstance(houses, pd.DataFrame):
            houses = type_houses(houses, self.schema, self.schema.needed)
        if as_of is None and self.roll:
            as_of = self.roll.as_of
        table, unreadable = self._dated(houses.table, as_of), houses.unreadable
        if as_of is not None:
            unreadable = unreadable.drop(columns=[self.schema.date], errors="ignore")

        def with_range(part: pd.DataFrame) -> Array:
            appraisal = self._appraise(part)
            logs, half_widths = appraisal.logs, self._saved.intervals.half_widths(appraisal)
            value, low, high = self._with_equity(logs, part), logs - half_widths, logs + half_widths
            return np.asarray(np.exp([value, np.fmin(low, value), np.fmax(high, value)]).T)

        prices = _by_chunk(with_range, table, threads).reshape(-1, 3).round(self._saved.decimals)
        flags, usable = flag_houses(table, unreadable, self._pricer.encoder, self._pricer.market)
        prices[~usable] = np.nan
        priced = pd.DataFrame(prices, columns=["price", "low", "high"])
        priced.insert(0, "row", np.arange(1, len(table) + 1))
        if (name := self.schema.id) and name in houses.table:
            priced.insert(
                1, f"{name}_id" if name in OWN_COLUMNS else name, houses.table[name].array
            )
        sold = self._saved.sold if self.uses_own_sales else None
        priced = priced.assign(
            flags=pd.array(flags, dtype="str"),
            valuation_date=self.valuation_dates(table).dt.normalize().where(usable).array,
            own_sale=usable & (sold.includes(table) if sold else False),
        )
        prior = houses.table.get(self.schema.prior)
        return priced if prior is None else with_prior(priced, prior, self.roll, self.decimals)

    def estimate(self, typed: pd.DataFrame, own_sales: bool | None = None) -> Array:
        """Unrounded prices of a typed table. No row's price depends on another row.

        With `own_sales=False`, the sales with a row's id are not its neighbours or its history.
        """
        table, own = self._dated(typed, None), own_sales is not False
        logs = _by_chunk(lambda part: self._appraise(part, own).logs, table, 1)
        return np.asarray(np.exp(self._with_equity(logs, table)))

    def half_widths(self, typed: pd.DataFrame) -> Array:
        """Of the ranges of a typed table, in log price, without each row's own sales."""
        intervals, table = self._saved.intervals, self._dated(typed, None)
        return _by_chunk(lambda part: intervals.half_widths(self._appraise(part, False)), table, 1)

    def valuation_dates(self, typed: pd.DataFrame, as_of: Day = None) -> pd.Series:
        """`as_of` if given, else each house's own date, else the last sale's; NaT if undated."""
        encoder = self._pricer.encoder
        dates = pd.Series(pd.NaT, typed.index, dtype="datetime64[us]")
        if as_of is not None:
            if encoder.date is None:
                raise UserError("the model's sales had no dates, so it cannot price as of a date.")
            return dates.fillna(_day(as_of))
        if encoder.date is None:
            return dates
        last_sale = pd.Timestamp(round(encoder.last_day * 86_400), unit="s")
        return typed.get(encoder.date, dates).fillna(last_sale)

    def market_level(self, dates: pd.Series | pd.DatetimeIndex) -> Array:
        """The log of the market index, which is 0 at the last sale and where there is no date."""
        days = as_numbers(pd.Series(dates, dtype="datetime64[us]"))
        if self._pricer.encoder.date is None:
            return np.zeros(len(days))
        return np.nan_to_num(self._pricer.market.level(days))

    def _appraise(self, houses: pd.DataFrame, own_sales: bool = True) -> Appraisal:
        sold, others = self._saved.sold, self._saved.without_own_sales
        if sold is None or not others:
            return self._pricer.appraise(houses, own_sales)
        # An unsold house is in part -1, and so gets the fit on all the sales.
        parts, pricers = sold.parts(houses, len(others)), [*others, self._pricer]
        joined = Appraisal.join(
            [pricers[at].appraise(houses[parts == at]) for at in np.unique(parts)]
        )
        return joined.take(np.argsort(np.argsort(parts, kind="stable")))

    def _with_equity(self, logs: Array, dated: pd.DataFrame) -> Array:
        if self._saved.equity is None:
            return logs
        date = self.schema.date
        return self._saved.equity.transform(logs, self.market_level(dated[date]) if date else 0)

    def _dated(self, typed: pd.DataFrame, as_of: Day) -> pd.DataFrame:
        dates = self.valuation_dates(typed, as_of)
        names = [name for name in self.schema.needed if name != self.schema.date]
        table = typed[names]
        for name in columns_read(self.schema):
            if name not in table:
                table[name] = typed.get(name)
        if self.schema.date:
            table[self.schema.date] = dates
        return with_derived(table, self.schema)


def _day(given: str | dt.date) -> pd.Timestamp:
    try:
        day = dt.date.fromisoformat(given.strip()) if isinstance(given, str) else given
    except ValueError:
        raise UserError(f"'{given}' is not a date. Write it as 2025-01-31.") from None
    return pd.Timestamp(day).tz_localize(None)


def _by_chunk(work: Callable[[pd.DataFrame], Array], table: pd.DataFrame, threads: int) -> Array:
    chunks = [table.iloc[start : start + CHUNK] for start in range(0, len(table), CHUNK)]
    if threads == 1 or len(chunks) <= 1:
        return np.concatenate([work(chunk) for chunk in chunks] or [np.zeros(0)])
    with ThreadPoolExecutor(threads) as pool:
        return np.concatenate(list(pool.map(work, chunks)))
