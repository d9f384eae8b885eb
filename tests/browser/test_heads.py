import re

from playwright.sync_api import expect

import attn_core as ac
import tiny
from browsing import box, click_cell, keyed, plot, rows, settle, verdict
from support import ENGLISH, model


def test_a_click_opens_a_head_or_mutes_it(visit):
    page = visit("heads", text=ENGLISH)
    click_cell(page, "thumbnails", 1, 7)
    expect(page).to_have_url(re.compile("layer=1&head=7"))
    page.get_by_text("A click mutes it").click()
    click_cell(page, "thumbnails", 0, 3)
    expect(page).to_have_url(re.compile(r"mute=0\.3"))
    muted = model("transformer-classifier", neutral=True).run(ENGLISH, mute=[("encoder", 0, 3)])
    expect(page.locator(".verdict")).to_contain_text(verdict(muted))
    page.get_by_role("button", name="Mute each of the 72 heads").click()
    expect(plot(page, "effects").locator(".hm image")).to_be_attached()


def test_a_folder_opens_on_every_page_with_its_own_labels(visit, tmp_path):
    trace = ac.load(tiny.saved(tmp_path, "bert"), labels=["No", "Yes"]).run("good food")
    page = visit(text="good food")
    page.get_by_text("Your model", exact=True).click()
    page.get_by_label("A Hugging Face id, or a folder").fill(str(tmp_path))
    page.locator("input[name=labels]").fill("No, Yes")
    page.get_by_role("button", name="Open", exact=True).last.click()
    expect(rows(page, "encoder")).to_have_text(["<s>", "good", "food", "</s>"])
    page.keyboard.press("Escape")
    for name, key in (("Compare masks", "panel1"), ("Heads", "head")):
        page.get_by_role("link", name=name).click()
        expect(rows(page, key)).to_have_text(trace["encoder"].queries)
        expect(page.locator(".verdict").first).to_contain_text(verdict(trace))


def test_typing_goes_on_after_a_text_that_the_model_refuses(visit, tmp_path):
    page = visit(own=tiny.saved(tmp_path, "bert"), text="\ufffd")
    for text in ("good", "\ufffd", "food"):  # its tokenizer drops that character
        box(page).fill(text)
        expect(page.locator(".notice.error")).to_have_count(int(text == "\ufffd"))
    expect(rows(page, "encoder")).to_have_text(["<s>", "food", "</s>"])


IN_VIEW = """(part) => {
  const { top, bottom } = part.getBoundingClientRect();
  const header = document.querySelector("[data-testid=stHeader]").getBoundingClientRect();
  return top >= header.bottom && bottom <= innerHeight;
}"""


def at_rest(page):
    settle(page)
    expect(page.locator("html[data-revealing]")).to_have_count(0)
    return page.locator(".stMain").evaluate("(main) => main.scrollTop")


def test_a_tables_cell_opens_its_head_in_view_each_time_that_it_is_clicked(visit):
    page = visit("heads", text=ENGLISH)
    page.set_viewport_size({"width": 1280, "height": 800})
    table, opened = page.get_by_test_id("stDataFrame"), keyed(page, "opened-head")

    def click(row):
        place = {"x": 60, "y": 52 + 35 * row}
        table.hover(position=place)  # it takes no click until it has noticed the pointer
        page.wait_for_timeout(200)
        table.click(position=place, delay=50)

    def opens(layer, head):
        click(1)
        expect(opened.locator("h3")).to_have_text(f"Layer {layer}, head {head}")
        expect(plot(page, "head")).to_be_in_viewport(ratio=1)
        at_rest(page)
        assert opened.evaluate(IN_VIEW)

    opens(0, 1)
    opens(0, 1)
    page.keyboard.press("Control+z")
    expect(opened.locator("h3")).not_to_have_text("Layer 0, head 1")
    opens(0, 1)
    for _ in range(2):  # by layer, downwards
        click(-1)
        page.wait_for_timeout(600)
    opens(5, 1)
    before = at_rest(page)
    click_cell(page, "thumbnails", 4, 3)
    expect(opened.locator("h3")).to_have_text("Layer 4, head 3")
    assert at_rest(page) == before  # it was in view
    opens(5, 1)  # and the rows are still sorted
