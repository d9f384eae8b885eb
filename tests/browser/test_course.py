"""The whole course, done by hand; and the pages that are only for learning."""

import re

import pytest
from playwright.sync_api import expect

from attn_lab.course import catalogue
from browsing import address, cells, keyed, settle, type_sentence
from lesson_tasks import TASKS, number
from support import ENGLISH


@pytest.mark.parametrize(
    ("lang", "width", "downloads"),
    [("en", 1440, False), pytest.param("zh", 1100, True, marks=pytest.mark.real)],
)
def test_every_check_fails_until_its_task_is_done(visit, lang, width, downloads):
    page = visit(lang=lang, width=width)
    check = keyed(page, "check")
    page.locator(".invitation a").click()
    for stop in catalogue.stops():
        assert address(page)["learn"] == str(stop)
        if "own" in stop.step.settings and not downloads:
            return
        if (download := keyed(page, "opening").locator("button.primary")).count():
            download.click()
            settle(page)
        expect(check).to_contain_text(getattr(stop.step.task, lang))
        assert check.get_attribute("data-done") is None, stop
        assert check.locator(".notice").count() == 0, stop
        keyed(page, "guess").locator("button").nth(stop.step.question.right - 1).click()
        TASKS[str(stop)](page, lang == "zh")
        for menu in page.locator(".menu[open] > .contents").all():
            assert (area := menu.bounding_box())["x"] + area["width"] <= check.bounding_box()["x"]
        expect(check).to_have_attribute("data-done", str(stop))
        expect(check).to_contain_text(re.compile("was right|答对了"))
        assert not re.search("[{}–]", check.inner_text()), stop
        check.locator("a.button").click()
    assert address(page) == {"lang": lang}
    page.reload()
    expect(page.locator("h3[data-finished]")).to_have_count(len(catalogue.lessons()))
    expect(page.locator(".closing")).to_be_visible()
    assert page.evaluate("localStorage['attn-lab-progress-1']").startswith('["weights.1",')


def test_progress_stays_in_the_browser_until_it_is_forgotten(visit, site):
    page = visit()
    page.evaluate("""localStorage['attn-lab-progress-1'] = '["qkv.1", "padding.1", "padding.2"]'""")
    page.reload()
    settle(page)
    expect(page.locator(".invitation")).to_be_hidden()
    page.goto(f"http://{site}/lessons")
    expect(page.locator("li[data-finished]")).to_have_count(3)
    expect(page.locator("h3[data-finished]")).to_have_text("5 · Padding masks")
    assert visit("lessons").locator("[data-finished]").count() == 0
    for answer, left in (("No, keep them", 3), ("Yes, remove them", 0)):
        page.get_by_text("Forget my progress").click()
        expect(page.locator("li[data-finished]")).to_have_count(3)
        page.get_by_role("button", name=answer).click()
        expect(page.locator("li[data-finished]")).to_have_count(left)
    expect(page.locator("[data-finished]")).to_have_count(0)


def test_a_step_that_was_done_stays_done_and_so_does_its_prediction(visit):
    page = visit("hand", learn="qkv.1")
    check, choices = keyed(page, "check"), keyed(page, "guess").locator("button")
    expect(check.get_by_text("You did this step")).to_be_hidden()
    choices.nth(1).click()
    for typed, said in (("4", "Your prediction missed"), ("1", "You did this step")):
        number("q11", typed)(page, False)
        expect(check.get_by_text(said)).to_be_visible()
        choices.nth(0).click()
        assert address(page)["guess"] == "2"
    expect(check.get_by_text("Not yet")).to_be_hidden()
    expect(check.get_by_role("link", name="Next step")).to_be_visible()


def test_in_a_low_window_the_check_covers_no_choice(visit):
    page = visit("lessons", learn="weights.1")
    page.set_viewport_size({"width": 1366, "height": 650})
    page.get_by_role("link", name="Open this step").click()
    settle(page)
    choices, check = (keyed(page, key).bounding_box() for key in ("guess", "check"))
    assert choices["y"] + choices["height"] <= check["y"] and check["y"] + check["height"] <= 651


def test_on_a_phone_a_short_link_opens_its_step_and_the_check_stays_in_view(visit):
    page = visit("lessons", width=420, learn="causal.1")
    page.get_by_role("link", name="Open this step").click()
    page.get_by_role("button", name="Show me where").click()
    expect(keyed(page, "cut23")).to_be_in_viewport()
    keyed(page, "cut11").click()
    expect(page.get_by_text("You have masked too much")).to_be_in_viewport()
    page.get_by_role("link", name="Start the step again").click()
    assert address(page) == {"learn": "causal.1"}
    page.get_by_role("button", name="Leave the lesson").click()
    assert address(page) == {} and keyed(page, "check").count() == 0


def test_show_me_where_waits_for_a_page_that_is_still_coming(visit):
    page = visit("lessons", width=420, learn="causal.1")
    page.evaluate(
        """() => new MutationObserver((_, watcher) => {
          const button = document.querySelector("button.plain[data-reveal]");
          if (!button) return;
          watcher.disconnect();
          button.click();
        }).observe(document.body, { childList: true, subtree: true })"""
    )
    page.get_by_role("link", name="Open this step").click()
    expect(keyed(page, "cut23")).to_be_in_viewport()


@pytest.mark.parametrize(
    ("lang", "width"), [("en", 1280), ("zh", 1280), ("en", 1536), ("en", 1600)]
)
def test_the_navigation_is_on_one_line(visit, lang, width):
    page = visit(width=width, lang=lang)
    links = page.get_by_test_id("stTopNavLink").all()
    expect(page.get_by_test_id("stTopNavSection")).to_have_count(0)  # the menu "1 more"
    assert len(links) == 13 and all(each.is_visible() for each in links)
    assert len({round(each.bounding_box()["y"]) for each in links}) == 1


def test_a_training_can_be_stopped_replayed_and_linked(visit):
    page = visit("train", seed=4)
    keyed(page, "go").click()
    expect(keyed(page, "training")).to_contain_text(re.compile(r"Step [1-5]\d\d "))
    keyed(page, "go").click()
    stopped = address(page)
    assert 100 <= int(stopped["steps"]) < 600
    last = cells(page, "masked")
    assert cells(visit("train", **stopped), "masked") == last
    keyed(page, "at").locator("input").press("Home")
    assert cells(page, "masked") != last
    expect(keyed(page, "masked")).to_contain_text(re.compile("after 0 steps.*wrong"))


def test_the_diagram_follows_typing_opens_a_stage_and_saves(visit):
    page = visit("steps", text="Good")
    expect(keyed(page, "box-encoder-scores")).to_contain_text("5 × 5")
    type_sentence(page, ENGLISH)
    expect(keyed(page, "diagram")).to_contain_text("waited")
    keyed(page, "box-encoder-feed_forward").click()
    keyed(page, "token-source.2").click()
    assert address(page) == {"text": ENGLISH, "stage": "feed_forward", "follow": "source.2"}
    with page.expect_download() as download:
        page.get_by_role("button", name="Save as SVG").click()
    assert ">food<" in download.value.path().read_text(encoding="utf-8")
