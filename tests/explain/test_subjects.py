"""Choosing the houses to explain."""

from pathlib import Path

import pandas as pd
import pytest

from housesweep import UserError
from housesweep.explain.subjects import choose_houses, listed_ids
from housesweep.tables.schema import Schema

IDS = ["010-0190", "020-0170"]


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        ("010-0190\n020-0170", "utf-8"),
        ('"010-0190"\r\n\r\n"020-0170"\r\n', "utf-16"),
        ("PARCEL\n010-0190\n020-0170\n", "utf-8-sig"),
        ("Appeals\n\nOwner;Parcel;Asked\nMüller;010-0190;5\nLee;020-0170;7\n", "cp1252"),
    ],
)
def test_ids_are_read_from_a_list_or_a_table(tmp_path, text, encoding):
    (tmp_path / "ids").write_bytes(text.encode(encoding))
    assert listed_ids(tmp_path / "ids", "Parcel") == IDS


def test_an_id_matches_without_its_zeros_unless_two_would():
    houses = pd.DataFrame({"Parcel": [*IDS, "1-23", "12-3", None]})

    def chosen(*ids):
        schema = Schema(columns=[], target="price", id="Parcel")
        return choose_houses(houses, schema, ids, [], False, Path("roll.csv"))

    assert chosen("200170", " 010-0190", "12-3") == [1, 0, 3]
    with pytest.raises(UserError, match="no house with Parcel '123'"):
        chosen("123")
