"""The analyst's decisions outrank every rule."""

import pandas as pd
import pytest

from housesweep.errors import UserError
from housesweep.files import write_csv
from tables.county import aside, county, validated


@pytest.fixture
def frame():
    frame = county(100)
    frame.loc[0, "price"] = 10
    frame.loc[1, "price"] = (frame["price"][1] * 0.3).round()
    return frame


@pytest.fixture
def reviewed(tmp_path):
    def read(frame, text, **settings):
        (tmp_path / "review.csv").write_text(text, encoding="utf-8")
        return validated(frame, review=str(tmp_path / "review.csv"), **settings)

    return read


def test_keep_outranks_the_rules_and_the_filter(frame, reviewed):
    text = "decision,row\n KEEP ,1\ndrop,3\n,4\nkeep,2\n"
    ingested = reviewed(frame, text, keep={"parcel": {"exclude": frame["parcel"][1]}})
    assert aside(ingested) == {2: "dropped in review"}
    assert ingested.to_review.empty


def test_the_review_list_is_a_review_file_even_after_the_rows_move(frame, reviewed, tmp_path):
    write_csv(validated(frame).to_review.assign(decision="drop"), tmp_path / "list.csv")
    ingested = reviewed(frame[::-1], (tmp_path / "list.csv").read_text("utf-8"))
    assert aside(ingested) == {98: "dropped in review", 99: "token price"}


def test_a_file_as_a_spreadsheet_saves_it(frame, reviewed):
    sale = frame.loc[50]
    text = (
        f"Decision;Parcel;Sold\r\ndrop;{sale.parcel.replace('-', '')[1:]};{sale.sold:%d.%m.%Y}\r\n"
    )
    assert aside(reviewed(frame, text))[50] == "dropped in review"


def test_keeping_a_sale_does_not_count_its_rows_twice(frame, reviewed):
    twice = pd.concat([frame, frame[:1]], ignore_index=True)
    assert aside(reviewed(twice, f"decision,id\nkeep,{frame['parcel'][0]}\n")) == {100: "duplicate"}
    assert aside(reviewed(twice, "decision,row\nkeep,1\nkeep,101\n")) == {}


def test_a_file_without_decisions_changes_nothing(frame, reviewed):
    assert aside(reviewed(frame, "decision,file,row\n")) == {0: "token price"}


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("decision,row\nkepe,1\n", "row 1, column 'decision': 'kepe' is neither keep nor drop"),
        ("decision,row\nkeep,101\n", "has no row '101'"),
        ("decision,id\ndrop,77\n", "no sale has this id"),
        ("decision,note\ndrop,odd\n", "names no sale"),
        ("decision,file,row\ndrop,other.csv,1\n", "'other.csv' is not a sales file"),
        ("decision,row\nkeep,1\ndrop,1\n", "row 2 says drop of a sale, and row 1 the opposite"),
        ("verdict,row\nkeep,1\n", "no column 'decision'"),
    ],
)
def test_a_mistaken_decision_is_named(frame, reviewed, text, message):
    with pytest.raises(UserError, match=message):
        reviewed(frame, text)
