"""Priced houses with where they are, and from those the roll: a row for each parcel."""

import numpy as np
import pandas as pd

from housesweep.pricing.model import Model
from housesweep.stats.places import districts, whereabouts
from housesweep.tables.houses import Houses
from housesweep.tables.names import hints, match_column
from housesweep.tables.validity.lots import BUILT, FIRST_YEAR, OTHER_YEAR

LAST_YEAR = 2100
ROLL_COLUMNS = (
    "id value low high flags sold prior change assessed address district sale_date sale_price"
    " year_built"
)


def located_prices(
    model: Model, houses: pd.DataFrame, priced: pd.DataFrame, district: pd.Series | None = None
) -> pd.DataFrame:
    """Under fixed names, whatever the user's columns are called."""
    if district is None:
        district = districts(houses, model.sales, model.schema)
    table = priced.reindex(columns=["row", "price", "low", "high", "flags", "prior", "change"])
    table = table.rename(columns={"price": "value"}).join(
        whereabouts(houses, model.schema, district)
    )
    table.attrs = {"decimals": model.decimals, "district": getattr(district, "name", None)}
    return table


def value_parcels(
    model: Model, parcels: Houses, district: pd.Series | None, built: str | None, threads: int = 1
) -> pd.DataFrame:
    schema = model.schema
    assert model.roll and schema.id and schema.date
    roll = located_prices(model, parcels.table, model.price(parcels, threads=threads), district)
    roll["year_built"] = _years_built(parcels.table, built)
    # Every row of a parcel with several buildings has the value of the whole.
    roll = roll[roll["id"].isna() | ~roll["id"].duplicated()].reset_index(drop=True)
    sales = model.sales.dropna(subset=schema.id).sort_values(schema.date, kind="stable")
    latest = sales.drop_duplicates(schema.id, keep="last").set_index(schema.id).reindex(roll["id"])
    return roll.assign(
        sold=np.isfinite(latest[schema.target].to_numpy()),
        assessed=(roll["value"] * model.roll.level).round(model.decimals),
        sale_date=latest[schema.date].dt.normalize().to_numpy(),
        sale_price=latest[schema.target].to_numpy(),
    )


def _years_built(parcels: pd.DataFrame, named: str | None) -> pd.Series:
    """By these, a study of the published roll can tell the sale of a bare lot."""
    numbers = parcels.select_dtypes("number")
    for name in [match_column(named, numbers.columns)] if named else numbers.columns:
        if name and (named or (hints(BUILT, name) and not hints(OTHER_YEAR, name))):
            years = numbers[name]
            if years[years > 0].between(FIRST_YEAR, LAST_YEAR).mean() > 0.95:
                return years
    return pd.Series(np.nan, parcels.index)


def published(roll: pd.DataFrame, id_name: str) -> pd.DataFrame:
    """The columns that users get, with the id under its own name."""
    table = roll[ROLL_COLUMNS.split()]
    return table.rename(
        columns={"id": f"{id_name}_id" if id_name in table.columns[1:] else id_name}
    )
