"""One spelling for each category, however the cells write it."""

import re
import unicodedata
from collections.abc import Iterable

import numpy as np

from housesweep.tables.formats.cells import Cells
from housesweep.tables.names import fold
from housesweep.tables.values.units import TYPOGRAPHY

WHOLE_NUMBER = re.compile(r"'?(\d+)([.,]00?)?|([1-9]\d{0,2}(?:[,. ]\d{3})+)(?:[.,]00?)?")
POINT_ZERO = re.compile(r"^(\d+)[.,]00?$")
# YAML and spreadsheets turn each of these words into the other.
SAME_WORD = {"true": "yes", "false": "no"}


def category_key(text: str) -> str:
    """The same for `North` and ` north`, and for `02134`, `2134` and `2134.0`."""
    key = fold(text).translate(TYPOGRAPHY).rstrip(".")
    if number := WHOLE_NUMBER.fullmatch(key):
        return (number[1] or re.sub(r"\D", "", number[3])).lstrip("0") or "0"
    if re.fullmatch(r"\d+[.,]\d+(e\+?\d\d?)?", key):
        return f"{float(key.replace(',', '.')):.15g}"
    return SAME_WORD.get(key, key)


def spellings(cells: Cells, known: Iterable[str] = ()) -> list[str]:
    """For each distinct text, its category's known spelling, or else its commonest one."""
    texts = cells.texts.to_pylist()
    keys = [category_key(text) for text in texts]
    chosen = {category_key(level): level for level in known}
    for position in np.argsort(-cells.counts, kind="stable").tolist():
        if keys[position] not in chosen:
            text = unicodedata.normalize("NFC", texts[position]).replace("\xa0", " ")
            chosen[keys[position]] = POINT_ZERO.sub(r"\1", text)
    return [chosen[key] for key in keys]
