import subprocess
import sys
from pathlib import Path

import pytest

from housesweep.cli.main import main
from housesweep.config.load import load_config
from housesweep.config.schema import Config
from housesweep.tables.houses import read_houses
from housesweep.tables.ingest import ingest
from tables.samples import sales


@pytest.fixture(autouse=True)
def folder(tmp_path: Path, monkeypatch: pytest.MonkeyPatch) -> None:
    (tmp_path / "mes données").mkdir()
    monkeypatch.chdir(tmp_path / "mes données")
    sales().to_csv("sales.csv", index=False)


def init(*flags: str, target: str = " PRICE") -> Config:
    main(["init", "sales.csv", "--target", target, *flags])
    return load_config(Path("config.yaml"))


def test_it_prints_its_guesses_and_writes_them(capsys: pytest.CaptureFixture[str]) -> None:
    frame = sales()
    frame.loc[0, "price"] = 0
    frame.assign(rate=frame["price"] / frame["area"]).to_csv("sales.csv", index=False)
    config = init()
    assert (config.data.target, config.data.id, config.data.date) == ("price", "parcel", "sold")
    assert (config.validation.method, config.validation.folds) == ("time", 5)
    assert config.pricing is not None
    printed = capsys.readouterr().out
    for fact in ("79 sales", "1 set aside: zero", "sold (guessed)", "'rate' is left out"):
        assert fact in printed


def test_snakemake_plans_the_run_in_its_folder() -> None:
    init()
    command = [sys.executable, "-m", "snakemake", "--dry-run", "--cores", "1"]
    planned = subprocess.run(command, capture_output=True, text=True, check=False)
    assert planned.returncode == 0, planned.stderr
    assert "results/leaderboard.csv" in planned.stdout + planned.stderr
    assert Path("profiles/default/config.yaml").is_file()
    assert Path("envs/slurm/config.yaml").is_file()


def test_few_dates_and_many_sales_change_the_validation() -> None:
    sales(10_500).assign(sold=["2020-01-01", "2021-01-01"] * 5_250).to_csv("sales.csv", index=False)
    validation = init().validation
    assert (validation.method, validation.folds) == ("kfold", 3)


@pytest.mark.parametrize("name", ["No", "007", 'a: "b" # {c}', "Prix (€) \\n", "~"])
def test_any_column_name_survives_the_config(name: str) -> None:
    sales().rename(columns={"price": name}).to_csv("sales.csv", index=False)
    assert init(target=name).data.target == name


def test_flags_reach_the_config() -> None:
    sales().drop(columns="price").to_csv("for sale.csv", index=False)
    config = init(
        *("--houses", "for sale.csv", "--ignore", "Baths", "--keep", "town=Nord"),
        *("--keep", "town=Süd", "--decimal", "point", "--month-first", "--separator", "comma"),
    )
    data = config.data
    assert (data.ignore, data.keep["town"].values) == (["baths"], ["Nord", "Süd"])
    assert (data.decimal, data.day_first, data.separator) == (".", False, ",")
    assert config.pricing is not None
    assert config.pricing.houses == "for sale.csv"


def test_nothing_is_overwritten_unasked() -> None:
    profile = Path("profiles/default/config.yaml")
    profile.parent.mkdir(parents=True)
    profile.write_text("mine")
    init()
    assert profile.read_text() == "mine"
    with pytest.raises(SystemExit, match="--force"):
        init("--ignore", "baths")
    assert load_config(Path("config.yaml")).data.ignore == []
    assert init("--ignore", "baths", "--force").data.ignore == ["baths"]


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        (["--id", "parcle"], "nearest is 'parcel'"),
        (["--latitude", "area"], "both latitude and longitude"),
        (["--encoding", "klingon"], "--encoding: 'klingon' is not an encoding"),
        (["--separator", ";;"], "--separator"),
        (["--decimal", "x"], "--decimal"),
        (["--keep", "town"], "COL=VALUE"),
        (["--houses", "absent.csv"], "no file absent.csv"),
        (["--houses", "houses.csv"], "no column 'area'.*--ignore"),
    ],
)
def test_a_mistake_gets_a_message_and_writes_nothing(flags: list[str], message: str) -> None:
    sales().drop(columns="area").to_csv("houses.csv", index=False)
    with pytest.raises(SystemExit, match=message):
        init(*flags)
    assert sorted(path.name for path in Path().iterdir()) == ["houses.csv", "sales.csv"]


def test_help_and_ingest_import_nothing_heavy() -> None:
    probe = (
        "import sys, housesweep.cli.init\n"
        "assert not {'pandas', 'pydantic'} & set(sys.modules)\n"
        "import housesweep.tables.ingest\n"
        "assert not {'scipy', 'sklearn'} & set(sys.modules)\n"
    )
    assert subprocess.run([sys.executable, "-c", probe], check=False).returncode == 0


@pytest.mark.parametrize(("day", "method"), [(None, "kfold"), ("2031-01-01", "time")])
def test_validation_matches_the_dates_of_the_houses(day: str | None, method: str) -> None:
    houses = sales()[::3].drop(columns="price")
    (houses.assign(sold=day) if day else houses).to_csv("houses.csv", index=False)
    assert init("--houses", "houses.csv").validation.method == method


def test_the_guesses_that_matter_are_written_and_read_the_file_the_same():
    frame = sales().assign(zip=["02134", "10001"] * 40)
    frame["area"] = [f"{area:,}".replace(",", ".") for area in frame["area"]]
    written = {"sep": ";", "decimal": ",", "date_format": "%d/%m/%Y", "encoding": "cp1252"}
    frame.to_csv("sales.csv", index=False, **written)
    frame.to_csv("houses.csv", index=False)
    data = init("--houses", "houses.csv").data
    assert (data.encoding, data.decimal, data.day_first) == ("windows-1252", ",", True)
    assert data.categorical == ["zip"]
    ingested = ingest(data)
    assert list(ingested.sales["area"]) == list(sales()["area"])
    houses = read_houses("houses.csv", ingested.schema, data.for_other_file(), ["town"])
    assert list(houses.table["town"]) == list(frame["town"])


def test_a_column_that_the_houses_leave_blank_is_ignored(capsys):
    frame = sales().assign(days=range(160, 0, -2), pool=["big", "small", *[None] * 78])
    frame.to_csv("sales.csv", index=False)
    frame.assign(days=[3, *[None] * 79], pool=None).to_csv("houses.csv", index=False)
    assert init("--houses", "houses.csv").data.ignore == ["days"]
    assert "'days' is blank for 99%" in capsys.readouterr().out
    frame[:2].assign(days=None).to_csv("houses.csv", index=False)
    assert init("--houses", "houses.csv", "--force").data.ignore == []


def test_force_keeps_every_edit_and_the_cluster_profile():
    init()
    files = [Path(name) for name in ("config.yaml", "Snakefile", "envs/slurm/config.yaml")]
    for edit in ("# first", "# second"):
        for file in files:
            file.write_text(edit)
        init("--force")
    for file in files[:2]:
        assert [Path(f"{file}.bak{n}").read_text() for n in ("", 1)] == ["# first", "# second"]
    assert files[2].read_text() == "# second"
