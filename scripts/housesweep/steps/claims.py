"""Give a verdict on each published claim."""

from dataclasses import asdict
from functools import cache
from pathlib import Path

import numpy as np
import pandas as pd

from housesweep.arrays import Floats
from housesweep.config.claims import ClaimsFile
from housesweep.config.names import slug
from housesweep.files import write_csv
from housesweep.learning.fit_file import FitFile
from housesweep.learning.variants import Variant
from housesweep.stats.claims import Judge
from housesweep.stats.findings import Findings, Row
from housesweep.stats.metrics import mae, rmsle
from housesweep.steps.job import Job, read_json

CLAIM_COLUMNS = """
    paper claim published measured low high verdict assumption measure
    margin_low margin_high margin_verdict
"""
PROTOCOL_COLUMNS = "model houses rmsle mae kept_houses kept_rmsle kept_mae"


def run(job: Job) -> None:
    declared, prices = ClaimsFile.read(job.input.claims), job.prices.to_numpy()
    if declared.data_sha256 not in read_json(job.input.checksums).values():
        declared = declared.model_copy(update={"claims": [], "outlier_protocol": []})
    fits = {file.stem: file for file in job.input.fits}

    @cache
    def by_house(fit: str, column: str) -> Floats:
        priced = pd.read_parquet(fits[fit], columns=["sale", column])
        return (
            priced.sort_values("sale", kind="stable")[column].to_numpy().reshape(len(prices), -1).T
        )

    def estimates(row: Row) -> Floats:
        return np.vstack([by_house(fit, row.column) for fit in (row.fit, *row.further_fits)])

    # A claim is about models that learned from all the training sales.
    rows = [row for row in Findings.read(job.input.findings).rows if row.train_share == 1]
    judge = Judge(rows, estimates, prices, declared.holdout_share, job.params.seed)
    verdicts = [claim.model_dump() | asdict(judge.judge(claim)) for claim in declared.claims]
    write_csv(pd.DataFrame(verdicts, columns=CLAIM_COLUMNS.split()), job.output.claims)

    protocol = [
        _with_and_without_outliers(
            one.row, FitFile.read(fits[one.row.fit]), job.held_out(), job.input.variants
        )
        for one in judge.select(declared.outlier_protocol)
    ]
    write_csv(pd.DataFrame(protocol, columns=PROTOCOL_COLUMNS.split()), job.output.protocol)


def _with_and_without_outliers(
    row: Row, fit: FitFile, held_out: pd.DataFrame, variants: list[Path]
) -> list[object]:
    own = [file for file in variants if file.parent.name == slug(row.recipe)]
    kept = np.concatenate([Variant.read(file).held_out_inliers for file in own])
    prices, estimates = held_out["price"].to_numpy(), fit.prices[row.column].to_numpy()
    line: list[object] = [row.model]
    for scored in (np.ones_like(kept), kept):
        scores = (float(metric(prices[scored], estimates[scored])) for metric in (rmsle, mae))
        line += [held_out["sale"][scored].nunique(), *scores]
    return line
