"""Held-out errors by neighbourhood, and on the map."""

from dataclasses import dataclass
from typing import Self

import numpy as np
import pandas as pd
from scipy.special import bdtr

from housesweep.report.pages.coverage import Coverage
from housesweep.report.pages.map_layer import MapLayer
from housesweep.stats.ratio_study import groups_of

# For each way, and low because many areas are looked at.
CHANCE = 0.005
NOTABLE_BIAS = 0.02
FEWEST_TO_NAME = 20


@dataclass(frozen=True)
class Area:
    name: str
    sales: int
    median_error: float
    mean_error: float
    bias: float
    is_biased: bool
    coverage: Coverage | None

    @classmethod
    def of(cls, name: str, sales: pd.DataFrame, usual_bias: float = 0) -> Self:
        errors = (sales["estimate"] / sales["price"] - 1).to_numpy()
        fewer = min((errors > usual_bias).sum(), (errors < usual_bias).sum())
        bias = float(np.median(errors))
        return cls(
            name=name,
            sales=len(sales),
            median_error=float(np.median(np.abs(errors))),
            mean_error=float((sales["estimate"] - sales["price"]).abs().mean()),
            bias=bias,
            is_biased=abs(bias - usual_bias) > NOTABLE_BIAS
            and bool(bdtr(fewer, len(errors), 0.5) < CHANCE),
            coverage=Coverage.of(name, sales) if "low" in sales else None,
        )


@dataclass(frozen=True)
class Areas:
    overall: Area
    by: str | None
    groups: list[Area]
    map: MapLayer | None

    @classmethod
    def of(cls, sales: pd.DataFrame, by: str | None, in_degrees: bool, most: int) -> Self:
        """`sales` has the `price`, `estimate` and `district`, and what a map layer needs."""
        overall = Area.of("All", sales)
        groups = groups_of(sales["district"].replace("", None)) if by else {}
        largest = sorted(groups, key=lambda name: -len(groups[name]))[:most]
        points = sales.assign(share=sales["estimate"] / sales["price"] - 1)
        # That of the middle sale's area, so that one large and biased area cannot move it.
        usual = points.groupby("district")["share"].transform("median").median()
        areas = [Area.of(name, sales.iloc[groups[name]], usual) for name in largest]
        return cls(overall, by, areas, MapLayer.of(points, in_degrees, "sale"))

    @property
    def extremes(self) -> list[Area]:
        """The best and the worst of those with enough sales."""
        large = [area for area in self.groups if area.sales >= FEWEST_TO_NAME]
        large.sort(key=lambda area: area.median_error)
        return [large[0], large[-1]] if len(large) > 1 else []
