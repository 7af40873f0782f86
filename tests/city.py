"""A made-up city with no map: its places show only in addresses and parcel numbers."""

import numpy as np
import pandas as pd

from housesweep import Model
from housesweep.config.schema import Validation
from housesweep.learning.splitting import make_folds
from housesweep.pricing.features.preparer import Preparer
from housesweep.pricing.portfolio import fit_portfolio

NAMES = [start + end for start in ("Ash", "Elm", "Fir", "Oak") for end in ("by", "ham", "ley")]


def city_sales(count=600, seed=0, parcels=3000, own=0.0):
    """Twelve streets of five blocks. `own` is the spread of what no column says of a parcel."""
    ground, random = np.random.default_rng(99), np.random.default_rng(seed)
    block = np.arange(parcels) * 60 // parcels
    area = ground.lognormal(7.2, 0.3, parcels).round()
    value = 7 + 0.7 * np.log(area) + ground.normal(0, 0.2, 12)[block // 5]
    value += ground.normal(0, 0.15, 60)[block] + ground.normal(0, own, parcels)
    sold, days = random.integers(0, parcels, count), random.integers(0, 1500, count)
    lot, block = sold - np.searchsorted(block, block[sold]), block[sold]
    logs = value[sold] + 0.05 * days / 365 + random.normal(0, 0.05, count)
    return pd.DataFrame(
        {
            "id": [f"{b * 37 % 900:03d}-{n:04d}" for b, n in zip(block, lot, strict=True)],
            "address": [
                f"{b % 5 * 100 + n + 1} {NAMES[b // 5]} St" for b, n in zip(block, lot, strict=True)
            ],
            "sold": pd.Timestamp("2020-01-01") + pd.to_timedelta(days, "D"),
            "area": area[sold],
            "price": np.exp(logs).round(-1),
        }
    )


def kriged(sales, schema, houses):
    """The recipe's own estimates in log price, which need no member."""
    features = Preparer.fit_transform(sales, schema, 0)[0].transform(houses)
    return features.kriged + features.market


def calibrated(sales, schema, method="time", **options):
    folds = make_folds(sales, schema, Validation(method=method, folds=2), seed=0)
    return fit_portfolio(sales, schema, folds, seed=0)[0].calibrate(sales, schema, folds, **options)


def model_of(sales, schema, method="time", **options):
    return Model(calibrated(sales, schema, method, **options).final)
