"""What a study varies, and so which kind of figure fits it."""

import json
import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Literal

import numpy as np

from housesweep.arrays import Floats
from housesweep.config.studies import describe
from housesweep.report.words import number
from housesweep.stats.findings import Findings, Pruned, Row
from housesweep.stats.metrics import RANKINGS, Ranking

FigureKind = Literal["bars", "curve", "heat_map", "ablation", "scatter"]

MAX_BARS = 24
MAX_CURVES = 6
# Axes whose values say what they are without the axis's name.
SELF_NAMING = ("model", "recipe", "ablation")


@dataclass(frozen=True)
class StudyShape:
    rows: list[Row]
    # Those that moved the error most come first.
    axes: list[str]
    pruned: Sequence[Pruned] = ()

    @classmethod
    def of(cls, findings: Findings, study: str) -> "StudyShape":
        rows = [row for row in findings.rows if row.study == study]
        gaps = {e.axis: e.gap for e in findings.axis_effects if e.study == study}
        pruned = findings.pruned.get(study, [])
        axes = dict.fromkeys([*rows[0].axes, *(axis for trial in pruned for axis in trial.axes)])
        return cls(rows, sorted(axes, key=lambda axis: -gaps.get(axis, 0)), pruned)

    @cached_property
    def levels(self) -> dict[str, list[Any]]:
        """Numbers in rising order, then other values in the order of the config."""
        settings = [*(row.params | row.axes for row in self.rows), *(t.axes for t in self.pruned)]
        found = {
            axis: {value_text(s[axis]): s[axis] for s in settings if axis in s}.values()
            for axis in self.axes
        }
        return {
            axis: sorted(values, key=lambda value: value if is_number(value) else math.inf)
            for axis, values in found.items()
        }

    @cached_property
    def scales(self) -> list[str]:
        """The axes that a line can run along, the longest first."""
        numeric = [
            axis
            for axis, levels in self.levels.items()
            if sum(map(is_number, levels)) >= max(len(levels) - 1, 2) and len(levels) >= 3
        ]
        return sorted(numeric, key=lambda axis: (axis != "train_share", -len(self.levels[axis])))

    @property
    def is_grid(self) -> bool:
        """False for a random search, which visits few of its values' combinations."""
        return self.rows[0].trial is None and len(self.rows) >= math.prod(
            map(len, self.levels.values())
        )

    @property
    def kind(self) -> FigureKind:
        if "ablation" in self.axes:
            return "ablation"
        if self.is_grid and self.scales:
            curves = len(self.rows) / len(self.levels[self.scales[0]])
            is_line = len(self.scales) == 1 or self.scales[0] == "train_share"
            return "curve" if is_line and curves <= MAX_CURVES else "heat_map"
        if self.axes and self.rows[0].trial is not None:
            return "scatter"
        if len(self.rows) <= MAX_BARS or len(self.axes) < 2:
            return "bars"
        return "heat_map" if self.is_grid else "scatter"

    @property
    def best(self) -> Row:
        return min(self.rows, key=lambda row: row.error)

    @property
    def ranking(self) -> Ranking:
        return RANKINGS[self.rows[0].metric]

    @property
    def has_folds(self) -> bool:
        return len(self.rows[0].in_study.by_fold) > 1

    @property
    def common(self) -> str:
        """What every cell shares."""
        first, parts = self.rows[0], []
        if all(row.model == first.model for row in self.rows):
            shared = {
                name: value
                for name, value in first.params.items()
                if all(name in row.params and row.params[name] == value for row in self.rows)
            }
            parts.append(describe(first.model, shared))
        if all(row.recipe == first.recipe for row in self.rows):
            parts.append(f"recipe {first.recipe}")
        return ", ".join(parts)

    def groups(self, along: str) -> dict[str, list[Row]]:
        """The cells that differ only along one axis, by the name of what they share."""
        groups: dict[str, list[Row]] = {}
        for row in self.rows:
            groups.setdefault(cell_name(row, without=along), []).append(row)
        return groups


def is_number(value: Any) -> bool:
    return type(value) in (int, float) and math.isfinite(value)


def value_text(value: Any) -> str:
    """1 and 1.0 stay apart: to scikit-learn they are one feature and every feature."""
    if type(value) is int:
        return number(value)
    return json.dumps(value, ensure_ascii=False) if isinstance(value, list | dict) else str(value)


def cell_name(row: Row, without: str = "") -> str:
    parts = [
        value_text(value) if axis in SELF_NAMING else f"{axis}={value_text(value)}"
        for axis, value in row.axes.items()
        if axis != without
    ]
    return ", ".join(parts) or row.model


def spread(row: Row) -> Floats:
    """The error in each fold. A single split has only the ends of its interval to show."""
    folds = row.in_study.by_fold
    return np.array(folds if len(folds) > 1 else [row.in_study.low, row.in_study.high])
