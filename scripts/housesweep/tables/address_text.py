"""An address as one line, from its parts."""

import pandas as pd

from housesweep.tables.schema import Schema


def address_lines(houses: pd.DataFrame, schema: Schema) -> pd.Series:
    """Empty where a house has no address."""
    lines = pd.Series("", houses.index, dtype="str")
    for name in schema.address:
        if name in houses:
            lines = (lines + " " + as_text(houses[name])).str.strip()
    return lines


def as_text(cells: pd.Series) -> pd.Series:
    """A number such as 98001 as people write it, and a blank as nothing."""
    texts = cells.astype("str").fillna("")
    return texts.str.removesuffix(".0") if cells.dtype.kind == "f" else texts
