"""One house's evidence sheet, in words that its owner can follow."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from housesweep.explain.evidence import Evidence
from housesweep.explain.factors import Factor, differs
from housesweep.pricing.flags import flag_sentences
from housesweep.pricing.model import Model
from housesweep.report import words
from housesweep.report.pages.evidence_map import comparables_map
from housesweep.report.pages.markup import render

MAIN_LINES = 12
COMPARED_COLUMNS = 10
BLANK = "blank"


@dataclass(frozen=True)
class Line:
    name: str
    value: str
    typical: str
    amount: float


def evidence_sheet(evidence: Evidence, model: Model) -> str:
    schema, house = model.schema, evidence.house
    start, *amounts = _rounded_to_total(
        [evidence.start, *evidence.amounts.values()], evidence.price, model.decimals
    )
    lines = {
        factor: Line(
            factor.name, _value(house, factor), _typical(evidence.background, factor), amount
        )
        for factor, amount in zip(evidence.amounts, amounts, strict=True)
    }
    by_size = sorted(lines, key=lambda factor: -abs(lines[factor].amount))
    main = [f for at, f in enumerate(by_size) if at < MAIN_LINES or f.kind != "column"]
    minor = [lines[factor] for factor in by_size if factor not in main]
    has_id = schema.id in house and house[schema.id].notna().all()
    return render(
        "evidence.html",
        evidence=evidence,
        name=f"House with {schema.id} {house[schema.id].iloc[0]}"
        if has_id
        else f"House in row {evidence.row:,}",
        amount=lambda value: words.fixed(value, model.decimals),
        valued_on=_day(house[schema.date].iloc[0]) if schema.date else None,
        flags=flag_sentences(evidence.flags),
        own_sale=evidence.own_sale
        and {"day": _day(evidence.own_sale[0]), "price": evidence.own_sale[1]},
        start=start,
        main=[lines[factor] for factor in main],
        minor=minor,
        minor_total=sum(line.amount for line in minor),
        largest=max(map(abs, [*amounts, sum(line.amount for line in minor)])) or 1,
        comparables=_comparables(evidence, model),
        middle_comparable=np.median(evidence.moved_prices) if len(evidence.moved_prices) else None,
        map=comparables_map(evidence.offsets, evidence.all_offsets, _distance_text(model)),
        schema=schema,
        sales=len(model.sales),
        period=[_day(day) for day in model.sales[schema.date].agg(["min", "max"])]
        if schema.date
        else None,
    )


def _rounded_to_total(amounts: list[float], total: float, decimals: int) -> list[float]:
    """Round so that the lines as printed add up to the price as printed."""
    units = np.array(amounts) * 10**decimals
    whole = np.round(units)
    short = round(total * 10**decimals - whole.sum())
    if abs(short) > len(amounts):
        raise ValueError(f"the lines add up to {sum(amounts)}, and the price is {total}")
    # Never a line that is exactly nothing, such as a column that the model ignores.
    nearest = [at for at in np.argsort(np.sign(short) * (whole - units)) if units[at]]
    np.add.at(whole, np.resize(nearest, abs(short)).astype(int), np.sign(short))
    return list(whole / 10**decimals)


def _day(day: pd.Timestamp) -> str:
    return f"{day.day} {day:%b %Y}"


def _cell(value: Any) -> str:
    if pd.isna(value):
        return BLANK
    if isinstance(value, pd.Timestamp):
        return _day(value)
    # A four-digit number may be a year, which takes no thousands mark.
    is_long = isinstance(value, float) and abs(value) >= 10_000
    return (
        words.rounded(value, 6)
        if is_long
        else f"{value:.6g}"
        if isinstance(value, float)
        else value
    )


def _value(house: pd.DataFrame, factor: Factor) -> str:
    cells = [house[name].iloc[0] for name in factor.columns]
    if factor.kind == "location":
        return BLANK if pd.isna(cells).any() else "where it stands"
    return _cell(cells[0])


def _typical(sales: pd.DataFrame, factor: Factor) -> str:
    cells = sales[factor.columns[0]].dropna()
    if factor.kind == "location":
        return "all areas"
    if len(cells) < len(sales) / 2:
        return BLANK
    if cells.dtype.kind in "fM":
        return _cell(cells.sort_values().iloc[len(cells) // 2])
    commonest = cells.value_counts(normalize=True)
    return str(commonest.index[0]) if commonest.iloc[0] >= 0.25 else "various"


def _distance_text(model: Model) -> Callable[[float], str]:
    def text(distance: float) -> str:
        if not np.isfinite(distance):
            return words.NOTHING
        if not model.schema.latitude:
            return f"{words.rounded(distance)} map units"
        return f"{distance:,.1f} km" if distance >= 1 else f"{round(distance * 1000, -1):.0f} m"

    return text


def _comparables(evidence: Evidence, model: Model) -> dict[str, Any]:
    schema, house, sales = model.schema, evidence.house, evidence.comparables
    columns = [factor for factor in evidence.leverage if factor.kind == "column"]
    columns.sort(key=lambda factor: -evidence.leverage[factor])
    distances = np.hypot(*evidence.offsets.T)
    rows = []
    for factor in columns[:COMPARED_COLUMNS]:
        own = house[factor.name].iloc[0]
        cells = [
            {"text": _cell(value), "differs": unlike, "by": _difference(value, own)}
            for value, unlike in zip(
                sales[factor.name], differs(sales, house, factor.columns), strict=True
            )
        ]
        rows.append({"name": factor.name, "own": _cell(own), "cells": cells})
    return {
        "ids": list(map(_cell, sales[schema.id])) if schema.id else None,
        "dates": list(map(_cell, sales[schema.date])) if schema.date else None,
        "prices": sales[schema.target].tolist(),
        "distances": list(map(_distance_text(model), distances))
        if np.isfinite(distances).any()
        else None,
        "rows": rows,
    }


def _difference(value: Any, own: Any) -> str:
    is_gap = isinstance(value, float) and isinstance(own, float) and abs(value - own) > 0
    return words.signed(words.rounded(value - own, 4)) if is_gap else ""
