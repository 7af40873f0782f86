"""Score the chosen model under each kind of validation that the table allows."""

import json
import tempfile
from pathlib import Path

import numpy as np
import pandas as pd

from housesweep.arrays import Floats
from housesweep.config.schema import Recipe, Validation
from housesweep.errors import UserError
from housesweep.files import write_text
from housesweep.learning.fit_file import FitFile, FoldFit
from housesweep.learning.fitting import FitSpec, fit_fold
from housesweep.learning.folds import Folds
from housesweep.learning.splitting import make_folds
from housesweep.learning.variants import make_variant
from housesweep.plan import paths
from housesweep.plan.pricing import MEMBERS, PRICING
from housesweep.plan.tasks import Task
from housesweep.pricing.blend import blend_fits
from housesweep.pricing.training import score_member
from housesweep.pricing.variant import prepare_split
from housesweep.stats.bootstrap import Bootstrap, error_totals, pooled_blocks
from housesweep.stats.findings import Findings, Row
from housesweep.stats.metrics import METRICS
from housesweep.steps.stored import read_estimates, read_sales, read_schema
from housesweep.tables.schema import Schema


def run(task: Task, threads: int) -> None:
    row, seed = Findings.read(paths.FINDINGS).chosen, task.spec["seed"]
    sales, schema = read_sales(), read_schema()
    results = []
    for validation in (Validation(**settings) for settings in task.spec["validations"]):
        result: dict[str, object] = {"method": validation.method}
        try:
            folds = make_folds(sales, schema, validation, seed)
            held_out = folds.priced(sales[schema.target])
            if validation.method == task.spec["scored_already"]:
                estimates = read_estimates(row.fit, row.column)
            elif row.recipe == PRICING:
                estimates = _blend(sales, schema, folds, validation.method == "time", seed)
            else:
                estimates = _study_row(row, sales, schema, folds, threads)
            results.append(result | _scores(held_out, estimates, seed))
        except UserError as error:
            # Too few dates or areas for one method is a finding, not a reason to lose the report.
            results.append(result | {"unavailable": str(error)})
    write_text(json.dumps(row.names() | {"results": results}, indent=1), Path(task.outputs[0]))


def _study_row(row: Row, sales: pd.DataFrame, schema: Schema, folds: Folds, threads: int) -> Floats:
    stored = FitFile.read(paths.fit_file(row.fit)).spec
    spec, recipe = FitSpec.of_column(stored, row.column), Recipe(**stored["recipe"])
    variants = (make_variant(sales, schema, fold, recipe, spec.seed) for fold in folds)
    return np.concatenate([fit_fold(spec, v, threads).prices[row.column] for v in variants])


def _blend(sales: pd.DataFrame, schema: Schema, folds: Folds, by_time: bool, seed: int) -> Floats:
    scored: dict[str, list[FoldFit]] = {member: [] for member in MEMBERS}
    with tempfile.TemporaryDirectory() as scratch:
        variant = Path(scratch) / "variant.parquet"
        for fold in folds:
            prepare_split(sales, schema, fold, seed, variant)
            for member in MEMBERS:
                scored[member].append(score_member(member, variant, seed)[1])
    fits = {member: FitFile.of_folds({}, fitted) for member, fitted in scored.items()}
    blend = blend_fits({"by_time": by_time}, fits, folds.priced(sales[schema.target]), len(sales))
    return blend.prices["price"].to_numpy()


def _scores(held_out: pd.DataFrame, estimates: Floats, seed: int) -> dict[str, float]:
    prices, blocks = held_out["price"].to_numpy(), pooled_blocks(held_out["block"].to_numpy(), seed)
    (low,), (high,) = Bootstrap(blocks, seed).intervals(
        error_totals(blocks, prices, estimates)[None]
    )
    scores = {name: float(metric(prices, estimates)) for name, metric in METRICS.items()}
    return scores | {"mae_low": low, "mae_high": high, "houses": held_out["sale"].nunique()}
