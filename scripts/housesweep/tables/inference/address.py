"""Proposing the column, or the columns, that hold a property's street address."""

import re

import pandas as pd

from housesweep.arrays import evenly
from housesweep.config.data import Data
from housesweep.tables import names
from housesweep.tables.formats.cells import RawTable
from housesweep.tables.inference.columns import named_columns
from housesweep.tables.inference.types import guess_type
from housesweep.tables.values.addresses import Layout

# Hints are matched against `names.words(name)`.
WHOLE = re.compile(
    r"\b(add?ress?e?|addr|adres|situs|anschrift|direcci[oó]n|domicilio|indirizzo|endere[cç]o|morada"
    r"|osoite|адрес)\b|add?ress?e?$|주소|地址|住所|所在地|門牌"
)
_STREET = (
    r"(street|st|str|road|stra(ss|ß)e|straat|rue|voie|calle|via|rua|logradouro|ulica|gata|улица)"
)
_NUMBER = r"(number|num|no|nr|nbr|nummer|n[uú]m[eé]ro)"
_OF = r"^((prop\w*|site|situs|loc\w*|add?r\w*) ?)?"
STREET = re.compile(rf"{_OF}((nom|nombre|nome) (de )?)?{_STREET} ?(name|naam|nm)?$|도로명")
NUMBER = re.compile(
    rf"{_OF}(({_STREET}|house|haus|huis|hus|add?r\w*|situs|civic) ?{_NUMBER}|{_NUMBER} {_STREET})$"
    r"|^(paon|civico|n[uú]m[eé]ro( civico)?|portal|дом)$"
)
DIRECTION = re.compile(rf"{_OF}{_STREET} ?(pre ?)?(dir|direction|prefix)$|^type (de )?voie$")
STREET_TYPE = re.compile(rf"{_OF}{_STREET} ?(type|suffix|sfx)$")
UNIT = re.compile(rf"{_OF}(unit|apt|apartment|suite|flat|saon) ?{_NUMBER}?$")
# Where somebody else lives or works says nothing of the property.
ELSEWHERE = re.compile(
    r"owner|\bown\b|mail|buyer|seller|grant(or|ee)|taxpayer|agent|broker|office|billing|\b(ip|web|url)\b"
    r"|käufer|eigentümer|acheteur|vendeur|comprador|vendedor|propi?r?i[eé]ta"
)
SAMPLE = 2000


def propose_address(table: RawTable, data: Data) -> list[str]:
    """The address's columns in order: the user's if given, and none if there is no address."""
    if data.address:
        return data.address
    taken = {*named_columns(data), *data.ignore} - {data.id}
    free = [n for n in table.columns if n not in taken and not names.hints(ELSEWHERE, n)]
    free = [name for name in free if table.columns[name].filled.any()]

    def named(pattern: re.Pattern[str]) -> list[str]:
        return [name for name in free if name != data.id and names.hints(pattern, name)][:1]

    worded = [n for n in free if guess_type(n, table.columns[n]).type in ("text", "category")]
    hinted = [n for n in worded if names.hints(WHOLE, n) or names.hints(STREET, n)]
    for name in dict.fromkeys([*hinted, *worded]):
        if _holds_addresses(table, name, hinted=name in hinted):
            return [name, *named(UNIT)]
    street = [name for name in hinted if _holds_streets(table, name, numbered=bool(named(NUMBER)))]
    street.sort(key=lambda name: not names.hints(STREET, name))
    if not street:
        return []
    parts = [*named(NUMBER), *named(DIRECTION), street[0], *named(STREET_TYPE), *named(UNIT)]
    return list(dict.fromkeys(parts))


def _split(table: RawTable, name: str) -> pd.DataFrame:
    texts = table.columns[name].texts
    sample = pd.Series(texts.take(evenly(len(texts), SAMPLE)).to_pylist(), dtype="str")
    return Layout.fit(sample).split(sample)


def _holds_addresses(table: RawTable, name: str, hinted: bool) -> bool:
    """Streets with numbers. With no hint in the name, there must plainly be many of both."""
    if len(table.columns[name].texts) < (10 if hinted else max(50, len(table) / 100)):
        return False
    split = _split(table, name)
    numbered = split[split["number"].notna() & split["street"].str.contains(r"\pL{2}", na=False)]
    numbers, streets = numbered["number"].nunique(), numbered["street"].nunique()
    if hinted:
        # Streets alone may be numbered too, but seldom so many of them or so high.
        return len(numbered) > 0.5 * len(split) and numbers >= min(20, len(split) / 2)
    long_names = numbered["street"].str.len().median() >= 5
    return bool(
        len(numbered) > 0.85 * len(split)
        and long_names
        and numbers >= 30
        and 10 <= streets <= 0.8 * len(numbered)
    )


def _holds_streets(table: RawTable, name: str, numbered: bool) -> bool:
    """A few values, such as paved and gravel, are a kind of street."""
    texts = table.columns[name].texts
    worded = _split(table, name)["street"].str.contains(r"\pL{2}", na=False)
    return len(texts) >= (3 if numbered else 10) and bool(worded.mean() > 0.5)
