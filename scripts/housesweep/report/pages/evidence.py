"""A house's evidence sheet, in words that its owner can follow."""

import math
from dataclasses import dataclass
from functools import partial

import pandas as pd

from housesweep.explain.evidence import Evidence, Explainer
from housesweep.explain.factors import Factor
from housesweep.pricing.flags import flag_sentences
from housesweep.report import words
from housesweep.report.pages.cells import BLANK, cell, distance, label
from housesweep.report.pages.evidence_grid import grid_rows, place_text
from housesweep.report.pages.evidence_map import comparables_map
from housesweep.report.pages.markup import render
from housesweep.tables.address_text import address_lines

MAIN_LINES = 12


@dataclass(frozen=True)
class Line:
    name: str
    value: str
    typical: str
    amount: float


class Sheets:
    """Writes sheets for one model, so that what they share is worked out once."""

    def __init__(self, explainer: Explainer) -> None:
        self._explainer, self._model = explainer, explainer.model
        self._schema = schema = explainer.model.schema
        dates = self._model.sales[schema.date] if schema.date else None
        self._period = None if dates is None else (dates.min(), dates.max())

    def sheet(self, evidence: Evidence) -> str:
        model, schema, house = self._model, self._schema, evidence.house
        lines = {
            factor: self._line(house, factor, amount)
            for factor, amount in zip(self._explainer.factors, evidence.amounts, strict=True)
            if amount or factor.kind != "history"
        }
        counted = [f for f in lines if lines[f].amount or f.kind != "column"]
        by_size = sorted(counted, key=lambda factor: -abs(lines[factor].amount))
        main = [f for at, f in enumerate(by_size) if at < MAIN_LINES or f.kind != "column"]
        minor = [lines[factor] for factor in by_size if factor not in main]
        minor_total = sum(line.amount for line in minor)
        valued_on = house[schema.date] if schema.date else None
        shown = schema.labels | {
            name: f"{label(name, schema)} ({cell(house[name])})" for name in house.dropna().index
        }
        return render(
            "evidence.html",
            evidence=evidence,
            priced=evidence.priced,
            grid=evidence.grid,
            model=model,
            schema=schema,
            name=f"{label(schema.id, schema)} {evidence.name}"
            if schema.id and pd.notna(house.get(schema.id))
            else f"House in {evidence.name}",
            address=address_lines(pd.DataFrame([house]), schema).iloc[0],
            label=partial(label, schema=schema),
            plain=lambda value: words.fixed(value, model.decimals),
            amount=lambda value: words.in_currency(
                words.fixed(value, model.decimals), schema.currency
            ),
            valued_on=valued_on,
            period=self._period,
            market_move=self._forecast(valued_on),
            flags=flag_sentences(evidence.priced["flags"], shown),
            main=[lines[factor] for factor in main],
            minor=minor,
            usual=[lines[factor] for factor in lines if factor not in counted],
            minor_total=minor_total,
            largest=max(map(abs, [*evidence.amounts, minor_total])) or 1,
            rows=grid_rows(evidence, self._explainer),
            excluded=self._explainer.choice.exclude,
            map=comparables_map(
                evidence.comparables.offsets,
                evidence.comparables.other_offsets,
                partial(distance, schema=schema),
            ),
        )

    def _line(self, house: pd.Series, factor: Factor, amount: float) -> Line:
        if factor.kind == "location":
            known = house[[name for name in factor.columns if name != self._schema.id]].notna()
            place = place_text(house, factor, self._schema) or "where it stands"
            place = place if known.any() or known.empty else BLANK
            return Line(factor.name, place, "an average place", amount)
        if factor.kind == "history":
            return Line(factor.name, "what its price showed", "", amount)
        (name,) = factor.columns
        typical = cell(self._explainer.typical[name].iloc[0])
        return Line(label(factor.name, self._schema), cell(house[name]), typical, amount)

    def _forecast(self, valued_on: pd.Timestamp | None) -> float | None:
        """How far the market is taken to have moved, if the date is after the last sale."""
        if valued_on is None or self._period is None or valued_on <= self._period[1]:
            return None
        last, then = self._model.market_level(pd.Series([self._period[1], valued_on]))
        return math.expm1(then - last)
