"""The roll's report and sheets in a real browser."""

import re
import shlex

import numpy as np
import pandas as pd

from housesweep.cli.main import main
from housesweep.report.pages import listing, map_layer

SMALLEST_TYPE = """Math.min(...[...document.querySelectorAll('body *')]
  .filter(e => e.checkVisibility() && [...e.childNodes].some(n => n.nodeType == 3 && n.data.trim()))
  .map(e => parseFloat(getComputedStyle(e).fontSize))) * 0.75"""


def test_the_report_opens_with_the_roll_and_leads_to_a_parcels_evidence(
    office, open_page, monkeypatch, tmp_path
):
    page = open_page(office.results / "report.html")
    assert f"900 parcels at €{office.roll['value'].sum():,.0f}" in page.inner_text("h1")
    page.fill("#roll input", "000123")
    page.get_by_text("1 to 1 of 1").wait_for()
    assert f"{office.roll['value']['000123']:,.0f}" in page.inner_text(".listing tbody")
    page.get_by_role("button", name="Evidence").click()
    monkeypatch.chdir(office.folder)
    main([*shlex.split(page.inner_text(".listing code"))[1:-1], str(tmp_path / "house.html")])
    assert "id 000123" in (tmp_path / "house.html").read_text("utf-8")


def test_the_table_sorts_every_parcel_and_keeps_text_as_text(office, open_page):
    page = open_page(office.results / "report.html")
    page.locator(".listing").get_by_role("button", name="Change").dblclick()
    assert page.inner_text(".listing td") == office.roll["change"].idxmax()
    page.fill("#roll input", "elm")
    assert "<b>Elm</b>" in page.inner_text(".listing tbody")
    assert "Secret" not in page.content()


def test_both_maps_zoom_and_name_what_is_under_the_pointer(office, open_page):
    page = open_page(office.results / "report.html")
    for section in ("#roll", "#areas"):
        canvas = page.locator(f"{section} canvas")
        whole = canvas.screenshot()
        page.locator(section).get_by_role("button", name="Zoom in").click()
        assert canvas.screenshot() != whole
        for x in range(300, 600, 30):
            canvas.hover(position={"x": x, "y": 200})
        assert re.fullmatch(r"\d{6} .*: [+−]?[\d.]+%", page.inner_text(f"{section} .map output"))


def test_a_phone_keeps_row_labels_and_contents_and_print_has_no_small_type(office, open_page):
    page = open_page(office.results / "report.html", width=360)
    assert page.evaluate("document.documentElement.scrollWidth") <= 360
    page.evaluate("document.querySelectorAll('.scroll').forEach(box => box.scrollLeft = 999)")
    page.locator("#ratios h2").scroll_into_view_if_needed()
    assert 0 <= page.locator("#ratios tbody td").first.bounding_box()["x"] < 30
    assert page.locator("nav").bounding_box()["y"] == 0
    page.emulate_media(media="print")
    assert page.locator("#ratios dt").first.evaluate("term => term.checkVisibility()")
    assert page.evaluate(SMALLEST_TYPE) >= 7.99


def test_a_sheet_can_be_read_on_a_phone_and_in_print(office, open_page, tmp_path):
    files = [str(office.results / "model.zip"), str(office.folder / "the parcels.csv")]
    main(["explain", *files, "--id", "000020", "-o", str(tmp_path / "house.html")])
    page = open_page(tmp_path / "house.html", width=360)
    boxes = [table.bounding_box() for table in page.locator(".one-by-one").all()]
    assert [box["x"] + box["width"] <= 360 for box in boxes] == [True] * 5
    page.emulate_media(media="print")
    assert page.evaluate(SMALLEST_TYPE) >= 7.99


def test_what_a_page_holds_of_a_large_roll_is_bounded(monkeypatch):
    monkeypatch.setattr(listing, "MOST_BYTES", 50_000)
    monkeypatch.setattr(map_layer, "MOST_POINTS", 500)
    random, names = np.random.default_rng(0), [*listing.NUMBERS, "east", "north", "share"]
    houses = pd.DataFrame(random.random((20_000, len(names))), columns=names)
    houses = houses.assign(
        id=houses.index.astype("str"), address="", district="", flags="", area=""
    )
    houses.attrs["decimals"] = 0
    table = listing.Listing.of(houses, "roll.csv")
    assert len(table.data) <= 50_000
    assert 1000 < table.listed < table.count == 20_000
    assert len(map_layer.MapLayer.of(houses, False, "parcel").data) < 10_000
