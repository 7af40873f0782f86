"""Score the chosen model under each kind of validation that the table allows."""

import json

import numpy as np
import pandas as pd

from housesweep.arrays import Floats
from housesweep.config.catalogue import PRICING
from housesweep.config.schema import Recipe, Validation
from housesweep.errors import UserError
from housesweep.files import write_text
from housesweep.learning.fit_file import FitFile
from housesweep.learning.fit_spec import FitSpec
from housesweep.learning.folds import Folds
from housesweep.learning.splitting import make_folds
from housesweep.learning.variants import make_variant
from housesweep.pricing.portfolio import fit_portfolio
from housesweep.stats.bootstrap import Bootstrap, pooled_blocks
from housesweep.stats.findings import Findings, Row
from housesweep.stats.metrics import METRICS, RANKINGS
from housesweep.steps.job import Job
from housesweep.steps.leaders import read_estimates


def run(job: Job) -> None:
    row, seed = Findings.read(job.input.findings).chosen, job.params.seed
    sales, schema = job.sales(), job.schema
    results = []
    for validation in (Validation(**settings) for settings in job.params.validations):
        result: dict[str, object] = {"method": validation.method}
        try:
            folds = make_folds(sales, schema, validation, seed)
            held_out = folds.priced(sales[schema.target])
            if validation.method == job.params.scored_already:
                estimates = read_estimates(job.input.leaders, row)
            elif row.recipe == PRICING:
                estimates = np.exp(fit_portfolio(sales, schema, folds, seed)[0].held_out.logs)
            else:
                estimates = _study_row(job, row, sales, folds)
            results.append(result | _scores(held_out, estimates, seed))
        except UserError as error:
            # Too few dates or areas for one method is a finding, not a reason to lose the report.
            results.append(result | {"unavailable": str(error)})
    write_text(json.dumps(row.names() | {"results": results}, indent=1), job.output.validations)


def _study_row(job: Job, row: Row, sales: pd.DataFrame, folds: Folds) -> Floats:
    stored = FitFile.read(job.input.leaders).spec
    spec, recipe = FitSpec.of_column(stored, row.column), Recipe(**stored["recipe"])
    shares = (fold.with_share(row.train_share, spec.seed) for fold in folds)
    variants = (make_variant(sales, job.schema, fold, recipe, spec.seed) for fold in shares)
    return spec.fit(variants, job.threads, stored).prices[row.column].to_numpy()


def _scores(held_out: pd.DataFrame, estimates: Floats, seed: int) -> dict[str, float]:
    prices, blocks = held_out["price"].to_numpy(), pooled_blocks(held_out["block"].to_numpy(), seed)
    totals = RANKINGS["mae"].totals(blocks, prices, estimates)
    (low,), (high,) = Bootstrap(blocks, seed).intervals(totals[None])
    scores = {name: float(metric(prices, estimates)) for name, metric in METRICS.items()}
    return scores | {"mae_low": low, "mae_high": high, "houses": held_out["sale"].nunique()}
