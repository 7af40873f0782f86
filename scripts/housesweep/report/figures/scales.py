"""Axes with units and thousands marks, and limits that one wild value cannot stretch."""

import math
from collections.abc import Callable, Sequence
from typing import Literal

import numpy as np
from matplotlib.axes import Axes
from matplotlib.dates import AutoDateLocator, ConciseDateFormatter
from matplotlib.ticker import MaxNLocator, NullLocator
from numpy.typing import ArrayLike, NDArray

from housesweep.arrays import Floats
from housesweep.report.figures.style import fitted, panel_size, text_width
from housesweep.report.words import number, rounded

Side = Literal["x", "y"]
Limits = tuple[float, float]

# An error this many times the usual one is drawn at the edge of the figure.
WILD = 3
LOG_STEPS = ((1, 1.5, 2, 3, 5, 7), (1, 2, 5), (1, 3), (1,), (2,), (5,))
DIGIT_INCHES = 0.075
CROWD, MAX_POINTS = 1000, 3000


def number_axis(
    axes: Axes,
    side: Side,
    limits: Limits,
    label: str = "",
    *,
    log: bool = False,
    whole: bool = False,
    grid: bool = True,
    numbered: bool = True,
    write: Callable[[float], str] = number,
    marks: Sequence[float] = (),
) -> None:
    """Set an axis's limits, and tick it at `marks` or else at round values, as room allows."""
    axis, length = (axes.xaxis, axes.yaxis)[side == "y"], panel_size(axes)[side == "y"]
    if log:
        axes.set(**{f"{side}scale": "log"})
        axis.set_minor_locator(NullLocator())
    axes.set(**{f"{side}lim": limits})
    span = math.log(limits[1] / limits[0]) if log else limits[1] - limits[0]

    def fits(ticks: Sequence[float]) -> bool:
        longest = max((len(write(tick)) for tick in ticks), default=0)
        room = DIGIT_INCHES * longest + 0.12 if side == "x" else 0.3
        gaps = np.diff(np.log(ticks) if log else ticks)
        return bool((gaps / span * length >= room).all())

    ticks = marks
    if not marks or not fits(marks):
        choices = _tick_choices(limits, log, whole)
        ticks = max(filter(fits, choices), key=len, default=[])
        if len(ticks) < 2:
            # One tick gives no scale, so settle for values that are less round.
            thinned = [choice[::step] for step in (2, 3, 4, 6) for choice in reversed(choices)]
            ticks = max(filter(fits, thinned), key=len, default=ticks)
    axis.set_ticks(ticks, [write(tick) if numbered else "" for tick in ticks])
    axis.grid(grid)
    if label:
        axis.set_label_text(fitted(label, length + 0.4))


def _tick_choices(limits: Limits, log: bool, whole: bool) -> list[list[float]]:
    """Sets of round values within the limits."""
    low, high = limits
    if log and high > 3 * low:
        powers = range(math.floor(math.log10(low)), math.ceil(math.log10(high)) + 1)
        choices = [[step * 10.0**power for power in powers for step in s] for s in LOG_STEPS]
        choices += [[10.0**power for power in powers[::stride]] for stride in (2, 3, 5)]
    else:
        locators = (MaxNLocator(bins, steps=[1, 2, 5, 10], integer=whole) for bins in (8, 5, 3, 2))
        choices = [list(locator.tick_values(low, high)) for locator in locators]
    return [[tick for tick in choice if low <= tick <= high] for choice in choices]


def date_axis(axes: Axes, limits: Limits) -> None:
    """An x axis in days since 1970."""
    locator = AutoDateLocator(minticks=3, maxticks=max(int(panel_size(axes)[0] / 0.6), 5))  # type: ignore[no-untyped-call]
    axes.set_xlim(limits)
    axes.xaxis.set_major_locator(locator)
    axes.xaxis.set_major_formatter(ConciseDateFormatter(locator))  # type: ignore[no-untyped-call]


def name_axis(axes: Axes, names: Sequence[str]) -> None:
    """One name for each row of a panel, from the top down."""
    axes.set_yticks(range(len(names)), names)
    axes.set_ylim(len(names) - 0.4, -0.6)
    axes.tick_params(axis="y", length=0)


def names_margin(names: Sequence[str]) -> float:
    return max(map(text_width, names)) + 0.22


def numbers_margin(largest: float) -> float:
    """Room to the left of a panel for numbers up to this size, and for their label."""
    return max(text_width(rounded(largest)), 0.35) + 0.5


def padded(values: ArrayLike, share: float = 0.06, log: bool = False) -> Limits:
    known = np.log(values) if log else np.asarray(values, float)
    low, high = float(np.nanmin(known)), float(np.nanmax(known))
    room = (high - low) * share or (0.5 if log else abs(high) * 0.1 or 1)
    return (math.exp(low - room), math.exp(high + room)) if log else (low - room, high + room)


def without_outliers(errors: ArrayLike) -> Floats:
    """The errors that are not wild."""
    values = np.ravel(errors).astype(float)
    return np.asarray(values[values <= WILD * np.median(values)])


def wants_log(values: ArrayLike) -> bool:
    """Whether the values are spaced more evenly on a log scale, as 0.001, 0.01, 0.1 are."""
    levels = np.unique(np.asarray(values, float))
    if len(levels) < 3 or levels[0] <= 0 or levels[-1] < 8 * levels[0]:
        return False
    middle, low, high = float(np.median(levels)), levels[0], levels[-1]
    on_log = math.log(middle / low) / math.log(high / low)
    return bool(abs(on_log - 0.5) < abs((middle - low) / (high - low) - 0.5))


def dots(
    axes: Axes, x: ArrayLike, y: ArrayLike, colour: str, size: float = 3.5, alpha: float = 1
) -> None:
    """Points, drawn once the limits are set. One beyond them becomes an arrowhead at the edge."""
    x, y = np.broadcast_arrays(np.asarray(x, float), np.asarray(y, float))
    (left, right), (bottom, top) = sorted(axes.get_xlim()), sorted(axes.get_ylim())
    beyond = {"<": x < left, ">": x > right, "v": y < bottom, "^": y > top}
    inside = ~np.any(list(beyond.values()), axis=0)
    axes.plot(x[inside], y[inside], "o", color=colour, markersize=size, alpha=alpha)
    for marker, chosen in beyond.items():
        if chosen.any():
            edge = np.clip(x[chosen], left, right), np.clip(y[chosen], bottom, top)
            axes.plot(*edge, marker, color=colour, markersize=size + 2.5, clip_on=False)


def cloud(axes: Axes, x: Floats, y: Floats, colour: str) -> None:
    """Many points: the more there are, the smaller and paler."""
    crowding = min(len(x) / CROWD, 1)
    dots(axes, x, y, colour, size=3.6 - 1.4 * crowding, alpha=0.7 - 0.3 * crowding)


def some_of(count: int) -> NDArray[np.int64]:
    """The positions of as many points as a cloud can show."""
    return np.random.default_rng(0).permutation(count)[:MAX_POINTS]


def colour_bar(
    axes: Axes, colours: str, limits: Limits, label: str, write: Callable[[float], str] = number
) -> None:
    """A key to a panel's colours, in the margin to its right."""
    box = axes.get_position()
    bar = axes.figure.add_axes((box.x1 + 0.02, box.y0, 0.02, box.height))
    shades = np.linspace(0, 1, 128)[:, None]
    bar.imshow(shades, colours, aspect="auto", origin="lower", extent=(0, 1, *limits))
    bar.set_xticks([])
    bar.yaxis.tick_right()
    bar.yaxis.set_label_position("right")
    bar.spines[:].set_visible(False)
    number_axis(bar, "y", limits, label, grid=False, write=write)
