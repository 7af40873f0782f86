"""The `keep` filter. Its rules are compared with cells, and never run."""

from typing import Any

import numpy as np

from housesweep.arrays import Mask
from housesweep.config.data import KeepRule
from housesweep.errors import UserError, nearest_choice
from housesweep.tables.formats.cells import Cells
from housesweep.tables.names import fold
from housesweep.tables.values.categories import category_key, exact_key
from housesweep.tables.values.convert import Converted
from housesweep.tables.values.dates import Dates


def passes(rule: KeepRule, cells: Cells, converted: Converted, notes: list[str]) -> Mask:
    """Which rows a column's rule keeps. A blank cell passes only `exclude`."""
    name = converted.column.name
    kept = np.ones(len(cells.codes), dtype=bool)
    if rule.values or rule.exclude or rule.contains:
        texts = cells.texts.to_pylist()
        keys = np.array([category_key(text) for text in texts], dtype=object)
        exact_keys = list(map(exact_key, texts))
        present, exact = set(keys), set(exact_keys)
        for value in (*rule.values, *rule.exclude):
            if category_key(value) not in present:
                absent = f"`keep`: no row has '{value}' in '{name}'."
                if rule.values and present.isdisjoint(map(category_key, rule.values)):
                    raise UserError(f"{absent} {nearest_choice(value, texts[:10_000])}")
                notes.append(absent)

        def one_of(values: list[str]) -> Mask:
            # 2.5 also means 2.50, unless the column has both, as districts may.
            meant = {exact_key(value) for value in values}
            loosely = {category_key(value) for value in values if exact_key(value) not in exact}
            found = [
                one in meant or key in loosely for one, key in zip(exact_keys, keys, strict=True)
            ]
            return cells.spread(np.array(found, dtype=bool), False)

        kept &= ~one_of(rule.exclude)
        if rule.values:
            kept &= one_of(rule.values)
        if rule.contains:
            found = [any(fold(part) in fold(text) for part in rule.contains) for text in texts]
            kept &= cells.spread(np.array(found, dtype=bool), False)
    if rule.min is not None:
        kept &= (converted.values >= _bound(rule.min, converted)).to_numpy()
    if rule.max is not None:
        kept &= (converted.values <= _bound(rule.max, converted)).to_numpy()
    return kept


def _bound(text: str, converted: Converted) -> Any:
    name, kind = converted.column.name, converted.column.type
    if kind == "date":
        dates = Dates.parse(name, Cells.from_values([text]), loose=True)
        if dates.readable.any() and not dates.ambiguous.any():
            return np.fmin(dates.readings[True], dates.readings[False])[0]
        raise UserError(f"`keep`: write the limit '{text}' for '{name}' as a date like 2024-01-31.")
    if kind != "number":
        raise UserError(
            f"`keep`: min and max need numbers or dates, and '{name}' holds neither. List the "
            "values to keep, or list the column under `numeric`."
        )
    try:
        return float(text)
    except ValueError:
        raise UserError(
            f"`keep`: write the limit '{text}' for '{name}' as a plain number, like 250000."
        ) from None
