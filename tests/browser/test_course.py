"""The whole course, done by hand; and the pages that are only for learning."""

import re

import pytest
from playwright.sync_api import expect

from attn_lab.course import catalogue
from browsing import address, cells, click_cell, keyed, settle, type_sentence
from support import ENGLISH


def hide(*words):
    def does(page, zh):
        keyed(page, "panel2").locator(".words").get_by_text(words[zh], exact=True).click()

    return does


def write(*sentences):
    return lambda page, zh: type_sentence(page, sentences[zh])


def click(*selectors):
    def does(page, _):
        for selector in selectors:
            page.locator(re.sub(r"@([\w-]+)", r"[data-key=\1]", selector)).click()

    return does


def number(name, value):
    return lambda page, _: page.locator(f"textarea[name={name}]").fill(value)


def heat(page, zh):
    click("@panel2 @more summary >> nth=0")(page, zh)
    keyed(page, "temperature2").locator("input").press("End")


def widen(page, _):
    keyed(page, "size").locator("input").fill("2")


def step_on(page, _):
    for _ in range(12):
        keyed(page, "player").locator("button").nth(2).click()
        settle(page)
        if page.locator(".check[data-done]").count():
            return


TASKS = {
    "weights.1": write(
        "The music is slow, but the story is great.", "这个蛋糕不漂亮，但是很好吃。"
    ),
    "weights.2": hide("boring", "不"),
    "soft-and-hard.1": heat,
    "soft-and-hard.2": click("@panel2 @more summary >> nth=0", "@hard2 [value=argmax]"),
    "bilstm.1": write("The story of the film is boring.", "这个故事我觉得很无聊。"),
    "bilstm.2": hide("worst", "无聊"),
    "qkv.1": number("q11", "4"),
    "qkv.2": number("v31", "8"),
    "qkv.3": click("label@scale input"),
    "qkv.4": click("@box-encoder-mix"),
    "padding.1": click("@keys2 input"),
    "padding.2": click("@pooling2 input"),
    "causal.1": click("@cut12", "@cut13", "@cut23"),
    "causal.2": click("@go"),
    "cross.1": step_on,
    "cross.2": hide("tea", "茶"),
    "local.1": write(
        "I met my teacher in the library yesterday.", "我昨天在图书馆见到了我的老师。"
    ),
    "local.2": widen,
    "positions.1": click("@what-if @positions input"),
    "positions.2": lambda page, _: click_cell(page, "thumbnails", 0, 2),
    "explanation.1": hide("beautiful", "美"),
    "explanation.2": click("@why .primary"),
}


@pytest.mark.parametrize(
    ("lang", "width"), [("en", 1440), pytest.param("zh", 1100, marks=pytest.mark.slow)]
)
def test_every_check_fails_until_its_task_is_done(visit, lang, width):
    page = visit(lang=lang, width=width)
    check = keyed(page, "check")
    page.locator(".invitation a").click()
    for stop in catalogue.stops():
        assert address(page)["learn"] == str(stop)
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


@pytest.mark.parametrize("lang", ["en", "zh"])
def test_the_navigation_is_on_one_line(visit, lang):
    links = visit(lang=lang).get_by_test_id("stTopNavLink").all()
    assert len(links) == 11 and all(each.is_visible() for each in links)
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
