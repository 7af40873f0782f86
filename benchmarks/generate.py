"""Generate sales with 30 columns: an id, dates, coordinates, many-valued categories and blanks.

    python benchmarks/generate.py 1000000 sales.csv

The prices are synthetic. They serve for timing and say nothing about accuracy on real sales.
"""

import argparse
from pathlib import Path

import numpy as np
import pandas as pd

ROLES = {
    "target": "price",
    "id": "parcel_id",
    "date": "sale_date",
    "latitude": "latitude",
    "longitude": "longitude",
}
FIRST_DAY, DAYS = np.datetime64("2015-01-01"), 3_650
DISTRICTS, POSTCODES, BUILDERS = 40, 400, 2_000
SALES_PER_STREET = 50
REPEAT_SHARE = 0.1
BLANK_SHARES = {"lot_area": 0.05, "year_built": 0.02, "garage_cars": 0.1, "builder": 0.3}


def generate(n: int, seed: int = 0) -> pd.DataFrame:
    """`n` sales in no particular order. The same seed gives the same sales."""
    random = np.random.default_rng(seed)
    count = max(round(n * (1 - REPEAT_SHARE)), 1)
    houses, worth = _houses(count, random)
    sold = random.permutation(np.append(np.arange(count), random.integers(0, count, n - count)))
    sales = houses.iloc[sold].reset_index(drop=True)
    day = random.integers(0, DAYS, n)
    market = 0.04 * day / 365 + 0.05 * np.sin(day / 500) + 0.01 * np.sin(2 * np.pi * day / 365)
    price = np.exp(worth[sold] + market + 0.07 * random.standard_t(6, n))
    sales.insert(1, "sale_date", (FIRST_DAY + day).astype("datetime64[us]"))
    sales.insert(2, "price", price.round(-2))
    return sales


def _houses(count: int, random: np.random.Generator) -> tuple[pd.DataFrame, np.ndarray]:
    """The houses, and the log of what each is worth on the first day."""

    def labels(pattern: str, codes: np.ndarray) -> pd.api.extensions.ExtensionArray:
        distinct, positions = np.unique(codes, return_inverse=True)
        return pd.array([pattern.format(code) for code in distinct], dtype="str").take(positions)

    def choice(*options: str) -> pd.api.extensions.ExtensionArray:
        return pd.array(options, dtype="str").take(random.integers(0, len(options), count))

    streets = max(count // SALES_PER_STREET, 5)
    street = random.integers(0, streets, count)
    east, north = (random.random(streets)[street] + random.normal(0, 0.002, count) for _ in "xy")
    side = round(POSTCODES**0.5)
    column, row = (np.clip(along * side, 0, side - 1).astype(int) for along in (east, north))
    postcode = column * side + row
    centre_km = 50 * np.hypot(east - 0.5, north - 0.5)
    living = np.exp(random.normal(7.4, 0.35, count)).round()
    lot = np.exp(random.normal(8.8, 0.6, count)).round()
    grade = np.clip(random.normal(7 + 2 * (np.log(living) - 7.4), 1), 1, 13).round()
    built = random.integers(1900, 2015, count)
    builder = random.zipf(1.3, count) % BUILDERS
    renovated = random.random(count) < 0.15
    waterfront = random.random(count) < 0.02
    houses = pd.DataFrame(
        {
            "parcel_id": labels("{:012d}", random.permutation(count) * 7 + 1_000),
            "latitude": (47.3 + 0.45 * north).round(6),
            "longitude": (-122.5 + 0.66 * east).round(6),
            "address": labels("{} ", np.arange(count) % 9_973 + 1) + labels("Street {}", street),
            "street": labels("Street {}", street),
            "postcode": labels("{:05d}", 2_000 + postcode),
            "district": labels("District {}", postcode * DISTRICTS // POSTCODES),
            "builder": labels("Builder {}", builder),
            "property_type": choice("Detached", "Detached", "Terraced", "Flat"),
            "exterior": choice("Brick", "Wood", "Stucco", "Stone", "Vinyl"),
            "heating": choice("Gas", "Electric", "Heat pump", "Oil", "None"),
            "roof": choice("Tile", "Shingle", "Metal", "Flat"),
            "waterfront": pd.array(["No", "Yes"], dtype="str").take(waterfront.astype(int)),
            "living_area": living,
            "lot_area": lot,
            "basement_area": (living * random.uniform(0.2, 0.5, count)).round()
            * (random.random(count) < 0.4),
            "porch_area": random.exponential(60, count).round(),
            "bedrooms": np.clip(random.normal(living / 550, 0.7), 1, 9).round(),
            "bathrooms": np.clip(random.normal(living / 400, 1), 2, 14).round() / 2,
            "floors": random.integers(1, 4, count),
            "garage_cars": random.integers(0, 4, count),
            "fireplaces": random.poisson(0.6, count),
            "grade": grade,
            "condition": random.integers(1, 6, count),
            "year_built": built,
            "year_renovated": np.where(renovated, random.integers(built, 2015), np.nan),
            "school_rating": random.uniform(1, 10, POSTCODES).round(1)[postcode],
            "centre_km": centre_km.round(2),
        }
    )
    worth = (
        12.7
        + 0.6 * np.log(living / 1_600)
        + 0.08 * np.log(lot / 6_600)
        + 0.07 * (grade - 7)
        + 0.03 * houses["condition"].to_numpy()
        + 0.02 * houses["school_rating"].to_numpy()
        + 0.00003 * (built - 1950) ** 2
        + 0.06 * renovated
        + 0.4 * waterfront
        - 0.015 * centre_km
        + 0.15 * np.sin(11 * east) * np.cos(7 * north)
        + random.normal(0, 0.06, streets)[street]
        + random.normal(0, 0.03, BUILDERS)[builder]
        + random.normal(0, 0.05, count)
    )
    for name, share in BLANK_SHARES.items():
        houses[name] = houses[name].mask(random.random(count) < share)
    return houses, worth


def write(sales: pd.DataFrame, path: Path) -> None:
    if path.suffix == ".parquet":
        sales.to_parquet(path, index=False)
    else:
        sales.to_csv(path, index=False, float_format="%.10g")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("rows", type=int)
    parser.add_argument("output", type=Path, help="a .csv, .csv.gz or .parquet file")
    parser.add_argument("--seed", type=int, default=0)
    arguments = parser.parse_args()
    write(generate(arguments.rows, arguments.seed), arguments.output)
