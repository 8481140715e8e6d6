"""Take docs/images/report.png again from the examples. Run it in the repository's root, with chromium on PATH."""

import shutil
import tempfile
from pathlib import Path

from playwright.sync_api import sync_playwright

import skillcov

with tempfile.TemporaryDirectory() as folder, sync_playwright() as playwright:
    file = Path(folder, "report.html")
    skillcov.check("examples/runs", skills="examples/skills", cases="examples/cases.json").write(html=file)
    quiet = ["--disable-background-networking", "--disable-component-update"]
    browser = playwright.chromium.launch(executable_path=shutil.which("chromium"), args=quiet)
    page = browser.new_page(viewport={"width": 1280, "height": 740})
    page.goto(f"{file.as_uri()}#view=skill&skill=schema-change")
    page.locator("a.line.violated").first.click()
    page.wait_for_selector("#close")
    page.screenshot(path="docs/images/report.png")
