"""Draw what the saved model learned: the market, and what drives prices."""

import json
from collections.abc import Iterator
from pathlib import Path

import pandas as pd

from housesweep.explain.importance import Curve, Importance
from housesweep.plan import paths
from housesweep.plan.tasks import Task
from housesweep.report.figures.drivers import driver_charts
from housesweep.report.figures.market import market_chart
from housesweep.report.figures.style import Chart
from housesweep.steps.gallery import save_gallery
from housesweep.steps.stored import read_schema


def run(task: Task, threads: int) -> list[Path]:
    return save_gallery(_charts(), task)


def _charts() -> Iterator[Chart]:
    market = pd.read_csv(paths.MARKET, parse_dates=["date"])
    if len(market):
        yield market_chart(market)
    drivers = json.loads(paths.DRIVERS.read_bytes())
    yield from driver_charts(
        [Importance(**found) for found in drivers["importances"]],
        [Curve(**curve) for curve in drivers["curves"]],
        read_schema().target,
    )
