"""The new roll and the last one, against recent sales."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from housesweep.config.standard import Standard
from housesweep.pricing.model import Model
from housesweep.stats.chasing import Finding, chasing_tests
from housesweep.stats.ratio_study import ratio_study

NEW, PRIOR = "new value", "prior value"
# The last year's sales are studied, or the latest so many if that year has fewer.
FEWEST_SALES = 200


@dataclass(frozen=True)
class RollStudy:
    table: pd.DataFrame
    since: pd.Timestamp
    chasing: dict[str, list[Finding]]


def study_roll(roll: pd.DataFrame, model: Model, standard: Standard) -> RollStudy:
    """Each parcel's latest sale counts, moved by the market index to the roll's date."""
    assert model.roll
    as_of, district = pd.Timestamp(model.roll.as_of), roll.attrs["district"]
    sold = roll[roll["sold"] & (roll["assessed"] > 0)]
    columns = {NEW: "assessed"}
    if (sold["prior"] > 0).mean() > 0.5:
        sold, columns[PRIOR] = sold[sold["prior"] > 0], "prior"
    dates = sold["sale_date"]
    since = min(as_of - pd.DateOffset(years=1), dates.nlargest(FEWEST_SALES).min())
    recent = sold[dates >= since]
    rise = model.market_level(pd.Series([as_of])) - model.market_level(recent["sale_date"])
    table = ratio_study(
        recent["sale_price"].to_numpy() * np.exp(rise),
        {name: recent[column].to_numpy() for name, column in columns.items()},
        [recent["district"].replace("", None).rename(district)] if district else [],
        standard,
    )
    # A value that was set by a sale was set by the price as paid.
    paid = sold["sale_price"].to_numpy()
    chasing = {
        name: chasing_tests(paid, sold[column].to_numpy(), dates, as_of)
        for name, column in columns.items()
    }
    return RollStudy(table, recent["sale_date"].min(), chasing)
