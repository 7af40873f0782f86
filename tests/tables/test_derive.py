import numpy as np
import pandas as pd
import pytest

from housesweep.errors import UserError
from housesweep.tables.derive import add_derived, with_derived
from project import ingested, small_sales


@pytest.fixture(scope="module")
def typed():
    names = {"area": "1stFlrSF", "frontage": "front [ft]", "rooms": "class"}
    return ingested(small_sales(located=True).rename(columns=names), date="sold", ignore=["lat"])


def test_formulas_are_arithmetic_on_columns_as_users_name_them(typed):
    formulas = {
        "a": "1stFlrSF + 2 * `front [ft]` - 1e2",
        "b": "log(a) / (class - 2)",
        "age": "max(Sold - built, 50) ** .5",
    }
    sales, schema = add_derived(*typed, formulas)
    expected = sales["1stFlrSF"] + 2 * sales["front [ft]"] - 100
    np.testing.assert_allclose(sales["a"], expected)
    np.testing.assert_allclose(
        sales["b"], np.log(expected) / (sales["class"] - 2).replace(0, np.nan)
    )
    ages = (sales["sold"].dt.year - sales["built"]).clip(lower=50)
    assert (sales["age"] ** 2 - ages).between(-1e-9, 1).all()
    assert [column.name for column in schema.predictors][-3:] == list(formulas)
    pd.testing.assert_frame_equal(with_derived(typed[0][5:6], schema), sales[5:6])


@pytest.mark.parametrize(
    ("formula", "message"),
    [
        ("price / built", "'price' is the target"),
        ("lat * 2", "no model may read 'lat'"),
        ("town + 1", "holds categories"),
        ("biult + 1", "The nearest is 'built'"),
        ("built +", "not arithmetic"),
        ("built.sum()", "not arithmetic"),
        ("open(built)", "not arithmetic"),
        ("[built][0]", "not arithmetic"),
    ],
)
def test_anything_else_is_refused(typed, formula, message):
    with pytest.raises(UserError, match=message):
        add_derived(*typed, {"new": formula})
