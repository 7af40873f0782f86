import numpy as np
import pandas as pd
import pytest

from housesweep.config.data import Data
from housesweep.tables.formats.cells import from_frame
from housesweep.tables.inference.address import propose_address
from housesweep.tables.values.addresses import Layout, joined


def split(texts):
    texts = pd.Series(texts, dtype="str")
    return Layout.fit(texts).split(texts)


@pytest.mark.parametrize(
    ("text", "street", "number", "unit"),
    [
        ("4722 N OAK STREET", "n oak st", 4722, None),
        ("123 W 45th St Apt 4B", "w 45th st", 123, 4),
        ("123 EAST 45 STREET, 12C", "e 45 st", 123, 12),
        ("12 1/2 Oak St #301", "oak st", 12, 301),
        ("100 Oak St 7", "oak st", 100, 7),
        ("3/45 Smith St", "smith st", 45, 3),
        ("Flat 3, 12 High Street, Leeds", "high st leeds", 12, 3),
        ("Rose Cottage, 12a High Street", "high st", 12, None),
        ("12 bis, rue de l'Église", "rue de leglise", 12, None),
        ("Hauptstraße 12a, 10115 Berlin", "haupt str 10115 berlin", 12, None),
        ("Haupt-Str. 12", "haupt str", 12, None),
        ("Calle Mayor, 12, 3º B", "c mayor", 12, 3),
        ("Rua 25 de Março 100", "rua 25 de marco", 100, None),
        ("ul. Długa 5/12", "ul długa", 5, 12),
        ("Storgatan 12 lgh 1101", "storgatan", 12, 1101),
        ("ул. Ленина, д. 5, кв. 3", "ул ленина", 5, 3),
        ("서울 강남구 테헤란로 152", "서울 강남구 테헤란로", 152, None),
        ("大安區和平東路96號", "大安區和平東路", 96, None),
        ("Ballybeg, Ennis, Clare", "ballybeg ennis", None, None),
        (" - ", None, None, None),
    ],
)
def test_an_address_is_split_in_any_layout(text, street, number, unit):
    found = split([text]).iloc[0][["street", "number", "unit"]]
    assert [None if pd.isna(part) else part for part in found] == [street, number, unit]


def test_the_sales_show_whether_a_last_number_is_a_unit_or_a_name():
    roads = [f"{number} Bedok Ave {road}" for number in range(1, 20) for road in (1, 2)]
    flats = [f"{number} Oak St {unit}" for number in (5, 7) for unit in range(1, 20)]
    assert set(split(roads + flats)["street"]) == {"bedok av 1", "bedok av 2", "oak st"}


def test_a_postcode_and_town_may_come_first():
    found = split([f"8001 Zürich, Seeweg {number}" for number in range(1, 30)])
    assert set(found["street"]) == {"seeweg 8001 zurich"}
    assert found["number"].tolist() == list(range(1, 30))


def test_parts_are_joined_as_they_would_be_written():
    parts = pd.DataFrame({"n": [12.0, np.nan, np.nan], "s": ["Oak St", "Elm St", None]})
    assert joined(parts).fillna("blank").tolist() == ["12 Oak St", "Elm St", "blank"]


def test_any_text_can_be_split():
    random = np.random.default_rng(0)
    pieces = [*"12,#/- ²٣ab、é", "apt ", " oak ", "1/2", "9" * 400, " no "]
    texts = ["".join(random.choice(pieces, random.integers(0, 9))) for _ in range(3000)]
    found = split(texts)
    assert len(found) == 3000 and found["number"].max() < 1e6


RANDOM = np.random.default_rng(0)
STREETS = RANDOM.choice([f"{a}{b}ley Rd" for a in "BCDFG" for b in "aeiou"], 300)
NUMBERS = RANDOM.integers(1, 900, 300)
WHOLE = [f"{number} {street}" for number, street in zip(NUMBERS, STREETS, strict=True)]


@pytest.mark.parametrize(
    ("columns", "address"),
    [
        ({"Owner Address": WHOLE, "Property Address": WHOLE}, ["Property Address"]),
        ({"Helyszín": WHOLE}, ["Helyszín"]),
        ({"street_name": STREETS, "address": WHOLE}, ["address"]),
        ({"StreetName": STREETS, "StreetNumber": NUMBERS}, ["StreetNumber", "StreetName"]),
        ({"Straße": STREETS, "Hausnummer": NUMBERS}, ["Hausnummer", "Straße"]),
        ({"Mailing Address": WHOLE}, []),
        ({"Street": ["Pave", "Grvl"] * 150}, []),
        ({"size": [f"{number} square feet" for number in NUMBERS]}, []),
    ],
)
def test_the_address_is_found_by_its_name_or_its_values(columns, address):
    table = from_frame(pd.DataFrame({"price": NUMBERS * 1000, **columns}))
    assert propose_address(table, Data(path="", target="price")) == address
