import shutil

import pytest


@pytest.fixture(scope="session")
def browser():
    playwright = pytest.importorskip("playwright.sync_api")
    chromium = shutil.which("chromium") or shutil.which("chromium-browser")
    if not chromium:
        pytest.skip("there is no chromium on the PATH")
    with playwright.sync_playwright() as driver:
        yield driver.chromium.launch(
            executable_path=chromium, args=["--disable-background-networking"]
        )


@pytest.fixture
def open_page(browser):
    """Opens a local page, and fails the test if a script of it throws."""
    page, errors = browser.new_page(offline=True), []
    page.requested = []
    page.on("request", lambda request: page.requested.append(request.url))
    page.on("pageerror", lambda error: errors.append(error))

    def opened(file, width=1280):
        page.set_viewport_size({"width": width, "height": 740})
        page.goto(file.as_uri())
        page.wait_for_function(
            """() => !document.querySelector('.map:not([data-zoom]), .pager output:empty')"""
        )
        return page

    yield opened
    page.close()
    assert errors == []
