"""What drives prices: how much each column matters, and how the estimate moves with it."""

from collections.abc import Iterator

import numpy as np
from matplotlib.axes import Axes

from housesweep.explain.importance import Curve, Importance
from housesweep.learning.kinds import EARLIEST_YEAR, LATEST_YEAR
from housesweep.report.figures.scales import (
    Limits,
    name_axis,
    names_margin,
    number_axis,
    numbers_margin,
    padded,
)
from housesweep.report.figures.style import (
    BLUE,
    INK,
    SKY,
    SMALL,
    Chart,
    fitted,
    mark,
    panel_title,
    panels,
)
from housesweep.report.words import cell_text, number

MAX_COLUMNS = 15


def driver_charts(
    importances: list[Importance], curves: list[Curve], target: str
) -> Iterator[Chart]:
    yield _importance(importances, target)
    if curves:
        yield _curves(curves, target)


def _importance(importances: list[Importance], target: str) -> Chart:
    shown = importances[:MAX_COLUMNS]
    names = [fitted(found.name, 2.2, SMALL) for found in shown]
    rises, lows, highs = np.transpose([(found.rise, found.low, found.high) for found in shown])
    figure, (axes,) = panels(
        "What the model relies on",
        height=0.25 * len(shown) + 0.15,
        left=names_margin(names),
        key=[
            (mark(SKY, "s", 9), "rise in error when shuffled"),
            (mark(INK, "", line=True), "95% interval"),
        ],
    )
    number_axis(axes, "x", padded([0, *lows, *highs], 0.02), f"Rise in MAE ({target})")
    name_axis(axes, names)
    axes.barh(range(len(shown)), rises, 0.7, color=SKY)
    axes.hlines(range(len(shown)), lows, highs, INK, linewidth=1.1)
    caption = (
        "Each column in turn is shuffled between houses. Columns that say the same thing share "
        "the credit, so a short bar does not prove that one is worthless."
    )
    if len(shown) < len(importances):
        caption += f" These are the top {len(shown)} of {len(importances):,}."
    return Chart("drivers-importance", figure, caption)


def _curves(curves: list[Curve], target: str) -> Chart:
    limits = padded([price for curve in curves for price in curve.prices], 0.08)
    levels = [_levels(curve) for curve in curves if curve.is_category]
    margin = max([numbers_margin(limits[1]), *map(names_margin, levels)])
    figure, grid = panels(
        "How the estimate moves with one column",
        f"Mean estimate of {target}, with all else as it is",
        count=len(curves),
        columns=2,
        height=max([1.6, *(0.16 * len(names) for names in levels)]),
        left=margin,
        between=margin + 0.15,
        above=0.22,
        below=0.4,
    )
    for axes, curve in zip(grid, curves, strict=True):
        (_by_category if curve.is_category else _by_number)(axes, curve, limits)
        panel_title(axes, curve.name)
    caption = (
        "The same houses are priced again with each of the column’s usual values. This shows "
        "what the model learned, not what altering a house would add to its price."
    )
    return Chart("drivers-curves", figure, caption)


def _levels(curve: Curve) -> list[str]:
    return [fitted(value, 1.1, SMALL) for value in curve.values]


def _by_category(axes: Axes, curve: Curve, limits: Limits) -> None:
    order, names = np.argsort(curve.prices)[::-1], _levels(curve)
    number_axis(axes, "x", limits)
    name_axis(axes, [names[position] for position in order])
    axes.yaxis.grid(True)
    axes.plot(np.take(curve.prices, order), range(len(order)), "o", color=BLUE, markersize=6)


def _by_number(axes: Axes, curve: Curve, limits: Limits) -> None:
    values = np.array(curve.values, float)
    whole = not (values % 1).any()
    is_year = whole and all(EARLIEST_YEAR <= value <= LATEST_YEAR for value in values if value)
    write = cell_text if is_year else number
    number_axis(axes, "x", padded(values), whole=whole, grid=False, write=write)
    number_axis(axes, "y", limits)
    axes.plot(values, curve.prices, "o-", color=BLUE, markersize=4)
