"""What app/server/adapter and browser/streamlit.js rely on, and Streamlit does not promise.

test_keeping.py has the theme and a dead connection at work, and test_looks.py the menus of pages.
"""

import json
import re
from importlib import resources
from urllib.request import urlopen

import pytest
from playwright.sync_api import expect

from attn_lab.pages.navigation import NAVIGATION
from attn_lab.server.scripts import MAIN_URL
from attn_lab.strings import STRINGS

ADAPTERS = ["browser/streamlit.js", "server/adapter/streamlit.css", "server/adapter/patches.py"]
# Test ids and classes, data attributes, the connection's states, an event, and the theme's key.
PRIVATE = re.compile(
    r'data-testid="([^"]+)"|\.(st[A-Z]\w+)|\b(data-[a-z-]+)|"([A-Z_]{4,})"|"(vite:\w+)"|`(st\w+-)'
)
OURS = {"data-state", "data-learning"}
# As the address's owner would, but without telling the other scripts.
RERUN_AT = "(adapter, url) => { adapter.replaceUrl(url); adapter.rerun(); }"
COUNT_WRITES = """() => {
  const patched = history.pushState;
  history.pushState = (...given) => { window.tried = true; patched.apply(history, given); };
}"""


@pytest.fixture(scope="module")
def front_end():
    scripts = (resources.files("streamlit") / "static/static/js").iterdir()
    return "".join(each.read_text("utf-8") for each in scripts if each.name.endswith(".js"))


def adapter_of(page):
    return page.evaluate_handle("url => import(url)", f"/{MAIN_URL}".replace("main.", "streamlit."))


@pytest.mark.parametrize("path", ADAPTERS)
def test_streamlits_front_end_has_every_name_that_we_use(front_end, path):
    source = (resources.files("attn_lab") / path).read_text("utf-8")
    names = {"".join(groups) for groups in PRIVATE.findall(source)} - OURS
    # Whole, so that stMain is not found in stMainMenu.
    missing = [name for name in names if not re.search(rf"{name}(?![\w-])", front_end)]
    assert names and missing == []


def test_the_switch_for_error_dialogs_is_on_and_is_read(front_end, site):
    with urlopen(f"http://{site}/_stcore/host-config") as answer:
        assert json.load(answer)["blockErrorDialogs"] is True
    assert front_end.count("blockErrorDialogs")


def test_streamlit_reads_the_address_bar_when_told_and_cannot_write_it(visit, site):
    page = visit(text="good")
    adapter, entries = adapter_of(page), page.evaluate("history.length")
    adapter.evaluate(RERUN_AT, "/dataset?lang=zh")
    link = page.get_by_role("link", name=STRINGS["page.dataset"][1])
    expect(link).to_have_attribute("aria-current", "page")

    page.evaluate(COUNT_WRITES)
    adapter.evaluate(RERUN_AT, "/nowhere")  # which Streamlit wants to correct
    page.wait_for_function("window.tried")
    assert page.evaluate("[location.href, history.length]") == [f"http://{site}/nowhere", entries]


def test_the_frame_is_built_as_the_adapters_expect(visit):
    page = visit("compare", width=1600, text="good", panels=4)
    titles = page.locator('[data-testid="stTopNav"] > :has(a)').evaluate_all(
        "all => all.map((each) => [each.innerText, getComputedStyle(each, '::before').content])"
    )
    assert {link.strip(): title for link, title in titles if title != "none"} == {
        STRINGS[f"page.{first.name}"][0]: f'"{STRINGS[f"group.{group}"][0]}"'
        for group, (first, *_) in NAVIGATION.items()
        if group
    }
    link = page.get_by_role("link", name="Heads")
    link.hover()
    expect(link).to_have_attribute("href", re.compile(r"/heads\?text=good$"))

    adapter = adapter_of(page)
    assert adapter.evaluate("adapter => adapter.status()") == "idle"
    assert adapter.evaluate("adapter => adapter.headerBottom()") > link.bounding_box()["y"]
    page.set_viewport_size({"width": 1600, "height": 400})
    scroll = "({ scroller }) => { scroller().scrollTop = 50; return scroller().scrollTop; }"
    assert adapter.evaluate(scroll) == 50
