"""Draw the models side by side, and the errors of the chosen one."""

from collections.abc import Iterator
from pathlib import Path

from housesweep.plan import paths
from housesweep.plan.tasks import Task
from housesweep.report.figures.models import model_charts
from housesweep.report.figures.ratios import error_map, ratio_chart
from housesweep.report.figures.style import Chart
from housesweep.stats.findings import Findings
from housesweep.steps.gallery import save_gallery
from housesweep.steps.stored import read_estimates, read_held_out, read_sales, read_schema


def run(task: Task, threads: int) -> list[Path]:
    return save_gallery(_charts(), task)


def _charts() -> Iterator[Chart]:
    findings, schema = Findings.read(paths.FINDINGS), read_schema()
    # With repeats, each sale is shown once.
    held_out = read_held_out().drop_duplicates("sale")
    prices, first = held_out["price"].to_numpy(), held_out.index
    yield from model_charts(
        findings, prices, lambda row: read_estimates(row.fit, row.column)[first], schema.target
    )
    chosen = findings.chosen
    estimates = read_estimates(chosen.fit, chosen.column)[first]
    yield ratio_chart(prices, estimates, schema.target)
    if schema.coordinates:
        places = read_sales(list(schema.coordinates)).to_numpy(float)[held_out["sale"]]
        if chart := error_map(places, prices, estimates, schema):
            yield chart
