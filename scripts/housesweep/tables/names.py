"""Column names: tidying them, finding them as people type them, and what they hint at."""

import re
import unicodedata
from collections.abc import Iterable

from housesweep.errors import UserError, nearest_choice

UNNAMED = re.compile(r"(unnamed|Unnamed:) \d+|__index_level_\d+__")

# Hints are matched against `words(name)`. A hint alone never decides: the values must agree.
PROPERTY_ID = re.compile(
    r"\b(pid|pin|apn|bbl|uprn|par ?id|tax ?key|folio)\b"
    r"|\b(parcel|account|property|house|cadastr\w*) ?(id|no|nr|num|number|ref)\b(?<!house number)"
    r"(?<!house no)(?<!house nr)(?<!house num)|^parcel(le|a)?$"
)
IDENTIFIER = re.compile(
    rf"{PROPERTY_ID.pattern}|\b(id|uuid|guid|key|mls|ref|identifier)\b"
    r"|^(listing|record|row|serial|case|sale|document|transaction) ?(id|no|nr|num|number)$"
    r"|^(no|nr|num|number|index|order|row|objectid|reference)$"
)
POSTCODE = re.compile(
    r"\b(zip ?(code|5)?|post(al)? ?code|postal|plz|postleitzahl|eircode|cep|pin ?code|postnummer)"
    r"$|kod pocztowy|郵便番号|우편번호|邮编"
)
AREA_CODE = re.compile(
    r"^(nbhd|(neighbou?r)?hood|district|borough|ward|(census )?tract|zone|region|county"
    r"|municipality|town(ship)?|school district|subdivision|precinct|bezirk|gemeinde|quartier"
    r"|arrondissement|comm?une|barrio|bairro|distrito|wijk|район)( (no|nr|num|number))?$"
    r"|\b(code|cd|fips)$|^(code|c[oó]digo|codice|kod|код)\b|(코드|コード|代码|代碼)$"
)
DATE = re.compile(
    r"date|datum|\b(fecha|data|dato|sold|time(stamp)?|month|period|dt|дата|tarih\w*)\b"
    r"|日|年月|년월|일자|일$"
)
MONEY = re.compile(
    r"price|preis|prix|precio|preço|prezzo|pris|prijs|amount|cost|val[uo]|\bval\b|valeur|wert\b"
    r"|waarde|assess|apprais|asking|estimate|\b(avm|tax(es)?|fees?|cena|hinta|fiyat\w*)\b"
    r"|commission|цена|стоимость|[價价価額额]|가격|금액|단가"
)
SIZE = re.compile(
    r"[aá]rea|sq|\bsf\b|size|living|m2|acre|fl(ä|ae)che|surface|superf[ií]c|oppervlak|powierzchnia"
    r"|metra[zż]|plocha|площад|面[積积]|면적"
)


def tidy(name: object) -> str:
    """A header cell as a column name. Line breaks and no-break spaces cannot be typed."""
    text = unicodedata.normalize("NFC", str(name)).replace("\ufeff", "").replace("\0", "")
    return re.sub(r"\s*[^\S ]\s*", " ", text).strip()


def fold(text: str) -> str:
    """What is left of a text when letter case and spacing are set aside."""
    return " ".join(unicodedata.normalize("NFKC", text).casefold().split())


def squeeze(name: str) -> str:
    """The same for `Sale Price`, `sale_price` and `SalePrice`."""
    return re.sub(r"[\s_-]+", "", fold(name))


def words(name: str) -> str:
    """`SalePrice_2` as `sale price 2`."""
    return " ".join(re.findall(r"[^\W_]+", fold(re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name))))


def hints(pattern: re.Pattern[str], name: str) -> bool:
    return pattern.search(words(name)) is not None


def unique_names(header: Iterable[object]) -> list[str]:
    names: dict[str, None] = {}
    for position, cell in enumerate(header, start=1):
        name = first = tidy(cell) or f"unnamed {position}"
        copy = 1
        while name in names:
            copy += 1
            name = f"{first} ({copy})"
        names[name] = None
    return list(names)


def match_column(name: str, columns: Iterable[str]) -> str | None:
    """The one column that a name means, preferring the closest spelling."""
    candidates = list(columns)
    if name in candidates:
        return name
    for form in (tidy, fold, squeeze):
        key = form(name)
        found = [column for column in candidates if form(column) == key]
        if len(found) == 1:
            return found[0]
    return None


def find_column(name: str, columns: Iterable[str], source: str = "The table") -> str:
    candidates = list(columns)
    found = match_column(name, candidates)
    if found is None:
        raise UserError(f"{source} has no column '{name}'. {nearest_choice(name, candidates)}")
    return found
