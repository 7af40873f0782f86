import datetime

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from housesweep.config.data import FileSettings
from housesweep.errors import UserError
from housesweep.tables.schema import Column
from housesweep.tables.values.conventions import Conventions
from housesweep.tables.values.convert import convert
from tables.samples import raw


def days(day_first: bool | None = None, **columns: list[str]) -> list[str]:
    """The first column, as ISO dates."""
    name = next(iter(columns))
    conventions = Conventions(raw(**columns), FileSettings(day_first=day_first))
    converted = convert(Column(name=name, type="date", role="date"), name, conventions, False)
    return [str(day)[:10] for day in converted.values]


@pytest.mark.parametrize(
    "text",
    [
        "2014-10-13",
        "2014/10/13 23:59:59+09:00",
        "20141013T000000",
        "20141013",
        "13/10/2014",
        "10/13/14 12:00:00 AM",
        "13.10.14",
        "October-13-2014",
        "Monday, 13th of October 2014",
        "13-Oct-14",
        "13OCT2014",
        "13. Oktober 2014",
        "13 de octubre de 2014",
        "2014年10月13日",
        "1031013",
        "103/10/13",
        "13/10/2557",
        "41925",
        "1413158400",
        "1413158400000",
    ],
)
def test_days(text: str) -> None:
    assert days(sold=[text]) == ["2014-10-13"]


@pytest.mark.parametrize(
    "text",
    [
        "2014-10",
        "10/2014",
        "201410",
        "Oct 2014",
        "Oct-14",
        "2014Q4",
        "2014年第4四半期",
        "2014.75",
        "2014,750",
    ],
)
def test_months(text: str) -> None:
    assert days(sold=[text]) == ["2014-10-01"]


@pytest.mark.parametrize("text", ["soon", "2014-02-30", "0000-00-00", "9999-12-31", "0", "1:02:03"])
def test_what_is_not_a_date_is_blank(text: str) -> None:
    assert days(sold=[text]) == ["NaT"]


def test_the_order_is_settled_per_column() -> None:
    british, american = ["01/02/2024", "13/02/2024"], ["01/02/2024", "02/13/2024"]
    assert days(sold=british, listed=american)[0] == "2024-02-01"
    assert days(listed=american, sold=british)[0] == "2024-01-02"


def test_the_name_the_points_and_the_file_settle_the_order() -> None:
    assert days(**{"Date (mm/dd/yyyy)": ["01/02/2024"]}) == ["2024-01-02"]
    assert days(sold=["01.02.2024"]) == ["2024-02-01"]
    assert days(sold=["01/02/2024"], listed=["25/12/2023"]) == ["2024-02-01"]


def test_an_unsettled_order_is_refused_with_its_setting() -> None:
    with pytest.raises(UserError, match=r"row 2, column 'sold': '01/02/2024'.*--day-first"):
        days(sold=["03/03/2024", "01/02/2024"])
    assert days(True, sold=["01/02/2024"]) == ["2024-02-01"]
    assert days(False, sold=["01/02/2024"]) == ["2024-01-02"]


def test_one_typo_settles_nothing():
    firsts = [f"{month:02d}/01/2021" for month in range(1, 14)]
    assert days(False, sold=firsts)[-2:] == ["2021-12-01", "NaT"]
    with pytest.raises(UserError, match="--month-first"):
        days(sold=firsts)


def test_the_setting_gives_way_to_a_column_that_cannot_follow_it():
    assert days(False, sold=[f"{day:02d}/02/2021" for day in range(1, 29)])[0] == "2021-02-01"


def test_a_column_in_both_orders_is_refused() -> None:
    with pytest.raises(UserError, match=r"row 1.*day first.*row 2.*month first"):
        days(sold=["13/02/2024", "02/13/2024", "01/02/2024"])


@settings(max_examples=60, deadline=None, derandomize=True, database=None)
@given(
    dates=st.lists(st.dates(datetime.date(1970, 1, 1), datetime.date(2060, 1, 1)), max_size=5),
    form=st.sampled_from(["%d/%m/%Y", "%m/%d/%y", "%d-%b-%y", "%B %d, %Y", "%Y%m%d", "%Y.%m.%d"]),
)
def test_any_date_in_any_form(dates: list[datetime.date], form: str) -> None:
    dates.append(datetime.date(2020, 3, 25))
    assert days(sold=[date.strftime(form) for date in dates]) == list(map(str, dates))
