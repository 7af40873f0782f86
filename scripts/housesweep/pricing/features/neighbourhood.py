"""Finding each house's neighbours among the sales: on the map, by likeness, and along lines."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Self

import numpy as np
from scipy.spatial import cKDTree
from scipy.spatial.distance import cdist

from housesweep.arrays import Array
from housesweep.pricing.numerics import winsorise
from housesweep.pricing.state import State

# Further along a line than this, in the search's units, a sale is on another street.
REACH = 1000
# How many more are looked at, to make up for the sales of a house's own parcel.
SPARE = 4
SCANS = 16


@dataclass
class Neighbours:
    rows: Array
    weights: Array

    def mean(self, values: Array) -> Array:
        pairs = zip(self.rows.T, self.weights.T, strict=True)
        return sum((values[rows] * weights for rows, weights in pairs), np.zeros(len(self.rows)))

    def averaged(self, other: "Neighbours | None") -> "Neighbours":
        if other is None:
            return self
        weights = np.hstack([self.weights, other.weights]) / 2
        return Neighbours(np.hstack([self.rows, other.rows]), weights)

    def shrink(self, residuals: Array) -> Array:
        """The sales' residuals, each drawn towards its neighbours' if it is far from theirs.

        A forced sale or a bidding war then says little about the house next door.
        """
        expected = self.mean(winsorise(residuals))
        return np.asarray(expected + winsorise(residuals - expected, 1.5), np.float32)


@dataclass
class Sites:
    """Houses as kriging sees them."""

    covariates: Array
    positions: Sequence[Array] = ()
    """Along each line."""
    parcels: Array | None = None
    """If given, each house's parcel, whose sales are not to be its neighbours; or -1."""
    sales: Array | None = None
    """Which sale each house is, if they are the sales themselves."""

    def take(self, rows: Array) -> Self:
        parcels, sales = (None if a is None else a[rows] for a in (self.parcels, self.sales))
        positions = [along[rows] for along in self.positions]
        return type(self)(self.covariates[rows], positions, parcels, sales)


class Line(State):
    """Sales in a row, by parcel number or along streets. Those at one position are one site."""

    positions: Array
    search: Array
    """How the position, then the first few covariates, are scaled when looking for neighbours."""
    neighbours: int
    tuned: Array
    """The logs of how fast likeness falls along the line, and of what sharing a site adds."""


class Space:
    """Points to search. A few houses are quicker compared with all than a tree is built."""

    def __init__(self, points: Array, scans: int) -> None:
        self.points, self.scans = points, scans

    @cached_property
    def tree(self) -> Any:
        return cKDTree(self.points, balanced_tree=False)

    def nearest(self, points: Array, count: int, reach: float = np.inf) -> Array:
        """Nearest first. Where there are too few in reach, the number of points stands in."""
        self.scans -= len(points)
        if self.scans < 0 or count >= len(self.points):
            ranks = np.arange(count) + 1
            return np.asarray(self.tree.query(points, ranks, distance_upper_bound=reach)[1])
        found = []
        for point in points:
            squares = cdist(point[None], self.points, "sqeuclidean")[0]
            rows = np.argpartition(squares, count)[:count]
            rows = rows[np.argsort(squares[rows])]
            found.append(np.where(squares[rows] < reach**2, rows, len(self.points)))
        return np.array(found)


class Finder:
    def __init__(
        self,
        covariates: Array,
        search: Array,
        lines: list[Line],
        parcels: Array | None,
        jitter: float,
    ) -> None:
        self.search, self.lines, self.parcels = search, lines, parcels
        # Of many equal sales, each must have neighbours of its own, or trees would read its price
        # from whether it is among the few that all the others share.
        self.jitter = np.random.default_rng(0).uniform(
            -jitter, jitter, (len(covariates), int(jitter > 0))
        )
        sales = Sites(
            covariates, [line.positions for line in lines], None, np.arange(len(covariates))
        )
        # Only without ties is a scan sure to find what the tree would.
        self.spaces = [Space(points, SCANS if jitter else 0) for points in self._points(sales)]

    def find(self, sites: Sites, count: int) -> Array:
        """The nearest along each line, and then the nearest by the covariates."""
        sales = len(self.jitter)
        spare = SPARE if sites.parcels is not None else int(sites.sales is not None)
        *along, (space, points) = zip(self.spaces, self._points(sites), strict=True)
        found = [
            line_space.nearest(on_line, line.neighbours + 1, REACH)
            for line, (line_space, on_line) in zip(self.lines, along, strict=True)
        ]
        rows = np.hstack([*found, space.nearest(points, count + spare)])
        unfit = rows == sales
        if sites.sales is not None:
            unfit |= rows == sites.sales[:, None]
        if self.lines:
            order = np.argsort(rows, axis=1, kind="stable")
            repeated = np.diff(np.take_along_axis(rows, order, 1), axis=1, prepend=-1) == 0
            unfit[np.nonzero(repeated)[0], order[repeated]] = True
        rank = 2 * unfit.astype(np.int8)
        if sites.parcels is not None and self.parcels is not None:
            own = sites.parcels[:, None]
            rank += (own >= 0) & (self.parcels[np.minimum(rows, sales - 1)] == own)
        best = np.argsort(rank, axis=1, kind="stable")[:, :count]
        return np.take_along_axis(rows, best, 1).astype(np.int32)

    def _points(self, sites: Sites) -> list[Array]:
        def scaled(search: Array) -> Array:
            used = np.flatnonzero(search)
            return np.asarray(sites.covariates[:, used] * search[used])

        jitter = np.zeros((len(sites.covariates), self.jitter.shape[1]))
        jitter = jitter if sites.sales is None else self.jitter[sites.sales]
        spaces = [
            np.column_stack([along * line.search[0], scaled(line.search[1:])])
            for line, along in zip(self.lines, sites.positions, strict=True)
        ]
        return [np.hstack([space, jitter]) for space in (*spaces, scaled(self.search))]
