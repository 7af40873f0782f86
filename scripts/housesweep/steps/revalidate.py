"""Score the best model of the studies under another kind of validation."""

import json
from pathlib import Path

import numpy as np

from housesweep.errors import UserError
from housesweep.files import write_text
from housesweep.learning.fit_file import FitFile
from housesweep.learning.fitting import FitSpec, fit_fold
from housesweep.learning.folds import make_folds
from housesweep.learning.variants import make_variant
from housesweep.plan import paths
from housesweep.plan.config import Recipe, Validation
from housesweep.plan.tasks import Task
from housesweep.stats.bootstrap import Bootstrap, error_totals, pooled_blocks
from housesweep.stats.findings import Findings, Row
from housesweep.stats.metrics import METRICS
from housesweep.steps.stored import read_sales, read_schema


def run(task: Task, threads: int) -> None:
    ranked = Findings.read(paths.FINDINGS).ranked
    row = next(row for row in ranked if row.study in task.spec["studies"])
    results = []
    for validation in (Validation(**settings) for settings in task.spec["validations"]):
        result: dict[str, object] = {"method": validation.method}
        try:
            results.append(result | _scores(row, validation, threads))
        except UserError as error:
            # Too few dates or areas for one method is a finding, not a reason to lose the report.
            results.append(result | {"unavailable": str(error)})
    write_text(json.dumps(row.names() | {"results": results}, indent=1), Path(task.outputs[0]))


def _scores(row: Row, validation: Validation, threads: int) -> dict[str, float]:
    stored = FitFile.read(paths.fit_file(row.fit)).spec
    spec, recipe = FitSpec.of_column(stored, row.column), Recipe(**stored["recipe"])
    sales, schema = read_sales(), read_schema()
    folds = make_folds(sales, schema, validation, spec.seed)
    variants = (make_variant(sales, schema, fold, recipe, spec.seed) for fold in folds)
    estimates = np.concatenate([fit_fold(spec, v, threads).prices[row.column] for v in variants])
    prices = sales[schema.target].to_numpy()[folds.held_out["sale"]]

    blocks = pooled_blocks(folds.held_out["block"].to_numpy(), spec.seed)
    totals = error_totals(blocks, prices, estimates)[None]
    (low,), (high,) = Bootstrap(blocks, spec.seed).intervals(totals)
    scores = {name: float(metric(prices, estimates)) for name, metric in METRICS.items()}
    return scores | {"mae_low": low, "mae_high": high, "houses": len(prices)}
