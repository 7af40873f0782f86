"""A made-up town whose prices follow known rules of size, place and time."""

import numpy as np
import pandas as pd

ROLES = {"date": "sold", "latitude": "lat", "longitude": "lon"}
YEARLY_GROWTH = 0.08


def town_sales(count=500, seed=0):
    random = np.random.default_rng(seed)
    north, east = random.random(count), random.random(count)
    area = random.lognormal(7.2, 0.35, count).round()
    days = random.integers(0, 1100, count)
    kind = random.choice([20, 60, 120, 160], count)
    style = random.choice(["brick", "wood", "None"], count)
    council = np.where(east < 0.3, "West", "East")
    value = 7 + 0.7 * np.log(area) + 0.4 * (council == "West") + 0.15 * np.sin(7 * north)
    value += YEARLY_GROWTH * days / 365 + 0.1 * (style == "brick") - 0.05 * (kind == 160)
    return pd.DataFrame(
        {
            "id": [f"{seed}{number:05d}" for number in range(count)],
            "sold": pd.Timestamp("2020-01-01") + pd.to_timedelta(days, "D"),
            "lat": (47.4 + 0.2 * north).round(5),
            "lon": (-122.4 + 0.3 * east).round(5),
            "area": area,
            "built": random.integers(1920, 2015, count),
            "frontage": np.where(random.random(count) < 0.2, np.nan, (area**0.5).round(1)),
            "kind": kind,
            "style": style,
            "council": council,
            "zip": np.where(north < 0.5, "98001", "98002"),
            "price": np.exp(value + random.normal(0, 0.06, count)).round(-1),
        }
    )
