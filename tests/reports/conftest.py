import shutil

import pytest


@pytest.fixture(scope="module")
def browser():
    """Not for the whole suite: while Playwright is up, no other test can start an event loop."""
    api = pytest.importorskip("playwright.sync_api")
    chromium = shutil.which("chromium") or shutil.which("chromium-browser")
    if not chromium:
        pytest.skip("no chromium on PATH")
    with api.sync_playwright() as playwright:
        quiet = ["--disable-background-networking", "--disable-component-update"]
        yield playwright.chromium.launch(executable_path=chromium, args=quiet)


@pytest.fixture
def open_page(browser, tmp_path):
    """Opens an analysis as a page. The test fails if the page logs an error or asks for anything."""
    from skillcov.reports import html

    page = browser.new_page(viewport={"width": 1280, "height": 600})
    page.set_default_timeout(15_000)
    file, faults = tmp_path / "report.html", []
    page.on("pageerror", lambda error: faults.append(error.stack))
    page.on("console", lambda message: faults.append(message.text))
    page.on("dialog", lambda dialog: (faults.append(dialog.message), dialog.dismiss()))
    page.on("request", lambda request: request.url.startswith(file.as_uri()) or faults.append(request.url))

    def show(analysis, address=""):
        file.write_text(html.render(analysis), encoding="utf-8")
        page.goto("about:blank")
        page.goto(f"{file.as_uri()}#{address}")
        return page

    yield show
    page.close()
    assert faults == []
