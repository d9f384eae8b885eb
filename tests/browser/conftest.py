"""The real command, started in an empty folder, and Chromium pointed at it."""

from urllib.parse import urlencode

import pytest
from playwright.sync_api import expect, sync_playwright

from browsing import PATIENCE, launch, serving, settle

expect.set_options(timeout=PATIENCE * 1000)


@pytest.fixture(scope="package")
def browser():
    with sync_playwright() as playwright:
        yield launch(playwright)


@pytest.fixture(scope="package")
def server(browser, tmp_path_factory):
    with serving(tmp_path_factory.mktemp("elsewhere")) as running:
        yield running


@pytest.fixture
def site(server):
    """Where the visitor finds the app. A test module may put a proxy in between."""
    return server.address


@pytest.fixture
def visit(browser, site):
    """Opens a page. Afterwards, checks that no script failed and no request left the app."""
    contexts, faults = [], []

    def stay_inside(request):
        if not request.url.startswith((f"http://{site}/", "data:", "blob:")):
            faults.append(request.url)

    def open_page(path="", locale="en-US", theme="light", width=1440, **settings):
        viewport = {"width": width, "height": 900}
        contexts.append(browser.new_context(viewport=viewport, locale=locale, color_scheme=theme))
        page = contexts[-1].new_page()
        page.set_default_timeout(PATIENCE * 1000)
        page.on("request", stay_inside)
        page.on("pageerror", faults.append)
        page.goto(path if "://" in path else f"http://{site}/{path}?{urlencode(settings)}")
        settle(page)
        return page

    yield open_page
    for context in contexts:
        context.close()
    assert faults == []
