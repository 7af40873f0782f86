"""What the comparison found: findings.json, from which the leaderboard and the report are made."""

import json
from pathlib import Path
from typing import Any, Self

import pandas as pd
from pydantic import BaseModel, ConfigDict, computed_field

from housesweep.stats.bootstrap import Estimate
from housesweep.stats.metrics import RANKINGS, Ranking


class InStudy(BaseModel):
    """A row's error as its study sees it: by the study's metric, over all of its repeats."""

    model_config = ConfigDict(ser_json_inf_nan="constants")

    error: float
    low: float
    high: float
    by_fold: list[float]
    # Every score and time, for the folds of all the repeats.
    measures: dict[str, list[float]] = {}


class Row(BaseModel):
    """A cell of a study, with its scores."""

    model_config = ConfigDict(ser_json_inf_nan="constants")

    study: str
    recipe: str
    model: str
    params: dict[str, Any]
    axes: dict[str, Any]
    fit: str
    column: str
    to_save: bool = False
    metric: str = "mae"
    train_share: float = 1.0
    further_fits: list[str] = []
    trial: int | None = None
    # Held-out metrics pool all folds; training scores and seconds are the mean of a fold.
    scores: dict[str, float]
    by_fold: dict[str, list[float]]
    # Of the MAE, and of each metric that ranks anything.
    intervals: dict[str, tuple[float, float]]
    in_study: InStudy
    tied_with_best: bool
    tied_in_study: bool

    @property
    def mae(self) -> float:
        return self.scores["mae"]

    @computed_field  # type: ignore[prop-decorator]
    @property
    def mae_low(self) -> float:
        return self.intervals["mae"][0]

    @computed_field  # type: ignore[prop-decorator]
    @property
    def mae_high(self) -> float:
        return self.intervals["mae"][1]

    @property
    def error(self) -> float:
        return self.in_study.error

    def names(self) -> dict[str, str]:
        params = json.dumps(self.params, sort_keys=True, ensure_ascii=False)
        return {"study": self.study, "recipe": self.recipe, "model": self.model, "params": params}


class AxisEffect(BaseModel):
    """The gap in error between an axis's best and worst value, averaged over the other axes."""

    study: str
    axis: str
    best: Any
    worst: Any
    gap: float
    mattered: bool
    # Whether it left every price as it was, as a parameter that is ignored does.
    inert: bool = False


class Pruned(BaseModel):
    axes: dict[str, Any]
    # What it would have scored, had it kept its gap to the trial that it raced.
    error: float


class Findings(BaseModel):
    model_config = ConfigDict(ser_json_inf_nan="constants")

    # In the order of the config.
    rows: list[Row]
    axis_effects: list[AxisEffect]
    # Corrected for having picked the winner on the same houses.
    winner_mae: Estimate
    winner_score: Estimate
    metric: str
    # For each adaptive search, the trials that were cut short and so are not rows.
    pruned: dict[str, list[Pruned]] = {}
    houses: int
    blocks: int
    comparisons: int

    @classmethod
    def read(cls, path: Path) -> Self:
        return cls.model_validate_json(path.read_bytes())

    @property
    def ranking(self) -> Ranking:
        return RANKINGS[self.metric]

    @property
    def ranked(self) -> list[Row]:
        return sorted(self.rows, key=lambda row: (row.scores[self.metric], *row.names().values()))

    @property
    def winner(self) -> Row:
        return self.ranked[0]

    @property
    def chosen(self) -> Row:
        """The row whose prices will be used: the saved model, or else the winner."""
        marked = [row for row in self.ranked if row.to_save]
        if len({row.study for row in marked}) == 1:
            return min(marked, key=lambda row: row.error)
        return marked[0] if marked else self.winner

    @property
    def leaders(self) -> list[Row]:
        """Each model's best row, best first."""
        best: dict[str, Row] = {}
        for row in self.ranked:
            best.setdefault(row.model, row)
        return list(best.values())

    def leaderboard(self) -> pd.DataFrame:
        return pd.DataFrame(
            row.names()
            | {"mae": row.mae, "mae_low": row.mae_low, "mae_high": row.mae_high}
            | row.scores
            | row.model_dump(include={"tied_with_best", "tied_in_study"})
            | {"fit": row.fit, "fit_column": row.column, "train_share": row.train_share}
            | {
                f"{metric}_{side}": end
                for metric, ends in row.intervals.items()
                for side, end in zip(("low", "high"), ends, strict=True)
            }
            for row in self.ranked
        ).astype({"clipped": int})

    def fold_scores(self) -> pd.DataFrame:
        return pd.DataFrame(
            row.names()
            | {"fold": fold + 1}
            | {k: v[fold] for k, v in row.by_fold.items()}
            | {"train_share": row.train_share}
            for row in self.ranked
            for fold in range(len(row.by_fold["mae"]))
        )
