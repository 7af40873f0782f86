"""Figures of the sales themselves. Each shows the columns that say most about price."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd
from matplotlib.axes import Axes

from housesweep.arrays import Floats
from housesweep.learning.kinds import column_kinds, fences, is_skewed
from housesweep.report.figures.scales import dots, name_axis, names_margin, number_axis, padded
from housesweep.report.figures.style import (
    BLUE,
    GREY,
    INK,
    ORANGE,
    RED,
    SKY,
    SMALL,
    Chart,
    fitted,
    mark,
    panel_title,
    panels,
)
from housesweep.report.words import BLANK, listing, percent
from housesweep.tables.schema import Schema

MAX_BLANK_COLUMNS, MAX_SKEWED_COLUMNS, MAX_CATEGORY_COLUMNS, MAX_BOXES = 8, 3, 4, 5
MAX_LEVELS = 10
# The median of fewer sales than this is too shaky to draw.
MIN_SALES = 3
RANKING_BINS, HISTOGRAM_BINS = 10, 40


@dataclass(frozen=True)
class Sales:
    table: pd.DataFrame
    target: str

    @property
    def prices(self) -> pd.Series:
        return self.table[self.target]

    def known(self, name: str) -> Floats:
        return self.table[name].dropna().to_numpy(float)

    def most_telling(self, groupings: dict[str, pd.Series]) -> list[str]:
        """By the share of the log price's variance that lies between a column's groups."""
        logs = np.log(self.prices.to_numpy())
        logs -= logs.mean()

        def explained(name: str) -> float:
            codes = pd.factorize(groupings[name], use_na_sentinel=False)[0]
            counts = np.bincount(codes)
            # Each group explains one sale's worth of variance by chance alone.
            return float((np.bincount(codes, logs) ** 2 / counts).sum() - len(counts) * logs.var())

        return sorted(groupings, key=explained, reverse=True)


def data_charts(sample: pd.DataFrame, schema: Schema, total: int) -> Iterator[Chart]:
    note = f" Drawn from a random {len(sample):,} of {total:,} sales." * (len(sample) < total)
    return (replace(chart, caption=chart.caption + note) for chart in _charts(sample, schema))


def _charts(table: pd.DataFrame, schema: Schema) -> Iterator[Chart]:
    sales, kinds = Sales(table, schema.target), column_kinds(table, schema)
    gaps = {name: table[name].isna() for name in kinds}
    gappy = {n: gap for n, gap in gaps.items() if MIN_SALES <= gap.sum() <= len(gap) - MIN_SALES}
    categorical = {
        name: table[name]
        for name, kind in kinds.items()
        if kind == "categorical" and len(_common_levels(table[name])) > 1
    }
    continuous = sales.most_telling(
        {
            name: (table[name].rank(pct=True) * RANKING_BINS).round()
            for name, kind in kinds.items()
            if kind == "continuous"
        }
    )
    skewed = [name for name in continuous if is_skewed(sales.known(name))]

    if gappy:
        yield _blanks(sales, sales.most_telling(gappy))
    if categorical:
        yield _categories(sales, sales.most_telling(categorical)[:MAX_CATEGORY_COLUMNS])
    yield _logs(sales, [sales.target, *skewed[:MAX_SKEWED_COLUMNS]])
    yield _outliers(sales, [sales.target, *continuous[: MAX_BOXES - 1]])


def _blanks(sales: Sales, gappy: list[str]) -> Chart:
    # Columns that are blank together, such as all those about a garage, share one pair of bars.
    alike: dict[bytes, list[str]] = {}
    for name in gappy:
        alike.setdefault(np.packbits(sales.table[name].isna()).tobytes(), []).append(name)
    groups = list(alike.values())[:MAX_BLANK_COLUMNS]
    names = [group[0] for group in groups]
    gaps = [sales.table[name].isna() for name in names]
    labels = [
        fitted(name, 1.8, SMALL)
        + f" and {len(others)} more" * bool(others)
        + f"\n{percent(gap.mean(), 1)} blank"
        for (name, *others), gap in zip(groups, gaps, strict=True)
    ]
    figure, (axes,) = panels(
        "Price by whether a column is blank",
        height=0.45 * len(names) + 0.1,
        left=names_margin(labels),
        key=[(mark(BLUE, "s", 9), "filled in"), (mark(ORANGE, "s", 9), "blank")],
    )
    medians = np.array([sales.prices.groupby(gap).median() for gap in gaps])
    number_axis(axes, "x", (0, medians.max() * 1.05), f"Median {sales.target}")
    name_axis(axes, labels)
    axes.barh(np.arange(len(names)) - 0.18, medians[:, 0], 0.34, color=BLUE)
    axes.barh(np.arange(len(names)) + 0.18, medians[:, 1], 0.34, color=ORANGE)
    caption = "Where a pair of bars differs, the blank itself says something about the price."
    if len(names) < len(alike):
        caption += f" Of {len(gappy)} columns with blanks, these say the most."
    return Chart("data-blanks", figure, caption)


def _common_levels(column: pd.Series) -> pd.Index:
    counts = column.fillna(BLANK).value_counts()
    return counts[counts >= MIN_SALES].index[:MAX_LEVELS]


def _categories(sales: Sales, names: list[str]) -> Chart:
    medians = [
        sales.prices.groupby(sales.table[name].fillna(BLANK))
        .median()[_common_levels(sales.table[name])]
        .sort_values(ascending=False)
        for name in names
    ]
    labels = [[fitted(level, 1.25, SMALL) for level in by_level.index] for by_level in medians]
    margin = max(map(names_margin, labels))
    figure, grid = panels(
        "Median price by category",
        count=len(names),
        columns=2,
        height=0.17 * max(map(len, medians)) + 0.3,
        left=margin,
        between=margin + 0.1,
        above=0.22,
        below=0.58,
    )
    highest = max(by_level.max() for by_level in medians)
    for axes, name, by_level, levels in zip(grid, names, medians, labels, strict=True):
        number_axis(axes, "x", (0, highest * 1.05), f"Median {sales.target}")
        name_axis(axes, levels)
        axes.barh(range(len(levels)), by_level, 0.7, color=BLUE)
        panel_title(axes, name)
    caption = (
        f"The categories that say most about price: {listing(names)}. Each shows its commonest "
        f"values, up to {MAX_LEVELS}."
    )
    return Chart("data-categories", figure, caption)


def _logs(sales: Sales, names: list[str]) -> Chart:
    figure, grid = panels(
        "Distributions before and after the log",
        count=2 * len(names),
        columns=2,
        height=0.85,
        left=0.85,
        between=0.65,
        below=0.55,
        key=[(mark(GREY, "s", 9), "as recorded"), (mark(BLUE, "s", 9), "after the log")],
    )
    for name, before, after in zip(names, grid[::2], grid[1::2], strict=True):
        values, short = sales.known(name), fitted(name, 1.7)
        _histogram(before, values, name, GREY, "Sales")
        if name == sales.target:
            _histogram(after, np.log(values), f"log({short})", BLUE)
        else:
            _histogram(after, np.log1p(values), f"log(1 + {short})", BLUE)
    shown = "The price, and the skewed columns that say most about it" if names[1:] else "The price"
    return Chart("data-logs", figure, f"{shown}. A log draws in a long tail of high values.")


def _histogram(axes: Axes, values: Floats, label: str, colour: str, counted: str = "") -> None:
    counts, edges = np.histogram(values, HISTOGRAM_BINS, padded(values, 0.001))
    number_axis(axes, "x", padded(edges, 0.02), label, grid=False)
    number_axis(axes, "y", (0, counts.max() * 1.05), counted, whole=True)
    axes.stairs(counts, edges, fill=True, color=colour)


def _outliers(sales: Sales, names: list[str]) -> Chart:
    figure, grid = panels(
        "Outliers by the 1.5 × IQR rule",
        count=len(names),
        height=0.4,
        left=0.3,
        right=0.4,
        above=0.25,
        below=0.35,
        key=[(mark(SKY, "s", 9), "middle half of the sales"), (mark(RED, size=4), "outlier")],
    )
    for axes, name in zip(grid, names, strict=True):
        values = sales.known(name)
        low, high = fences(values)
        outside = (values < low) | (values > high)
        first, median, third = np.percentile(values, [25, 50, 75])
        number_axis(axes, "x", padded(values, 0.02))
        axes.set(ylim=(-1, 1), yticks=[])
        axes.spines["left"].set_visible(False)
        whiskers = [values[~outside].min(), values[~outside].max()]
        axes.plot(whiskers, [0, 0], "|-", color=INK, lw=1, markeredgewidth=1, zorder=0.9)
        axes.barh(0, third - first, 1.2, first, color=SKY)
        axes.plot([median, median], [-0.6, 0.6], color=INK)
        dots(axes, np.unique(values[outside]), 0, RED, alpha=0.5)
        panel_title(axes, f"{fitted(name, 3.4)}: {percent(outside.mean(), 1)} outliers")
    caption = (
        "Whiskers reach 1.5 interquartile ranges beyond the box. A sale beyond them is unusual, "
        "which does not make it wrong: every held-out sale is scored."
    )
    return Chart("data-outliers", figure, caption)
