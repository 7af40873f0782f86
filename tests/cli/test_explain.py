import re
import shutil

import pandas as pd
import pytest

from housesweep.cli.main import main
from project import Project, small_sales

HOSTILE = "<script>alert(1)</script>"


@pytest.fixture(scope="module")
def published(tmp_path_factory):
    """Only what a user would still have months later: the model, the houses and their prices."""
    sales = small_sales(330, located=True).rename(columns={"rooms": HOSTILE})
    data = {"path": "sales.csv", "target": "price", "id": "id", "date": "sold"}
    project = Project(
        tmp_path_factory.mktemp("run"),
        sales[:300],
        data=data | {"latitude": "lat", "longitude": "lon"},
        studies={},
        pricing={"houses": "houses.csv"},
    )
    houses = sales[297:].drop(columns="price").reset_index(drop=True)
    houses.loc[5, "town"] = "Nowhere"
    houses.loc[7, "id"] = houses.loc[6, "id"]
    houses.iloc[8, 1:] = None
    houses.to_csv(project.folder / "houses.csv", index=False)
    project.run("--until", "price")
    kept = tmp_path_factory.mktemp("months later")
    for file in ("results/model.zip", "results/priced.csv", "houses.csv"):
        shutil.copy(project.folder / file, kept)
    shutil.rmtree(project.folder)
    return kept


def explain(folder, *which):
    page = folder / "house.html"
    main(
        ["explain", str(folder / "model.zip"), str(folder / "houses.csv"), *which, "-o", str(page)]
    )
    return page.read_text(encoding="utf-8")


def numbers(pattern, page):
    return [float(text.replace(",", "").replace("−", "-")) for text in re.findall(pattern, page)]


@pytest.mark.parametrize("row", [1, 4, 6, 33])
def test_the_lines_add_up_to_the_published_price(published, row):
    priced = pd.read_csv(published / "priced.csv").iloc[row - 1]
    page = explain(published, "--row", str(row))
    assert numbers(r'class="price">([^<]+)', page) == [priced["price"]]
    assert f"{priced['low']:,.0f} to {priced['high']:,.0f}" in page
    lines = numbers(r'class="n amount">([^<]+)', page)
    assert len(lines) > 4
    assert sum(lines) == priced["price"]


def test_the_page_is_whole_repeatable_and_keeps_text_as_text(published):
    page = explain(published, "--id", "00302")
    assert page == explain(published, "--row", "6")
    assert "town (Nowhere): A value did not occur in any sale" in page
    assert all(word in page for word in ("Location", "Market date", " away", "<svg"))
    assert page.count('class="pin"') == 5
    assert "&lt;script&gt;" in page
    assert not re.search(r"<script|https?:", page)


def test_a_sale_is_not_its_own_comparable(published):
    summary, _, comparables = explain(published, "--id", "00297").partition('id="comparables"')
    assert "This house itself sold" in summary
    assert "Its own sale" in comparables
    assert "00297" not in comparables


@pytest.mark.parametrize(
    ("which", "message"),
    [
        (["--id", "00302x"], "no house with id '00302x'. The nearest is '00302'"),
        (["--id", "00303"], "in rows 7, 8. Choose one with --row"),
        (["--row", "0"], "has rows 1 to 33"),
        (["--row", "1", "--row", "2"], "Give -o the name of a folder"),
        (["--row", "9"], "no price to explain"),
    ],
)
def test_a_house_that_cannot_be_explained_is_named(published, which, message):
    with pytest.raises(SystemExit, match=message):
        explain(published, *which)


def test_every_house_gets_a_sheet_and_no_id_overwrites_or_escapes(published, tmp_path, capsys):
    houses = pd.read_csv(published / "houses.csv", dtype={"id": str})[:10]
    houses.loc[:2, "id"] = ["../up", "Ab", "aB"]
    houses.to_csv(tmp_path / "houses.csv", index=False)
    files = [str(published / "model.zip"), str(tmp_path / "houses.csv")]
    main(["explain", *files, "--all", "-o", str(tmp_path / "sheets")])
    assert len({page.name.casefold() for page in (tmp_path / "sheets").iterdir()}) == 9
    assert "Explained 9 of 10 houses" in capsys.readouterr().out


def test_a_date_after_the_last_sale_is_said_to_rest_on_a_forecast(published):
    assert "rests on a forecast" in explain(published, "--row", "1", "--as-of", "2023-06-01")
    assert "rests on a forecast" not in explain(published, "--row", "1", "--as-of", "2021-06-01")
