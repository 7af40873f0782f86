"""Gathering what the report says about the saved model."""

import re
from typing import Any

import pandas as pd

from housesweep.learning.fit_file import FitFile
from housesweep.plan import paths
from housesweep.pricing.flags import FLAG_TEXTS
from housesweep.pricing.intervals import COVERAGE
from housesweep.report.pages.coverage import MAX_AREAS, Coverage, by_area, by_tier, compass_areas
from housesweep.stats.findings import Findings
from housesweep.steps.stored import read_sales
from housesweep.tables.names import find_column
from housesweep.tables.schema import Schema


def pricing_summary(spec: dict[str, Any], findings: Findings, schema: Schema) -> dict[str, Any]:
    row = findings.chosen
    weights = FitFile.read(paths.fit_file(row.fit)).spec.get("weights", {})
    members = [
        (r, weights[r.model])
        for r in findings.ranked
        if r.study == row.study and r.model in weights
    ]
    ranges = pd.read_parquet(paths.HELD_OUT).drop_duplicates("sale")
    groups = {"estimate": by_tier(ranges)}
    if (areas := _areas(spec["area"], schema, ranges["sale"])) is not None:
        groups["area"] = by_area(ranges, areas)
    return {
        "row": row,
        "members": members,
        "target": COVERAGE,
        "overall": Coverage.of("All", ranges),
        "groups": groups,
        "area": None if areas is None else areas.name,
        "houses": _houses() if spec["has_houses"] else None,
    }


def _areas(named: str | None, schema: Schema, sales: pd.Series) -> pd.Series | None:
    """The column that the user named, or the map, or else the category most like a district."""
    if named:
        named = find_column(named, [column.name for column in schema.columns], "the sales file")
        return read_sales([named])[named].iloc[sales]
    if schema.coordinates:
        places = read_sales(list(schema.coordinates)).iloc[sales]
        return compass_areas(places).rename("part of the map")
    names = [column.name for column in schema.predictors if column.type == "category"]
    if not names:
        return None
    categories = read_sales(names).iloc[sales]
    levels = categories.nunique()
    usable = levels[levels.between(2, 2 * MAX_AREAS)]
    return categories[usable.idxmax()] if len(usable) else None


def _houses() -> dict[str, Any]:
    # The last four columns are ours, whatever the id column is called.
    count = len(pd.read_csv(paths.PRICED, nrows=0).columns)
    priced = pd.read_csv(paths.PRICED, usecols=range(count - 4, count))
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
