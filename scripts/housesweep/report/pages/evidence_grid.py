"""The adjusted grid, arranged for the page: a row for each line, a column for each sale."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from housesweep.explain.evidence import Evidence, Explainer
from housesweep.explain.factors import Factor
from housesweep.report.pages.cells import cell, distance, label
from housesweep.report.words import cell_text
from housesweep.tables.address_text import address_lines
from housesweep.tables.schema import Schema


@dataclass(frozen=True)
class Row:
    name: str
    own: str
    texts: list[str]
    amounts: list[float]
    # Whether the house's text is of the same kind as the sales', to be read as a change.
    is_change: bool


@dataclass(frozen=True)
class Rows:
    addresses: list[str]
    lines: list[Row]


def place_text(house: pd.Series, factor: Factor, schema: Schema) -> str:
    """The areas that a house is in. Its id, address and coordinates are shown elsewhere."""
    elsewhere = (schema.id, *schema.address, *(schema.coordinates or ()))
    return ", ".join(
        f"{label(name, schema)} {cell_text(house[name])}"
        for name in factor.columns
        if name not in elsewhere and pd.notna(house[name])
    )


def grid_rows(evidence: Evidence, explainer: Explainer) -> Rows:
    """The date, the place, the kind of home, and then every adjusted column, largest first."""
    schema, grid, house = explainer.model.schema, evidence.grid, evidence.house
    kinds, sizes = explainer.index.kinds, np.abs(grid.adjustments).sum(axis=0)
    rows: dict[tuple[float, ...], Row] = {}
    for factor, amounts, size in zip(explainer.factors, grid.adjustments.T, sizes, strict=True):
        if factor.kind == "location":
            own, texts = place_text(house, factor, schema), _places(evidence, factor, schema)
        elif size and factor.kind == "history":
            own, texts = "what its price showed", [""] * len(amounts)
        elif size or factor.kind == "date" or factor.name in kinds:
            own, texts = cell(house[factor.columns[0]]), [*map(cell, grid.sales[factor.columns[0]])]
        else:
            continue
        order = (factor.kind != "date", factor.kind != "location", factor.name not in kinds, -size)
        name, is_change = label(factor.name, schema), factor.kind in ("column", "date")
        rows[*order, len(rows)] = Row(name, own, texts, amounts.tolist(), is_change)
    return Rows(address_lines(grid.sales, schema).tolist(), [rows[key] for key in sorted(rows)])


def _places(evidence: Evidence, factor: Factor, schema: Schema) -> list[str]:
    """How far away each sale is, and the areas in which it differs from the house."""
    texts, own = [], evidence.house[list(factor.columns)]
    for (_, sale), offset in zip(
        evidence.grid.sales.iterrows(), evidence.comparables.offsets, strict=True
    ):
        far = f"{distance(np.hypot(*offset), schema)} away" if np.isfinite(offset).all() else ""
        other = sale[own.index].mask(sale[own.index] == own)
        text = ", ".join(filter(None, [far, place_text(other, factor, schema)]))
        texts.append(text or ("the same area" if place_text(sale, factor, schema) else ""))
    return texts
