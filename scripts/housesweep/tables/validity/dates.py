"""Dates on which no sale took place: placeholders, and years that were mistyped."""

import numpy as np
import pandas as pd

from housesweep.arrays import Floats, Integers, Mask
from housesweep.tables.formats.cells import Cells, matches
from housesweep.tables.validity.screening import Reason, Screen

YEAR = 365.25
# Before the other sales, and after them, where a wrong date would also become the valuation date.
LEAST_GAPS = (2 * YEAR, YEAR)
GAP_IN_SPACINGS, SPACINGS = 12, 10
TYPO_GAP, ABSURD_GAP = 5 * YEAR, 30 * YEAR
NO_SUCH_DAY = (
    r"^((9999|000[01])\D\d\d?\D\d\d?|\d\d?\D\d\d?\D(9999|000[01])|00\D00\D00|9999(1231|9999)|0{8})"
    r"($|[ T])"
)


def no_such_day(cells: Cells) -> Mask:
    """The rows that say `0000-00-00` or `12/31/9999`."""
    return cells.spread(matches(cells.texts, NO_SUCH_DAY), False)


def screen_undated(screen: Screen, cells: Cells, days: Floats) -> None:
    """A sale without a date has no place in time order or in a market index."""
    undated = np.isnan(days)
    for rows, reason in ((no_such_day(cells), Reason.PLACEHOLDER_DATE), (undated, Reason.NO_DATE)):
        screen.set_aside(undated & rows, reason, cells.text, even_if_kept=True)


def screen_dates(screen: Screen, cells: Cells, days: Floats, prices: Floats) -> None:
    used = screen.in_use & ~np.isnan(days)
    dates, counts = np.unique(days[used], return_counts=True)
    if len(dates) < 3:
        return

    def shared(row: int) -> str:
        return f"{counts[np.searchsorted(dates, days[row])]:,} rows have this date"

    screen.set_aside(
        np.isin(days, _crowded(dates, counts)), Reason.PLACEHOLDER_DATE, cells.text, shared
    )
    used &= screen.in_use
    runs = [used & (run[0] <= days) & (days <= run[-1]) for run in _runs(np.unique(days[used]))]
    # A placeholder or one wrong year may have the most rows, but they cover few months.
    months = [len(np.unique(days[run] // 30)) for run in runs]
    main = max((r for r, n in zip(runs, months, strict=True) if 2 * n > max(months)), key=np.sum)
    start, end = days[main].min(), days[main].max()

    def apart(row: int) -> str:
        years = max(start - days[row], days[row] - end) / YEAR
        return f"{years:.1f} years {'before' if days[row] < start else 'after'} the other sales"

    for run in runs:
        if run is not main and not _is_a_period(run, main, days, prices, screen.origins.file):
            repeated = np.isin(days, dates[(counts >= 3) & (counts > run.sum() / 3)])
            placeholder = run & (repeated | np.isin(days, dates[_turns_a_year(dates)]))
            screen.set_aside(placeholder, Reason.PLACEHOLDER_DATE, cells.text, apart)
            screen.set_aside(run, Reason.STRAY_DATE, cells.text, apart)


def _turns_a_year(dates: Floats) -> Mask:
    days = pd.DatetimeIndex(dates.astype("datetime64[D]"))
    return np.asarray((days.day_of_year == 1) | ((days.month == 12) & (days.day >= 30)))


def _crowded(dates: Floats, counts: Integers) -> Floats:
    """A first of January with far more sales than any working day has."""
    days = pd.DatetimeIndex(dates.astype("datetime64[D]"))
    working = counts[days.day != 1]
    if len(working) < 20:
        return dates[:0]
    crowded = dates[(days.day_of_year == 1) & (counts >= max(10, 3 * working.max()))]
    # If it is so year after year, those sales are dated by their year alone.
    return crowded if len(crowded) <= 2 else dates[:0]


def _runs(dates: Floats) -> list[Floats]:
    """The dates, cut at gaps that are long beside the spacing of the dates further in."""
    gaps = np.diff(dates)
    middle = len(gaps) // 2
    spacings = pd.Series(gaps).rolling(2 * SPACINGS + 1, center=True, min_periods=1).median()
    inner = np.arange(len(gaps)) + np.where(np.arange(len(gaps)) < middle, 1, -1) * SPACINGS
    spacing = spacings.to_numpy()[np.clip(inner, 0, len(gaps) - 1)]
    least = np.where(np.arange(len(gaps)) < middle, *LEAST_GAPS)
    # Old sales thin out gradually in a long history.
    history = np.where(np.arange(len(gaps)) < middle, (dates[middle] - dates[1:]) / 2, 0)
    limit = np.minimum(np.maximum.reduce([least, GAP_IN_SPACINGS * spacing, history]), ABSURD_GAP)
    return np.split(dates, np.flatnonzero(gaps > limit) + 1)


def _is_a_period(run: Mask, main: Mask, days: Floats, prices: Floats, file: Integers) -> bool:
    """Whether sales apart from the rest are another period of the market, as after a lost year."""
    gap = max(days[main].min() - days[run].max(), days[run].min() - days[main].max())
    dates = len(np.unique(days[run]))
    if gap > ABSURD_GAP:
        return False
    whole_file = np.bincount(file, run) > 0.9 * np.bincount(file, run | main)
    if whole_file.any() and dates > 1:
        return True
    pace, main_pace = (rows.sum() / (np.ptp(days[rows]) + 30) for rows in (run, main))
    # Where a whole year has one date, so may a period.
    yearly = np.ptp(days[main]) / len(np.unique(days[main])) > YEAR / 3
    if run.sum() < 10 or (pace < main_pace / 3 and run.sum() < main.sum() / 3):
        return False
    if dates < 3 and not yearly:
        return False
    # Mistyped years lie amid the other rows, and years later they still fetch the same prices.
    rows = np.flatnonzero(run | main)
    scattered = np.count_nonzero(np.diff(run[rows])) > min(run.sum(), main.sum()) / 4
    level = abs(np.log(np.median(prices[run]) / np.median(prices[main])))
    return not (gap > TYPO_GAP and scattered and level < 0.15)
