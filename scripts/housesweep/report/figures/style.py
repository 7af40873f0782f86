"""The look that every figure shares. Build and save figures inside `styled()`.

Figures are laid out in inches, up front: matplotlib's layout engines would draw each one twice.
"""

import io
import math
import warnings
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any

import matplotlib as mpl
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.backend_bases import RendererBase
from matplotlib.backends.backend_agg import FigureCanvasAgg, RendererAgg
from matplotlib.figure import Figure
from matplotlib.font_manager import FontProperties, fontManager
from matplotlib.lines import Line2D
from PIL import Image

from housesweep.report.words import shortened

# Okabe and Ito's colours, which stay apart under each common kind of colour blindness.
BLUE, ORANGE, GREEN, RED, SKY, PINK = (
    "#0072B2",
    "#E69F00",
    "#009E73",
    "#D55E00",
    "#56B4E9",
    "#CC79A7",
)
INK, MUTED, GREY, FAINT = "#1c2530", "#566270", "#b4bcc6", "#e6e9ed"
COLOURS = (BLUE, ORANGE, GREEN, RED, SKY, PINK, INK)
MARKERS = "osDPXph*"
SEQUENTIAL, DIVERGING = "cividis", "RdBu_r"

# Narrow enough for a phone, where the whole width is about 360 points.
WIDTH, DPI, EDGE = 6.4, 170, 0.12
FONT_SIZE, SMALL, TITLE_SIZE, LINE = 9.5, 8.5, 11.5, 0.2
# Used where installed, for the scripts that matplotlib's own font lacks.
FALLBACK_FONTS = (
    "Noto Sans CJK JP",
    "Noto Sans CJK SC",
    "WenQuanYi Zen Hei",
    "Droid Sans Fallback",
    "Hiragino Sans",
    "PingFang SC",
    "Arial Unicode MS",
)
SETTINGS: dict[Any, Any] = {
    # A column named $x$ is a name, not a formula.
    "text.parse_math": False,
    "text.color": INK,
    "svg.hashsalt": "housesweep",
    # Journals refuse the default, Type 3.
    "pdf.fonttype": 42,
    "font.size": FONT_SIZE,
    "axes.titlesize": FONT_SIZE,
    "axes.titleweight": "bold",
    "axes.titlelocation": "left",
    # A stated position spares measuring every label to find one.
    "axes.titley": 1.0,
    "axes.labelcolor": MUTED,
    "axes.edgecolor": GREY,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.axisbelow": True,
    "grid.color": FAINT,
    **{f"{axis}tick.labelsize": SMALL for axis in "xy"},
    **{f"{axis}tick.color": GREY for axis in "xy"},
    **{f"{axis}tick.labelcolor": INK for axis in "xy"},
    "lines.markeredgewidth": 0,
    "legend.frameon": False,
    "legend.fontsize": SMALL,
}

Key = Sequence[tuple[Artist, str]]


@dataclass(frozen=True)
class Chart:
    # The file's stem.
    name: str
    figure: Figure
    # How to read the figure; the page prints it underneath.
    caption: str


@contextmanager
def styled() -> Iterator[None]:
    installed = {font.name for font in fontManager.ttflist}
    fonts = ["DejaVu Sans", *[name for name in FALLBACK_FONTS if name in installed][:1]]
    with mpl.rc_context(), warnings.catch_warnings():
        mpl.rcdefaults()
        mpl.rcParams.update(SETTINGS | {"font.family": fonts})
        warnings.filterwarnings("ignore", r"Glyph \d+|Matplotlib currently does not support")
        yield


def panels(
    title: str,
    subtitle: str = "",
    *,
    count: int = 1,
    columns: int = 1,
    height: float = 2.7,
    left: float = 0.85,
    right: float = 0.3,
    above: float = 0.0,
    below: float = 0.55,
    between: float = 0.3,
    key: Key = (),
) -> tuple[Figure, list[Axes]]:
    """A figure of equal panels under a title and a key. `above` and `below` go with each row."""
    columns = min(columns, count)
    labels = [fitted(label, WIDTH - 0.8, SMALL) for _, label in key]
    key_columns = _key_columns(labels)
    heading = EDGE + 0.26 + LINE * bool(subtitle)
    top = heading + LINE * math.ceil(len(key) / key_columns) + 0.14
    row = above + height + below
    total = top + row * math.ceil(count / columns)

    figure = Figure((WIDTH, total), DPI, facecolor="white")
    figure.set_label(title)
    x, room = EDGE / WIDTH, WIDTH - 2 * EDGE
    shown = fitted(title, room, TITLE_SIZE, bold=True)
    figure.text(x, 1 - EDGE / total, shown, size=TITLE_SIZE, weight="bold", va="top")
    figure.text(x, 1 - (EDGE + 0.24) / total, fitted(subtitle, room), color=MUTED, va="top")
    if key:
        figure.legend(
            [handle for handle, _ in key],
            labels,
            loc="upper left",
            bbox_to_anchor=(x, 1 - (heading + 0.02) / total),
            ncols=key_columns,
            borderpad=0,
            borderaxespad=0,
            handlelength=1.4,
            handletextpad=0.5,
            columnspacing=1.4,
        )
    width = (WIDTH - left - right - between * (columns - 1)) / columns
    axes = []
    for position in range(count):
        down, across = divmod(position, columns)
        start, bottom = left + across * (width + between), top + down * row + above + height
        box = (start / WIDTH, 1 - bottom / total, width / WIDTH, height / total)
        axes.append(figure.add_axes(box))
    return figure, axes


def _key_columns(labels: list[str]) -> int:
    widths = [text_width(label) + 0.42 for label in labels]
    if sum(widths) <= WIDTH:
        return max(len(labels), 1)
    return max(int(WIDTH // max(widths)), 1)


def mark(colour: str, marker: str = "o", size: float = 6, line: bool = False) -> Line2D:
    """A symbol for a key."""
    return Line2D([], [], color=colour, marker=marker, markersize=size, ls="-" if line else "")


def series_look(position: int) -> tuple[str, str]:
    """A colour and a marker, so that neither has to tell series apart alone."""
    return COLOURS[position % len(COLOURS)], MARKERS[position % len(MARKERS)]


def text_width(text: str, size: float = SMALL, bold: bool = False) -> float:
    """Of the longest line, in inches."""
    font = FontProperties(size=size, weight="bold" if bold else "normal")
    renderer: RendererBase = RendererAgg(1, 1, DPI)  # type: ignore[no-untyped-call]
    sizes = (renderer.get_text_width_height_descent(line, font, False) for line in text.split("\n"))
    return max(width for width, _, _ in sizes) / DPI


def fitted(text: object, inches: float, size: float = FONT_SIZE, bold: bool = False) -> str:
    """One line that is no wider than `inches`."""
    line = shortened(text, 200)
    # No glyph is much wider than the font's size, so a short text needs no measuring.
    while len(line) > max(inches * 72 / size, 3) and (
        (excess := text_width(line, size, bold) / inches) > 1
    ):
        line = shortened(text, max(int(len(line) / excess), 3))
    return line


def panel_size(axes: Axes) -> tuple[float, float]:
    return axes.bbox.width / DPI, axes.bbox.height / DPI


def panel_title(axes: Axes, text: str, spare: float = 0.1) -> None:
    axes.set_title(fitted(text, panel_size(axes)[0] + spare, bold=True))


def encoded(figure: Figure, suffix: str) -> bytes:
    file = io.BytesIO()
    if suffix != "png":
        # Undated, so that the same figure is the same file.
        figure.savefig(
            file, format=suffix, metadata={"Date" if suffix == "svg" else "CreationDate": None}
        )
        return file.getvalue()
    pixels, size = FigureCanvasAgg(figure).print_to_buffer()  # type: ignore[no-untyped-call]
    image = Image.frombuffer("RGBA", size, pixels).convert("RGB")
    image.save(file, "png", compress_level=3, dpi=(DPI, DPI))
    return file.getvalue()
