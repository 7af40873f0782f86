"""A ratio study as a table: overall, by value and by chosen columns, whole and trimmed."""

from collections.abc import Mapping, Sequence
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from scipy.special import ndtr, stdtrit

from housesweep.arrays import Floats, Positions
from housesweep.config.standard import Standard
from housesweep.errors import UserError
from housesweep.stats.ratios import (
    MEASURES,
    MIN_VEI_SALES,
    measures_under,
    value_proxy,
    vei,
    within_fences,
)

UPPER_TAIL = 0.95
RESAMPLES = 500
MIN_SALES = 5
MAX_TIERS = 5
MIN_SALES_FOR_DECILES = 100
MAX_GROUPS = 2000
# A larger group is resampled at this size, and its interval narrowed by the square-root law.
MAX_RESAMPLE = 1000
MIN_RESAMPLE = 100
RESAMPLED_SALES_IN_ALL_GROUPS = 1500
TIER, DECILE = "value tier", "value decile"
# In a narrow band of values, a trend with value says little.
JUDGED_IN_A_BAND = ("median_ratio", "cod")
TRIMMED = "trimmed_"
FIGURES = ["n", *MEASURES, *(f"{name}_{end}" for name in MEASURES for end in ("low", "high"))]
COLUMNS = [
    "group",
    *FIGURES,
    "by",
    "outside_guidance",
    "note",
    "estimate",
    *(TRIMMED + name for name in (*FIGURES, "outside_guidance")),
]

Groups = dict[str, Positions]


def ratio_study(
    price: Floats,
    estimates: Mapping[str, Floats],
    by: Sequence[pd.Series] = (),
    standard: Standard | None = None,
) -> pd.DataFrame:
    """A row for each group and estimate. All estimates are studied on the same groups."""
    standard = standard or Standard()
    # A fixed order makes the seeded intervals independent of the file's.
    order = np.lexsort((*estimates.values(), price))
    price, estimates = price[order], {name: values[order] for name, values in estimates.items()}
    value = np.mean([value_proxy(price, values) for values in estimates.values()], axis=0)
    splits = {
        "": {"all": np.arange(len(price))},
        TIER: value_bands(value, min(len(value) // MIN_VEI_SALES, MAX_TIERS), "tier"),
        **{f"column {column.name}": groups_of(column.iloc[order]) for column in by},
        DECILE: value_bands(value, 10 * (len(value) >= MIN_SALES_FOR_DECILES), "decile"),
    }
    rows = []
    for split, groups in splits.items():
        size = RESAMPLED_SALES_IN_ALL_GROUPS // max(len(groups), 1)
        study = partial(
            _study,
            standard=standard,
            max_resample=min(max(size, MIN_RESAMPLE), MAX_RESAMPLE),
            judged=JUDGED_IN_A_BAND if split in (TIER, DECILE) else tuple(MEASURES),
        )
        for group, sales in groups.items():
            for name, values in estimates.items():
                whole = study(price[sales], values[sales])
                kept = sales[within_fences(price[sales], values[sales], standard.trim)]
                trimmed = study(price[kept], values[kept]) if len(kept) < len(sales) else whole
                rows.append(
                    {"group": group, "by": split, "note": _note(len(sales)), "estimate": name}
                    | whole
                    | {TRIMMED + key: figure for key, figure in trimmed.items()}
                )
    return pd.DataFrame(rows, columns=COLUMNS)


def finest(study: pd.DataFrame) -> pd.DataFrame:
    """For a reader: the bands of value come once, straight after the overall rows."""
    study = study.copy()
    trends = [name for name in FIGURES if name.startswith(("prd", "prb", "mki", "vei"))]
    study.loc[study["by"].isin([TIER, DECILE]), [*trends, *(TRIMMED + n for n in trends)]] = np.nan
    bands = DECILE if (study["by"] == DECILE).any() else TIER
    others = ~study["by"].isin(["", TIER, DECILE])
    return pd.concat([study[study["by"] == ""], study[study["by"] == bands], study[others]])


def read_for_reader(file: Path) -> pd.DataFrame:
    # A district may be called NA or 007.
    numbers = [kind + name for kind in ("", TRIMMED) for name in FIGURES]
    texts = {name: str for name in COLUMNS if name not in numbers}
    blanks = {name: [""] for name in numbers}
    return finest(pd.read_csv(file, dtype=texts, keep_default_na=False, na_values=blanks))


def value_bands(value: Floats, count: int, noun: str) -> Groups:
    if count < 2:
        return {}
    band = np.searchsorted(np.quantile(value, np.arange(1, count) / count), value)
    bands = {}
    for number, found in enumerate(np.unique(band), 1):
        rows = np.flatnonzero(band == found)
        ends = (value[rows].min(), value[rows].max())
        low, high = (f"{end:,.{0 if end >= 1000 else 2}f}" for end in ends)
        bands[f"{noun} {number}: {low} to {high}"] = rows
    return bands


def groups_of(column: pd.Series) -> Groups:
    codes, values = pd.factorize(column, sort=True, use_na_sentinel=False)
    if len(values) > MAX_GROUPS:
        raise UserError(
            f"column '{column.name}' has {len(values):,} different values, above the limit of "
            f"{MAX_GROUPS:,} groups in a ratio study. Choose a coarser column."
        )
    members = pd.Series(codes).groupby(codes).indices
    return {_label(value): np.asarray(members[code]) for code, value in enumerate(values)}


def _label(value: Any) -> str:
    if pd.isna(value):
        return "(blank)"
    return f"{value:.15g}" if isinstance(value, float) else str(value).removesuffix(" 00:00:00")


def _note(count: int) -> str:
    if count < MIN_SALES:
        return f"too few sales: a ratio study needs {MIN_SALES}"
    return f"too few sales for VEI, which needs {MIN_VEI_SALES}" if count < MIN_VEI_SALES else ""


def _study(
    price: Floats, estimate: Floats, standard: Standard, max_resample: int, judged: Sequence[str]
) -> dict[str, Any]:
    count = len(price)
    row: dict[str, Any] = {"n": count}
    if count < MIN_SALES:
        return row | {"outside_guidance": ""}
    estimate, size = estimate / standard.level, min(count, max_resample)
    draws = np.random.default_rng(0).integers(count, size=(RESAMPLES, size))
    resampled = price[draws], estimate[draws]
    # Plain percentiles are too narrow for few sales, by as much as the normal is against t.
    tail = ndtr(stdtrit(count - 1, UPPER_TAIL) * np.sqrt(count / (count - 1)))
    outside = []
    for name, measure in measures_under(standard).items():
        compute = partial(vei, sales=count) if measure.compute is vei else measure.compute
        value = float(compute(price, estimate))
        if np.isnan(value):
            continue
        low, middle, high = np.nanquantile(compute(*resampled), [1 - tail, 0.5, tail])
        if size < count:
            low, high = value + (np.array([low, high]) - middle) * np.sqrt(size / count)
        unit = standard.level if name == "median_ratio" else 1
        value, low, high = (unit * end for end in (value, min(low, value), max(high, value)))
        row |= {name: value, f"{name}_low": low, f"{name}_high": high}
        if name in judged and measure.is_outside(low, high):
            outside.append(name)
    return row | {"outside_guidance": " ".join(outside)}
