"""Which columns say where a house is, and the districts by which results are broken down."""

import re

import numpy as np
import pandas as pd
from scipy.spatial import KDTree

from housesweep.arrays import evenly
from housesweep.tables import names
from housesweep.tables.address_text import address_lines, as_text
from housesweep.tables.schema import Schema

PLACE_NAME = re.compile(
    r"\b(nbhd|neighbou?rhood|district|borough|ward|tract|region ?(name)?|county|municipality|city"
    r"|town(ship)?|suburb|subdivision|locality|council|quartier|commune|arrondissement|barrio"
    r"|distrito|municipio|bairro|comune|quartiere|stadtteil|bezirk|ort|gemeinde|gemeente|wijk)\b"
)
SAMPLE = 5000
NEIGHBOURS = 6
# Of the way from chance to always: how often neighbours share a value that marks a place.
SHARED_BY_NEIGHBOURS = 0.7
MOST_DISTRICTS = 200
SALES_PER_DISTRICT = 15
MAP_PART = "part of the map"
COMPASS = np.array(
    [
        ["south-west", "south", "south-east"],
        ["west", "centre", "east"],
        ["north-west", "north", "north-east"],
    ]
)


def place_columns(sales: pd.DataFrame, schema: Schema) -> list[str]:
    """The features that name an area, or that are the same throughout one."""
    sales = sales.iloc[evenly(len(sales), SAMPLE)]
    features = [c for c in schema.predictors if c.role == "feature" and c.type != "date"]
    found = {
        c.name for c in features if c.name in schema.address or _is_named_place(c.name, c.type)
    }
    areas = found - set(schema.address)
    others = [column.name for column in features if column.name not in found]
    found |= {name for name in others for area in areas if _follows(sales[name], sales[area])}
    if schema.coordinates:
        found |= _shared_by_neighbours(sales, schema.coordinates, others)
    return [column.name for column in features if column.name in found]


def districts(
    houses: pd.DataFrame, sales: pd.DataFrame, schema: Schema, named: str | None = None
) -> pd.Series | None:
    """The column named, or the finest place with enough sales in each, or thirds of the map."""
    if named:
        return houses[names.find_column(named, houses.columns)]
    most = _most_districts(sales)
    types = {column.name: column.type for column in schema.columns}
    counts = {
        name: count
        for name in place_columns(sales, schema)
        if name not in schema.address and 3 <= (count := sales[name].nunique()) <= most
    }
    if counts:
        return houses[max(counts, key=lambda name: (types[name] == "category", counts[name]))]
    if not schema.coordinates:
        return None
    east, north = (
        np.searchsorted(sales[name].quantile([1 / 3, 2 / 3]), houses[name], side="right")
        for name in schema.coordinates
    )
    located = houses[list(schema.coordinates)].notna().all(axis=1)
    return pd.Series(COMPASS[north, east], houses.index, name=MAP_PART).where(located)


def finest_category(houses: pd.DataFrame, schema: Schema) -> pd.Series | None:
    """Where no column is known to be a place, the likeliest is the one with most values."""
    categories = houses[[c.name for c in schema.predictors if c.type == "category"]]
    counts = categories.nunique()
    counts = counts[counts.between(3, _most_districts(houses))]
    return categories[counts.idxmax()] if len(counts) else None


def whereabouts(houses: pd.DataFrame, schema: Schema, district: pd.Series | None) -> pd.DataFrame:
    """What tables and maps show of each house. `area` is what a map labels it by."""
    blank = pd.Series(index=houses.index, dtype="str")
    ids, address = houses.get(schema.id, blank), address_lines(houses, schema)
    district_names = as_text(blank if district is None else district)
    streets = [name for name in schema.address if name in houses and houses[name].dtype.kind != "f"]
    if district is not None and district.name != MAP_PART:
        area = district_names
    elif streets:
        area = address.str.replace(r"\S*\d\S*", "", regex=True).str.strip(" ,")
    else:
        area = blank
    east, north = (
        (houses[name] for name in schema.coordinates) if schema.coordinates else [np.nan] * 2
    )
    return pd.DataFrame(
        {"id": ids, "address": address, "district": district_names, "area": area}
    ).assign(east=east, north=north)


def _most_districts(sales: pd.DataFrame) -> int:
    return min(max(len(sales) // SALES_PER_DISTRICT, 3), MOST_DISTRICTS)


def _is_named_place(name: str, kind: str) -> bool:
    if names.hints(names.POSTCODE, name):
        return True
    return kind == "category" and names.hints(PLACE_NAME, name)


def _beyond_chance(agreement: float, codes: pd.Series) -> bool:
    chance = float((codes.value_counts(normalize=True) ** 2).sum())
    # A column that is nearly always the same, such as a waterfront, marks out a few houses.
    return chance < 0.7 and (agreement - chance) / (1 - chance) >= SHARED_BY_NEIGHBOURS


def _follows(column: pd.Series, area: pd.Series) -> bool:
    known = pd.DataFrame({"value": column, "area": area}).dropna()
    previous = known.groupby("area")["value"].shift()
    agrees = (known["value"] == previous)[previous.notna()]
    return len(agrees) >= 30 and agrees.mean() >= 0.97 and _beyond_chance(1, known["value"])


def _shared_by_neighbours(
    sales: pd.DataFrame, coordinates: tuple[str, str], columns: list[str]
) -> set[str]:
    # One sale a site, since the flats of one building share much that is not a place.
    sites = sales.dropna(subset=list(coordinates)).drop_duplicates(list(coordinates))
    if len(sites) < 10 * NEIGHBOURS:
        return set()
    points = sites[list(coordinates)].to_numpy(float)
    near = KDTree(points).query(points, NEIGHBOURS + 1)[1][:, 1:]
    shared = set()
    for name in columns:
        codes = pd.factorize(sites[name])[0]
        known = (codes[near] >= 0) & (codes >= 0)[:, None]
        agrees = (codes[near] == codes[:, None])[known]
        if len(agrees) and _beyond_chance(agrees.mean(), sites[name].dropna()):
            shared.add(name)
    return shared
