"""Why a price deserves a look. A cell of `flags` reads `kind: column, column; kind`."""

import re
from collections.abc import Iterator, Mapping

import numpy as np
import pandas as pd

from housesweep.arrays import Array, as_numbers
from housesweep.pricing.features.encoding import Category, Number
from housesweep.pricing.features.inputs import Encoder
from housesweep.pricing.features.market import MONTH, Market

NOTHING_USABLE = "nothing usable"
LARGE_CHANGE = "large change"
FLAG_TEXTS = {
    NOTHING_USABLE: "Nothing that the model reads is known about this house, so it has no price.",
    "unreadable": "A value could not be read, and was treated as blank.",
    "negative": "A value is below zero, as it was in no sale, and was not taken as given.",
    "out of range": "A value lies outside the range of the sales that the model learned from.",
    "unseen category": "A value did not occur in any sale that the model learned from.",
    "blanks": "A value that nearly every sale had is missing, so the price rests on a guess at it.",
    "far from any sale": "No sale that the model learned from is near this house.",
    "long after the last sale": "The date is over a year after the last sale; markets move.",
    "before the first sale": "The date is before the first sale that the model learned from.",
    LARGE_CHANGE: "The value is far from the prior one, so check the details behind it.",
}
# In map units: see places.Map.
FAR = 6
LONG_AFTER_DAYS = 366
# A value may exceed the sales' range by this share of the nearer end's distance from the centre.
MARGIN = 0.03

Finding = tuple[str, str | None, Array]


def flag_sentences(flags: str, shown: Mapping[str, str] | None = None) -> list[str]:
    """A cell of `flags` in plain words, a sentence for each kind.

    `shown` has what to write in place of a column's name, such as its label and its value.
    """
    shown = shown or {}
    # A column's name may hold a comma, so the longest is tried first.
    names = "|".join(map(re.escape, sorted(shown, key=len, reverse=True)))

    def with_values(columns: str) -> str:
        listed = rf"(?:^|(?<=, ))(?:{names})(?=, |$)"
        return re.sub(listed, lambda name: shown[name[0]], columns) if shown else columns

    parts = (flag.partition(": ") for flag in flags.split("; ") if flag)
    return [
        f"{with_values(columns)}: {FLAG_TEXTS[kind]}" if columns else FLAG_TEXTS[kind]
        for kind, _, columns in parts
        if kind in FLAG_TEXTS
    ]


def flag_houses(
    houses: pd.DataFrame, unreadable: pd.DataFrame, encoder: Encoder, market: Market
) -> tuple[Array, Array]:
    """Each house's flags, and whether anything is left to price it by."""
    findings: list[Finding] = [
        ("unreadable", str(name), cells.to_numpy())
        for name, cells in unreadable.items()
        if name in houses
    ]
    houses = encoder.streets.transform(houses) if encoder.streets else houses
    address = _address_names(encoder)
    usable = np.full(len(houses), not encoder.columns and not encoder.map)
    for column, often_blank in zip(encoder.columns, encoder.often_blank, strict=True):
        cells = houses[column.name]
        known = ~np.isnan(column.transform(cells))
        usable |= known
        found = list(_surprises(column, cells, known))
        if not often_blank:
            found.append(_blanks(houses, unreadable, column.name))
        if name := address.get(column.name, column.name):
            findings += [(kind, name, rows) for kind, _, rows in found]
    if encoder.map:
        points = encoder.map.locate(houses)
        usable |= ~np.isnan(points[:, 0])
        findings += [_blanks(houses, unreadable, name) for name in encoder.map.columns]
        findings.append(("far from any sale", None, encoder.map.remoteness(points) > FAR))
    if encoder.date:
        days = as_numbers(houses[encoder.date])
        findings.append(
            ("long after the last sale", None, days > encoder.last_day + LONG_AFTER_DAYS)
        )
        findings.append(("before the first sale", None, days < market.days[0] - MONTH))
    return np.where(usable, _written(findings, len(houses)), NOTHING_USABLE), usable


def _address_names(encoder: Encoder) -> dict[str, str | None]:
    """For each part of the address, the user's column under which to flag it, if any.

    Only the street matters, and only without a map. A column that is a feature has its own flags.
    """
    if (streets := encoder.streets) is None:
        return {}
    names: dict[str, str | None] = {streets.name(part): None for part in streets.parts}
    labels = {category.name for category in encoder.categories}
    numbers = {number.name for number in encoder.numbers}
    worded = [name for name in streets.columns if name not in numbers]
    if encoder.map is None and worded and worded[0] not in labels:
        names[streets.name("street")] = worded[0]
    return names


def _blanks(houses: pd.DataFrame, unreadable: pd.DataFrame, name: str) -> Finding:
    blank = houses[name].isna().to_numpy()
    return "blanks", name, blank & ~unreadable[name].to_numpy() if name in unreadable else blank


def _surprises(column: Number | Category, cells: pd.Series, known: Array) -> Iterator[Finding]:
    if isinstance(column, Category):
        yield "unseen category", column.name, ~known & cells.notna().to_numpy()
        return
    values = as_numbers(cells)
    yield "negative", column.name, ~known & (values < 0)
    low, high = (end + MARGIN * (end - column.median) for end in (column.low, column.high))
    outside = known & ((values < low) | (values > high))
    yield "out of range", column.name, outside
    if column.codes:
        yield "unseen category", column.name, known & ~outside & ~np.isin(values, column.codes)


def _written(findings: list[Finding], count: int) -> Array:
    flags = np.full(count, "", dtype=object)
    for kind in FLAG_TEXTS:
        begun = np.zeros(count, dtype=bool)
        for _, column, rows in (found for found in findings if found[0] == kind):
            flags[rows & begun] += f", {column}"
            flags[rows & ~begun] += f"; {kind}: {column}" if column else f"; {kind}"
            begun |= rows
    return np.array([text[2:] for text in flags], dtype=object)
