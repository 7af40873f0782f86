import pytest

from housesweep.report.words import money, signed, wrapped


@pytest.mark.parametrize(
    ("value", "text"),
    [(1_250_000.4, "1,250,000"), (38.45, "38.45"), (0.01234, "0.0123"), (-2500, "−2,500")],
)
def test_money_suits_the_size_of_the_price(value, text):
    assert money(value) == text


def test_a_change_that_rounds_to_nothing_has_no_sign():
    assert [signed(money(change, like=9000)) for change in (-0.2, 0.2, 3)] == ["0", "0", "+3"]


def test_long_names_keep_the_end_that_tells_them_apart():
    lines = wrapped("random_forest " * 30 + "depth=7", 20, 2).split("\n")
    assert len(lines) == 2
    assert lines[-1].endswith("depth=7")
