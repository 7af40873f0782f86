"""Hot-deck imputation of place: a house with none is priced in those of sales like it."""

import numpy as np
import pandas as pd

from housesweep.arrays import Array
from housesweep.pricing.features.inputs import Inputs
from housesweep.pricing.features.preparer import Preparer
from housesweep.pricing.numerics import in_chunks
from housesweep.pricing.state import read_parquet

DONORS = 24
# A blank label is a lost place if it leaves this many times the variance of a residual open.
TELLING = 0.25


def placed(preparer: Preparer, houses: pd.DataFrame) -> pd.DataFrame:
    """Several copies of each house in turn, each with its blanks filled from one sale."""
    assert preparer.donors
    encoder, pool = preparer.encoder, read_parquet(preparer.donors)
    if not (lost := unplaced(preparer, pool)).all():
        pool = pool[~lost]
    own, others = encoder.transform(houses), encoder.transform(pool)
    count = min(DONORS, max(len(pool) // 2, 1))

    def nearest(rows: slice) -> Array:
        distance = _distances(own, rows, others, preparer.sizes)
        return np.sort(np.argpartition(distance, count - 1, axis=1)[:, :count], axis=1)

    given = pool.iloc[in_chunks(nearest, len(houses), 256).ravel()].reset_index(drop=True)
    copies = houses.reindex(columns=pool.columns).astype(pool.dtypes.to_dict())
    copies = copies.iloc[np.repeat(np.arange(len(houses)), count)].reset_index(drop=True)
    # A blank that training knew has a meaning of its own, and the date is the house's.
    meant = [c.name for c, often in zip(encoder.columns, encoder.often_blank, strict=True) if often]
    if encoder.map:
        point = list(encoder.map.columns)
        copies.loc[copies[point].isna().any(axis=1), point] = np.nan
    return copies.fillna(given.drop(columns=[*meant, encoder.date], errors="ignore"))


def unplaced(preparer: Preparer, houses: pd.DataFrame) -> Array:
    """Houses that lack what places the sales: coordinates, or an address, number or label."""
    encoder = preparer.encoder
    if encoder.map:
        return np.asarray(np.isnan(encoder.map.locate(houses)[:, 0]))
    lost = np.zeros(len(houses), bool)
    for names in preparer.sites:
        lost |= houses.reindex(columns=names).isna().all(axis=1).to_numpy()
    open_variances = preparer.sizes**2 / preparer.residual_variance
    for at, category in enumerate(encoder.categories, len(encoder.numbers)):
        if category.name in houses and not encoder.often_blank[at] and open_variances[at] > TELLING:
            lost |= houses[category.name].isna().to_numpy()
    return lost


def _distances(own: Inputs, rows: slice, others: Inputs, sizes: Array) -> Array:
    """Over what is known of each house, each column counting by how much it moves prices."""
    weights = ~own.guessed[rows] * sizes**2
    first = own.numbers.shape[1]
    numbers = others.numbers.astype(np.float64)
    distance = (
        weights[:, :first] @ (numbers**2).T
        - 2 * (weights[:, :first] * own.numbers[rows]) @ numbers.T
    )
    for at, codes in enumerate(others.codes.T):
        distance += 4 * weights[:, [first + at]] * (own.codes[rows, at, None] != codes)
    # Ties are broken alike for every house, and by more than rounding.
    return np.asarray(distance + np.random.default_rng(0).random(len(numbers)) * 1e-6)
