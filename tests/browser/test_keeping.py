"""Nothing that a visitor made is lost: Undo, whole links, files, and the connection."""

import pytest
from playwright.sync_api import expect

from attn_lab.strings import STRINGS
from browsing import address, box, cells, click_cell, go, keyed, settle, type_sentence, upload
from support import model

REVIEWS = b"text,label\ngood food,1\nbad food,0\nfine tea,1\nslow bus,0"


def press(page, name):
    page.get_by_role("button", name=name, exact=True).click()


def test_every_action_is_one_step_to_undo_and_redo_also_after_a_reload(visit):
    page = visit("compare", text="good food")
    steps = [address(page)]
    for action in (
        lambda: click_cell(page, "panel1", 1, 2),
        lambda: press(page, "Hide a word"),
        lambda: (box(page).press("End"), page.keyboard.type(" here")),
        lambda: go(page, "Classify"),
        lambda: type_sentence(page, "bad"),
        page.go_back,
    ):
        action()
        steps.append(address(page))
    page.reload()
    settle(page)
    for earlier in steps[-2::-1]:
        page.keyboard.press("Control+z")
        assert address(page) == earlier
    expect(page.get_by_role("button", name="Undo")).to_be_disabled()
    for later in steps[1:]:
        press(page, "Redo")
        assert address(page) == later
    expect(page.get_by_role("button", name="Redo")).to_be_focused()


def test_a_painting_on_the_starting_sentence_opens_alike_in_the_other_language(visit):
    page = visit("compare")
    click_cell(page, "panel1", 1, 2)
    painted = cells(page, "panel1")
    other = visit(page.url, locale="zh-CN")
    assert painted[1][2] is None
    for ours, theirs in zip(painted, cells(other, "panel1"), strict=True):
        assert theirs == pytest.approx(ours, abs=1e-5)


def test_a_translation_of_ones_own_stays_until_the_sentence_is_another(visit):
    page = visit(text="I like tea", target="我爱茶")
    for key in ("End", "Space", "Backspace", "!"):
        box(page).press(key)
    assert address(page) == {"text": "I like tea!", "target": "我爱茶"}
    type_sentence(page, "No")
    assert address(page) == {"text": "No"}


def test_a_file_outlives_a_reload_and_is_asked_for_after_a_restart(visit, server):
    page = visit("dataset")
    upload(page, "a.csv", REVIEWS)
    accuracy = page.get_by_text("accuracy, 4 of 4")
    box(page, "find").fill("food")
    before = address(page)
    page.reload()
    expect(accuracy).to_be_visible()
    expect(visit(page.url).get_by_text("Please open a.csv again")).to_be_visible()

    server.stop()
    try:
        upload(page, "b.csv", REVIEWS)
        expect(page.locator(".notices")).to_contain_text(STRINGS["browser.not_sent"][0])
    finally:
        server.start()
    expect(page.get_by_text("Please open a.csv again")).to_be_visible()
    upload(page, "a.csv", REVIEWS)
    expect(accuracy).to_be_visible()
    assert address(page) == before


def test_a_trace_outlives_a_reload(visit):
    page = visit()
    upload(page, "a.trace", model("transformer-classifier").run("good tea").to_bytes())
    expect(page.locator(".tinted")).to_have_text("good tea")
    settle(page)
    page.reload()
    expect(page.locator(".tinted")).to_have_text("good tea")


def test_the_counter_and_the_sentence_agree(visit):
    page = visit()
    upload(page, "a.csv", REVIEWS)
    expect(box(page)).to_have_value("good food")
    go(page, "Classify")
    page.get_by_role("button", name="Next").dblclick()
    counter = keyed(page, "stepper").locator("input")
    expect(box(page)).to_have_value("fine tea")
    expect(counter).to_have_value("3")
    page.go_back()
    expect(box(page)).to_have_value("good food")
    expect(counter).to_have_value("1")


def test_a_page_that_was_opened_during_an_outage_comes(visit, server):
    page = visit(text="good", example=1, new_browser=True)  # it has yet to fetch the table's script
    server.stop()
    try:
        expect(page.locator(".notices")).not_to_be_empty()
        page.get_by_role("link", name="Dataset").dispatch_event("click")
    finally:
        server.start()
    expect(page.get_by_test_id("stDataFrame")).to_be_visible()


def test_a_dead_connection_is_brought_back_once_and_then_reported(visit):
    page = visit(text="good")
    end = "document.querySelector('.stApp').dataset.testConnectionState = 'DISCONNECTED_FOREVER'"
    with page.expect_navigation():
        page.evaluate(end)
    assert address(page) == {"text": "good"}
    page.evaluate(end)
    expect(page.locator(".notices")).to_have_text(STRINGS["browser.stalled"][0])


def test_the_chosen_theme_holds_on_every_page(visit):
    page = visit()
    page.get_by_test_id("stMainMenuButton").click()
    page.get_by_role("menuitemradio", name="Dark").click()
    page.keyboard.press("Escape")
    go(page, "Classify")
    page.reload()
    expect(page.locator(".stApp")).to_have_css("color-scheme", "dark")


def test_an_old_browser_is_told_so(browser, site):
    with browser.new_context() as context:
        context.add_init_script("delete Map.groupBy")
        page = context.new_page()
        page.goto(f"http://{site}/")
        expect(page.locator("html")).to_have_attribute("data-old", STRINGS["old_browser"][0])
