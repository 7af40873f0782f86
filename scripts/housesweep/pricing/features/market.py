"""The market index: monthly levels of the log price, carried forward with a damped trend."""

from typing import Self

import numpy as np

from housesweep.arrays import Array
from housesweep.pricing.state import State

YEAR = 365.25
MONTH = YEAR / 12
MOST_MONTHS = 480
MONTHS_AHEAD = 36
TRIAL_MONTHS = 6
MOST_STRAYS = 0.05
# How many times its share of the sales' period a gap must last for the sales after it to be strays.
STRAY_GAP = 5
# How much better a damping must have foretold the index to be chosen over a safer one.
CLEARLY = 0.75
RECENT_MONTHS, RECENT_SHARE = 5, 1 / 3
DAMPINGS = (0.0, 0.5, 0.7, 0.8, 0.9, 0.95)


def period_of(days: Array) -> tuple[float, float]:
    """The first and the last date, short of a few that lie far beyond the rest: those are typos."""
    days = np.sort(days[~np.isnan(days)])
    return -_last(-days[::-1]), _last(days)


def _last(days: Array) -> float:
    """Before the first gap that is longer than the sales after it can account for."""
    count = len(days)
    strays = min(max(1, int(MOST_STRAYS * count)), count // 4)
    middle = days[strays : count - strays]
    gaps = np.diff(days[count - strays - 1 :])
    # Some tables date their sales by the quarter or by the year.
    usual = np.diff(np.unique(middle))
    least = max(2 * MONTH, 3 * float(np.quantile(usual, 0.9)) if len(usual) else 13 * MONTH)
    shares = np.arange(strays, 0, -1) / count
    long = np.flatnonzero(gaps > np.maximum(least, STRAY_GAP * shares * np.ptp(middle)))
    return float(days[count - strays - 1 + long[0]] if len(long) else days[-1])


def month_knots(days: Array) -> Array:
    """A day for each month of the sales, counted back from the last sale."""
    months = int(min(np.ceil((days.max() - days.min()) / MONTH), MOST_MONTHS))
    return np.asarray(days.max() - MONTH * np.arange(months, -1, -1))


class Market(State):
    """Levels are relative to the last sale. Past the last knot the index stays level."""

    days: Array
    levels: Array
    damping: float

    @property
    def known(self) -> int:
        """How many of the knots are of the sales' own months, before the forecast."""
        return len(self.days) - MONTHS_AHEAD

    @classmethod
    def fit(cls, knots: Array, levels: Array) -> Self:
        damping = _choose_damping(levels)
        ahead = _forecast(levels, damping, MONTHS_AHEAD)
        return cls(
            days=np.append(knots, knots[-1] + MONTH * np.arange(1, MONTHS_AHEAD + 1)),
            levels=np.append(levels, ahead) - levels[-1],
            damping=damping,
        )

    def level(self, days: Array) -> Array:
        return np.asarray(np.interp(days, self.days, self.levels))


def _season(levels: Array) -> Array:
    """The usual change into each month of the year, shrunk by how much it varies."""
    changes = np.diff(levels)
    years = len(changes) // 12
    if years < 3:
        return np.zeros(12)
    by_year = changes[-12 * years :].reshape(years, 12)
    by_year = by_year - by_year.mean(axis=1, keepdims=True)
    usual = np.cumsum(by_year.mean(axis=0))
    paths = np.cumsum(by_year, axis=1)
    noise = (paths - paths.mean(axis=1, keepdims=True)).var(axis=0, ddof=1).mean() / years
    return np.asarray(usual * max(0.0, 1 - noise / max(usual.var(), 1e-12)))


def _forecast(levels: Array, damping: float, months: int) -> Array:
    span = min(12, len(levels) - 1)
    # Less than a year cannot tell a trend from a season, so its slope counts for less.
    slope = (levels[-1] - levels[-1 - span]) / 12
    steps, season = np.arange(months), _season(levels)
    if len(levels) > 36:
        recent = levels[-1] - levels[-1 - RECENT_MONTHS] + season[-1 - RECENT_MONTHS]
        slope += RECENT_SHARE * (recent / RECENT_MONTHS - slope)
    trend = slope * np.cumsum(damping ** (steps + 1))
    return np.asarray(levels[-1] + trend + season[steps % 12])


def _choose_damping(levels: Array) -> float:
    """By rolling origin: which damping would best have foretold the index's own later months?"""
    origins = range(max(7, len(levels) - 60), len(levels) - 2)
    if not origins:
        return 0.5

    def error(damping: float) -> float:
        later = [levels[origin : origin + TRIAL_MONTHS] for origin in origins]
        return sum(
            float(np.abs(_forecast(levels[:origin], damping, len(known)) - known).sum())
            for origin, known in zip(origins, later, strict=True)
        )

    damped = min(DAMPINGS, key=error)
    if len(levels) <= 24:
        return 1.0 if error(1.0) < CLEARLY * error(damped) else damped
    # House prices have momentum, and a few years are weak evidence against that.
    usual = min(DAMPINGS[-1], 1.0, key=error)
    return damped if error(damped) < CLEARLY * error(usual) else usual
