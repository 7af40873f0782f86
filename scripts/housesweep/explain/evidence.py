"""What stands behind one house's price, from the saved model alone."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from housesweep.arrays import Array
from housesweep.errors import UserError
from housesweep.explain.comparables import find_comparables, is_own_sale, latest_own_sale, offsets
from housesweep.explain.factors import Factor, factors_of
from housesweep.explain.shapley import shapley
from housesweep.pricing.model import Day, Model
from housesweep.tables.houses import Houses

# Made-up houses that one explanation may price, and the sold houses that it starts from.
BUDGET = 12_000
FEWEST_BACKGROUND, MOST_BACKGROUND = 8, 200


@dataclass(frozen=True)
class Evidence:
    # One typed row, dated at the valuation date.
    house: pd.DataFrame
    row: int
    price: float
    low: float
    high: float
    flags: str
    # The date and price of the house's own latest sale, if the model learned from one.
    own_sale: tuple[pd.Timestamp, float] | None
    start: float
    background: pd.DataFrame
    amounts: dict[Factor, float]
    leverage: dict[Factor, float]
    comparables: pd.DataFrame
    # Each comparable's price, moved by the market index to the valuation date.
    moved_prices: Array
    # Of the comparables, and of all sales, from the house.
    offsets: Array
    all_offsets: Array


def gather_evidence(model: Model, houses: Houses, position: int, as_of: Day = None) -> Evidence:
    schema, sales = model.schema, model.sales
    one = Houses(houses.table.iloc[[position]], houses.unreadable.iloc[[position]])
    priced = model.price(one, as_of).iloc[0]
    if pd.isna(priced["price"]):
        raise UserError(
            f"the house in row {position + 1} has no price to explain: every column that the "
            "model reads is blank or unreadable. Fill some in."
        )
    dates = model.valuation_dates(one.table, as_of)
    house = one.table.assign(**{schema.date: dates}) if schema.date else one.table

    factors = factors_of(schema, model.place_columns)
    background = _spread_by_price(sales, schema.target, BUDGET // (2 * len(factors)))
    shares = shapley(model.estimate, house, background, factors)
    leverage = dict(zip(factors, shares.leverage.tolist(), strict=True))
    chosen = find_comparables(sales, is_own_sale(sales, one.table, schema), house, schema, leverage)
    comparables, all_offsets = sales.iloc[chosen], offsets(sales, house, schema)
    moved = comparables[schema.target].to_numpy()
    if schema.date:
        rise = model.market_level(dates) - model.market_level(comparables[schema.date])
        moved = moved * np.exp(rise)
    return Evidence(
        house=house,
        row=position + 1,
        price=priced["price"],
        low=priced["low"],
        high=priced["high"],
        flags=priced["flags"],
        own_sale=latest_own_sale(sales, house, schema),
        start=shares.start,
        background=background,
        amounts=dict(zip(factors, shares.amounts.tolist(), strict=True)),
        leverage=leverage,
        comparables=comparables,
        moved_prices=moved,
        offsets=all_offsets[chosen],
        all_offsets=all_offsets,
    )


def _spread_by_price(sales: pd.DataFrame, target: str, wanted: int) -> pd.DataFrame:
    """The middle sale of each equal slice of the prices, so that few stand well for all."""
    count = min(max(wanted, FEWEST_BACKGROUND), MOST_BACKGROUND, len(sales))
    ranks = ((np.arange(count) + 0.5) * len(sales) / count).astype(int)
    return sales.take(np.argsort(sales[target].to_numpy(), kind="stable")[ranks])
