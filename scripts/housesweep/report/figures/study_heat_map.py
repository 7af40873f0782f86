"""Studies drawn as a heat map of two axes."""

import math

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.image import AxesImage
from matplotlib.patches import Rectangle

from housesweep.arrays import Floats
from housesweep.report.figures.scales import (
    colour_bar,
    names_margin,
    numbers_margin,
    without_outliers,
)
from housesweep.report.figures.study_shape import StudyShape, spread, value_text
from housesweep.report.figures.style import (
    INK,
    RED,
    SEQUENTIAL,
    SMALL,
    WIDTH,
    fitted,
    panel_size,
    panels,
    text_width,
)
from housesweep.report.words import error_text, listing
from housesweep.stats.findings import Row

MAX_LABELLED_ROWS = 12


def heat_map(study: StudyShape, target: str) -> tuple[Figure, str]:
    # Words read better down the side, and of two number lines the longer goes across.
    down, across = sorted(study.axes[:2], key=lambda a: (a in study.scales, len(study.levels[a])))
    side, foot = (list(map(value_text, study.levels[axis])) for axis in (down, across))
    cells: dict[tuple[int, int], Row] = {}
    for row in sorted(study.rows, key=lambda row: row.error):
        place = side.index(value_text(row.axes[down])), foot.index(value_text(row.axes[across]))
        cells.setdefault(place, row)
    errors, spreads = np.full((2, len(side), len(foot)), np.nan)
    for place, row in cells.items():
        errors[place], spreads[place] = row.error, np.ptp(spread(row)) / 2

    side = [fitted(name, 1.8, SMALL) for name in side]
    left, right = names_margin(side) + 0.2, numbers_margin(study.best.error * 2) + 0.3
    cell_width = (WIDTH - left - right) / len(foot)
    labelled = len(side) <= MAX_LABELLED_ROWS and (
        cell_width > text_width(error_text(study.best.error)) + 0.12
    )
    figure, grid = panels(
        f"Held-out error by {down} and {across}",
        study.common,
        count=1 if labelled else 2,
        height=max(0.52 * len(side), 1.6) if labelled else 2.2,
        left=left,
        right=right,
    )
    for axes in grid:
        _name_sides(axes, side, foot, down, across)
    image = _paint(grid[0], errors, study.ranking.axis_label(target))
    if labelled:
        _write_cells(grid[0], image, cells, spreads, study.best.error)
    else:
        _paint(grid[1], spreads, "Spread, ±")
    y, x = next(iter(cells))
    outline = Rectangle((x - 0.5, y - 0.5), 1, 1, fill=False, color=RED, lw=2.2, clip_on=False)
    grid[0].add_patch(outline)

    ends = "the gap between the best fold and the worst" if study.has_folds else "the 95% interval"
    caption = "Darker is better, and the best setting is outlined. "
    caption += "Bold settings are tied with it. " * labelled
    caption += f"The spread (±) is half of {ends}."
    if others := study.axes[2:]:
        caption += f" Each square shows its best {listing(others)}."
    return figure, caption


def _paint(axes: Axes, values: Floats, label: str) -> AxesImage:
    known = values[~np.isnan(values)]
    low = float(known.min())
    high = max(float(without_outliers(known).max()), low * 1.001 or 1)
    image = axes.imshow(values, SEQUENTIAL, aspect="auto", interpolation="nearest")
    image.set_clim(low, high)
    colour_bar(axes, SEQUENTIAL, (low, high), label)
    return image


def _write_cells(
    axes: Axes, image: AxesImage, cells: dict[tuple[int, int], Row], spreads: Floats, best: float
) -> None:
    width, middle = panel_size(axes)[0] / spreads.shape[1], np.mean(image.get_clim())
    for (y, x), row in cells.items():
        lines = error_text(row.error, like=best), f"±{error_text(spreads[y, x], like=best)}"
        axes.text(
            x,
            y,
            "\n".join(lines),
            ha="center",
            va="center",
            size=SMALL * min(1, 0.8 * width / text_width(max(lines, key=len))),
            color=INK if row.error > middle else "white",
            weight="bold" if row.tied_in_study else "normal",
        )


def _name_sides(axes: Axes, side: list[str], foot: list[str], down: str, across: str) -> None:
    width, height = panel_size(axes)
    longest = min(text_width(max(foot, key=len)), 0.6) + 0.08
    columns = range(0, len(foot), math.ceil(len(foot) * longest / width))
    rows = range(0, len(side), math.ceil(len(side) * 0.17 / height))
    axes.set_xticks(columns, [fitted(foot[n], width / len(columns), SMALL) for n in columns])
    axes.set_yticks(rows, [side[n] for n in rows])
    axes.set(xlabel=fitted(across, width), ylabel=fitted(down, height + 0.4))
    axes.tick_params(length=0)
    axes.spines[:].set_visible(False)
