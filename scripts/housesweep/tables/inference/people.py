"""Columns that hold people's names, phone numbers or e-mail addresses."""

import re

from housesweep.tables import names
from housesweep.tables.formats.cells import Cells, matches

PARTY = (
    r"(buyer|seller|owner|grant(or|ee)|purchaser|vendor|taxpayer|tenant|borrower|agent|realtor"
    r"|broker|contact|client|customer|notary|(ver)?käufer|eigentümer|acheteur|acquéreur|vendeur"
    r"|propriétaire|comprador|vendedor|propietario|proprietário|acquirente|venditore|(ver)?koper"
    r"|eigenaar|köpare|säljare|kupujący|właściciel|покупатель|продавец|собственник|[买買卖賣][方主家]"
    r"|所有者|매[수도]인|소유자)s?"
)
# The whole name, since "Seller type" and "Owner occupied" say something about the sale.
PERSON = re.compile(
    rf"^((current|previous|prior|new|listing|selling|primary|first|last|name of|nom|nombre) )?"
    rf"{PARTY}( s)?( ?(full|first|last))?( ?names?| (mailing )?addr(ess)?)?( ?\d)?$"
    r"|^((full|first|last|family|given|sur|vor|nach) ?name|姓名|氏名|성명|фио)$"
)
PHONE_NAME = re.compile(
    r"phone|\b(tel|mobile?|cell|fax|handy)\b|tel[eé]fon|телефон|[電电][話话]|전화"
)
PHONE = r"^(\+\d[\d ()-]{8,}|\(\d{2,4}\) ?\d{3,5}[ -]\d{3,4})$"
DIALLED = r"(\d[ ()./-]*){7}"
E_MAIL = r"[^\s@]+@[^\s@]+\.\pL{2,}"
# With no more values than this, a column of buyers holds kinds of them: company, person, trust.
KINDS = 6


def is_personal(name: str, sample: Cells) -> bool:
    def share(pattern: str) -> float:
        return sample.share(matches(sample.texts, pattern))

    if share(E_MAIL) > 0.1 or share(PHONE) > 0.5:
        return True
    if names.hints(PHONE_NAME, name) and not names.hints(names.MONEY, name):
        return share(DIALLED) > 0.5
    full_names = share(r"^\p{Lu}[\pL.'-]*,? \p{Lu}") > 0.9
    return (
        names.hints(PERSON, name)
        and share(r"\pL\pL") > 0.5
        and (len(sample.texts) > KINDS or full_names)
    )
