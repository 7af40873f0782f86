"""The rows still in use, and the reason and evidence for each that is not."""

from collections.abc import Callable
from dataclasses import dataclass
from enum import StrEnum

import numpy as np
import pandas as pd

from housesweep.arrays import Mask
from housesweep.tables.records import Origins

EXAMPLES = 3

Describe = Callable[[int], str]


class Reason(StrEnum):
    BROKEN = "wrong number of cells"
    DROPPED = "dropped in review"
    NOT_KEPT = "outside the keep filter"
    NO_PRICE = "no price"
    UNREADABLE_PRICE = "unreadable price"
    ZERO_PRICE = "zero or negative price"
    TOTAL = "totals row"
    NO_PARCEL = "no parcel in the roll"
    NO_DATE = "no date"
    TOO_LATE = "after the valuation date"
    PLACEHOLDER_DATE = "placeholder date"
    STRAY_DATE = "implausible date"
    DUPLICATE = "duplicate"
    EXTRA_ROW = "extra row of a sale"
    TOKEN_PRICE = "token price"
    PLACEHOLDER_PRICE = "placeholder price"
    BULK = "deed of several parcels"
    LOT = "lot sold before its house was built"
    EXTRA_ZEROS = "price with extra zeros"
    ABSURD_PRICE = "implausible price"


@dataclass(frozen=True)
class Example:
    """A row set aside, as a page may show it: `evidence` quotes none of its cells."""

    reason: str
    file: str
    row: int
    evidence: str


class Screen:
    """A row is set aside once, for the first reason that applies, unless the analyst kept it."""

    def __init__(self, in_use: Mask, origins: Origins) -> None:
        self.in_use = in_use.copy()
        self.origins = origins
        self.kept: Mask = np.zeros(len(in_use), dtype=bool)
        self.reasons = np.full(len(in_use), None, dtype=object)
        self.examples: list[Example] = []
        self._details = np.full(len(in_use), "", dtype=object)

    def set_aside(
        self,
        rows: Mask,
        reason: Reason,
        cells: Describe | None = None,
        evidence: Describe | None = None,
        even_if_kept: bool = False,
    ) -> None:
        """A row's detail is what its `cells` say, then the `evidence` against it."""
        chosen = np.flatnonzero(rows & self.in_use & (even_if_kept | ~self.kept)).tolist()
        parts = [describe for describe in (cells, evidence) if describe]
        self._details[chosen] = [": ".join(part(row) for part in parts) for row in chosen]
        self.reasons[chosen] = reason.value
        self.in_use[chosen] = False
        room = EXAMPLES - sum(example.reason == reason for example in self.examples)
        for row in chosen[:: max(len(chosen) // EXAMPLES, 1)][:room]:
            file, number = (
                self.origins.short_files[self.origins.file[row]],
                int(self.origins.row[row]),
            )
            self.examples.append(Example(reason, file, number, evidence(row) if evidence else ""))

    def listing(self) -> pd.DataFrame:
        """Indexed by position in the table."""
        rows = np.flatnonzero(pd.notna(self.reasons))
        listing = pd.DataFrame(
            {
                "row": self.origins.row[rows],
                "reason": self.reasons[rows],
                "detail": self._details[rows],
                "file": self.origins.names(rows),
            },
            index=rows,
        )
        return listing.astype({"row": "int64", "reason": "str", "detail": "str", "file": "str"})
