"""The held-out prices of the chosen row and of each model's best, in one file."""

from pathlib import Path

import pandas as pd

from housesweep.arrays import Floats
from housesweep.learning.fit_file import FitFile
from housesweep.stats.findings import Findings, Row


def write_leaders(findings: Findings, fits: dict[str, Path], path: Path) -> None:
    """Its specification is that of the chosen row's fit."""
    chosen = FitFile.read(fits[findings.chosen.fit])
    prices = {
        _column(row): FitFile.read(fits[row.fit]).prices[row.column]
        for row in [findings.chosen, *findings.leaders]
    }
    FitFile(chosen.spec, chosen.prices[["fold", "sale"]].assign(**prices), {}).write(path)


def read_estimates(leaders: Path, row: Row) -> Floats:
    """In the order of `Job.held_out`."""
    return pd.read_parquet(leaders, columns=[_column(row)])[_column(row)].to_numpy()


def _column(row: Row) -> str:
    return f"{row.fit}:{row.column}"
