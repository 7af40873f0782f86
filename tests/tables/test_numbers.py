import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from housesweep.config.data import FileSettings
from housesweep.errors import UserError
from housesweep.tables.schema import Column
from housesweep.tables.values.conventions import Conventions
from housesweep.tables.values.convert import convert
from tables.samples import raw


def number_column(table, name, settings=None, money=True):
    """The column as ingest reads it: as the price, or as a plain feature."""
    column = Column(name=name, type="number", role="target" if money else "feature")
    return convert(column, name, Conventions(table, settings), replay=False).values.to_numpy()


@pytest.mark.parametrize(
    ("text", "number"),
    [
        ("$545,125.00", 545_125),
        (" $-   ", 0),
        ("$250,000", 250_000),
        ("1.340.000", 1_340_000),
        ("500.000 €", 500_000),
        ("EUR 250.000,-", 250_000),
        ("8000,00", 8_000),
        ("11\xa0250\xa0000 kr", 11_250_000),
        ("R 1 250 000", 1_250_000),
        ("CHF 1’250’000.50", 1_250_000.5),
        ("₹1,25,00,000", 12_500_000),
        ("1.225e+006", 1_225_000),
        ("£1.1M", 1_100_000),
        ("450k", 450_000),
        ("1.2 Cr", 12_000_000),
        ("(1,200.50)", -1_200.5),
        ("−122.25", -122.25),
        ("122.25-", -122.25),
        ("-$5", -5),
        ("\uff11\uff12", 12),
        ("0.125", 0.125),
        (".5", 0.5),
        ("5+", 5),
        ("980 - 1030", 1_005),
        ("04 TO 06", 5),
        ("61 years 06 months", 61.5),
        ('="0123"', 123),
        ("Sold for $393,100", 393_100),
        ("Offers over £1.2m*", 1_200_000),
        ("Kaufpreis: 250.000,- €", 250_000),
        ("vendu 1 250 000 €", 1_250_000),
        ("Sold for 393100", 393_100),
        ("$393,100 (cash) [2]", 393_100),
        ("1.5 (million)", 1_500_000),
        ("8070万円", 80_700_000),
        ("1億130万円", 101_300_000),
        ("2億円", 200_000_000),
        ("1億2千万円", 120_000_000),
        ("1.25亿", 125_000_000),
        ("7억 9,550", 795_500_000),
        ("7억 9,550만원", 795_500_000),
        ("R$ 450 mil", 450_000),
        ("12,5 млн ₽", 12_500_000),
        ("67.13m2\uff0820.31坪\uff09\uff08壁芯\uff09", 67.13),
    ],
)
def test_spellings(text: str, number: float) -> None:
    assert number_column(raw(price=[text]), "price")[0] == pytest.approx(number)


@pytest.mark.parametrize(
    "text",
    ["POA", "inf", "1e999", "#DIV/0!", "12-3456", "1/2", "1,2,3", "2020-01-02", "12 Elm St", "7B"],
)
def test_what_is_not_a_number_is_blank(text: str) -> None:
    found = number_column(raw(size=["1", "2", text]), "size", money=False)
    np.testing.assert_array_equal(found, [1, 2, np.nan])


def test_sizes_are_converted_to_the_columns_unit() -> None:
    sizes = ["1000"] * 20 + ["100Sq. Meter", "1 acre", "3 furlongs"]
    found = number_column(raw(total_sqft=sizes), "total_sqft", money=False)
    np.testing.assert_allclose(found[-3:], [1076.39, 43_560, np.nan], rtol=1e-5)
    found = number_column(raw(lot=["5,000.5 sqft", "6000 sq ft", "0.5 acres"]), "lot", money=False)
    np.testing.assert_allclose(found, [5_000.5, 6_000, 21_780])


def test_a_rare_unit_counts_only_where_it_fits_the_bare_numbers() -> None:
    bare = [str(size) for size in range(1_000, 1_020)]
    assert number_column(raw(size=[*bare, "1100 sqft"]), "size", money=False)[-1] == 1_100
    assert np.isnan(number_column(raw(size=[*bare, "100 m²"]), "size", money=False)[-1])


def test_a_stray_remark_with_a_number_is_no_price():
    prices = ["250000", "300000", "Sold in 2019", "Call 0412 345 678", "Rent $500 pw"]
    assert np.isnan(number_column(raw(price=prices), "price")[2:]).all()


def test_another_currency_is_not_taken_at_face_value() -> None:
    found = number_column(raw(price=["$100", "200 USD", "€300"]), "price")
    np.testing.assert_array_equal(found, [100, 200, np.nan])


@pytest.mark.parametrize(
    ("columns", "number"),
    [
        ({"size": ["1.710", "2.5"]}, 1.71),
        ({"size": ["1.710", "1.250.000"]}, 1_710),
        ({"size": ["1.710", "910"]}, 1_710),
        ({"size": ["1.710", "2.000"], "baths": ["1,5", "2"]}, 1_710),
        ({"size": ["1.710", "2.000"], "baths": ["1.5", "2"]}, 1.71),
        ({"size": ["1.710", "2.25"], "baths": ["1,5", "2"]}, 1.71),
    ],
)
def test_the_column_and_then_the_file_settle_the_mark(
    columns: dict[str, list[str]], number: float
) -> None:
    assert number_column(raw(**columns), "size")[0] == number


def test_an_unsettled_mark_is_refused_with_its_setting() -> None:
    table = raw(size=["2", "1.710"], sold=["10.04.2015", "11.04.2015"])
    with pytest.raises(UserError, match=r"row 2, column 'size': '1.710'.*--decimal"):
        number_column(table, "size")
    assert number_column(table, "size", FileSettings(decimal=","))[1] == 1_710
    assert number_column(table, "size", FileSettings(decimal="."))[1] == 1.71


def test_the_setting_outranks_a_slip_but_not_a_column_that_cannot_follow_it():
    point = FileSettings(decimal=".")
    assert number_column(raw(size=["1.710", "910", "2,5"]), "size", point)[0] == 1.71
    table = raw(size=["1,125", "2,5", "3,25", "4,75"])
    assert number_column(table, "size", point)[0] == 1.125
    assert "`decimal`" in table.notes[0]


def test_one_slip_does_not_settle_a_column_against_its_file() -> None:
    table = raw(size=["1,712"] * 30 + ["1,5"], baths=["1.5"] * 31)
    with pytest.raises(UserError, match="--decimal"):
        number_column(table, "size")


@settings(max_examples=80, deadline=None, derandomize=True, database=None)
@given(
    cents=st.lists(st.integers(-(10**11), 10**11), min_size=1, max_size=6),
    marks=st.sampled_from([",.", ".,", " ,", "'.", "\u202f,"]),
    dress=st.sampled_from(["{}", "${}", "{} €", " {} kr "]),
)
def test_any_amount_in_any_locale(cents: list[int], marks: str, dress: str) -> None:
    texts = [dress.format(f"{c / 100:,.2f}".translate(str.maketrans(",.", marks))) for c in cents]
    assert list(number_column(raw(price=texts), "price")) == [c / 100 for c in cents]
