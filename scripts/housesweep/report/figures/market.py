"""The market index over time."""

import pandas as pd

from housesweep.report.figures.scales import date_axis, number_axis, padded
from housesweep.report.figures.style import BLUE, ORANGE, Chart, mark, panels
from housesweep.report.words import percent, signed


def market_chart(market: pd.DataFrame) -> Chart:
    """`market` has a `date`, its `index`, and whether that is a `forecast`."""
    days = market["date"].to_numpy("datetime64[D]").astype(float)
    index = market["index"].to_numpy()
    last = int((~market["forecast"]).sum()) - 1
    forecast = mark(ORANGE, "", line=True)
    forecast.set_linestyle("--")
    figure, (axes,) = panels(
        "Market index",
        "The price of the same house over time",
        below=0.4,
        key=[(mark(BLUE, "", line=True), "learned from the sales"), (forecast, "forecast")],
    )
    number_axis(axes, "y", padded([*index, 98, 102]), "Index (100 at the last sale)")
    date_axis(axes, padded(days, 0.02))
    axes.plot(days[: last + 1], index[: last + 1], color=BLUE, linewidth=2)
    axes.plot(days[last:], index[last:], "--", color=ORANGE, linewidth=2)
    first, latest = market["date"].iloc[[0, last]].dt.strftime("%B %Y")
    change = signed(percent(index[last] / index[0] - 1, 1))
    caption = (
        f"From {first} to {latest}, prices changed by {change}, allowing for the kinds of house "
        "that sold. The forecast is a damped trend, used to price later dates."
    )
    return Chart("pricing-market", figure, caption)
