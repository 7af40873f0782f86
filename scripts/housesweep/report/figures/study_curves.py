"""Studies drawn along their axes: curves for a grid, and points for a random search."""

from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from housesweep.arrays import Floats
from housesweep.report.figures.scales import (
    dots,
    number_axis,
    numbers_margin,
    padded,
    wants_log,
    without_outliers,
)
from housesweep.report.figures.study_shape import StudyShape, is_number, spread, value_text
from housesweep.report.figures.style import (
    BLUE,
    GREY,
    INK,
    MUTED,
    ORANGE,
    SMALL,
    fitted,
    mark,
    panel_size,
    panels,
    series_look,
)
from housesweep.report.words import error_text

MAX_PANELS = 6
MAX_NAMED_TICKS = 10
MAX_MARKED_POINTS = 30
MAX_WHISKERS = 100


def curve(study: StudyShape, target: str) -> tuple[Figure, str]:
    along, best = study.scales[0], study.best
    groups = study.groups(along)
    looks = [series_look(position) for position in range(len(groups))]
    alone = len(groups) == 1
    names = ["all held-out sales"] if alone else list(groups)
    key = [(mark(*look, line=True), name) for look, name in zip(looks, names, strict=True)]
    if alone:
        one = "one fold" if study.has_folds else "ends of the 95% interval"
        key.append((mark(GREY, "", line=True), one))
    key.append((mark(INK, "*", 11), f"best: {error_text(best.error)}"))
    limits = padded(without_outliers([spread(row) for row in study.rows]))
    figure, (axes,) = panels(
        f"Held-out error by {along}", study.common, left=numbers_margin(limits[1]), key=key
    )
    number_axis(axes, "y", limits, study.ranking.axis_label(target))
    places = _value_axis(axes, along, study.levels[along])
    for (colour, marker), rows in zip(looks, groups.values(), strict=True):
        rows.sort(key=lambda row: places[value_text(row.axes[along])])
        x = np.array([places[value_text(row.axes[along])] for row in rows])
        errors, folds = np.array([row.error for row in rows]), np.array(list(map(spread, rows)))
        if alone:
            axes.plot(x, folds, color=GREY, linewidth=0.9)
        else:
            axes.fill_between(x, folds.min(1), folds.max(1), color=colour, alpha=0.11, linewidth=0)
        axes.plot(x, errors, color=colour, marker=marker * (len(x) <= MAX_MARKED_POINTS), ms=5)
        wild = folds.max(axis=1) > limits[1]
        dots(axes, x[wild], folds.max(axis=1)[wild], colour)
    _star(axes, places[value_text(best.axes[along])], best.error)
    caption = "Lower is better."
    if not alone:
        band = "runs from the best fold to the worst" if study.has_folds else "is a 95% interval"
        caption += f" Each band {band}."
    elif study.has_folds:
        caption += " Folds hold different sales, so compare the shapes of their lines."
    return figure, caption


def scatter(study: StudyShape, target: str) -> tuple[Figure, str]:
    shown, best = study.axes[:MAX_PANELS], study.best
    errors = np.array([row.error for row in study.rows])
    tied = np.array([row.tied_in_study for row in study.rows])
    leaders = np.argsort(errors)[:MAX_WHISKERS]
    folds = np.array([spread(study.rows[position]) for position in leaders])
    cut = [trial.error for trial in study.pruned]
    limits = padded(without_outliers([*errors, *cut, *folds.min(axis=1), *folds.max(axis=1)]))
    figure, grid = panels(
        f"Held-out error of {len(errors) + len(cut):,} settings",
        study.common,
        count=len(shown),
        columns=2,
        height=1.9,
        left=numbers_margin(limits[1]),
        key=[
            (mark(INK, "*", 11), f"best: {error_text(best.error)}"),
            (mark(BLUE), "tied with it"),
            (mark(MUTED, size=4), "clearly worse"),
            *[(mark(ORANGE, size=4), "cut short")] * bool(cut),
        ],
    )
    for position, (axes, axis) in enumerate(zip(grid, shown, strict=True)):
        first = position % 2 == 0
        number_axis(axes, "y", limits, study.ranking.axis_label(target) * first, numbered=first)
        places = _value_axis(axes, axis, study.levels[axis])
        x: Floats = np.array(
            [places[value_text((row.params | row.axes)[axis])] for row in study.rows]
        )
        if drawn := [trial for trial in study.pruned if axis in trial.axes]:
            at = np.array([places[value_text(trial.axes[axis])] for trial in drawn])
            dots(axes, at, np.array([trial.error for trial in drawn]), ORANGE, size=3.5)
        axes.vlines(
            x[leaders], folds.min(1), folds.max(1), GREY, linewidth=0.6, alpha=0.6, zorder=1
        )
        dots(axes, x[~tied], errors[~tied], MUTED, size=3, alpha=0.6)
        dots(axes, x[tied], errors[tied], BLUE, size=4.5)
        _star(axes, x[errors.argmin()], best.error)
    ends = "from a setting's best fold to its worst" if study.has_folds else "over a 95% interval"
    caption = f"Every setting appears once in each panel. Lower is better. A line runs {ends}"
    caption += f", for the best {len(leaders)}." if len(leaders) < len(errors) else "."
    if cut:
        caption += " A trial that was cut short stands at its gap to the one that it fell behind."
    return figure, caption


def _value_axis(axes: Axes, name: str, levels: list[Any]) -> dict[str, float]:
    """Set up the x axis, and give the place of each value on it."""
    texts = list(map(value_text, levels))
    if all(map(is_number, levels)):
        log, whole = wants_log(levels), all(type(level) is int for level in levels)
        label = f"{name} (log scale)" if log else name
        limits = padded(levels, log=log)
        number_axis(axes, "x", limits, label, log=log, whole=whole, grid=False, marks=levels)
        return dict(zip(texts, levels, strict=True))
    # None or a word has no place on a number line, so the values are spaced evenly.
    width = panel_size(axes)[0]
    step = -(-len(texts) // min(MAX_NAMED_TICKS, int(width / 0.45)))
    ticks = range(len(texts) - 1, -1, -step)
    axes.set_xticks(ticks, [fitted(texts[tick], width / len(ticks), SMALL) for tick in ticks])
    axes.set(xlim=(-0.5, len(texts) - 0.5), xlabel=fitted(name, width))
    return {text: place for place, text in enumerate(texts)}


def _star(axes: Axes, x: float, y: float) -> None:
    axes.plot(x, y, "*", color=INK, markersize=14, markeredgecolor="white", markeredgewidth=0.7)
