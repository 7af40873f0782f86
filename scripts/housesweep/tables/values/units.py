"""What people write around a number: currencies, units, multipliers, ranges and signs."""

import math
import re
import unicodedata
from dataclasses import dataclass, replace
from itertools import pairwise

from housesweep.tables.names import words

SQUARE_FOOT = 0.09290304
# Each unit: what it measures, its size, and how it is spelled once spaces and points are gone.
MEASURES = {
    "sq ft": ("area", SQUARE_FOOT, "sqft sf ft2 sqfeet squarefeet squarefoot sft"),
    "m²": (
        "area",
        1.0,
        "m2 sqm qm mq kvm sqmeter sqmetre sqmt squaremeter squaremetre м2 квм 平米 平方米",
    ),
    "sq yd": ("area", 9 * SQUARE_FOOT, "sqyd sqyard squareyard yd2 sqyrd"),
    "acres": ("area", 43_560 * SQUARE_FOOT, "acre ac"),
    "hectares": ("area", 10_000.0, "hectare ha"),
    "坪": ("area", 400 / 121, "坪 평 tsubo ping"),
    "guntha": ("area", 1_089 * SQUARE_FOOT, "guntha"),
    "perches": ("area", 272.25 * SQUARE_FOOT, "perch"),
    "m": ("length", 1.0, "m meter metre"),
    "km": ("length", 1_000.0, "km"),
    "ft": ("length", 0.3048, "ft feet"),
    "miles": ("length", 1_609.344, "mi mile"),
    "years": ("time", 365.25, "year yr"),
    "months": ("time", 365.25 / 12, "month"),
    "days": ("time", 1.0, "day"),
    "%": ("share", 1.0, "%"),
}
SPELLINGS = {
    spelling + plural: unit
    for unit, (_, _, spellings) in MEASURES.items()
    for spelling in spellings.split()
    for plural in ("s", "")
    if spelling + plural != "ms"
}
CURRENCY = (
    r"(?:[a-z]{0,2}\$|[€£¥₹₩₽₺₪₫฿₱₦₴円元원]|(?:usd|eur|euros?|gbp|aud|cad|nzd|sgd|hkd|chf|sek|nok|dkk"
    r"|pln|czk|huf|inr|jpy|cny|brl|mxn|zar|aed|rub|kr|zł|kč|rs|rm|rp|tl|lei|\u0440\u0443\u0431|грн|лв|đ|vnd|krw)\.?)"
)
SAME_CURRENCY = {"usd": "$", "us$": "$", "eur": "€", "euro": "€", "euros": "€", "gbp": "£"}
SAME_CURRENCY |= {"inr": "₹", "rs": "₹", "sek": "kr", "nok": "kr", "dkk": "kr", "pln": "zł"}
MULTIPLIERS = {"k": 1e3, "tsd": 1e3, "lac": 1e5, "lakh": 1e5, "lacs": 1e5, "lakhs": 1e5}
MULTIPLIERS |= {"mn": 1e6, "mio": 1e6, "mil": 1e6, "million": 1e6, "cr": 1e7, "crore": 1e7}
MULTIPLIERS |= dict.fromkeys(["tys", "тыс", "bin", "ribu"], 1e3)
MULTIPLIERS |= dict.fromkeys(["mln", "млн", "milyon", "millones", "milhões", "juta", "triệu"], 1e6)
MULTIPLIERS |= dict.fromkeys(["bn", "billion", "mrd", "млрд", "miliar", "tỷ"], 1e9)
# East Asian amounts name each power of 10,000, as in 1億130万.
MYRIADS = dict.fromkeys("億亿억", 1e8) | dict.fromkeys("万萬만", 1e4) | dict.fromkeys("千천", 1e3)
MYRIAD_PART = re.compile(rf"(\d[\d,]*(?:\.\d+)?) ?([{''.join(MYRIADS)}]*) ?")
MONEY_MULTIPLIERS = MULTIPLIERS | {"m": 1e6, "l": 1e5}

DIGITS = r"(?:\d(?:[\d.,]|[ '](?=\d{3}))*|[.,]\d+)(?:e[+-]?\d+)?"
AMOUNT = re.compile(
    r"(?:~|≈|ca\.?|approx\.?|about)? ?(?P<sign>[+-]?) ?"
    rf"(?P<before>{CURRENCY}|[a-z]{{1,3}}(?= ))? ?(?P<inner>-?)"
    rf"(?P<first>{DIGITS})(?:(?: ?- ?| to ){CURRENCY}?(?P<last>{DIGITS}))?"
    rf"(?P<dash>-?)\+? ?(?P<suffix>[^\d+(-][^\d]{{0,15}}?2?)?? ?(?P<after>{CURRENCY})?"
    r"(?P<per> ?/ ?[a-z]+2?)?"
)
ACCOUNTING_ZERO = re.compile(rf"{CURRENCY} ?-+|-+ ?{CURRENCY}")
REMARK = re.compile(r"(?<=\S) ?(?:\(([^()]*)\)|\[([^\[\]]*)\]|[*†※]+)$")
# Words before an amount. Outside a column of money they need a currency: "Lot 7" is a name.
LABEL = re.compile(
    rf"[^\W\d][^\d:]{{0,30}}?(?::? (?=\d[\d.,\- ]*{CURRENCY}$)|:? ?(?<![a-z])(?={CURRENCY} ?\d))"
)
MONEY_LABEL = re.compile(r"[^\W\d][^\d]{1,30}[ :](?=\d[\d., ]{3})")
YEARS_AND_MONTHS = re.compile(r"(\d+) years? (\d+) months?")
TYPOGRAPHY = str.maketrans({"−": "-", "–": "-", "\u2014": "-", "’": "'", "“": '"', "”": '"'})


@dataclass(frozen=True, slots=True)
class Amount:
    """A cell's parts. The digits stay text until the column's decimal mark is known."""

    first: str = ""
    last: str = ""
    factor: float = 1.0
    unit: str = ""


def split_amount(text: str, money: bool) -> Amount:
    text = " ".join(unicodedata.normalize("NFKC", text).translate(TYPOGRAPHY).lower().split())
    text = text.removeprefix("'")
    while text.endswith(tuple(")]*†※")) and (remark := REMARK.search(text)):
        text, said = text[: remark.start()], re.sub(r"[ .]", "", remark[1] or remark[2] or "")
        if said in SPELLINGS or said in MULTIPLIERS or is_currency(said):
            text = f"{text} {said}"
    amount = _split(text, money)
    if not amount.first and (label := LABEL.match(text) or (money and MONEY_LABEL.match(text))):
        amount = _split(text[label.end() :], money)
        # With no currency it may be `Sold in 2019`. As a unit, a label counts only if usual.
        return amount if amount.unit else replace(amount, unit=label[0].strip(": "))
    return amount


def _without_myriads(text: str) -> str:
    parts = list(MYRIAD_PART.finditer(text))
    if not any(part[2] for part in parts) or any(a.end() != b.start() for a, b in pairwise(parts)):
        return text
    # Korean leaves out the last word of 7억 9,550만.
    last = 1e4 if len(parts) == 2 and parts[0][2] == "억" and "만" not in parts[1][2] else 1
    sizes = [
        float(part[1].replace(",", "")) * math.prod(map(MYRIADS.__getitem__, part[2]))
        for part in parts
    ]
    total = sum(sizes[:-1]) + sizes[-1] * last
    return f"{text[: parts[0].start()]}{total:.0f}{text[parts[-1].end() :]}"


def _split(text: str, money: bool) -> Amount:
    text = text if text.isascii() else _without_myriads(text)
    factor = 1.0
    if text.startswith("(") and text.endswith(")"):
        text, factor = text[1:-1].strip(), -1.0
    if ACCOUNTING_ZERO.fullmatch(text):
        return Amount("0")
    if span := YEARS_AND_MONTHS.fullmatch(text):
        return Amount(str(12 * int(span[1]) + int(span[2])), "", 1 / 12, "years")
    parts = AMOUNT.fullmatch(text)
    if parts is None:
        return Amount()
    first, dash = parts["first"], parts["dash"]
    if dash and first.endswith((",", ".")):  # 250.000,- is a whole amount.
        first, dash = first[:-1], ""
    if "-" in (parts["sign"], parts["inner"], dash):
        factor = -factor
    suffix = re.sub(r"[ .]", "", parts["suffix"] or "")
    currency = (parts["before"] or parts["after"] or "").rstrip(".")
    multipliers = MONEY_MULTIPLIERS if money or currency else MULTIPLIERS
    if suffix == "mil" and currency in ("r$", "€"):  # In Portuguese and Spanish.
        suffix = "k"
    if suffix in multipliers:
        factor, suffix = factor * multipliers[suffix], ""
    unit = SPELLINGS.get(suffix, suffix) or SAME_CURRENCY.get(currency, currency)
    return Amount(first, parts["last"] or "", factor, unit)


def is_currency(unit: str) -> bool:
    return re.fullmatch(CURRENCY, unit) is not None


def unit_in_name(name: str) -> str | None:
    """The unit that a name such as `total_sqft` or `Area (m²)` states."""
    parts = words(name).split()
    pairs = [first + second for first, second in pairwise(parts)]
    return next((SPELLINGS[word] for word in pairs + parts if word in SPELLINGS), None)


def conversion(unit: str, column_unit: str | None, name: str) -> float:
    """What a cell in `unit` is multiplied by in a column of `column_unit`; NaN if unknown."""
    if not unit or unit == column_unit:
        return 1.0
    if unit in MEASURES and column_unit in MEASURES:
        (kind, size, _), (column_kind, column_size, _) = MEASURES[unit], MEASURES[column_unit]
        if kind == column_kind:
            return size / column_size
    if is_currency(unit):
        return float("nan") if is_currency(column_unit or "") else 1.0
    # "3 beds" under Bedrooms.
    repeats_name = len(unit) > 2 and any(w.startswith(unit[:3]) for w in words(name).split())
    return 1.0 if repeats_name else float("nan")
