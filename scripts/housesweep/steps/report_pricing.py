"""Gathering what the report says about the saved model."""

import re
from pathlib import Path
from typing import Any

import pandas as pd

from housesweep.learning.fit_file import FitFile
from housesweep.pricing.flags import FLAG_TEXTS
from housesweep.pricing.intervals import COVERAGE
from housesweep.report.pages.coverage import MAX_AREAS, Coverage, by_area, by_tier, compass_areas
from housesweep.stats.findings import Findings
from housesweep.steps.job import Job
from housesweep.tables.names import find_column


def pricing_summary(job: Job, findings: Findings) -> dict[str, Any]:
    row = findings.chosen
    weights = FitFile.read(job.input.leaders).spec.get("weights", {})
    members = [
        (r, weights[r.model])
        for r in findings.ranked
        if r.study == row.study and r.model in weights
    ]
    ranges = pd.read_parquet(job.input.held_out[0]).drop_duplicates("sale")
    groups = {"estimate": by_tier(ranges)}
    if (areas := _areas(job, ranges["sale"])) is not None:
        groups["area"] = by_area(ranges, areas)
    return {
        "row": row,
        "members": members,
        "target": COVERAGE,
        "overall": Coverage.of("All", ranges),
        "groups": groups,
        "area": None if areas is None else areas.name,
        "houses": _houses(job.input.priced[0]) if job.input.priced else None,
    }


def _areas(job: Job, sales: pd.Series) -> pd.Series | None:
    """The column that the user named, or the map, or else the category most like a district."""
    schema = job.schema
    if named := job.params.area:
        named = find_column(named, [column.name for column in schema.columns], "the sales file")
        return job.sales([named])[named].iloc[sales]
    if schema.coordinates:
        places = job.sales(list(schema.coordinates)).iloc[sales]
        return compass_areas(places).rename("part of the map")
    names = [column.name for column in schema.predictors if column.type == "category"]
    if not names:
        return None
    categories = job.sales(names).iloc[sales]
    levels = categories.nunique()
    usable = levels[levels.between(2, 2 * MAX_AREAS)]
    return categories[usable.idxmax()] if len(usable) else None


def _houses(file: Path) -> dict[str, Any]:
    # An id column never takes one of these names.
    priced = pd.read_csv(file, usecols=["price", "flags"])
    prices, flags = priced.iloc[:, 0], priced.iloc[:, -1].dropna().astype(str).value_counts()
    kinds = {
        kind: int(flags[flags.index.str.contains(f"(?:^|; ){re.escape(kind)}(?:[:;]|$)")].sum())
        for kind in FLAG_TEXTS
    }
    return {
        "count": len(priced),
        "priced": int(prices.count()),
        "median": prices.median(),
        "flagged": int(flags.sum()),
        "flags": [(kind, count, FLAG_TEXTS[kind]) for kind, count in kinds.items() if count],
    }
