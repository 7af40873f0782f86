"""Rows that agree in some columns, as numbered groups."""

from typing import Any

import numpy as np
import pandas as pd

from housesweep.arrays import Floats, Integers, Mask


def group(*keys: Any) -> Integers:
    """A number for each combination of the keys, from 0 in order of appearance."""
    groups = np.zeros(len(keys[0]), dtype=np.int64)
    for key in keys:
        codes, distinct = pd.factorize(key, use_na_sentinel=False)
        groups = pd.factorize(groups * len(distinct) + codes)[0]
    return groups


def total(groups: Integers, values: Floats | Mask) -> Floats:
    """For each row, the sum of the values in its group."""
    return np.bincount(groups, values)[groups].astype(float)


def distinct(groups: Integers, values: Any, among: Mask) -> Floats:
    """For each row, how many different values the chosen rows of its group hold."""
    pairs = np.where(among, group(groups, values), -1)
    return total(groups, among & ~pd.Series(pairs).duplicated().to_numpy())


def median(groups: Integers, values: Floats, among: Mask) -> Floats:
    """For each row, the median over the chosen rows of its group; NaN if there are none."""
    medians = np.full(groups.max(initial=0) + 1, np.nan)
    found = pd.Series(values[among]).groupby(groups[among]).median()
    medians[found.index] = found.to_numpy()
    return medians[groups]


def first(groups: Integers, among: Mask, rank: Floats | None = None) -> Integers:
    """For each chosen row, its group's first chosen row of the highest rank. Others get theirs."""
    firsts = np.arange(len(groups))
    rows = np.flatnonzero(among)
    if rank is not None:
        rows = rows[np.argsort(-np.nan_to_num(rank[rows], nan=-np.inf), kind="stable")]
    _, positions, inverse = np.unique(groups[rows], return_index=True, return_inverse=True)
    firsts[rows] = rows[positions[inverse]]
    return firsts
