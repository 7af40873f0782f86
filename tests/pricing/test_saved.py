import io
import json
import subprocess
import sys
import zipfile
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from housesweep import Model, UserError
from housesweep.pricing.migrations import VERSION

RELEASED = Path(__file__).with_name("released")


@pytest.fixture
def entries(priced_project):
    with zipfile.ZipFile(priced_project.results / "model.zip") as archive:
        return {name: archive.read(name) for name in archive.namelist()}


def zipped(entries, path, **changes):
    manifest = json.dumps(json.loads(entries["manifest.json"]) | changes)
    with zipfile.ZipFile(path, "w") as archive:
        for name, content in (entries | {"manifest.json": manifest}).items():
            archive.writestr(name, content)
    return path


def test_the_file_holds_only_json_arrays_parquet_and_trees(entries):
    for name, content in entries.items():
        if name.endswith(".npy"):
            assert np.load(io.BytesIO(content), allow_pickle=False).dtype.kind in "bifS"
        else:
            assert content.startswith((b"{", b"PAR1", b"tree\n")), name


def test_it_prices_the_same_when_moved_and_without_scikit_learn(priced_project, tmp_path):
    moved = tmp_path / "a folder" / "my model.zip"
    moved.parent.mkdir()
    moved.write_bytes((priced_project.results / "model.zip").read_bytes())
    script = (
        "import sys; sys.modules['sklearn'] = None; from housesweep.cli.main import main; main()"
    )
    arguments = ["predict", moved, priced_project.folder / "houses.csv", "-o", "out.csv"]
    subprocess.run([sys.executable, "-c", script, *arguments], cwd=tmp_path, check=True)
    assert (tmp_path / "out.csv").read_text() == (priced_project.results / "priced.csv").read_text()


@pytest.mark.parametrize("damage", ["cut", "flipped", "empty", "text"])
def test_a_damaged_file_gets_a_message(priced_project, tmp_path, damage):
    whole = (priced_project.results / "model.zip").read_bytes()
    half = len(whole) // 2
    content = {
        "cut": whole[:half],
        "flipped": whole[:half]
        + bytes(byte ^ 255 for byte in whole[half:][:999])
        + whole[half + 999 :],
        "empty": b"",
        "text": b"id,price\n",
    }
    (tmp_path / "model.zip").write_bytes(content[damage])
    with pytest.raises(UserError, match="damaged"):
        Model.load(tmp_path / "model.zip")


@pytest.mark.parametrize("released", [False, True])
@pytest.mark.parametrize("ending", ["/text", "checked_sales", "residuals.npy"])
def test_a_damaged_entry_in_a_sound_zip_gets_a_message(entries, tmp_path, ending, released):
    if released:
        with zipfile.ZipFile(RELEASED / "format-1.zip") as archive:
            entries = {name: archive.read(name) for name in archive.namelist()}
    for name in entries:
        if name.endswith(ending):
            entries[name] = entries[name][:20]
    with pytest.raises(UserError, match="damaged"):
        Model.load(zipped(entries, tmp_path / "model.zip"))


def test_a_newer_file_asks_for_an_upgrade(entries, tmp_path):
    with pytest.raises(UserError, match="Upgrade"):
        Model.load(zipped(entries, tmp_path / "model.zip", version=VERSION + 1, novelty=1))


def test_a_file_that_no_longer_gives_its_prices_is_refused(entries, tmp_path):
    logs = np.add(json.loads(entries["manifest.json"])["checked_logs"], 0.01).tolist()
    with pytest.raises(UserError, match="no longer gives"):
        Model.load(zipped(entries, tmp_path / "model.zip", checked_logs=logs))


@pytest.mark.parametrize("name", ["format-1", "format-2"])
def test_a_model_in_each_released_format_still_gives_its_prices(name):
    """Saved from town_sales(80), and from city_sales(300). They must never be saved again."""
    expected = pd.read_csv(RELEASED / f"{name}.csv", keep_default_na=False)
    priced = Model.load(RELEASED / f"{name}.zip").price(expected.drop(columns=["low", "high"]))
    for column in ("price", "low", "high"):
        np.testing.assert_allclose(priced[column], expected[column], rtol=2e-3)
