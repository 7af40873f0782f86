"""Coordinates as a flat map, and the landmarks that divide it into small areas."""

import warnings
from functools import cached_property
from typing import Any, Self

import numpy as np
import pandas as pd
from scipy.spatial import cKDTree

from housesweep.arrays import Array, as_numbers, evenly
from housesweep.pricing.state import State
from housesweep.tables.schema import Schema

LEAST_LOCATED = 20
MOST_LANDMARKS = 500
NEAREST_LANDMARKS = 4


class Map(State):
    """One unit is the usual distance from a sale to its 30th nearest neighbour."""

    columns: tuple[str, str]
    origin: Array
    unit: Array
    landmarks: Array
    sites: Array
    """Where there were sales, to the nearest unit."""

    @classmethod
    def fit(cls, sales: pd.DataFrame, schema: Schema) -> Self | None:
        if schema.coordinates is None:
            return None
        points = np.column_stack([as_numbers(sales[name]) for name in schema.coordinates])
        points = points[~np.isnan(points).any(axis=1)]
        distinct = np.unique(points[:, 0] + 1j * points[:, 1])
        if len(distinct) < LEAST_LOCATED:
            return None
        origin = np.median(points, axis=0)
        in_degrees = schema.coordinates[1] == schema.latitude
        unit = np.array([1 / np.cos(np.radians(origin[1])) if in_degrees else 1.0, 1.0])
        sites = (np.column_stack([distinct.real, distinct.imag]) - origin) / unit
        # Many sales may share a site, as flats do, so the reach is counted in sites.
        rank = int(np.clip(30 * len(sites) / len(points), 5, len(sites) // 2))
        reach = np.median(cKDTree(sites).query(sites[evenly(len(sites), 2000)], [rank + 1])[0])
        # A finer surface would take from kriging what kriging does better.
        count = min(len(points) // 30, 40 + len(points) // 120)
        count = int(np.clip(count, NEAREST_LANDMARKS + 1, MOST_LANDMARKS))
        landmarks = _cluster(sites[evenly(len(sites), 20_000)] / reach, count)
        return cls(
            columns=schema.coordinates,
            origin=origin,
            unit=unit * reach,
            landmarks=landmarks,
            sites=np.unique((sites / reach).round(), axis=0),
        )

    def locate(self, houses: pd.DataFrame) -> Array:
        points = np.column_stack([as_numbers(houses[name]) for name in self.columns])
        points = np.clip((points - self.origin) / self.unit, -1e6, 1e6)
        return np.where(np.isnan(points).any(axis=1, keepdims=True), np.nan, points)

    @cached_property
    def _tree(self) -> Any:
        return cKDTree(self.landmarks)

    @cached_property
    def _site_tree(self) -> Any:
        return cKDTree(self.sites)

    def remoteness(self, points: Array) -> Array:
        """About how far it is to the nearest sale; 0 for a house with no coordinates."""
        distance = self._site_tree.query(np.nan_to_num(points))[0]
        return np.where(np.isnan(points[:, 0]), 0, distance)

    def area(self, points: Array) -> Array:
        """The number of the nearest landmark, or NaN for a house with no coordinates."""
        nearest = self._tree.query(np.nan_to_num(points))[1]
        return np.where(np.isnan(points[:, 0]), np.nan, nearest)

    def shares(self, points: Array) -> tuple[Array, Array]:
        """The nearest landmarks, with weights that change smoothly across the map."""
        distance, nearest = self._tree.query(points, NEAREST_LANDMARKS + 1)
        weights = 1.001 - distance[:, :-1] / np.maximum(distance[:, -1:], 1e-9)
        return nearest[:, :-1], weights / weights.sum(axis=1, keepdims=True)


def _cluster(sites: Array, count: int) -> Array:
    from scipy.cluster.vq import kmeans2  # Pricing from a saved model need not wait for it.

    first = sites[np.random.default_rng(0).permutation(len(sites))[:count]]
    with warnings.catch_warnings(action="ignore"):  # A centre that loses its sites stays put.
        return np.asarray(kmeans2(sites, first, iter=4, minit="matrix")[0])
