"""Splitting addresses into a street, a number along it, a unit and a locality, in any layout."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterable
from functools import lru_cache
from typing import NamedTuple, Self

import numpy as np
import pandas as pd
from pydantic import BaseModel

from housesweep.arrays import evenly

SAMPLE = 1000
REMEMBERED = 100_000
LONGEST = 200
ACCENTS = re.compile(r"[\u0300-\u036f]")
# A comma; a number with any ordinal ending, letter or further numbers (45th, 12a, 3/45); a word.
TOKEN = re.compile(r"[,;、]|\d+[a-z\u0430-\u044f]*(?:[-/]\d+[a-z\u0430-\u044f]?)*|#|[^\W\d_]+")
NUMBER = re.compile(r"(\d+)(?:[a-z\u0430-\u044f]|bis|ter)?(?:([-/])(\d+)[-/\w]*)?")
DIGITS = re.compile(r"\d+")
UNIT_WORDS = frozenset(
    [
        "apt",
        "apartment",
        "unit",
        "suite",
        "flat",
        "lot",
        "floor",
        "fl",
        "appt",
        "appartement",
        "etage",
        "whg",
        "wohnung",
        "og",
        "piso",
        "apto",
        "depto",
        "int",
        "interno",
        "lgh",
        "lok",
        "кв",
    ]
)
NUMBER_WORDS = frozenset(
    ["#", "no", "nr", "num", "numero", "blk", "block", "bis", "ter", "д", "дом"]
)
# A roll and a list of sales often spell these differently.
SHORT = dict(
    pair.split(":")
    for pair in [
        "street:st",
        "avenue:av",
        "ave:av",
        "avenida:av",
        "avda:av",
        "road:rd",
        "drive:dr",
        "lane:ln",
        "la:ln",
        "court:ct",
        "place:pl",
        "boulevard:bd",
        "blvd:bd",
        "terrace:terr",
        "circle:cir",
        "crescent:cres",
        "highway:hwy",
        "parkway:pkwy",
        "square:sq",
        "north:n",
        "south:s",
        "east:e",
        "west:w",
        "calle:c",
    ]
)
STREET_ENDING = re.compile(r" ?str(?:asse|aat)?\b")


class Address(NamedTuple):
    street: str = ""
    number: float = np.nan
    tail: str = ""
    """What follows the street's last word: a unit (12 Oak St 4B) or more name (12 Route 9)."""
    unit: str = ""
    locality: str = ""
    region: str = ""


class Layout(BaseModel):
    """What the sales' own addresses show about how they are written."""

    passed_over: int = 0
    """How many numbered parts come before the street, as a postcode and town may."""
    numbered: list[str] = []
    """Streets' names that go on with a number or a letter."""

    @classmethod
    def fit(cls, texts: "pd.Series[str]") -> Self:
        distinct = texts.dropna().unique()
        sample = distinct[evenly(len(distinct), SAMPLE)]
        # The street and number are the part that tells most houses apart.
        variety = [len({split_address(text, skip)[:2] for text in sample}) for skip in (0, 1)]
        layout = cls(passed_over=int(variety[1] > 1.2 * variety[0]))
        sample = distinct[evenly(len(distinct), REMEMBERED)]
        addresses = (split_address(text, layout.passed_over) for text in sample)
        layout.numbered = sorted(_numbered(addresses))
        return layout

    def split(self, texts: "pd.Series[str]") -> pd.DataFrame:
        """Each text's `street`, `number`, `unit` (its number), `locality` and `region`."""
        codes, distinct = pd.factorize(texts)
        numbered = set(self.numbered)
        rows = [
            self._row(split_address(text, self.passed_over), numbered) for text in [*distinct, ""]
        ]
        table = pd.DataFrame(rows, columns=["street", "number", "unit", "locality", "region"])
        table = table.astype(dict.fromkeys(["street", "locality", "region"], "str"))
        return table.iloc[codes].set_axis(texts.index)

    def _row(self, address: Address, numbered: set[str]) -> tuple[object, ...]:
        named = address.street in numbered
        # Two towns may each have a street of one name.
        words = address.street, address.tail if named else "", address.locality
        unit = DIGITS.search(address.unit or ("" if named else address.tail))
        return (
            " ".join(filter(None, words)) or None,
            address.number,
            float(unit[0][:6]) if unit else np.nan,
            address.locality or None,
            address.region or None,
        )


def joined(parts: pd.DataFrame) -> "pd.Series[str]":
    """An address's parts as one text; blank if they all are."""
    texts = pd.Series("", parts.index, dtype="str")
    for _, cells in parts.items():
        texts += " " + cells.astype("str").str.replace(r"\.0$", "", regex=True).fillna("")
    return texts.str.strip().replace("", None)


# Each text is split to learn the layout, and then again for its features and its flags.
@lru_cache(REMEMBERED)
def split_address(text: str, passed_over: int = 0) -> Address:
    parts, unit = _parts(text)
    numbered = [at for at, part in enumerate(parts) if _has_word_and_number(part)]
    if not parts:
        return Address()
    at = numbered[min(passed_over, len(numbered) - 1)] if numbered else 0
    # Towns follow the street, or else come before it, with the nearest last.
    others = [" ".join(part) for part in parts[at + 1 :] if _is_name(part)]
    others = others or [" ".join(part) for part in parts[:at][::-1] if passed_over]
    address = _street(parts[at])
    spare = (part[0] for part in parts if NUMBER.fullmatch(part[0]) and not _is_name(part))
    return address._replace(
        street=STREET_ENDING.sub(" str", address.street),
        unit=unit or address.unit or next((s for s in spare if s != parts[at][0]), ""),
        locality=others[0] if others else "",
        region=others[-1] if others[1:] else "",
    )


def _parts(text: str) -> tuple[list[list[str]], str]:
    """The words between commas, with a lone number joined to its street; and any named unit."""
    text = text[:LONGEST].casefold()
    if not text.isascii():
        text = unicodedata.normalize("NFKD", re.sub("[º°ª]", " ", text))
        text = unicodedata.normalize("NFC", ACCENTS.sub("", text))
    tokens, unit = TOKEN.findall(text.replace("'", "")), ""
    parts: list[list[str]] = [[]]
    while tokens:
        token = tokens.pop(0)
        marks_unit = token in UNIT_WORDS or (token == "#" and _has_word_and_number(parts[-1]))
        if marks_unit and tokens and not _is_name(tokens[:1]):
            unit = " ".join(tokens[: 1 + (tokens[0] == "#")])
            del tokens[: 1 + (tokens[0] == "#")]
            parts.append([])
        elif token in ",;、":
            parts.append([])
        elif token not in NUMBER_WORDS and not (token == "1/2" and parts[-1]):
            parts[-1].append(SHORT.get(token, token))
    merged: list[list[str]] = []
    for part in filter(None, parts):
        last = merged[-1] if merged else []
        number_first = len(last) == 1 and _number(last[0]) and not _number(part[0])
        number_last = last and not _number(last[-1]) and not _number(last[0])
        if number_first or (number_last and _number(part[0]) and not _is_name(part)):
            last += part
        else:
            merged.append(part)
    return merged, unit


def _street(words: list[str]) -> Address:
    if first := _number(words[0]):
        # 3/45 is unit 3 at number 45, and 12-14 is a range.
        number, unit = (first[3], first[1]) if first[2] == "/" else (first[1], "")
        start = 1 + (len(words) > 3 and words[1] in ("a", "b"))
        end = len(words)
        while end > start + 1 and (len(words[end - 1]) == 1 or words[end - 1][0].isdigit()):
            end -= 1
        return Address(" ".join(words[start:end]), float(number[:6]), " ".join(words[end:]), unit)
    numbers = [(at, found) for at, word in enumerate(words) if (found := _number(word))]
    if not numbers:
        return Address(" ".join(words))
    # A number with a word after it may be part of the name, as in Rua 25 de Março 100.
    unnamed = (pair for pair in numbers if not _is_name(words[pair[0] + 1 :][:1], letters=2))
    at, found = next(unnamed, numbers[0])
    unit = found[3] or next((other[1] for place, other in numbers if place == at + 1), "")
    return Address(" ".join(words[:at]), float(found[1][:6]), unit=unit)


def _number(word: str) -> re.Match[str] | None:
    return NUMBER.fullmatch(word) if word[0].isdigit() else None


def _is_name(words: list[str], letters: int = 3) -> bool:
    return any(w.isalpha() and len(w) >= (letters if w.isascii() else 2) for w in words)


def _has_word_and_number(words: list[str]) -> bool:
    return _is_name(words, letters=2) and any(map(_number, words))


def _numbered(addresses: Iterable[Address]) -> set[str]:
    """A building has many units, while a street has many buildings."""
    tails: dict[str, set[str]] = defaultdict(set)
    tailed: dict[str, set[float]] = defaultdict(set)
    bare: dict[str, set[float]] = defaultdict(set)
    for address in addresses:
        (tailed if address.tail else bare)[address.street].add(address.number)
        if address.tail:
            tails[address.street].add(address.tail)
    return {
        street
        for street, numbers in tailed.items()
        if len(numbers) >= 2 * len(tails[street]) and len(numbers) > len(bare[street])
    }
