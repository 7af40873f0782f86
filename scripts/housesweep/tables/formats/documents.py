"""Rows from JSON, JSON Lines and GeoJSON."""

import json
import re
from collections.abc import Iterable, Iterator
from itertools import chain, islice
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa

from housesweep.errors import UserError
from housesweep.tables.formats.cells import STORED, Cells, RawTable, spell
from housesweep.tables.formats.limits import MAX_JSON_BYTES, check_shape
from housesweep.tables.names import unique_names

Record = dict[str, Any]

# Comments, and the fence around text copied from a page.
NOT_JSON = ("//", "#", "```")
JSON_START = re.compile(r'\s*((//|#|```).*\n\s*+)*+((\[\s*)?\{\s*"|\[\s*\]\s*$)')
BATCH = 20_000
# Numbers stay text, since a long id would lose digits in a column of floats.
DECODER = json.JSONDecoder(
    parse_int=str, parse_float=lambda text: text[:-2] if text.endswith(".0") else STORED + text
)


def read_json(source: str, lines: Iterator[str], size: int, rows: int | None) -> RawTable:
    records = islice(_records(source, lines, size), rows)
    pieces: dict[Any, list[pa.Array]] = {}
    count = 0
    while batch := list(islice(records, BATCH)):
        batch = [_properties(source, record) for record in batch]
        if any(dict in map(type, record.values()) for record in batch):
            batch = pd.json_normalize(batch).to_dict("records")
        for name in dict.fromkeys(chain.from_iterable(batch)):
            pieces.setdefault(name, [pa.nulls(count, pa.large_string())])
        count += len(batch)
        check_shape(source, count, len(pieces))
        for name, piece in pieces.items():
            values = [record.get(name) for record in batch]
            try:
                piece.append(pa.array(values, pa.large_string()))
            except (pa.ArrowException, UnicodeError):  # Not all of them are texts.
                piece.append(pa.array(map(_text, values), pa.large_string()))
    if not pieces:
        raise UserError(f"{source} is empty.")
    cells_of = (Cells.from_texts(pa.chunked_array(piece)) for piece in pieces.values())
    columns = dict(zip(unique_names(pieces), cells_of, strict=True))
    return RawTable(source, columns, np.zeros(count, dtype=bool))


def _text(value: object) -> str:
    if isinstance(value, list):
        return ", ".join(_text(part).lstrip(STORED) for part in value)
    # An escape can spell half a character, which is no text.
    return spell(value).encode(errors="replace").decode()


def _records(source: str, lines: Iterator[str], size: int) -> Iterable[Any]:
    lines = ("\n" if line.lstrip().startswith(NOT_JSON) else line for line in lines)
    numbered = ((number, line) for number, line in enumerate(lines, start=1) if line.strip())
    first = list(islice(numbered, 2))
    if (
        len(first) == 2
        and first[0][1].strip().endswith("}")
        and first[1][1].lstrip().startswith("{")
    ):
        return (_decoded(source, line, number) for number, line in chain(first, numbered))
    if size > MAX_JSON_BYTES:
        raise UserError(
            f"{source} holds more than {MAX_JSON_BYTES / 1e6:g} MB, which is the limit for one "
            "JSON document. Save it as JSON Lines, CSV or parquet."
        )
    return _table_in(
        _decoded(source, "".join(chain((line for _, line in first), lines)), first[0][0])
    )


def _decoded(source: str, text: str, line: int) -> Any:
    try:
        return DECODER.decode(text.rstrip())
    except (json.JSONDecodeError, RecursionError) as error:
        line += getattr(error, "lineno", 1) - 1
        raise UserError(
            f"{source}, line {line}: the JSON is truncated or damaged "
            f"({getattr(error, 'msg', 'nested too deeply')}). Export it again."
        ) from None


def _table_in(document: Any) -> list[Any]:
    """The records of a document: its longest list of them, its columns, or itself as one."""
    if isinstance(document, list):
        return document
    names, rows = document.get("columns"), document.get("data")
    if isinstance(names, list) and isinstance(rows, list) and _are_lists(rows, len(names)):
        return [dict(zip(map(str, names), row, strict=True)) for row in rows]
    parts = list(document.values())
    lists = list(_lists_of_records(document))
    # One house may hold a list too, such as its rooms, but it has more than a few other values.
    is_house = sum(not isinstance(part, dict | list) for part in parts) > 8
    if lists and ("features" in document or not is_house):
        return document["features"] if document.get("features") in lists else max(lists, key=len)
    if isinstance(parts[0], list) and _are_lists(parts, len(parts[0])):
        return [dict(zip(document, row, strict=True)) for row in zip(*parts, strict=True)]
    if all(isinstance(part, dict) for part in parts):
        # By column and then by row, as pandas writes it, unless the outer keys number the rows.
        if all(re.search(r"\d{2}|^\d", key) for key in document):
            return parts
        keys = dict.fromkeys(chain.from_iterable(parts))
        return [{name: cells.get(key) for name, cells in document.items()} for key in keys]
    return [document]


def _are_lists(values: list[Any], length: int) -> bool:
    return all(isinstance(value, list) and len(value) == length for value in values)


def _lists_of_records(value: Any) -> Iterator[list[Any]]:
    if isinstance(value, dict):
        for part in value.values():
            yield from _lists_of_records(part)
    elif isinstance(value, list) and value and isinstance(value[0], dict):
        yield value


def _properties(source: str, record: Any) -> Record:
    """A record as it is, or a map feature's properties with the coordinates of its centre."""
    if not isinstance(record, dict):
        raise UserError(
            f"{source} is JSON, but not a table. Give a list with an object for each row."
        )
    key = next((key for key in ("properties", "attributes") if key in record), None)
    if key is None or not record.keys() <= {key, "type", "id", "geometry", "bbox", "geometry_name"}:
        return record
    found = {"id": record["id"]} if "id" in record else {}
    if isinstance(record[key], dict):
        found |= record[key]
    if centre := _centre(record.get("geometry")):
        in_degrees = abs(centre[0]) <= 360 and abs(centre[1]) <= 90
        for name, value in zip(
            ("longitude", "latitude") if in_degrees else "xy", centre, strict=True
        ):
            if found.get(name) is None:
                found[name] = value
    return found


def _centre(geometry: Any) -> tuple[float, float] | None:
    """None for a geometry that is absent or broken, which leaves the house without a place."""
    import shapely

    try:
        if "x" in geometry:  # As ArcGIS writes a point, and below a polygon.
            return _floats(geometry["x"]), _floats(geometry["y"])
        if "rings" in geometry:
            geometry = {"type": "Polygon", "coordinates": geometry["rings"][:1]}
        parts = [
            shapely.geometry.shape(part | {"coordinates": _floats(part["coordinates"])})
            for part in geometry.get("geometries", [geometry])
        ]
        centre = (parts[0] if len(parts) == 1 else shapely.GeometryCollection(parts)).centroid
        return None if centre.is_empty else (centre.x, centre.y)
    except (shapely.errors.ShapelyError, TypeError, ValueError, LookupError, AttributeError):
        return None


def _floats(nested: Any) -> Any:
    return list(map(_floats, nested)) if isinstance(nested, list) else float(nested.lstrip(STORED))
