"""The report of a real run on a user's own table, read in a real browser."""

import re
import shutil
from pathlib import Path

import pandas as pd
import pytest
import sklearn
import yaml

from housesweep.config.load import load_config
from housesweep.config.schema import Config
from housesweep.report.words import money
from housesweep.stats.findings import Findings
from project import Project, jobs, small_sales

SCRIPT = "<script>document.title='ran'</script>"
TARGET = "$x^$ price"
# The page draws a map of its own, which can be zoomed.
MAP = "figures/ratios-map.png"
LONG = "a_very_long_name_" * 8


@pytest.fixture(scope="module")
def project(tmp_path_factory):
    folder = tmp_path_factory.mktemp("own")
    sales = small_sales(200, located=True)
    sales.loc[:2, "price"] = 0
    sales["town"] = sales["town"].replace({"Ash": "台北市", "Birch": "<b>NA</b>"})
    names = {"town": SCRIPT, "price": TARGET, "area": LONG, "frontage": "_frontage"}
    roles = {"id": "id", "date": "sold", "latitude": "lat", "longitude": "lon"}
    search = {"draws": 3, "space": {"max_depth": [2, 3, None], "ccp_alpha": {"low": 0, "high": 9}}}
    project = Project(
        folder,
        sales.rename(columns=names),
        data={"path": str(folder / "sales.csv"), "target": TARGET} | roles,
        validation={"method": "kfold", "folds": 3, "compare": True},
        report={"ratios_by": SCRIPT},
        pricing={"houses": "houses.csv"},
        studies={
            "<i>a</i>": {"models": ["tree"], "search": search},
            "<I>A</I>": {"models": ["ridge", {"tree": {"max_depth": 1}}]},
        },
    )
    houses = sales.iloc[10:20].assign(town=["Elsewhere"] * 4 + ["Cedar"] * 6)
    houses.rename(columns=names).to_csv(folder / "houses.csv", index=False)
    project.output = project.run()
    return project


@pytest.fixture
def page(open_page, project, tmp_path):
    """A copy of the report, away from its figures."""
    return open_page(Path(shutil.copy(project.results / "report.html", tmp_path)))


def test_the_page_holds_every_figure_and_fetches_nothing(page, project):
    widths = page.evaluate("[...document.images].map(image => image.naturalWidth)")
    assert len(widths) == len({*project.results.glob("figures/*.png")} - {project.results / MAP})
    assert all(widths)
    assert [url for url in page.requested if not url.startswith("data:")] == [page.url]


def test_it_leads_with_the_houses_and_says_whether_cheap_ones_are_over_valued(page, project):
    median = pd.read_csv(project.results / "priced.csv")["price"].median()
    assert page.inner_text("h1") == f"10 houses are priced, at a median of {money(median)}"
    assert page.locator("#houses .listing tbody tr").count() == 10
    assert page.inner_text("#equity").startswith("Cheap homes are")


def test_the_winners_corrected_error_stands_beside_no_uncorrected_one(page, project):
    findings = Findings.read(project.results / "findings.json")
    assert findings.winner.model in page.inner_text("#answer h3")
    others = [money(row.mae) for row in findings.ranked[1:]]
    words = page.inner_text("header") + page.inner_text("#answer") + page.inner_text("#pricing")
    assert not [error for error in others if error in words]


def test_the_leaderboard_sorts_by_number_in_both_directions(page, project):
    def shown():
        return page.locator("#leaderboard tbody td:nth-child(5)").all_inner_texts()

    expected = [money(rmse) for rmse in sorted(project.leaderboard()["rmse"])]
    heading = page.locator("#leaderboard").get_by_role("button", name="RMSE").first
    heading.click()
    assert shown() == expected
    heading.press("Enter")
    assert shown() == expected[::-1]


def test_the_leaderboard_is_filtered_by_every_word(page):
    page.fill("#leaderboard input", "TREE max_depth=1")
    assert page.locator("#leaderboard tbody tr:visible").count() == 1


def test_a_phone_needs_no_sideways_scrolling(page):
    page.set_viewport_size({"width": 360, "height": 740})
    page.evaluate("document.querySelectorAll('details').forEach(part => part.open = true)")
    assert page.evaluate("document.documentElement.scrollWidth") <= 360


def test_names_stay_text(page):
    text = page.text_content("main")
    assert all(name in text for name in (SCRIPT, TARGET, "<i>a</i>", "<b>NA</b>", "台北市"))
    assert page.locator("script").count() == 1
    assert TARGET in page.title()


def test_it_counts_the_rows_set_aside_and_compares_validations(page):
    assert "197 rows are in use" in page.inner_text("#data")
    assert re.search(r"zero or negative price\s+3\s", page.inner_text("#data"))
    assert page.locator("#validation tbody tr").count() == 3


def test_it_gives_the_coverage_of_the_ranges_and_counts_the_flags(page, project):
    held_out = pd.read_parquet(project.results / "pricing" / "held_out.parquet")
    covered = (held_out["low"] <= held_out["price"]) & (held_out["price"] <= held_out["high"])
    text = page.inner_text("#pricing")
    assert f"held it {covered.mean():.1%} of the time" in text
    assert f"by {SCRIPT}" in page.inner_text("#areas")
    assert re.search(r"unseen category\D+4\b", page.text_content("#houses details"))


def test_it_names_the_column_that_drives_prices(page):
    assert f"relies most on {LONG}" in page.inner_text("#drivers")
    assert page.locator("#drivers img").count() == 2


def test_a_worst_miss_points_to_its_row_in_the_file(page, project):
    row, price, _, _, name, *_ = page.locator("#errors tbody td").all_inner_texts()
    sale = pd.read_csv(project.folder / "sales.csv", dtype={"id": str}).iloc[int(row) - 1]
    assert (name, price) == (sale["id"], money(sale[TARGET]))


def test_its_config_describes_the_same_run(page, project):
    shown = Config(**yaml.safe_load(page.text_content("#config")))
    original = load_config(project.folder / "config.yaml")
    assert f"scikit-learn {sklearn.__version__}" in page.inner_text("#reproduce")
    assert shown.data.path == "sales.csv"
    assert shown.model_copy(update={"data": original.data}) == original


def test_an_own_project_has_no_papers_no_folders_and_no_gaps(project):
    html = re.sub(
        r"(base64,|data-packed=\")[^\"]+", "", (project.results / "report.html").read_text("utf-8")
    )
    assert not re.findall(r"\b(?:fang|kolla|ames|papers?|nan)\b", html, re.IGNORECASE)
    assert 'id="claims"' not in html
    assert str(project.folder) not in html
    assert "Warning" not in project.output


def test_studies_whose_names_clash_keep_a_figure_each(project):
    studies = pd.unique(project.leaderboard()["study"])
    assert len(list(project.results.glob("figures/study-*.png"))) == len(studies)


def test_a_lost_figure_is_redrawn_without_fitting(project):
    assert jobs(project.run("-n")) == {}
    figure = project.results / "figures" / "ratios-map.png"
    figure.unlink()
    assert set(jobs(project.run())) == {"model_figures", "report", "all"}
    assert figure.exists()
