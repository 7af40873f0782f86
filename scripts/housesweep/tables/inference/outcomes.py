"""Tests by outcome: whether columns pin the price more tightly than any market allows.

They assume no formula and no scale. The rows all have different prices.
"""

from collections.abc import Iterable

import numpy as np

from housesweep.arrays import Floats
from housesweep.tables.inference.relations import (
    EXACT,
    LEAST_ROWS,
    MOST,
    Logged,
    rounding_step,
    spikes,
    within,
)

# The median relative residual. The best appraisals, and asking prices, leave several times this.
PINNED = 0.003
LEAST_FITTED_ROWS = 40
TRIMMINGS = 4


def has_few_rates(values: Floats, price: Floats) -> bool:
    """The price times one of some rates, perhaps plus a flat sum: each ratio recurs exactly."""
    known = values > 0
    values, price, step = values[known], price[known], rounding_step(values)
    # The line through any two sales at one rate starts at the flat sum.
    others, other_prices = (np.roll(cells, len(cells) // 2) for cells in (values, price))
    starts = (values * other_prices - others * price) / (other_prices - price)
    reach = step * (price + other_prices) / np.abs(other_prices - price)
    support = within(starts, np.full(len(starts), np.median(reach) / 2 + 1e-6))
    for flat in (0, np.median(starts[support == support.max()])):
        column = Logged.of(values - flat, step * (2 if flat else 1))
        if (spikes(column.logs - np.log(price), column.slack) > 0).sum() > 0.6 * len(values):
            return True
    return False


def is_steady_along(column: Logged, price: Floats, order: Floats) -> bool:
    """The price times something that changes only with another column, such as the date."""
    ratios = column.logs - np.log(price)
    known = ~np.isnan(ratios) & ~np.isnan(order)
    if known.sum() < 2 * LEAST_ROWS:
        return False
    along = np.argsort(order[known], kind="stable")
    ratios, slack = ratios[known][along], 2 * column.slack[known][along] + EXACT
    steady = np.abs(np.diff(ratios)) <= slack[1:]
    strangers = np.mean(np.abs(ratios - np.roll(ratios, len(ratios) // 2)) <= slack)
    # An exchange rate moves between one day and the next, so sales of one day are judged apart.
    alike = steady[np.diff(order[known][along]) == 0]
    neighbours = max(steady.mean(), alike.mean() if 2 * len(alike) >= LEAST_ROWS else 0)
    return bool(neighbours > MOST and neighbours > 3 * strangers)


def looseness(price: Floats, terms: Iterable[Floats], logged: bool = False) -> float:
    """The median relative residual of a regression on the terms, refitted to its closest rows."""
    design = np.column_stack([np.ones(len(price)), *terms])
    known = np.isfinite(design).all(axis=1)
    if known.sum() < LEAST_FITTED_ROWS:
        return np.inf
    design, price = design[known], price[known]
    target = np.log(price) if logged else np.ones(len(price))
    if not logged:
        design = design / price[:, None]
    design = design / np.maximum(np.abs(design).max(axis=0), 1e-300)
    # One mistyped area would have leverage enough to decide the first fit.
    closest = (np.abs(design) <= np.quantile(np.abs(design), 0.97, axis=0)).all(axis=1)
    for _ in range(TRIMMINGS):
        residuals = np.abs(target - design @ np.linalg.lstsq(design[closest], target[closest])[0])
        closest = residuals <= np.quantile(residuals, 0.7)
    return float(np.median(residuals))


def pair_looseness(price: Floats, one: Floats, other: Floats) -> float:
    logs = (Logged.of(values, step=0).logs for values in (one, other))
    return min(looseness(price, [one, other, one * other]), looseness(price, logs, logged=True))


def adjusted_looseness(
    price: Floats, one: Floats, other: Floats, rest: dict[str, Floats]
) -> tuple[float, list[str]]:
    """The same with two adjustments, as where parking is taken off both the price and the area."""
    terms, used, best = [one, other, one * other], [], np.inf
    offered = [
        (name, factor * values) for name, values in rest.items() for factor in (1, one, other)
    ]
    for _ in range(min(2, len(offered))):
        tried = [looseness(price, [*terms, term]) for _, term in offered]
        name, term = offered.pop(int(np.argmin(tried)))
        best = min(tried)
        terms.append(term)
        used.append(name)
    return best, used
