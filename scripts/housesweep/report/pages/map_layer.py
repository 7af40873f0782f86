"""Points for a map that the page's script draws."""

from dataclasses import dataclass
from typing import Self

import numpy as np
import pandas as pd

from housesweep.explain.comparables import KILOMETRES_PER_DEGREE
from housesweep.report.pages.packed import packed

MOST_POINTS = 25_000
MOST_LABELS = 400
LONGEST_NAME = 60
# Positions are whole numbers, so many to the side of the map.
STEPS = 100_000
# A few misplaced houses must not squeeze the others into a corner.
BULK = (0.005, 0.995)


@dataclass(frozen=True)
class MapLayer:
    data: str
    # The colours run this far each way from the middle, in percent.
    reach: int
    is_pooled: bool

    @classmethod
    def of(cls, points: pd.DataFrame, in_degrees: bool, noun: str) -> Self | None:
        """`points` has `east`, `north`, a `share`, and its `id`, `address` and `area`."""
        points = points.dropna(subset=["east", "north", "share"])
        if points.empty:
            return None
        east, north = points["east"].to_numpy(), points["north"].to_numpy()
        if in_degrees:
            east = ((east - east[0] + 180) % 360 - 180) * np.cos(np.radians(np.median(north)))
            east, north = (1000 * KILOMETRES_PER_DEGREE * along for along in (east, north))
        (west, far_east), (south, far_north) = (np.quantile(along, BULK) for along in (east, north))
        step = (max(far_east - west, far_north - south) or 1) / STEPS
        table = pd.DataFrame(
            {
                "x": (east - (west + far_east) / 2) / step,
                "y": (north - (south + far_north) / 2) / step,
                "value": 100 * points["share"].to_numpy(),
            }
        )
        areas = table.groupby(points["area"].replace("", None).to_numpy())
        labels = areas[["x", "y"]].median().round().loc[areas.size().nlargest(MOST_LABELS).index]
        is_pooled = len(table) > MOST_POINTS
        if is_pooled:
            table = _pooled(table)
        else:
            names = (points["id"].fillna("") + " " + points["address"]).str.strip()
            table = table.assign(count=1, name=names.str.slice(0, LONGEST_NAME).array)
        reach = 5 * max(1, int(np.ceil(table["value"].abs().quantile(0.8) / 5)))
        data = packed(
            table.round({"value": 1}).astype({"x": "int64", "y": "int64"}),
            step=step,
            metres=in_degrees,
            size=[max((far_east - west) / step, 1), max((far_north - south) / step, 1)],
            labels=[[str(name)[:LONGEST_NAME], x, y] for name, x, y in labels.itertuples()],
            reach=reach,
            noun=noun,
        )
        return cls(data, reach, is_pooled)


def _pooled(table: pd.DataFrame) -> pd.DataFrame:
    """The median of each square of the finest grid that has few enough squares in use."""
    side = STEPS / 1000
    while (
        squares := table.groupby([table["x"] // side, table["y"] // side])
    ).ngroups > MOST_POINTS:
        side *= 1.4
    return squares.median().assign(count=squares.size()).reset_index(drop=True)
