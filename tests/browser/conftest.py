"""The real command, started in an empty folder, and Chromium pointed at it."""

import shutil
from urllib.parse import urlencode

import pytest
from playwright.sync_api import expect, sync_playwright

from browsing import PATIENCE, missing, serving

QUIET = [
    "--disable-gpu",
    "--disable-quic",
    "--disable-background-networking",
    "--disable-component-update",
]

expect.set_options(timeout=PATIENCE * 1000)


@pytest.fixture(scope="package")
def browser():
    path = next(filter(None, map(shutil.which, ["chromium", "chromium-browser"])), None)
    if path is None:
        missing("chromium")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=path, args=QUIET)


@pytest.fixture(scope="package")
def server(browser, tmp_path_factory):
    with serving(tmp_path_factory.mktemp("elsewhere")) as address:
        yield address


@pytest.fixture
def visit(browser, server):
    """Opens a page. Afterwards, checks that no script failed and no request left the app."""
    contexts, faults = [], []

    def stay_inside(request):
        if not request.url.startswith((f"http://{server}/", "data:", "blob:")):
            faults.append(request.url)

    def open_page(
        path="",
        locale="en-US",
        theme="light",
        ready=".figure .hm image, .figure .bars path",
        **settings,
    ):
        contexts.append(
            browser.new_context(
                viewport={"width": 1440, "height": 900}, locale=locale, color_scheme=theme
            )
        )
        page = contexts[-1].new_page()
        page.set_default_timeout(PATIENCE * 1000)
        page.on("request", stay_inside)
        page.on("pageerror", faults.append)
        page.goto(path if "://" in path else f"http://{server}/{path}?{urlencode(settings)}")
        page.wait_for_selector(ready, state="attached")
        return page

    yield open_page
    for context in contexts:
        context.close()
    assert faults == []
