"""Shapley values for any way of pricing, by turning one house into another a factor at a time."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
import pandas as pd

from housesweep.arrays import Array, Floats
from housesweep.explain.factors import Factor, mixed

Estimate = Callable[[pd.DataFrame], Array]


@dataclass(frozen=True)
class Shares:
    """A row for each pair of houses, and a column for each factor."""

    start: Floats
    # With `start`, a row sums to the estimate of the house at the end.
    amounts: Floats
    logs: Floats


def shapley(
    estimate: Estimate,
    starts: pd.DataFrame,
    ends: pd.DataFrame,
    factors: list[Factor],
    seeds: Array,
) -> Shares:
    """Walk from each start to its end in a random order and its reverse, which cancels noise."""
    count = len(starts)
    if not count:
        return Shares(np.zeros(0), *np.zeros((2, 0, len(factors))))
    houses = pd.concat([starts, ends], ignore_index=True)
    unlike = np.zeros((count, len(factors)), dtype=bool)
    for at, factor in enumerate(factors):
        for name in factor.columns:
            codes = pd.factorize(houses[name])[0]
            unlike[:, at] |= codes[:count] != codes[count:]
    orders, donors = [], []
    for pair, seed in enumerate(seeds):
        order = np.random.default_rng(seed).permutation(np.flatnonzero(unlike[pair]))
        for walk in (order, order[::-1]):
            steps = np.full((len(walk) + 1, len(factors)), pair)
            steps[:, walk] += count * np.tri(len(walk) + 1, len(walk), -1, dtype=int)
            orders.append(walk)
            donors.append(steps)
    prices = estimate(mixed(houses, factors, np.concatenate(donors)))

    walks = np.split(prices, np.cumsum([len(steps) for steps in donors])[:-1])
    amounts, logs = np.zeros((2, count, len(factors)))
    for at, (order, walk) in enumerate(zip(orders, walks, strict=True)):
        amounts[at // 2, order] += np.diff(walk) / 2
        logs[at // 2, order] += np.diff(np.log(walk)) / 2
    return Shares(np.array([walk[0] for walk in walks[::2]]), amounts, logs)


def rounded_to_total(amounts: Floats, total: float, decimals: int) -> Floats:
    """Round so that the lines as printed add up to the total as printed."""
    units = amounts * 10**decimals
    whole = np.round(units)
    short = round(total * 10**decimals - whole.sum())
    if abs(short) > len(amounts) + 1e-4 * abs(total) * 10**decimals:
        raise ValueError(f"the lines add up to {amounts.sum()}, and the total is {total}")
    # Never a line that is exactly nothing, such as a column in which the houses agree.
    nearest = [at for at in np.argsort(np.sign(short) * (whole - units)) if units[at]]
    np.add.at(whole, np.resize(nearest, abs(short)).astype(int), np.sign(short))
    return np.asarray(whole / 10**decimals + 0.0)
