"""Proposing the id, date and coordinate columns, where names and values make them plain."""

import re
from difflib import SequenceMatcher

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

LATITUDE = re.compile(r"\b(lat|breite(ngrad)?|широта|enlem)\b|[緯纬]度|위도")
LONGITUDE = re.compile(r"\b(lon|lng|long|länge(ngrad)?|долгота|boylam)\b|[経經经]度|경도")
AXIS = r"^((point|utm|coord\w*|geo|centroid|map|gis) ?)?{}( ?(coord\w*|utm|wgs ?84))?$"
EAST, NORTH = re.compile(AXIS.format("x")), re.compile(AXIS.format("y"))
EASTING, NORTHING = re.compile(r"east|rechtswert"), re.compile(r"no?rth|hochwert")
# Metres or feet from a grid's origin are larger than any frontage to the east or north.
LEAST_EASTING = 5_000
PROPERTY = re.compile(r"parcel|par ?id|pin|pid|apn|bbl|uprn|folio|tax ?key|property|account|house")
SALE = re.compile(
    r"sale|sold|clos|transact|transfer|kauf|vent[ea]|vend|mutation|salg|koop|sprzeda|продаж|сделк"
    r"|交易|取引|成[交約]|계약|거래"
)
EARLIER = re.compile(r"\b(last|first|original|letzte\w*|derni\w+|[uú]ltim\w+)\b|前回")
YEAR = np.timedelta64(365, "D")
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
        numbers = [name for name, guess in guesses.items() if guess.type == "number"]
        proposed |= propose_place(table, numbers)
    return proposed


def _id(table: RawTable, candidates: list[str]) -> dict[str, str]:
    """A property's id is better than a sale's: it keeps repeat sales in one fold."""
    usable = [
        name
        for name in candidates
        if table.columns[name].filled.mean() > 0.9
        and (names.hints(PROPERTY, name) or len(table.columns[name].texts) > 0.7 * len(table))
    ]
    hints = (names.PROPERTY_ID, PROPERTY, names.IDENTIFIER)
    usable.sort(key=lambda name: [not names.hints(pattern, name) for pattern in hints])
    return {"id": usable[0]} if usable else {}


def _date(table: RawTable, candidates: list[str], target: str) -> dict[str, str]:
    priced = table.columns[target].filled
    middles = {}
    for name in candidates:
        cells = table.columns[name]
        dates = Dates.parse(name, cells.sample, loose=True)
        dated = (
            cells.sample.share(dates.readable)
            * (cells.filled & priced).sum()
            / max(priced.sum(), 1)
        )
        # The date that goes with `Last Sale Price` is `Last Sale Date`.
        is_other = names.hints(NOT_THE_SALE, name) and not names.hints(NOT_THE_SALE, target)
        if dated >= LEAST_DATED and len(cells.texts) > 1 and not is_other:
            days = np.sort(np.fmin(*dates.readings.values())[dates.readable])
            middles[name] = days[len(days) // 2]

    def is_earlier(name: str) -> bool:
        return names.hints(EARLIER, name) or names.hints(NOT_THE_SALE, name)

    alike = [name for name in middles if is_earlier(name) == is_earlier(target)]
    # A county records a deed some time after the sale itself.
    for usable in (alike, list(middles)):
        for pattern in (SALE, PLAIN_DATE, PAPERWORK):
            if named := [name for name in usable if names.hints(pattern, name)]:
                latest = max(middles[name] for name in named)
                recent = [name for name in named if middles[name] > latest - YEAR]
                return {"date": max(recent, key=lambda name: len(table.columns[name].texts))}
    return {"date": next(iter(middles))} if len(middles) == 1 else {}


def propose_place(table: RawTable, candidates: list[str]) -> dict[str, str]:
    """The coordinates among some columns, by their keys in the config."""

    def best(named: list[str], limits: tuple[float, float] = (-np.inf, np.inf)) -> str | None:
        """`lat` before `school lat`, and nothing where two are as likely."""
        found = [name for name in named if _is_coordinate(_sampled(table, name), limits)]
        plain = [name for name in found if len(names.words(name).split()) == 1]
        if plain:
            return max(plain, key=lambda name: table.columns[name].filled.sum())
        return found[0] if len(found) == 1 else None

    def named(pattern: re.Pattern[str], word: str = "") -> list[str]:
        return [n for n in candidates if names.hints(pattern, n) or _nearly_spells(word, n)]

    latitude = best(named(LATITUDE, "latitude"), LATITUDES)
    longitude = best(named(LONGITUDE, "longitude"), LONGITUDES)
    if latitude and longitude and latitude != longitude:
        return {"latitude": latitude, "longitude": longitude}
    x = best(named(EAST)) or best(named(EASTING), (LEAST_EASTING, np.inf))
    y = best(named(NORTH)) or best(named(NORTHING), (LEAST_EASTING, np.inf))
    return as_degrees(table, x, y) or {"x": x, "y": y} if x and y and x != y else {}


def as_degrees(table: RawTable, x: str, y: str) -> dict[str, str]:
    """The latitude and longitude, if that is what two columns called x and y hold."""
    for east, north in ((x, y), (y, x)):
        longitudes, latitudes = _sampled(table, east), _sampled(table, north)
        if _is_coordinate(longitudes, LONGITUDES) and _is_coordinate(latitudes, LATITUDES):
            low, high = np.nanquantile(latitudes, [0.25, 0.75])
            # A local grid starts at 0, and is as wide as its numbers are large.
            if high - low < min(10, abs(low + high) / 4) and np.mean(latitudes % 1 > 0) > 0.5:
                return {"latitude": north, "longitude": east}
    return {}


def _nearly_spells(word: str, name: str) -> bool:
    """Misspellings, and the word in languages akin to English. `altitude` starts otherwise."""
    return any(
        part[:2] == word[:2] and SequenceMatcher(None, part, word).ratio() > 0.8
        for part in names.words(name).split()
    )


def _sampled(table: RawTable, name: str) -> Floats:
    numbers = Numbers.parse(name, table.columns[name].sample)
    return numbers.values(numbers.mark or ".", None)


def _is_coordinate(values: Floats, limits: tuple[float, float]) -> bool:
    return bool(len(values) > 0 and np.mean((limits[0] <= values) & (values <= limits[1])) > 0.9)
