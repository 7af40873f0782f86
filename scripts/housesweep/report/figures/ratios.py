"""Where the held-out prices go wrong: along the range of values, and across the map."""

import numpy as np
import pandas as pd

from housesweep.arrays import Floats
from housesweep.report.figures.scales import (
    MAX_POINTS,
    Limits,
    cloud,
    colour_bar,
    number_axis,
    numbers_margin,
    padded,
    some_of,
)
from housesweep.report.figures.style import (
    BLUE,
    DIVERGING,
    FAINT,
    INK,
    MUTED,
    SKY,
    WIDTH,
    Chart,
    mark,
    panel_size,
    panels,
)
from housesweep.report.words import number, signed
from housesweep.stats.ratios import MIN_VEI_SALES, value_proxy
from housesweep.tables.schema import Schema

MAX_VALUE_GROUPS = 10
MAX_SQUARES_ACROSS = 60
MIN_SALES_IN_SQUARE = 3
# A few misplaced or mispriced sales must not squeeze the others into a corner.
BULK = (0.005, 0.995)


def ratio_chart(prices: Floats, estimates: Floats, target: str) -> Chart:
    values, ratios = value_proxy(prices, estimates), estimates / prices
    count = int(np.clip(len(values) // MIN_VEI_SALES, 2, MAX_VALUE_GROUPS))
    groups = np.array_split(np.argsort(values), count)
    middles = [np.median(values[group]) for group in groups]
    low, median, high = np.transpose([np.percentile(ratios[g], [25, 50, 75]) for g in groups])
    figure, (axes,) = panels(
        "Ratio of estimate to price, against value",
        height=3,
        key=[
            (mark(MUTED, size=4), "one sale"),
            (mark(BLUE, line=True), "median"),
            (mark(SKY, "s", 9), "middle half"),
        ],
    )
    shown = some_of(len(values))
    number_axis(axes, "x", padded(values[shown], 0.03, log=True), f"Value ({target})", log=True)
    limits = padded(np.clip([0.9, 1.1, *np.quantile(ratios, BULK)], 0, 3), 0.1)
    number_axis(axes, "y", (max(limits[0], 0), limits[1]), "Estimate ÷ price")
    cloud(axes, values[shown], ratios[shown], MUTED)
    axes.axhline(1, color=INK, linewidth=0.8)
    axes.fill_between(middles, low, high, color=SKY, alpha=0.45, linewidth=0, zorder=2.5)
    axes.plot(middles, median, "o-", color=BLUE, markersize=5, zorder=3)
    caption = (
        "A level line at 1 treats cheap and dear houses alike; a falling line overvalues the "
        "cheap ones. Value is half price and half estimate, on a log scale."
    )
    if len(shown) < len(values):
        caption += f" The points are a random {len(shown):,} sales; the line uses them all."
    return Chart("ratios-by-value", figure, caption)


def error_map(places: Floats, prices: Floats, estimates: Floats, schema: Schema) -> Chart | None:
    """`places` has the east and north coordinate of each sale."""
    assert schema.coordinates
    located = np.isfinite(places).all(axis=1)
    if not located.any():
        return None
    places, errors = places[located], 100 * (estimates / prices - 1)[located]
    east, north = (padded(np.quantile(along, BULK), 0.08) for along in places.T)
    # A degree of longitude shrinks towards the poles.
    stretch = max(np.cos(np.radians(np.mean(north))), 0.05) if schema.latitude else 1
    aspect = np.ptp(north) / (np.ptp(east) * stretch)
    left, right = numbers_margin(max(map(abs, north))) + 0.1, 1.05
    height = float(np.clip((WIDTH - left - right) * aspect, 2.4, 4.8))
    figure, (axes,) = panels("Map of held-out errors", height=height, left=left, right=right)
    shape = height / panel_size(axes)[0]
    east, north = _widened(east, aspect / shape), _widened(north, shape / aspect)
    number_axis(axes, "x", east, schema.coordinates[0], grid=False)
    number_axis(axes, "y", north, schema.coordinates[1], grid=False)
    axes.set_facecolor(FAINT)

    caption = "Red is priced too high and blue too low. A patch of one colour is a local bias. "
    if len(errors) <= MAX_POINTS:
        reach = _reach(errors)
        x, y = places.T
        axes.scatter(x, y, 16, errors, cmap=DIVERGING, vmin=-reach, vmax=reach, lw=0)
        caption += "Each point is a sale."
    else:
        squares = _median_by_square(places, errors, east, north, shape)
        reach = _reach(squares)
        image = axes.imshow(squares, DIVERGING, origin="lower", extent=(*east, *north))
        image.set(clim=(-reach, reach), interpolation="nearest")
        axes.set_aspect("auto")
        caption += f"Each square is the median of its sales, if it has {MIN_SALES_IN_SQUARE}."
    label = "Estimate against price"
    colour_bar(axes, DIVERGING, (-reach, reach), label, lambda tick: f"{signed(number(tick))}%")
    return Chart("ratios-map", figure, caption)


def _widened(limits: Limits, factor: float) -> Limits:
    middle, half = sum(limits) / 2, (limits[1] - limits[0]) / 2 * max(factor, 1)
    return middle - half, middle + half


def _reach(errors: Floats) -> float:
    known = np.abs(errors[~np.isnan(errors)])
    return max(float(np.quantile(known, 0.95)) if len(known) else 0, 5)


def _median_by_square(
    places: Floats, errors: Floats, east: Limits, north: Limits, shape: float
) -> Floats:
    across = min(int(np.sqrt(len(errors)) / 2), MAX_SQUARES_ACROSS)
    counts = np.array([across, max(round(across * shape), 1)])
    starts, ends = np.transpose([east, north])
    cells = np.floor((places - starts) / (ends - starts) * counts).astype(int)
    inside = ((cells >= 0) & (cells < counts)).all(axis=1)
    by_square = pd.Series(errors[inside]).groupby(cells[inside] @ [1, across])
    medians = by_square.median()[by_square.size() >= MIN_SALES_IN_SQUARE]
    return medians.reindex(range(counts.prod())).to_numpy().reshape(counts[::-1])
