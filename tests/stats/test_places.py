import numpy as np

from housesweep.stats.places import districts, place_columns
from project import ingested
from town import ROLES, town_sales


def test_places_are_found_by_the_map_whatever_they_are_called():
    sales = town_sales().rename(columns={"council": "a", "zip": "b"})
    sales["c"] = (sales["lat"] > 47.55) + 2.0 * (sales["lon"] > -122.25)
    typed, schema = ingested(sales, **ROLES)
    assert place_columns(typed, schema) == ["a", "b", "c"]
    assert districts(typed, typed, schema).name == "c"


def test_without_a_map_what_follows_a_named_area_is_a_place_too():
    sales = town_sales().drop(columns=["lat", "lon", "council", "zip"])
    sales["Suburb"] = np.random.default_rng(0).choice(list("ABCDEFGH"), len(sales))
    sales["to_centre"] = sales["Suburb"].map(ord) / 10
    typed, schema = ingested(sales, date="sold")
    assert place_columns(typed, schema) == ["Suburb", "to_centre"]
    assert districts(typed, typed, schema).name == "Suburb"


def test_a_map_without_areas_is_cut_into_thirds():
    typed, schema = ingested(town_sales().drop(columns=["council", "zip"]), **ROLES)
    parts = districts(typed, typed, schema)
    assert parts.nunique() == 9
    assert parts[(typed["lat"] + typed["lon"]).idxmax()] == "north-east"
