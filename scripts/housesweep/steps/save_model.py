"""Calibrate the ranges, and save the model with what the report says about it."""

import numpy as np
import pandas as pd

from housesweep.config.studies import describe
from housesweep.files import atomic, write_csv
from housesweep.learning.fit_file import FitFile
from housesweep.pricing.assembly import Assembly
from housesweep.pricing.features.market import Market
from housesweep.pricing.portfolio import Trained, assemble_blend
from housesweep.pricing.prior import RollTerms
from housesweep.pricing.study_model import assemble_study_model
from housesweep.stats.findings import Findings
from housesweep.steps.blend import member_fits
from housesweep.steps.finishing import finish
from housesweep.steps.job import Job
from housesweep.steps.leaders import read_estimates


def run(job: Job) -> None:
    sales = job.sales()
    made = _blend(job) if hasattr(job.input, "blend") else _study_row(job, sales)
    roll = RollTerms(**job.params.roll) if job.params.roll else None
    calibrated = made.calibrate(sales, job.schema, job.folds, own_sales=roll is None)
    calibrated = finish(calibrated, job.params.equity, roll)
    with atomic(job.output.held_out) as partial:
        calibrated.held_out.to_parquet(partial, index=False)
    write_csv(_index(made.final.market, made.final.encoder.date), job.output.market)
    calibrated.last_fold.save(job.output.last_fold)
    calibrated.final.save(job.output.model)


def _blend(job: Job) -> Assembly:
    blend, fits = FitFile.read(job.input.blend), member_fits(job)
    last_fold, final = (
        [Trained.from_file(file).member for file in files]
        for files in (job.input.last_fold, job.input.trained)
    )
    prepared = job.input.variants, job.input.recipes
    return assemble_blend(blend, fits, last_fold, final, *prepared, job.folds, job.prices)


def _study_row(job: Job, sales: pd.DataFrame) -> Assembly:
    row = Findings.read(job.input.findings).chosen
    return assemble_study_model(
        f"{describe(row.model, row.params)} on recipe {row.recipe}",
        FitFile.read(job.input.leaders).spec,
        row.column,
        read_estimates(job.input.leaders, row),
        sales,
        job.schema,
        list(job.folds),
    )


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
