import re

from playwright.sync_api import expect

from browsing import (
    address,
    box,
    cells,
    choose,
    keyed,
    plot,
    point_at,
    rows,
    settle,
    type_sentence,
    verdict,
)
from support import CHINESE, model

TEXT = "I didn’t like it."


def classified(text=TEXT, **options):
    return verdict(model("transformer-classifier", neutral=True).run(text, **options))


def panel(page, number):
    return keyed(page, f"panel{number}")


def expression(page, number):
    return box(page, f"mask{number}")


def test_the_maps_and_predictions_lead_and_the_fold_names_what_it_holds(visit):
    page = visit("compare")
    page.set_viewport_size({"width": 1280, "height": 800})
    settle(page)
    for number in (1, 2, 3):
        for part in (".verdict", ".picture", ".words"):
            expect(panel(page, number).locator(part)).to_be_in_viewport(ratio=1)
    expect(page.locator(".slot select:visible")).to_have_count(3)
    fold = keyed(page, "settings").locator("summary").first
    fold.click()
    keyed(page, "difference").click()
    fold.click()
    expect(fold.locator("small")).to_contain_text("Difference")
    for key in ("more", "confines"):  # each opens in view, and leaves the prediction there
        keyed(panel(page, 2), key).locator("summary").first.click()
        for part in (f"[data-key={key}] > .stack", ".verdict"):
            expect(panel(page, 2).locator(part)).to_be_in_viewport(ratio=1)


def test_clicking_a_word_hides_its_pieces_from_attention_and_then_from_pooling(visit):
    page = visit("compare", text=TEXT, mask2="full")
    second = panel(page, 2)
    second.get_by_role("button", name="didn’t").click()
    expect(second).to_contain_text("full & hide(2, 3, 4)")
    second.get_by_role("button", name="like", exact=True).click()
    hidden = "hide(2, 3, 4, 5)"
    expect(second).to_contain_text(f"full & {hidden}")
    expect(second.locator(".verdict")).to_contain_text(classified(mask=hidden))
    second.get_by_text("Hide from the pooling too").click()
    expect(second.locator(".verdict")).to_contain_text(
        classified(mask={"encoder": hidden, "pooling": hidden})
    )
    second.get_by_role("button", name="didn’t").click()
    expect(second).to_contain_text("full & hide(5)")
    assert address(page)["hide2"] == "like@9"


def test_menu_slider_and_box_edit_one_expression(visit):
    page = visit("compare", text=TEXT)
    keyed(panel(page, 1), "more").locator("summary").first.click()
    choose(panel(page, 1), "Mask", "Blocks")
    expect(expression(page, 1)).to_have_value("own & block(4)")
    panel(page, 1).get_by_role("slider", name="Size").press("ArrowLeft")
    expect(expression(page, 1)).to_have_value("own & block(3)")
    expression(page, 1).click()
    place = expression(page, 1).bounding_box()
    expression(page, 1).fill("own & (")
    expect(panel(page, 1).locator(".notice.error")).to_contain_text("At character 8")
    assert expression(page, 1).bounding_box() == place
    expression(page, 1).fill("~causal")
    expect(panel(page, 1).locator(".verdict")).to_contain_text(classified(mask="~causal"))


def test_hover_marks_the_same_cell_in_the_other_panels(visit):
    page = visit("compare", text=TEXT)
    value = cells(page, "panel3")[3][2]
    point_at(page, "panel1", 3, 2)
    expect(keyed(page, "figure-panel3").locator(".mark")).to_have_attribute(
        "data-value", f"{value:.1%}"
    )


def test_attention_leaks_into_unmasked_padding(visit):
    page = visit("compare", text=TEXT)
    page.get_by_text("Padding leaks").click()
    expect(rows(page, "panel3").last).to_have_text("[pad]")
    assert cells(page, "panel1")[1][-1] is None
    assert cells(page, "panel2")[1][-1] > 0
    expect(panel(page, 1).locator(".verdict")).to_contain_text(classified())
    panel(page, 2).get_by_text("Mask keys").click()
    expect(page).to_have_url(re.compile("keys2=1"))
    expect(panel(page, 2).locator(".verdict")).to_contain_text("+0.0 points")


def test_the_difference_of_two_decoders_on_a_fixed_target(visit):
    page = visit("compare", locale="zh-CN", text=CHINESE, lesson="future", difference=1)
    expect(panel(page, 2).locator(".notice.warning")).to_contain_text("看到了后面的词元")
    expect(plot(page, "steps2").locator(".bars .point").first).to_be_attached()
    first_row = cells(page, "panel2")[0]
    assert first_row[0] < 0 < first_row[1]
    assert abs(sum(first_row)) < 1e-4


def test_typing_redraws_the_panels_and_leaves_the_controls_working(visit):
    page = visit("compare", text="good", panels=2)
    for text in ("bad food", "", "very good food"):  # a blank text takes the panels away
        box(page).fill(text)
        expect(page.locator(".verdict")).to_have_count(2 if text else 0)
    type_sentence(page, "not good")
    expect(rows(page, "panel2")).to_have_text(["[start]", "not", "good", "[end]"])
    panel(page, 2).get_by_role("button", name="not", exact=True).click()
    expect(page.locator(".verdict").last).to_contain_text(
        classified("not good", mask="causal & hide(1)")
    )


def test_a_hidden_word_stays_hidden_through_an_edit(visit):
    page = visit("compare", text="bad food and bad wine", mask2="full")
    hidden = panel(page, 2).locator(".words > [aria-pressed=true]")
    panel(page, 2).get_by_role("button", name="bad").last.click()
    box(page).press("Control+Home")
    page.keyboard.type("such very very ")
    text = "such very very bad food and bad wine"
    expect(panel(page, 2).locator(".verdict")).to_contain_text(classified(text, mask="hide(7)"))
    expect(hidden).to_have_attribute("title", "7")

    type_sentence(page, "good wine")
    expect(panel(page, 2).locator(".notice")).to_contain_text("bad")
    expect(hidden).to_have_count(0)


def test_the_map_and_the_prediction_follow_a_drag(visit):
    page = visit("compare", text=TEXT)
    area = panel(page, 3).get_by_role("slider").bounding_box()
    middle = area["y"] + area["height"] / 2
    page.mouse.move(area["x"] + area["width"] / 2, middle)
    page.mouse.down()
    for across, radius in ((area["x"], 0), (area["x"] + area["width"], 12)):
        page.mouse.move(across, middle, steps=4)
        assert (cells(page, "panel3")[0][1] is None) == (radius == 0)
        expect(panel(page, 3).locator(".verdict")).to_contain_text(
            classified(mask=f"window({radius})")
        )
