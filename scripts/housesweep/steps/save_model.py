"""Calibrate the ranges, and save the model with what the report says about it."""

from pathlib import Path

import numpy as np
import pandas as pd

from housesweep.files import atomic, write_csv
from housesweep.plan import paths
from housesweep.plan.tasks import Task
from housesweep.pricing.assembly import assemble_blend
from housesweep.pricing.features.market import Market
from housesweep.pricing.intervals import Ranges, cross_fitted_half_widths
from housesweep.pricing.saved import Saved
from housesweep.pricing.study_model import assemble_study_model
from housesweep.stats.findings import Findings
from housesweep.steps.stored import read_folds, read_held_out, read_sales, read_schema


def run(task: Task, threads: int) -> None:
    schema, folds, held_out = read_schema(), list(read_folds()), read_held_out()
    sales = read_sales()
    if "blend" not in task.spec:
        made = assemble_study_model(Findings.read(paths.FINDINGS).chosen, sales, schema, folds)
    else:
        made = assemble_blend(Path(task.spec["blend"]), task.spec["variants"], sales, schema, folds)

    ranges = Ranges.learn(made.held_out, held_out)
    estimates = np.exp(made.held_out.logs)
    factors = np.exp(cross_fitted_half_widths(made.held_out, held_out, task.spec["by_time"]))
    table = held_out.assign(estimate=estimates, low=estimates / factors, high=estimates * factors)
    with atomic(paths.HELD_OUT) as partial:
        table.to_parquet(partial, index=False)
    write_csv(_index(made.final.market, made.final.reader.date), paths.MARKET)
    training = sales.iloc[folds[-1].train]
    Saved.of(made.last_fold, ranges, training, schema, made.name).save(paths.LAST_FOLD_MODEL)
    Saved.of(made.final, ranges, sales, schema, made.name).save(paths.MODEL)


def _index(market: Market, date: str | None) -> pd.DataFrame:
    """100 at the last sale, and then a year of forecast; no rows if the sales have no dates."""
    rows = np.arange(market.known + 12 if date else 0)
    return pd.DataFrame(
        {
            "date": np.floor(market.days[rows]).astype("datetime64[D]"),
            "index": (100 * np.exp(market.levels[rows])).round(2),
            "forecast": rows >= market.known,
        }
    )
