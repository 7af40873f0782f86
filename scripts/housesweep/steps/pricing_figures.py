"""Draw what the saved model learned: the market, and what drives prices."""

from collections.abc import Iterator
from typing import Any

import pandas as pd

from housesweep.explain.importance import Curve, Importance
from housesweep.report.figures.drivers import driver_charts
from housesweep.report.figures.market import market_chart
from housesweep.report.figures.style import Chart
from housesweep.report.pages.cells import label
from housesweep.steps.gallery import save_gallery
from housesweep.steps.job import Job, read_json


def run(job: Job) -> None:
    save_gallery(_charts(job), job)


def _charts(job: Job) -> Iterator[Chart]:
    market = pd.read_csv(job.input.market, parse_dates=["date"])
    if len(market):
        yield market_chart(market)
    drivers = read_json(job.input.drivers)

    def labelled(found: dict[str, Any]) -> dict[str, Any]:
        return found | {"name": label(found["name"], job.schema)}

    yield from driver_charts(
        [Importance(**labelled(found)) for found in drivers["importances"]],
        [Curve(**labelled(curve)) for curve in drivers["curves"]],
        label(job.schema.target, job.schema),
    )
