"""Sales that deserve a look. They stay in use, because dropping them would flatter every model."""

from enum import StrEnum

import numpy as np
import pandas as pd

from housesweep.arrays import Floats, Integers, Mask
from housesweep.tables.parcels.ids import identified
from housesweep.tables.validity.rough import Rough
from housesweep.tables.validity.sales import Sales

SURPRISING_RATIO, SURPRISING_DEVIATIONS = 2.0, 4.0
QUICK_RESALE_DAYS = 365


class Concern(StrEnum):
    HIGH = "surprisingly high price"
    LOW = "surprisingly low price"
    RESOLD = "quickly resold"


def review_list(sales: Sales, used: Mask, decided: Mask, rough: Rough | None) -> pd.DataFrame:
    """A row for each sale, the most surprising first, with a blank `decision` to fill in."""
    schema, origins = sales.schema, sales.table.origins
    details = np.full(len(used), "", dtype=object)
    reasons = np.full(len(used), None, dtype=object)
    surprise = np.zeros(len(used))
    if rough is not None:
        if schema.id and sales.days is not None:
            ids = sales.table.columns[schema.id]
            for bought, sold in _resales(ids.codes, sales.days, used & identified(ids)):
                days = f"{sales.days[sold] - sales.days[bought]:.0f} days"
                ratio = sales.prices[sold] / sales.prices[bought]
                details[bought] = f"resold after {days} for {ratio:.2f} times as much"
                details[sold] = f"bought {days} earlier for {1 / ratio:.2f} times as much"
                reasons[[bought, sold]] = Concern.RESOLD.value
        surprise = np.abs(np.nan_to_num(rough.unexplained))
        bar = max(np.log(SURPRISING_RATIO), SURPRISING_DEVIATIONS * rough.deviation)
        for row in np.flatnonzero(used & (surprise > bar)).tolist():
            reasons[row] = (Concern.HIGH if rough.residuals[row] > 0 else Concern.LOW).value
            details[row] = "; ".join(filter(None, [rough.comparison(row), details[row]]))
    rows = np.flatnonzero(pd.notna(reasons) & ~decided)
    rows = rows[np.argsort(-surprise[rows], kind="stable")]
    listed = {"decision": "", "file": origins.names(rows), "row": origins.row[rows]}
    for key, name in (("id", schema.id), ("date", schema.date), ("price", schema.target)):
        if name:
            listed[key] = sales.columns[name].values.array[rows]
    return pd.DataFrame(listed | {"reason": reasons[rows], "detail": details[rows]}, index=rows)


def _resales(ids: Integers, days: Floats, used: Mask) -> list[tuple[int, int]]:
    rows = np.flatnonzero(used)
    rows = rows[np.lexsort((days[rows], ids[rows]))]
    quick = (np.diff(ids[rows]) == 0) & (np.diff(days[rows]) < QUICK_RESALE_DAYS)
    return list(zip(rows[:-1][quick].tolist(), rows[1:][quick].tolist(), strict=True))
