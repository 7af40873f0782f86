"""Filling a blank from what the rest of its row says, as a suburb tells the council area."""

from typing import Self

import numpy as np

from housesweep.arrays import Array, evenly
from housesweep.pricing.state import State

BINS = 16
CANDIDATES = 3


class Guide(State):
    """The usual value of one column at each level of another."""

    column: int
    usual: Array


class Imputer(State):
    """For each column its best guides, tried in turn, and a value for when all are blank."""

    edges: list[Array | None]
    guides: list[list[Guide]]
    fallback: Array
    unexplained: Array
    """The share of each column's variety that its best guide leaves open."""

    @classmethod
    def fit(cls, values: Array, is_category: list[bool]) -> Self:
        edges = [
            None if category else bin_edges(column)
            for column, category in zip(values.T, is_category, strict=True)
        ]
        levels = [levels_of(column, cut) for column, cut in zip(values.T, edges, strict=True)]
        guides, fallback, unexplained = [], [], []
        for at, category in enumerate(is_category):
            known = ~np.isnan(values[:, at])
            target = values[known, at]
            gains = _gains(target, [level[known] for level in levels], category)
            gains[at] = 0
            ranked = [g for g in np.argsort(-gains, kind="stable")[:CANDIDATES] if gains[g] > 0.1]
            unexplained.append(1 - gains.max())
            guides.append(
                [Guide(column=g, usual=_usual(target, levels[g][known], category)) for g in ranked]
            )
            # Categories are coded from the most frequent.
            fallback.append(0.0 if category or not known.any() else np.median(target))
        return cls(
            edges=edges,
            guides=guides,
            fallback=np.array(fallback),
            unexplained=np.array(unexplained),
        )

    def transform(self, values: Array) -> Array:
        filled = values.copy(order="F")
        for at, guides in enumerate(self.guides):
            rows = np.flatnonzero(np.isnan(values[:, at]))
            for guide in guides if len(rows) else []:
                level = levels_of(values[rows, guide.column], self.edges[guide.column])
                usual = np.append(guide.usual, np.nan)
                filled[rows, at] = usual[np.minimum(level, len(guide.usual))]
                rows = rows[np.isnan(filled[rows, at])]
            filled[rows, at] = self.fallback[at]
        return filled


def bin_edges(column: Array) -> Array:
    known = column[~np.isnan(column)]
    return np.unique(np.quantile(known, np.arange(1, BINS) / BINS)) if len(known) else known


def levels_of(column: Array, edges: Array | None) -> Array:
    """Category codes or bin numbers, with 0 for a blank."""
    level = column if edges is None else np.searchsorted(edges, column)
    return np.where(np.isnan(column), 0, level + 1).astype(np.int64)


def _gains(target: Array, levels: list[Array], category: bool) -> Array:
    """For each column, how much better than chance two rows of one level agree on the target."""
    gains = np.zeros(len(levels))
    rows = evenly(len(target), 4000)
    if len(rows) < 2:
        return gains
    rows = np.random.default_rng(0).permutation(rows)
    target = target[rows]

    def disagreement(one: Array, other: Array) -> Array:
        return np.asarray(one != other if category else np.abs(one - other))

    by_chance = disagreement(target[1:], target[:-1]).mean()
    for at, level in enumerate(levels):
        level = level[rows]
        # Sixteen bits get a radix sort, and pairs are checked on the whole code below.
        order = np.argsort(level.astype(np.uint16), kind="stable")
        level, ordered = level[order], target[order]
        paired = (level[1:] == level[:-1]) & (level[1:] > 0)
        if by_chance and paired.sum() >= 10:
            gains[at] = 1 - disagreement(ordered[1:], ordered[:-1])[paired].mean() / by_chance
    return gains


def _usual(target: Array, level: Array, category: bool) -> Array:
    """The mode or the median of the target at each level; NaN at blank and unseen levels."""
    usual = np.full(level.max() + 1, np.nan)
    if category:
        width = int(target.max()) + 1
        pairs, counts = np.unique(level * width + target.astype(np.int64), return_counts=True)
        pairs = pairs[np.lexsort((-counts, pairs // width))]
        seen, first = np.unique(pairs // width, return_index=True)
        usual[seen] = pairs[first] % width
    else:
        order = np.lexsort((target, level))
        seen, first, counts = np.unique(level[order], return_index=True, return_counts=True)
        usual[seen] = target[order][first + counts // 2]
    usual[0] = np.nan
    return usual
