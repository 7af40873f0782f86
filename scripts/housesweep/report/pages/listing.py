"""The searchable table of priced houses."""

import shlex
from dataclasses import dataclass
from typing import Self

import numpy as np
import pandas as pd

from housesweep.arrays import evenly
from housesweep.pricing.flags import FLAG_TEXTS, LARGE_CHANGE
from housesweep.report.pages.packed import packed

MOST_BYTES = 4_000_000
TRIAL_ROWS = 20_000
TEXTS = ("id", "address", "district", "flags")
NUMBERS = ("row", "value", "low", "high", "prior", "change")


@dataclass(frozen=True)
class Listing:
    count: int
    priced: int
    median: float
    flagged: int
    # Each kind of flag, with how many houses have it and what it means.
    flags: list[tuple[str, int, str]]
    listed: int
    columns: list[str]
    # What to type for a house's evidence, up to the choice of house.
    command: str
    data: str

    @classmethod
    def of(cls, houses: pd.DataFrame, source: str, share: float = 1) -> Self:
        """`houses` are as `located_prices` gives them, and may take a `share` of the room."""
        table, decimals = houses[[*TEXTS, *NUMBERS]], houses.attrs["decimals"]
        table = table.loc[:, (table.notna() & table.ne("")).any() | (table.columns == "value")]
        if "id" in table and table["id"].notna().all() and table["id"].is_unique:
            table = table.drop(columns="row", errors="ignore")
        whole = [name for name in ("value", "low", "high", "prior") if name in table]
        if decimals == 0 and not (table[whole].abs() > 1e15).any(axis=None):
            table[whole] = table[whole].round().astype("Int64")
        trial = table.iloc[evenly(len(table), TRIAL_ROWS)]
        most_bytes = share * MOST_BYTES
        room = int(most_bytes * len(trial) / len(packed(trial)))
        while len(data := packed(_most_notable(table, room), decimals=decimals)) > most_bytes:
            room = int(0.9 * min(room, len(table)))
        cells = houses["flags"].value_counts().drop("", errors="ignore")
        kinds = {
            kind: int(cells[cells.index.str.contains(f"(?:^|; ){kind}(?:[:;]|$)")].sum())
            for kind in FLAG_TEXTS
        }
        return cls(
            count=len(houses),
            priced=int(houses["value"].count()),
            median=houses["value"].dropna().median(),
            flagged=int(cells.sum()),
            flags=[(kind, count, FLAG_TEXTS[kind]) for kind, count in kinds.items() if count],
            listed=min(room, len(table)),
            columns=list(table.columns),
            command=f"housesweep explain results/model.zip {shlex.quote(source)}",
            data=data,
        )


def _most_notable(table: pd.DataFrame, count: int) -> pd.DataFrame:
    """The flagged houses and then the largest changes, in the order of the file."""
    if count >= len(table):
        return table
    flags = table.get("flags", pd.Series("", table.index))
    is_odd = (flags != "") & ~flags.str.startswith(LARGE_CHANGE)
    notability = is_odd + (table["change"].abs().fillna(0) if "change" in table else 0.0)
    return table.iloc[np.sort(np.argsort(-notability.to_numpy(), kind="stable")[:count])]
