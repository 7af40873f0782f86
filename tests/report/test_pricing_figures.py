import numpy as np
import pandas as pd
import pytest

from housesweep.explain.importance import Curve, Importance
from housesweep.report.figures.drivers import driver_charts
from housesweep.report.figures.market import market_chart


def test_curves_keep_years_plain_and_give_every_panel_a_scale(legible):
    towns = [f"A town with a long name, number {number}" for number in range(12)]
    curves = [
        Curve("built", False, [1900, 1950, 2000], [700_000, 900_000, 1_150_000]),
        Curve("town", True, towns, list(np.linspace(720_000, 1_100_000, 12))),
        Curve("pool", False, [0], [900_000]),
    ]
    importances = [Importance(name, "column", 50, -5, 105) for name in towns * 2]
    ranking, shapes = driver_charts(importances, curves, "price")
    legible(ranking.figure)
    assert "top 15 of 24" in ranking.caption
    assert "1950" in legible(shapes.figure)
    assert len(shapes.figure.axes[1].get_xticks()) >= 2


@pytest.mark.parametrize("months", [1, 5, 40, 400])
def test_the_market_figure_states_the_change_without_the_forecast(months, legible):
    market = pd.DataFrame(
        {
            "date": pd.date_range("1990-01-15", periods=months + 12, freq="30D"),
            "index": [*np.linspace(100, 80, months)[::-1], *np.linspace(101, 150, 12)],
            "forecast": [False] * months + [True] * 12,
        }
    )
    chart = market_chart(market)
    legible(chart.figure)
    assert f"changed by {'+25.0' if months > 1 else '0.0'}%" in chart.caption
