"""A house's cells as its owner would write them."""

from typing import Any

import pandas as pd

from housesweep.report import words
from housesweep.tables.schema import Schema

BLANK = "blank"


def cell(value: Any) -> str:
    if pd.isna(value):
        return BLANK
    if isinstance(value, pd.Timestamp):
        return words.day(value)
    if not isinstance(value, float):
        return str(value)
    # A four-digit number may be a year, which takes no thousands mark.
    return words.rounded(value, 6) if abs(value) >= 10_000 else f"{value:.6g}"


def label(name: str, schema: Schema) -> str:
    return schema.labels.get(name, name)


def distance(length: float, schema: Schema) -> str:
    if pd.isna(length):
        return words.NOTHING
    if not schema.latitude:
        return f"{words.rounded(length)} map units"
    return f"{length:,.1f} km" if length >= 1 else f"{round(length * 1000, -1):.0f} m"
