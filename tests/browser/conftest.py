"""The real command, started in an empty folder, and Chromium pointed at it."""

from collections import defaultdict
from urllib.parse import urlencode

import pytest
from playwright.sync_api import expect, sync_playwright

from browsing import PATIENCE, launch, serving, settle

expect.set_options(timeout=PATIENCE * 1000)


@pytest.fixture(scope="session")
def browser():
    with sync_playwright() as playwright:
        yield launch(playwright)


@pytest.fixture(scope="session")
def server(browser, tmp_path_factory):
    with serving(tmp_path_factory.mktemp("elsewhere")) as running:
        yield running


@pytest.fixture
def site(server):
    """Where the visitor finds the app. A test module may put a proxy in between."""
    return server.address


@pytest.fixture(scope="session")
def spare_tabs():
    """By locale. A tab that has compiled the app's scripts loads it in a third of the time."""
    return defaultdict(list)


@pytest.fixture
def visit(browser, site, spare_tabs):
    """Opens a page. Afterwards, checks that no script failed and no request left the app.

    Each visit is a new visitor's, with no storage, cookie or history. Only the browser's caches
    may be warm, unless it asks for a `new_browser`.
    """
    opened, faults = [], []

    def stay_inside(request):
        if not request.url.startswith((f"http://{site}/", "data:", "blob:")):
            faults.append(request.url)

    listeners = {"request": stay_inside, "pageerror": lambda error: faults.append(error)}

    def open_page(
        path="", locale="en-US", theme="light", width=1440, new_browser=False, **settings
    ):
        spare = None if new_browser else spare_tabs[locale]
        page = spare.pop() if spare else browser.new_page(locale=locale)
        opened.append((page, spare))
        page.set_default_timeout(PATIENCE * 1000)
        page.set_viewport_size({"width": width, "height": 900})
        page.emulate_media(color_scheme=theme)
        for event, listener in listeners.items():
            page.on(event, listener)
        page.goto(path if "://" in path else f"http://{site}/{path}?{urlencode(settings)}")
        settle(page)
        return page

    yield open_page
    for page, spare in reversed(opened):  # the first, the warmest, is taken first again
        for event, listener in listeners.items():
            page.remove_listener(event, listener)
        if spare is None:
            page.close()
        else:
            forget_visitor(page, site)
            spare.append(page)
    assert faults == []


def forget_visitor(page, site):
    page.goto(f"http://{site}/_stcore/health")  # the app's origin, with no script that stores more
    page.evaluate("[localStorage, sessionStorage].forEach((each) => each.clear())")
    page.context.clear_cookies()
    page.mouse.move(0, 0)
    page.mouse.up()
    devtools = page.context.new_cdp_session(page)
    devtools.send("Page.resetNavigationHistory")
    devtools.detach()
