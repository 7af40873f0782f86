"""The array types, and the two conversions that every layer needs."""

from typing import TYPE_CHECKING, Any, Literal, TypeAlias

import numpy as np
import pandas as pd
from numpy.typing import NDArray

Floats: TypeAlias = NDArray[np.float64]
Integers: TypeAlias = NDArray[np.integer[Any]]
Positions: TypeAlias = NDArray[np.int64]
Mask: TypeAlias = NDArray[np.bool_]
if TYPE_CHECKING:
    Array: TypeAlias = NDArray[Any]
else:
    # Pydantic checks a field against a class, which the alias is not.
    Array = np.ndarray

LARGEST = 1e30


def evenly(count: int, size: int) -> Integers:
    """At most `size` positions, spread over `count`."""
    return np.linspace(0, count - 1, min(count, size)).astype(np.int64)


def as_numbers(cells: pd.Series, dates_in: Literal["days", "years"] = "days") -> Floats:
    """Numbers short of overflow; dates as days since 1970, or as decimal years. Blanks are NaN."""
    if cells.dtype.kind == "M" and dates_in == "days":
        seconds = cells.to_numpy("datetime64[s]") - np.datetime64(0, "s")
        return np.asarray(seconds / np.timedelta64(1, "D"))
    if cells.dtype.kind == "M":
        cells = cells.dt.year + (cells.dt.day_of_year - 1) / 366
    return np.clip(cells.to_numpy(np.float64, na_value=np.nan), -LARGEST, LARGEST)
