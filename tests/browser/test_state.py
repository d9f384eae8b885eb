"""The page shows what the visitor did, over a link with a round trip of 120 ms."""

import pytest
from playwright.sync_api import expect

from attn_lab.strings import STRINGS
from browsing import address, box, choose, go, keyed, rows, settle, type_sentence
from slow_link import slow_link
from support import model
from walking import Walk

TEXT = "I like my new school."


@pytest.fixture(scope="module")
def site(server):
    with slow_link(server.port, least=0.06, most=0.06) as link:
        yield link


@pytest.mark.parametrize("path", ["", "translate", "classify"])
def test_a_sentence_typed_key_by_key_arrives_whole_and_alone(visit, path):
    page = visit(path)
    type_sentence(page, TEXT, delay=200)
    assert address(page) == {"text": TEXT}
    expect(box(page)).to_have_value(TEXT)
    if path == "classify":
        expect(page.locator(".suggestion")).to_have_text(TEXT)
    else:
        written = model("transformer-translator").run(TEXT).prediction.text
        expect(page.locator(".suggestion")).to_have_text(written)


def test_a_reload_keeps_a_key_that_the_address_bar_has_yet_to_get(visit):
    page = visit(text="goo")
    box(page).press("End")
    page.evaluate("window.setTimeout = () => 0")  # as on a busy computer
    page.keyboard.type("d")
    assert page.evaluate("location.search") == "?text=goo"
    page.reload()
    settle(page)
    assert address(page) == {"text": "good"}
    expect(box(page)).to_have_value("good")


def test_pinyin_is_not_sent_while_it_is_composed(visit):
    page, sent = visit(text="菜"), []
    page.on("websocket", lambda socket: socket.on("framesent", sent.append))
    page.reload()
    settle(page)
    keys = page.context.new_cdp_session(page)
    box(page).press("End")
    for end in range(1, 8):
        draft = {"text": "hao chi"[:end], "selectionStart": end, "selectionEnd": end}
        keys.send("Input.imeSetComposition", draft)
        page.wait_for_timeout(150)
    expect(box(page)).to_have_value("菜hao chi")
    keys.send("Input.insertText", {"text": "好吃"})
    assert address(page) == {"text": "菜好吃"}
    asked = [message for message in sent if isinstance(message, str)]
    assert "菜好吃" in asked[-1]
    assert not any("菜h" in message for message in asked)


def test_the_sentence_goes_along_to_every_page(visit):
    page = visit(text="Hello")
    for title in ("Compare masks", "Heads", "Translate", "Overview"):
        go(page, title)
        expect(box(page)).to_have_value("Hello")
        assert address(page) == {"text": "Hello"}


def test_settings_are_there_after_a_reload_and_back(visit):
    page = visit("compare", text="Hello", panels=4, layer=2)
    go(page, "Overview")
    page.reload()
    settle(page)
    page.go_back()
    expect(page.locator(".verdict")).to_have_count(4)
    expect(keyed(page, "layer")).to_have_value("2")
    assert address(page) == {"text": "Hello", "panels": "4", "layer": "2"}


def test_what_is_typed_outlasts_a_restart_of_the_server(visit, server):
    page = visit(text="Hello")
    type_sentence(page, "good")
    settle(page)
    server.stop()
    try:
        expect(page.locator(".notices")).to_have_text(STRINGS["browser.offline"][0])
        page.keyboard.type(" food here", delay=700)  # for longer than Streamlit stays silent
    finally:
        server.start()
    expect(rows(page, "encoder")).to_have_text(["[start]", "good", "food", "here", "[end]"])
    assert address(page) == {"text": "good food here"}
    expect(page.locator(".notices")).to_be_empty()


def test_a_menu_shows_the_matches_in_use_each_time_it_opens(visit):
    page = visit("dataset", example=1)
    menu = keyed(page, "labels")
    for _ in range(2):
        menu.locator("summary").click()
        expect(keyed(menu, "match1")).to_have_value("positive")
        page.keyboard.press("Escape")
    menu.locator("summary").click()
    choose(menu, menu.locator("select").last.get_attribute("aria-label"), "Negative")
    expect(page.get_by_text("'positive' → negative")).to_be_visible()
    assert address(page) == {"example": "1", "match1": "negative"}


def test_an_unknown_page_is_the_overview(visit):
    page = visit("nowhere", text="good", unit="?", encoder_layer="-1")
    expect(rows(page, "encoder")).to_have_text(["[start]", "good", "[end]"])


@pytest.mark.slow
def test_a_draft_in_a_menu_lasts_from_its_opening_until_it_closes(visit):
    settle(page := visit())
    drafts = keyed(page, "your-model").evaluate(
        """async (menu) => {
          const box = menu.querySelector("input[name=own]");
          const toggled = () => new Promise((then) => (menu.ontoggle = () => then(box.value)));
          [menu.open, box.value] = [true, "gpt"]; // the browser tells of the opening only later
          const opened = await toggled();
          menu.open = false;
          return [opened, await toggled()];
        }"""
    )
    assert drafts == ["gpt", ""]


def test_a_short_random_walk(browser, server):
    with slow_link(server.port) as link:
        walk = Walk(browser, server, link, seed=0)
        walk.run([*Walk.WEIGHTS, *walk.some(20)])
        walk.close()
    assert walk.pauses >= 5
