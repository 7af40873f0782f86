"""Sales of a bare lot, to which the columns of the house built later were joined."""

import re

import numpy as np

from housesweep.arrays import Floats
from housesweep.tables import names
from housesweep.tables.validity.rough import Rough
from housesweep.tables.validity.sales import Sales
from housesweep.tables.validity.screening import Reason, Screen
from housesweep.tables.values.convert import Converted

BUILT = re.compile(r"buil[dt]|blt|constr|costr|bau|bouw|bygg|budow|raken|постро|建|築|건축")
OTHER_YEAR = re.compile(
    r"renov|remod|reno\b|\beff|garage|\btax|assess|roll|lease|sold|sale|sanier|reform|birth|updat"
)
FIRST_YEAR = 1500
LONGEST_WAIT = 30
# Of the rough price: a lot fetches less than the first, a house sold off the plan over the second.
LOT_SHARE, HOUSE_SHARE = 0.6, 0.85


def years_built(sales: Sales, name: str | None) -> Floats:
    """The year in which each row's house was built, or NaN. The column is found if not named."""
    last = np.nanmax(sales.years, initial=0)
    found: dict[str, Floats] = {}
    for candidate in [name] if name else sales.columns:
        converted = sales.columns[candidate]
        kind, role = converted.column.type, converted.column.role
        named = bool(name) or names.hints(BUILT, candidate)
        if not name and (role not in ("feature", "ignored") or names.hints(OTHER_YEAR, candidate)):
            continue
        if kind == "number" or (kind == "date" and named):
            years = _years(converted)
            possible = (years >= FIRST_YEAR) & (years <= last + LONGEST_WAIT) & (years % 1 == 0)
            if name or (possible.any() and possible.sum() >= 0.95 * (years > 0).sum()):
                years = np.where(possible, years, np.nan)
                if named or _looks_built(years, sales.years):
                    found[candidate] = years
    # A house is built before it is enlarged, renovated or assessed.
    ranked = sorted(found, key=lambda n: (not names.hints(BUILT, n), np.nanmean(found[n])))
    return found[ranked[0]] if ranked else np.full(len(sales.table), np.nan)


def _years(converted: Converted) -> Floats:
    values = converted.values
    return (values.dt.year if values.dtype.kind == "M" else values).to_numpy(float, na_value=np.nan)


def _looks_built(years: Floats, sold: Floats) -> bool:
    """Known for many houses, spread over decades, and mostly well before the sale."""
    known = ~np.isnan(years)
    spread = known.mean() > 0.3 and len(np.unique(years[known])) >= 10
    return bool(spread and np.mean(years[known] < sold[known]) > 0.5)


def screen_lots(screen: Screen, sales: Sales, built: Floats, rough: Rough) -> None:
    wait = built - sales.years
    bar = np.where(rough.ordinary, 2, 3) * rough.deviation
    lot_price = rough.residuals < np.minimum(np.log(LOT_SHARE), -bar)
    early = screen.in_use & (wait > 0)
    # Where most such sales fetch a house's price, the market sells off the plan.
    if early.any() and np.median(rough.residuals[early]) > np.log(HOUSE_SHARE):
        early &= lot_price
    price = sales.table.columns[sales.schema.target].text

    def evidence(row: int) -> str:
        years = f"{wait[row]:.0f} year{'s' * bool(wait[row] > 1)} before"
        return (
            f"sold {years if wait[row] else 'in'} the year of building, for {rough.comparison(row)}"
        )

    screen.set_aside(
        early | ((wait == 0) & lot_price),
        Reason.LOT,
        lambda row: f"{price(row)} in {sales.years[row]:.0f}, built in {built[row]:.0f}",
        evidence,
    )
