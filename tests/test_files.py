"""Outputs go where they are sent, in the format that is named, and never over an input."""

import os
import stat
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import openpyxl
import pandas as pd
import pytest

from housesweep.cli.main import main
from housesweep.errors import UserError
from housesweep.files import atomic, check_output, write_table, write_workbook

TEXTS = ["007", "NA", "-A1", "=1+1", "{=1+1}", "a;=1+1", "a\r=1+1", "@SUM(1)", "-2+3", "http://a.b"]
TABLE = pd.DataFrame({"=id": TEXTS, "price": [np.nan, *range(9)]})
SMALL, SMALL_CSV = pd.DataFrame({"a": [1]}), "a\n1\n"
MODEL = Path(__file__).parent / "pricing" / "released" / "format-1"


def test_no_cell_of_a_csv_starts_a_formula_and_plain_ids_are_unchanged(tmp_path):
    write_table(TABLE, tmp_path / "t.csv")
    back = pd.read_csv(tmp_path / "t.csv", dtype=str, keep_default_na=False)["'=id"]
    escaped = ["'=1+1", "{=1+1}", "a;'=1+1", "a\r'=1+1", "'@SUM(1)", "'-2+3"]
    assert list(back) == ["007", "NA", "-A1", *escaped, "http://a.b"]


def test_the_extension_chooses_the_format(tmp_path):
    write_table(TABLE, tmp_path / "t.parquet")
    pd.testing.assert_frame_equal(pd.read_parquet(tmp_path / "t.parquet"), TABLE)
    write_table(SMALL.assign(b=2), tmp_path / "t.TSV")
    assert (tmp_path / "t.TSV").read_text() == "a\tb\n1\t2\n"
    with pytest.raises(UserError, match=r"cannot write \.xls files"):
        check_output(tmp_path / "t.xls", [])


def test_a_workbook_stores_text_as_text(tmp_path):
    dated = pd.DataFrame({"day": pd.to_datetime(["2024-01-31", None]), "sold": [True, False]})
    write_workbook({"Roll": TABLE, "Dates": dated}, tmp_path / "t.xlsx")
    book = openpyxl.load_workbook(tmp_path / "t.xlsx")
    assert {cell.data_type for cell in book["Roll"]["A"]} == {"s"}
    assert [cell.value for cell in book["Roll"]["A"]][:6] == ["=id", *TEXTS[:5]]
    assert [cell.value for cell in book["Roll"]["B"]] == ["price", None, *range(9)]
    assert list(book["Dates"].values)[1:] == [(pd.Timestamp("2024-01-31"), True), (None, False)]


def test_a_workbook_shows_long_texts_and_large_numbers_whole(tmp_path):
    table = pd.DataFrame({"note": ["short", "word " * 40], "value": [1.5, 3.4e9]})
    write_workbook({"Roll": table}, tmp_path / "t.xlsx", {"value": "#,##0"})
    sheet = openpyxl.load_workbook(tmp_path / "t.xlsx")["Roll"]
    assert sheet["A3"].alignment.wrap_text and sheet.row_dimensions[3].height >= 4 * 15
    assert sheet.column_dimensions["B"].width > len("3,400,000,000")


@pytest.mark.parametrize("link", [Path.symlink_to, Path.hardlink_to])
def test_a_link_is_written_through_and_the_mode_is_kept(link, tmp_path):
    real, name = tmp_path / "real.csv", tmp_path / "link.csv"
    real.write_text("old, and longer")
    real.chmod(0o600)
    link(name, real)
    write_table(SMALL, name)
    assert (real.read_text(), stat.S_IMODE(real.stat().st_mode)) == (SMALL_CSV, 0o600)
    assert name.samefile(real)


def test_a_pipe_and_standard_output(tmp_path, capfd):
    os.mkfifo(pipe := tmp_path / "pipe")
    with ThreadPoolExecutor() as pool:
        received = pool.submit(pipe.read_text)
        write_table(SMALL, pipe)
    assert received.result() == SMALL_CSV
    write_table(SMALL, Path("-"))
    assert capfd.readouterr().out == SMALL_CSV


def test_a_failed_write_leaves_the_old_file(tmp_path):
    write_table(SMALL, path := tmp_path / "t.csv")
    with pytest.raises(ZeroDivisionError), atomic(path) as partial:
        partial.write_text(str(1 / 0))
    assert [file.read_text() for file in tmp_path.iterdir()] == [SMALL_CSV]


@pytest.mark.parametrize("name", ["deeds.csv", "roll.csv", "houses.csv", "config.yaml"])
def test_nothing_that_the_project_reads_is_overwritten(name, tmp_path):
    (tmp_path / name).touch()
    (tmp_path / "config.yaml").write_text(
        "data: {path: [deeds.csv], parcels: roll.csv}\npricing: {houses: houses.csv}"
    )
    with pytest.raises(UserError, match="also an input"):
        check_output(tmp_path / name, [tmp_path / "results" / "model.zip"])


@pytest.mark.parametrize("command", ["run", "predict a b -o new/t.csv"])
def test_a_read_only_folder_is_named(command, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    # Root may write whatever the folder's mode says.
    monkeypatch.setattr(os, "access", lambda *_: False)
    monkeypatch.setattr(os, "execv", None)
    with pytest.raises(SystemExit, match=f"{tmp_path} is read-only"):
        main(command.split())


def predict(*flags):
    main(["predict", f"{MODEL}.zip", f"{MODEL}.csv", *map(str, flags)])


def test_predict_pipes_only_its_table_and_spares_the_sales(tmp_path, capfd):
    from housesweep.pricing.model import Model

    predict("-o", "-")
    piped, said = capfd.readouterr()
    for _ in range(2):
        predict("-o", tmp_path / "prices.csv")
    assert piped == (tmp_path / "prices.csv").read_text()
    assert "Priced" in said
    Model.load(f"{MODEL}.zip").sales.to_csv(tmp_path / "sales.csv", index=False)
    with pytest.raises(SystemExit, match="holds sales"):
        predict("-o", tmp_path / "sales.csv")


@pytest.mark.parametrize(
    "flags", ["--as-of 2020-01-01 --as-of 2021-01-01", "-o b.csv", "--day-first --no-day-first"]
)
def test_a_flag_given_twice_is_refused(flags, tmp_path, capsys):
    with pytest.raises(SystemExit):
        predict("-o", tmp_path / "a.csv", *flags.split())
    assert "given twice" in (said := capsys.readouterr().err) or "not allowed with" in said
