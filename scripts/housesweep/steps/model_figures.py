"""Draw the models side by side, and the errors of the chosen one."""

from collections.abc import Iterator

import pandas as pd

from housesweep.report.figures.models import model_charts
from housesweep.report.figures.ratios import error_map, ratio_chart
from housesweep.report.figures.style import Chart
from housesweep.stats.findings import Findings
from housesweep.steps.gallery import save_gallery
from housesweep.steps.job import Job
from housesweep.steps.leaders import read_estimates


def run(job: Job) -> None:
    save_gallery(_charts(job), job)


def _charts(job: Job) -> Iterator[Chart]:
    findings, schema = Findings.read(job.input.findings), job.schema
    # With repeats, each sale is shown once.
    held_out = job.held_out().drop_duplicates("sale")
    prices, first = held_out["price"].to_numpy(), held_out.index
    yield from model_charts(
        findings, prices, lambda row: read_estimates(job.input.leaders, row)[first], schema.target
    )
    errors = pd.read_parquet(job.input.errors, columns=["estimate", "east", "north"])
    estimates = errors.pop("estimate").to_numpy()
    yield ratio_chart(prices, estimates, schema.target)
    if schema.coordinates and (chart := error_map(errors.to_numpy(), prices, estimates, schema)):
        yield chart
