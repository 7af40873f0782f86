"""Figures that set the models side by side, each at its best setting."""

from collections.abc import Callable, Iterator

import numpy as np

from housesweep.arrays import Floats
from housesweep.report.figures.scales import (
    cloud,
    dots,
    number_axis,
    numbers_margin,
    padded,
    some_of,
    without_outliers,
)
from housesweep.report.figures.style import (
    BLUE,
    INK,
    SMALL,
    WIDTH,
    Chart,
    fitted,
    mark,
    panel_title,
    panels,
    series_look,
)
from housesweep.report.words import error_text
from housesweep.stats.findings import Findings, Row
from housesweep.stats.metrics import RANKINGS

MAX_MODELS = 18
# The clock cannot tell shorter times apart, and a log scale has no zero.
SHORTEST_SECONDS = 1e-4


def model_charts(
    findings: Findings, prices: Floats, estimates: Callable[[Row], Floats], target: str
) -> Iterator[Chart]:
    ranked, leaders = findings.ranked, findings.leaders[:MAX_MODELS]
    yield _actual_against_predicted(leaders, prices, estimates, target, findings.metric)
    yield _error_against_time(leaders, ranked, target, findings.metric)


def _actual_against_predicted(
    leaders: list[Row], prices: Floats, estimates: Callable[[Row], Floats], target: str, metric: str
) -> Chart:
    shown = some_of(len(prices))
    limits = padded(prices[shown], log=True)
    columns, left = 2 if len(leaders) in (1, 2, 4) else 3, numbers_margin(limits[1])
    figure, grid = panels(
        "Actual against predicted price",
        f"{target} of held-out sales, on log scales",
        count=len(leaders),
        columns=columns,
        height=min((WIDTH - left) / min(columns, len(leaders)) - 0.35, 3.2),
        left=left,
        between=0.22,
        above=0.22,
        below=0.55,
    )
    for position, (axes, row) in enumerate(zip(grid, leaders, strict=True)):
        first = position % columns == 0
        number_axis(axes, "x", limits, "Actual", log=True)
        number_axis(axes, "y", limits, "Predicted" * first, log=True, numbered=first)
        cloud(axes, prices[shown], estimates(row)[shown], BLUE)
        axes.plot(limits, limits, color=INK, linewidth=0.7)
        panel_title(axes, row.model)
        score = f"{RANKINGS[metric].label} {error_text(row.scores[metric])}"
        axes.text(1, 0.04, score, transform=axes.transAxes, size=SMALL, ha="right")
    caption = "Each model at its best setting. A perfect price lies on the diagonal."
    if len(shown) < len(prices):
        caption += f" The points are a random {len(shown):,} of {len(prices):,}."
    return Chart("models-predicted", figure, f"{caption} An arrowhead is a point off the scale.")


def _error_against_time(leaders: list[Row], ranked: list[Row], target: str, metric: str) -> Chart:
    looks = {row.model: series_look(position) for position, row in enumerate(leaders)}
    rows = [row for row in ranked if row.model in looks]
    errors = np.array([row.scores[metric] for row in rows])
    limits = padded(
        [*without_outliers(errors), *without_outliers([row.scores[metric] for row in leaders])]
    )
    figure, grid = panels(
        "Error against time",
        count=2,
        columns=2,
        left=numbers_margin(limits[1]),
        key=[(mark(*look), fitted(model, 2.4, SMALL)) for model, look in looks.items()],
    )
    for axes, stage in zip(grid, ("fit", "predict"), strict=True):
        first = stage == "fit"
        seconds = np.fmax([row.scores[f"{stage}_seconds"] for row in rows], SHORTEST_SECONDS)
        label = f"CPU seconds to {stage} a fold"
        number_axis(axes, "x", padded(seconds, 0.08, log=True), label, log=True)
        number_axis(axes, "y", limits, RANKINGS[metric].axis_label(target) * first, numbered=first)
        for model, (colour, marker) in reversed(looks.items()):
            own = np.flatnonzero([row.model == model for row in rows])
            x, y = seconds[own], errors[own]
            axes.plot(x, y, marker, color=colour, markersize=3.5, alpha=0.45)
            axes.plot(x[0], y[0], marker, color=colour, ms=9, mec="white", mew=0.7, zorder=3)
            dots(axes, x[y > limits[1]], y[y > limits[1]], colour)
    caption = (
        "Lower left is better. A large mark is a model's best setting, and small marks are its "
        "others. Times are on a log scale."
    )
    return Chart("models-time", figure, caption)
