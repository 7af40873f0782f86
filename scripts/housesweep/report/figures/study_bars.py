"""Studies drawn as bars: the error of each setting, or the change that each step makes."""

from collections.abc import Sequence

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from housesweep.arrays import Floats
from housesweep.config.studies import ALL_STEPS
from housesweep.report.figures.scales import (
    dots,
    name_axis,
    names_margin,
    number_axis,
    padded,
    without_outliers,
)
from housesweep.report.figures.study_shape import MAX_BARS, StudyShape, cell_name, spread
from housesweep.report.figures.style import (
    GREY,
    INK,
    ORANGE,
    SKY,
    SMALL,
    fitted,
    mark,
    panel_title,
    panels,
    text_width,
)
from housesweep.report.words import error_text, listing, number, signed, wrapped
from housesweep.stats.findings import Row

MAX_ABLATED_MODELS = 8
NAME_INCHES = 2.7


def bars(study: StudyShape, target: str) -> tuple[Figure, str]:
    rows = sorted(study.rows, key=lambda row: row.error)[:MAX_BARS]
    names = [_name(cell_name(row)) for row in rows]
    values = [error_text(row.error, like=rows[0].error) for row in rows]
    lines = max(name.count("\n") for name in names) + 1
    key = [(mark(SKY, "s", 9), "best, or tied with it"), (mark(GREY, "s", 9), "clearly worse")]
    figure, (axes,) = panels(
        f"Held-out error by {listing(list(rows[0].axes))}" if study.axes else "Held-out error",
        study.common,
        height=len(rows) * (0.2 + 0.14 * lines) + 0.1,
        left=names_margin(names),
        right=max(map(text_width, values)) + 0.3,
        key=[
            *key[: len({row.tied_in_study for row in rows}) * (len(rows) > 1)],
            (mark(INK, size=4), "one fold" if study.has_folds else "ends of the 95% interval"),
        ],
    )
    spreads = [spread(row) for row in rows]
    number_axis(
        axes,
        "x",
        (0, without_outliers(spreads).max() * 1.06 or 1),
        study.ranking.axis_label(target),
    )
    name_axis(axes, names)
    colours = [SKY if row.tied_in_study else GREY for row in rows]
    _draw_bars(axes, [row.error for row in rows], colours, spreads, values)
    caption = f"Each bar is the {study.ranking.label} over all held-out sales. Shorter is better."
    if len(rows) < len(study.rows):
        caption += f" These are the best {len(rows)} of {len(study.rows):,} settings."
    return figure, caption


def ablation(study: StudyShape, target: str) -> tuple[Figure, str]:
    groups = study.groups("ablation")
    bases = {name: _as_written(rows) for name, rows in groups.items()}
    shown = sorted(groups, key=lambda name: bases[name].error)[:MAX_ABLATED_MODELS]
    steps = [step for step in study.levels["ablation"] if step != ALL_STEPS]
    key = [(mark(ORANGE, "s", 9), "error rises"), (mark(SKY, "s", 9), "error falls")]
    numbers = text_width(f"+{error_text(study.best.error)}") + 0.2
    figure, grid = panels(
        "Change in error when one cleaning option is changed",
        f"{study.ranking.axis_label(target)}, against the recipe as written",
        count=len(shown),
        columns=2,
        height=0.25 * len(steps) + 0.1,
        left=names_margin(steps),
        right=numbers,
        between=numbers + 0.1,
        above=0.25,
        below=0.35,
        key=key + [(mark(INK, size=4), "one fold")] * study.has_folds,
    )
    for position, (axes, name) in enumerate(zip(grid, shown, strict=True)):
        base, by_step = bases[name], {row.axes["ablation"]: row for row in groups[name]}
        # A step that leaves this recipe as it is has no cell of its own.
        rows = [by_step.get(step, base) for step in steps]
        changes = [row.error - base.error for row in rows]
        by_fold = np.array([row.in_study.by_fold for row in rows]) - base.in_study.by_fold
        drawn = np.append(by_fold, changes)
        usual = drawn[np.abs(drawn) <= np.median(base.in_study.by_fold)]
        number_axis(axes, "x", padded([0, *usual]), write=lambda tick: signed(number(tick)))
        name_axis(axes, [""] * len(steps) if position % 2 else steps)
        axes.axvline(0, color=INK, linewidth=0.8)
        panel_title(axes, name, spare=numbers - 0.1)
        colours = [ORANGE if change > 0 else SKY for change in changes]
        values = [signed(error_text(change, like=base.error)) for change in changes]
        _draw_bars(axes, changes, colours, list(by_fold) * study.has_folds, values)
    errors = [f"{name} {error_text(bases[name].error)}" for name in shown]
    caption = (
        "A bar to the right means that the recipe is better as written. Each panel has its own "
        f"scale. The errors as written are: {listing(errors)}."
    )
    if len(shown) < len(groups):
        caption += f" These are the best {len(shown)} of {len(groups):,}."
    return figure, caption


def _as_written(rows: list[Row]) -> Row:
    return next((row for row in rows if row.axes["ablation"] == ALL_STEPS), rows[0])


def _name(text: str) -> str:
    return "\n".join(fitted(line, NAME_INCHES, SMALL) for line in wrapped(text, 40, 3).split("\n"))


def _draw_bars(
    axes: Axes,
    lengths: Sequence[float],
    colours: Sequence[str],
    spreads: Sequence[Floats],
    values: Sequence[str],
) -> None:
    axes.barh(range(len(lengths)), np.clip(lengths, *axes.get_xlim()), 0.62, color=colours)
    if spreads:
        dots(axes, spreads, np.arange(len(spreads))[:, None], INK, size=3.2, alpha=0.75)
    beside = axes.get_yaxis_transform()
    for position, value in enumerate(values):
        axes.text(1.03, position, value, transform=beside, va="center", size=SMALL)
