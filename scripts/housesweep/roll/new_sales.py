"""New sales, with the prices that a saved model gives their houses."""

import numpy as np
import pandas as pd

from housesweep.config.data import Data
from housesweep.pricing.model import Model
from housesweep.tables.formats.read import require_columns
from housesweep.tables.market_sales import market_sales
from housesweep.tables.names import match_column
from housesweep.tables.sources import read_sales


def price_new_sales(model: Model, given: Data) -> tuple[pd.DataFrame, list[str]]:
    """Each market sale's `date`, `price`, `estimate`, `low` and `high`; and what was left out."""
    schema = model.schema
    if given.parcels:
        given = given.model_copy(update={"id": schema.id})
    table, data = read_sales(given)
    require_columns(table, [schema.date] if schema.date else [])
    read = [model.read(path, data, parcels=data.parcels) for path in data.sales_files]
    houses = pd.concat([part.table for part in read], ignore_index=True)
    priced = pd.concat(map(model.price, read), ignore_index=True)

    known = {key: getattr(schema, key) or "" for key in ("id", "date", "deed")}
    roles = {key: getattr(data, key) or match_column(known[key], table.columns) for key in known}
    if data.day_first is None:
        roles["day_first"] = next((c.day_first for c in schema.columns if c.role == "date"), None)
    data, estimates = data.model_copy(update=roles), priced["price"].to_numpy()
    sales = market_sales(table, data, estimates, needs_dates=schema.date is not None)
    sales.leave_out(priced["price"].isna().to_numpy(), "nothing to price it by")
    houses[schema.target] = sales.prices
    sales.leave_out(_were_learned(houses, model).to_numpy(), "the model learned from it")
    sales.require_some("new market sale")
    found = priced[["low", "high"]].assign(
        estimate=estimates,
        price=sales.prices,
        date=np.datetime64("NaT", "s") if sales.dates is None else sales.dates,
    )
    return found[sales.used], sales.notes


def _were_learned(houses: pd.DataFrame, model: Model) -> pd.Series:
    """The same price, date and id; or, without both of those, the same price and details."""
    schema = model.schema
    keys = [name for name in (schema.id, schema.date) if name and name in houses]
    if len(keys) < 2:
        keys = [column.name for column in schema.predictors if column.name in houses]
    new, old = (
        pd.util.hash_pandas_object(table[[schema.target, *keys]], index=False)
        for table in (houses, model.sales)
    )
    return new.isin(old)
