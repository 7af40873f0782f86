"""One property from the rows of several buildings: the largest, and the area of the others."""

import re
from collections.abc import Mapping

import numpy as np
import pandas as pd

from housesweep.arrays import Floats, Integers, Mask, evenly
from housesweep.tables import names
from housesweep.tables.grouping import first, group, total

FLOOR_AREA = re.compile(r"living|floor area|habitable|wohnfl|\bgla\b|sq|area|surf|m2|size")
SAMPLED_ROWS = 20_000
# Of a usual building, in square metres or square feet.
AREAS = (15, 20_000)


def other_area_name(area: str) -> str:
    return f"{area} of other buildings"


def main_buildings(parcels: Integers, among: Mask, area: Floats | None) -> tuple[Integers, Floats]:
    """For each row, the row of its parcel's largest building, and the area of the others.

    Rows of the same area are one building, since a parcel may also have a row for each owner.
    """
    main = first(parcels, among, area)
    if area is None:
        return main, np.zeros(len(parcels))
    once = among & (first(group(parcels, area), among) == np.arange(len(parcels)))
    sizes = np.nan_to_num(area).clip(0)
    return main, np.where(among, total(parcels, sizes * once) - sizes[main], 0).round(6)


def find_floor_area(numbers: Mapping[str, Floats], main: Integers, prices: Floats) -> str | None:
    """Of the columns that differ within a parcel, the size that best follows the price.

    `main` is each row's first row of the same parcel. `prices` may have blanks.
    """
    extra = np.flatnonzero(main != np.arange(len(main)))
    alone = np.flatnonzero((np.bincount(main)[main] == 1) & (prices > 0))
    alone = alone[evenly(len(alone), SAMPLED_ROWS)]
    scores = {}
    for name, values in numbers.items():
        sizes = values[values > 0]
        mine, theirs = np.nan_to_num(values[extra]), np.nan_to_num(values[main[extra]])
        if len(sizes) < len(values) / 2 or (mine == theirs).all() or names.hints(names.MONEY, name):
            continue
        low, middle, high = np.quantile(sizes, [0.1, 0.5, 0.9])
        years = low > 1700 and high < 2100
        if AREAS[0] <= middle <= AREAS[1] and not years and low < high:
            pairs = pd.DataFrame({"size": values[alone], "price": prices[alone]})
            follows = np.nan_to_num(pairs.corr("spearman", min_periods=10).to_numpy()[0, 1])
            scores[name] = follows + 0.2 * names.hints(FLOOR_AREA, name)
    best = max(scores, key=lambda name: scores[name], default=None)
    return best if best is not None and scores[best] >= 0.2 else None
