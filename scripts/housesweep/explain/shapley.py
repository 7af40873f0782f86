"""Shapley values for any way of pricing, by walking from sold houses to the one explained."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
import pandas as pd

from housesweep.arrays import Array
from housesweep.explain.factors import Factor, differs, mixed

SEED = 0


@dataclass(frozen=True)
class Shares:
    # The mean estimate of the background houses.
    start: float
    # What each factor adds. With `start`, these sum to the house's estimate.
    amounts: Array
    # How far each factor typically moves the log price between this house and another.
    leverage: Array


def shapley(
    estimate: Callable[[pd.DataFrame], Array],
    house: pd.DataFrame,
    background: pd.DataFrame,
    factors: list[Factor],
) -> Shares:
    """Turn each background house into this one, a factor at a time, and credit each change.

    Each is walked in a random order and in its reverse, which cancels much of the noise.
    """
    generator, own = np.random.default_rng(SEED), len(background)
    unlike = np.column_stack([differs(background, house, factor.columns) for factor in factors])
    orders, donors = [], []
    for start, changes in enumerate(unlike):
        order = generator.permutation(np.flatnonzero(changes))
        for walk in (order, order[::-1]):
            steps = np.full((len(walk) + 1, len(factors)), start)
            steps[:, walk] = np.where(np.tri(len(walk) + 1, len(walk), -1), own, start)
            orders.append(walk)
            donors.append(steps)
    prices = estimate(mixed(pd.concat([background, house]), factors, np.concatenate(donors)))

    walks = np.split(prices, np.cumsum([len(steps) for steps in donors])[:-1])
    gains, moves = np.zeros((2, len(walks), len(factors)))
    for at, (order, walk) in enumerate(zip(orders, walks, strict=True)):
        gains[at, order], moves[at, order] = np.diff(walk), np.diff(np.log(walk))
    return Shares(
        start=float(np.mean([walk[0] for walk in walks])),
        amounts=gains.mean(axis=0),
        leverage=np.sqrt((moves**2).mean(axis=0)),
    )
