import pandas as pd
import pytest

from housesweep.cli.main import main

ROLL = """Assessment roll;;
District;Assessed Value;Sale Price
=1+1;120.000 €;100.000 €
=1+1;220.000 €;200.000 €
=1+1;300.000 €;300.000 €
02134;360.000 €;400.000 €
02134;1.050.000 €;1.500.000 €
02134;350.000 €;0 €
02134;;250.000 €
"""


@pytest.fixture
def roll(tmp_path):
    path = tmp_path / "roll.csv"
    path.write_text(ROLL, encoding="utf-8")
    return ["ratios", str(path), "--estimate", "assessed value", "--price", "SALE PRICE"]


def test_a_roll_is_studied_as_saved(roll, tmp_path, capsys):
    main([*roll, "--by", "district", "-o", str(tmp_path / "study.csv")])
    study = pd.read_csv(tmp_path / "study.csv")
    assert study["group"].tolist() == ["all", "02134", "'=1+1"]
    assert study.loc[0, ["n", "median_ratio", "cod"]].tolist() == pytest.approx([5, 1, 14])
    printed = capsys.readouterr().out
    assert "zero or negative price: 1, the first in row 6" in printed
    assert "no estimate above 0: 1, the first in row 7" in printed


def test_a_wrong_column_is_named(roll):
    with pytest.raises(SystemExit, match=r"no column 'Distrct'.*'District'"):
        main([*roll, "--by", "Distrct"])


def test_the_input_is_never_overwritten(roll, tmp_path):
    with pytest.raises(SystemExit, match="also an input"):
        main([*roll, "-o", roll[1]])
    assert (tmp_path / "roll.csv").read_text(encoding="utf-8") == ROLL
