"""Give a verdict on each published claim."""

from dataclasses import asdict
from pathlib import Path

import numpy as np
import pandas as pd

from housesweep.arrays import Floats
from housesweep.config.claims import ClaimsFile
from housesweep.files import write_csv
from housesweep.learning.variants import Variant
from housesweep.plan import paths
from housesweep.plan.tasks import Task
from housesweep.stats.claims import Judge
from housesweep.stats.findings import Findings, Row
from housesweep.stats.metrics import mae, rmsle
from housesweep.steps.stored import read_estimates, read_held_out

CLAIM_COLUMNS = "paper claim published measured low high verdict assumption measure"
PROTOCOL_COLUMNS = "model houses rmsle mae kept_houses kept_rmsle kept_mae"


def run(task: Task, threads: int) -> None:
    declared, held_out = ClaimsFile(**task.spec["claims"]), read_held_out()
    rows = Findings.read(paths.FINDINGS).rows
    judge = Judge(rows, _estimates, held_out, declared.holdout_share, task.spec["seed"])
    verdicts = [claim.model_dump() | asdict(judge.judge(claim)) for claim in declared.claims]
    write_csv(pd.DataFrame(verdicts, columns=CLAIM_COLUMNS.split()), paths.CLAIMS)

    protocol = [
        _with_and_without_outliers(measured.row, held_out, task.spec["variants"])
        for measured in judge.select(declared.outlier_protocol)
    ]
    write_csv(pd.DataFrame(protocol, columns=PROTOCOL_COLUMNS.split()), paths.OUTLIER_PROTOCOL)


def _estimates(row: Row) -> Floats:
    return read_estimates(row.fit, row.column)


def _with_and_without_outliers(
    row: Row, held_out: pd.DataFrame, variants: dict[str, list[str]]
) -> list[object]:
    kept = np.concatenate(
        [Variant.read(Path(file)).held_out_inliers for file in variants[row.recipe]]
    )
    prices, estimates = held_out["price"].to_numpy(), _estimates(row)
    line: list[object] = [row.model]
    for scored in (np.ones_like(kept), kept):
        scores = (float(metric(prices[scored], estimates[scored])) for metric in (rmsle, mae))
        line += [held_out["sale"][scored].nunique(), *scores]
    return line
