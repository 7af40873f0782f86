"""Signs that values were moved towards their own parcels' sale prices."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy.stats import binom, mannwhitneyu

from housesweep.arrays import Floats
from housesweep.stats.ratios import cod

MIN_SALES = 20
CHANCE = 0.01
# A bell curve with a COD of 4, tighter than houses can be valued, has a third within 2%.
NEAR, HONEST_SHARE = 0.02, 1 / 3
# A smooth spread of ratios puts a sixth of the wide window's sales in the narrow one.
SPIKE, SHOULDERS, SPIKE_EXCESS = 0.005, 0.03, 2
# Any values fit later sales a little worse, and sold parcels are not quite a random sample.
HONEST_WIDENING, HONEST_GAP = 1.25, 0.05


@dataclass(frozen=True)
class Finding:
    test: str
    is_sign: bool
    detail: str


def chasing_tests(
    price: Floats,
    estimate: Floats,
    dates: pd.Series | None = None,
    as_of: pd.Timestamp | None = None,
) -> list[Finding]:
    """The tests that these sales allow. Chasing may touch one year only, so each is tried."""
    ratios = estimate / price
    periods = [("", ratios), *(_years(ratios, dates, as_of) if dates is not None else ())]
    periods = [(name, part) for name, part in periods if len(part) >= MIN_SALES]
    findings = []
    for test in (_bunching, _spike) if periods else ():
        tried = [test(part, name, CHANCE / len(periods)) for name, part in periods]
        findings.append(min(tried, key=lambda found: found[0] if found[1].is_sign else 1)[1])
    if dates is not None and as_of is not None:
        before = dates.between(as_of - pd.DateOffset(years=1), as_of).to_numpy()
        later = (dates > as_of).to_numpy()
        if min(before.sum(), later.sum()) >= MIN_SALES:
            findings.append(_later_sales(ratios[before], ratios[later]))
    return findings


def sold_against_unsold(sold: Floats, unsold: Floats) -> list[Finding]:
    """Each holds this roll's values over the last roll's."""
    if min(len(sold), len(unsold)) < MIN_SALES:
        return []
    middles = np.median(sold), np.median(unsold)
    higher, lower = (sold, unsold) if middles[0] > middles[1] else (unsold, sold)
    spreads = _deviations(sold), _deviations(unsold)
    is_sign = _exceeds(higher, lower * (1 + HONEST_GAP)) or _exceeds(
        spreads[0], spreads[1] * HONEST_WIDENING + NEAR / 2
    )
    detail = (
        f"Sold parcels changed by {middles[0] - 1:+.1%} and unsold ones by {middles[1] - 1:+.1%}, "
        f"give or take {np.median(spreads[0]):.1%} and {np.median(spreads[1]):.1%}."
    )
    return [Finding("sold against unsold", is_sign, detail)]


def _years(
    ratios: Floats, dates: pd.Series, as_of: pd.Timestamp | None
) -> Iterator[tuple[str, Floats]]:
    months = as_of.month - 1 if as_of is not None else 0
    years = (dates - pd.DateOffset(months=months)).dt.year.to_numpy()
    if len(found := np.unique(years)) > 1:
        for year in found:
            name = f"the year from {year}-{months + 1:02}" if months else year
            yield f" of {name}", ratios[years == year]


def _deviations(ratios: Floats) -> Floats:
    return np.asarray(np.abs(ratios / np.median(ratios) - 1))


def _exceeds(greater: Floats, less: Floats) -> bool:
    return bool(mannwhitneyu(greater, less, alternative="greater").pvalue < CHANCE)


def _bunching(ratios: Floats, period: str, chance: float) -> tuple[float, Finding]:
    deviations = _deviations(ratios)
    near = int((deviations <= NEAR).sum())
    # Among near-identical flats more is honest: as much as a sharp peak of the same COD holds.
    usual_miss = max(deviations.mean(), NEAR * 1.5)
    honest = max(HONEST_SHARE, 1 - np.exp(-NEAR / usual_miss))
    luck = float(binom.sf(near - 1, len(ratios), honest))
    detail = (
        f"{near / len(ratios):.0%} of the {len(ratios):,} ratios{period} lie within {NEAR:.0%} of "
        f"their median, where up to {honest:.0%} is to be expected."
    )
    return luck, Finding("bunching", luck < chance, detail)


def _spike(ratios: Floats, period: str, chance: float) -> tuple[float, Finding]:
    logs = np.sort(np.log(ratios))

    def within(reach: float) -> Floats:
        return np.asarray(np.searchsorted(logs, logs + reach) - np.searchsorted(logs, logs - reach))

    narrow, wide = within(SPIKE), within(SHOULDERS)
    peak = int(narrow.argmax())
    luck = float(binom.sf(narrow[peak] - 1, wide[peak], SPIKE_EXCESS * SPIKE / SHOULDERS))
    # The peak was picked from among many windows.
    is_sign = luck < chance * SPIKE / max(np.ptp(logs), SPIKE)
    share = narrow[peak] / len(logs)
    detail = (
        f"{share:.0%} of the {len(logs):,} ratios{period} are {np.exp(logs[peak]):.3g} to within "
        f"{SPIKE:.1%}, {'far more than' if is_sign else 'in line with'} those on either side."
    )
    return luck, Finding("one ratio", bool(is_sign), detail)


def _later_sales(before: Floats, later: Floats) -> Finding:
    spreads = [float(cod(np.ones(len(ratios)), ratios)) for ratios in (before, later)]
    detail = (
        f"The COD is {spreads[0]:.1f} on the {len(before):,} sales of the year up to the "
        f"valuation date, and {spreads[1]:.1f} on the {len(later):,} after it."
    )
    is_sign = _exceeds(_deviations(later), _deviations(before) * HONEST_WIDENING)
    return Finding("later sales", is_sign, detail)
