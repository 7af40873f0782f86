"""A small map of a house and its comparables, as positions for inline SVG."""

import math
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from housesweep.arrays import Array, evenly

# The house is at 0, 0, and the map runs this far each way.
HALF_SIDE = 100
MARGIN = 1.25
MOST_DOTS = 1200
PIN_GAP = 15
# When every comparable is in the same building, show this many other sites around it.
NEARBY_SITES = 30


@dataclass(frozen=True)
class Pin:
    number: int
    place: tuple[float, float]
    # Beside the place, if another pin is already there.
    label: tuple[float, float]


@dataclass(frozen=True)
class Map:
    pins: list[Pin]
    dots: list[list[float]]
    bar_length: float
    bar_text: str


def comparables_map(offsets: Array, all_offsets: Array, text: Callable[[float], str]) -> Map | None:
    located = np.flatnonzero(np.isfinite(offsets).all(axis=1))
    reaches = np.abs(all_offsets).max(axis=1)
    others = np.unique(reaches[reaches > 0])
    if not len(located) or not len(others):
        return None
    reach = MARGIN * max(np.abs(offsets[located]).max(), others[:NEARBY_SITES][-1])
    # SVG's y runs downwards.
    scale = np.array([1, -1]) * HALF_SIDE / reach
    dots = np.unique((all_offsets[reaches < reach] * scale).round(1), axis=0)
    pins: list[Pin] = []
    for at in located:
        x, y = (offsets[at] * scale).round(1).tolist()
        taken = [(0.0, 0.0), *(pin.label for pin in pins)]
        pins.append(Pin(int(at) + 1, (x, y), _free_spot(x, y, taken)))
    bar = 10 ** math.floor(math.log10(reach))
    bar *= max(step for step in (1, 2, 5) if step * bar <= reach)
    return Map(pins, dots[evenly(len(dots), MOST_DOTS)].tolist(), bar * scale[0], text(bar))


def _free_spot(x: float, y: float, taken: list[tuple[float, float]]) -> tuple[float, float]:
    spiral = (
        (round(x + 3 * turn * math.cos(turn), 1), round(y + 3 * turn * math.sin(turn), 1))
        for turn in range(100)
    )
    return next(s for s in spiral if all(math.dist(s, other) >= PIN_GAP for other in taken))
