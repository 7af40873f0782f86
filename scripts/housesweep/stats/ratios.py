"""The measures of an assessors' ratio study. Each takes prices and estimates, in any order."""

from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np

from housesweep.arrays import Floats, Mask
from housesweep.config.standard import COD_RANGES, Standard

MIN_VEI_SALES = 20
# So that 110,000 for 100,000 counts as within 10%, whatever the last binary digit says.
ROUNDING = 1e-9
TIE_BREAK = 1e-12


def median_ratio(price: Floats, estimate: Floats) -> Floats:
    # Over many short resamples, a sort is several times as fast as np.median.
    ratios, count = np.sort(estimate / price), np.shape(price)[-1]
    return np.asarray((ratios[..., (count - 1) // 2] + ratios[..., count // 2]) / 2)


def value_proxy(price: Floats, estimate: Floats) -> Floats:
    """Half price, half estimate: ranking by either alone would show a bias that is not there."""
    return (price + estimate / median_ratio(price, estimate)[..., None]) / 2


def _deviations(price: Floats, estimate: Floats) -> Floats:
    return estimate / price / median_ratio(price, estimate)[..., None] - 1


def cod(price: Floats, estimate: Floats) -> Floats:
    """Coefficient of dispersion."""
    return np.asarray(100 * np.abs(_deviations(price, estimate)).mean(axis=-1))


def prd(price: Floats, estimate: Floats) -> Floats:
    """Price-related differential."""
    return np.asarray((estimate / price).mean(axis=-1) * price.sum(axis=-1) / estimate.sum(axis=-1))


def prb(price: Floats, estimate: Floats) -> Floats:
    """Price-related bias: the change in the ratio when the value doubles."""
    value = np.log2(value_proxy(price, estimate))
    value -= value.mean(axis=-1, keepdims=True)
    return _quotient((value * _deviations(price, estimate)).sum(axis=-1), (value**2).sum(axis=-1))


def mki(price: Floats, estimate: Floats) -> Floats:
    """Modified Kakwani index. Tied prices share their mean rank, so row order cannot matter."""
    order = np.argsort(price, axis=-1)
    price, estimate = (np.take_along_axis(values, order, -1) for values in (price, estimate))
    centred_rank = _ties_start(price) - _ties_start(price[..., ::-1])[..., ::-1]
    gini = [(centred_rank * x).sum(axis=-1) / x.sum(axis=-1) for x in (estimate, price)]
    return _quotient(*gini)


def _ties_start(ordered: Floats) -> Floats:
    """For each value, how many others come before its run of equal values."""
    is_new = np.diff(ordered, axis=-1, prepend=np.nan) != 0
    return np.maximum.accumulate(is_new * np.arange(ordered.shape[-1], dtype=float), axis=-1)


def vei(price: Floats, estimate: Floats, sales: int | None = None) -> Floats:
    """Vertical equity indicator. `sales` is the size of the study, if these are a sample of it."""
    count = price.shape[-1]
    sales = sales or count
    if sales < MIN_VEI_SALES:
        return np.full(price.shape[:-1], np.nan)
    groups = 2 if sales <= 50 else 4 if sales <= 500 else 10
    deviations = _deviations(price, estimate)
    # Equal values are ordered by their ratios, so row order cannot matter.
    order = np.argsort(value_proxy(price, estimate) * (1 + TIE_BREAK * deviations))
    by_value = np.take_along_axis(deviations, order, -1)
    # A sale that falls on a percentile belongs to the group below it.
    group = np.maximum(np.ceil(np.arange(count) * groups / (count - 1)), 1)
    bottom, top = (np.median(by_value[..., group == end], axis=-1) for end in (1, groups))
    return np.asarray(100 * (top - bottom))


def within_10(price: Floats, estimate: Floats) -> Floats:
    return _share_within(price, estimate, 0.1)


def within_20(price: Floats, estimate: Floats) -> Floats:
    return _share_within(price, estimate, 0.2)


def _share_within(price: Floats, estimate: Floats, margin: float) -> Floats:
    return np.asarray((np.abs(estimate / price - 1) <= margin + ROUNDING).mean(axis=-1))


def within_fences(price: Floats, estimate: Floats, reach: float) -> Mask:
    """The sales whose ratio is at most `reach` interquartile ranges beyond a quartile."""
    ratios = estimate / price
    # The standard counts quartiles at (n + 1) / 4.
    first, third = np.quantile(ratios, [0.25, 0.75], method="weibull")
    margin = reach * (third - first) + ROUNDING
    return np.asarray((ratios >= first - margin) & (ratios <= third + margin))


def _quotient(above: Floats, below: Floats) -> Floats:
    """Undefined where every house has the same value."""
    return np.asarray(above / np.where(np.abs(below) > ROUNDING**2, below, np.nan))


@dataclass(frozen=True)
class Measure:
    label: str
    compute: Callable[[Floats, Floats], Floats]
    decimals: int
    # The usual range, as guidance. Both ends are inside it.
    usual: tuple[float, float] | None = None

    def is_outside(self, low: float, high: float) -> bool:
        """Whether all of an interval lies on one side of the usual range."""
        least, most = self.usual or (-np.inf, np.inf)
        return high < least - ROUNDING or low > most + ROUNDING


MEASURES = {
    "median_ratio": Measure("Median ratio", median_ratio, 3, (0.9, 1.1)),
    "cod": Measure("COD", cod, 1, (5, 15)),
    "prd": Measure("PRD", prd, 3, (0.98, 1.03)),
    "prb": Measure("PRB", prb, 3, (-0.05, 0.05)),
    "mki": Measure("MKI", mki, 3, (0.95, 1.05)),
    "vei": Measure("VEI", vei, 1, (-10, 10)),
    "within_10": Measure("Within 10%", within_10, 3),
    "within_20": Measure("Within 20%", within_20, 3),
}


def measures_under(standard: Standard) -> dict[str, Measure]:
    """The measures, with the ranges for a legal level and a class of property."""
    level, median = standard.level, MEASURES["median_ratio"]
    return MEASURES | {
        "median_ratio": replace(
            median,
            usual=(0.9 * level, 1.1 * level),
            decimals=median.decimals + max(0, round(-np.log10(level))),
        ),
        "cod": replace(MEASURES["cod"], usual=COD_RANGES[standard.property_class]),
    }
