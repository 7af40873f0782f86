"""A made-up county whose sales are all honest until a test spoils them."""

import numpy as np
import pandas as pd

from tables.samples import from_table

DISTRICTS = {"Ash": 0.75, "Bay": 1.0, "Cove": 1.2, "Dale": 1.5}


def county(count=400, seed=0):
    random = np.random.default_rng(seed)
    area = random.lognormal(7.4, 0.3, count).round()
    district = random.choice(list(DISTRICTS), count)
    days = np.sort(random.integers(0, 1095, count))
    worth = 800 * area**0.8 * pd.Series(district).map(DISTRICTS) * np.exp(days / 7_000)
    return pd.DataFrame(
        {
            "parcel": [f"04-{1_000 + 7 * n:05d}" for n in random.permutation(count)],
            "sold": pd.Timestamp("2021-01-04") + pd.to_timedelta(days, "D"),
            "area": area,
            "beds": (area / 550 + random.normal(0, 0.6, count)).round().clip(1),
            "built": random.integers(1920, 2019, count),
            "district": district,
            "price": (worth * random.lognormal(0, 0.1, count)).round(-2),
        }
    )


def some(frame, share, seed=0):
    return np.sort(np.random.default_rng(seed).permutation(len(frame))[: int(share * len(frame))])


def validated(frame, **settings):
    roles = {key: name for key, name in (("id", "parcel"), ("date", "sold")) if name in frame}
    return from_table(frame, **(roles | settings))


def aside(ingested):
    """The reason for each position that was set aside."""
    return ingested.set_aside["reason"].to_dict()
