"""Proposing the id, date and coordinate columns, where names and values make them plain."""

import re

import numpy as np

from housesweep.arrays import Floats
from housesweep.config.data import Data
from housesweep.tables import names
from housesweep.tables.formats.cells import RawTable
from housesweep.tables.inference.columns import named_columns, resolve_names
from housesweep.tables.inference.types import IDENTIFIER, guess_type
from housesweep.tables.values.convert import LATITUDES, LONGITUDES
from housesweep.tables.values.dates import Dates
from housesweep.tables.values.numbers import Numbers

LATITUDE = re.compile(r"\b(lat|latt?itud\w*|breitengrad)\b")
LONGITUDE = re.compile(r"\b(lon|lng|long|longt?itud\w*|längengrad)\b")
EAST = re.compile(r"^((point|utm|coord\w*|geo) ?)?x( ?coord\w*)?$|\beasting\b|^oseast1m$")
NORTH = re.compile(r"^((point|utm|coord\w*|geo) ?)?y( ?coord\w*)?$|\bnorthing\b|^osnrth1m$")
PROPERTY = re.compile(r"parcel|par ?id|pin|pid|apn|bbl|uprn|folio|tax ?key|property|account|house")
SALE = re.compile(r"sale|sold|clos|transact|transfer|kauf|vent[ea]|vend|mutation|salg|koop")
PLAIN_DATE = re.compile(r"^(date|datum|month)$")
PAPERWORK = re.compile(r"deed|document|contract|settle|record")
NOT_THE_SALE = re.compile(
    r"\b(prev\w*|prior|built|build|constr\w*|renovat\w*|remodel\w*|lease|birth|updated?|next"
    r"|expir\w*|permit|inspect\w*|availab\w*)\b"
)
# Sales without a date are set aside, so a date with more gaps than this is left as a feature.
LEAST_DATED = 0.9


def propose_roles(table: RawTable, data: Data) -> dict[str, str]:
    """Columns for the roles that `data` leaves open, by their keys in the config."""
    data = resolve_names(table, data)
    taken = {*named_columns(data), *data.ignore, *data.categorical, *data.numeric}
    guesses = {
        name: guess_type(name, cells, name in table.labels)
        for name, cells in table.columns.items()
        if name not in taken
    }
    proposed: dict[str, str] = {}
    if data.id is None:
        proposed |= _id(table, [name for name, guess in guesses.items() if guess == IDENTIFIER])
    if data.date is None:
        dates = [name for name, guess in guesses.items() if guess.type == "date"]
        proposed |= _date(table, dates, data.target)
    if data.latitude is None and data.x is None:
        proposed |= _place(table, [n for n, guess in guesses.items() if guess.type == "number"])
    return proposed


def _id(table: RawTable, candidates: list[str]) -> dict[str, str]:
    """A property's id is better than a sale's: it keeps repeat sales in one fold."""
    usable = [
        name
        for name in candidates
        if table.columns[name].filled.mean() > 0.9
        and (names.hints(PROPERTY, name) or len(table.columns[name].texts) > 0.7 * len(table))
    ]
    usable.sort(key=lambda name: not names.hints(PROPERTY, name))
    return {"id": usable[0]} if usable else {}


def _date(table: RawTable, candidates: list[str], target: str) -> dict[str, str]:
    priced = table.columns[target].filled
    usable = []
    for name in candidates:
        cells = table.columns[name]
        readable = cells.sample.share(Dates.parse(name, cells.sample, loose=True).readable)
        dated = readable * (cells.filled & priced).sum() / max(priced.sum(), 1)
        if dated >= LEAST_DATED and len(cells.texts) > 1 and not names.hints(NOT_THE_SALE, name):
            usable.append(name)
    # A county records a deed some time after the sale itself.
    for pattern in (SALE, PLAIN_DATE, PAPERWORK):
        if named := [name for name in usable if names.hints(pattern, name)]:
            return {"date": max(named, key=lambda name: len(table.columns[name].texts))}
    return {"date": usable[0]} if len(usable) == 1 else {}


def _place(table: RawTable, candidates: list[str]) -> dict[str, str]:
    def only(pattern: re.Pattern[str], limits: tuple[float, float]) -> str | None:
        found = [
            name
            for name in candidates
            if names.hints(pattern, name) and _is_coordinate(_sampled(table, name), limits)
        ]
        return found[0] if len(found) == 1 else None

    latitude, longitude = only(LATITUDE, LATITUDES), only(LONGITUDE, LONGITUDES)
    if latitude and longitude and latitude != longitude:
        return {"latitude": latitude, "longitude": longitude}
    x, y = only(EAST, (-np.inf, np.inf)), only(NORTH, (-np.inf, np.inf))
    return {"x": x, "y": y} if x and y else {}


def _sampled(table: RawTable, name: str) -> Floats:
    numbers = Numbers.parse(name, table.columns[name].sample)
    return numbers.values(numbers.mark or ".", None)


def _is_coordinate(values: Floats, limits: tuple[float, float]) -> bool:
    return bool(len(values) > 2 and np.mean((limits[0] <= values) & (values <= limits[1])) > 0.9)
