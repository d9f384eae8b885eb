import re

import numpy as np
import pytest
from playwright.sync_api import expect

from browsing import (
    address,
    box,
    cells,
    choose,
    figure,
    keyed,
    plot,
    point_at,
    rows,
    type_sentence,
    upload,
    verdict,
)
from support import AWKWARD, CHINESE, ENGLISH, drawn, model

MAPS = ("encoder", "decoder", "cross")


@pytest.mark.parametrize("text", [CHINESE, ENGLISH], ids=["zh", "en"])
def test_the_main_job(visit, text):
    classifier = model("transformer-classifier", neutral=True)
    classified, translated = classifier.run(text), model("transformer-translator").run(text)
    page = visit()
    type_sentence(page, text)

    expect(page.locator(".verdict")).to_contain_text(verdict(classified))
    expect(page.locator(".tinted")).to_have_text(text)
    expect(page.locator(".suggestion")).to_have_text(translated.prediction.text)
    expect(box(page, "target")).to_have_value("")
    for name, trace in zip(MAPS, (classified, translated, translated), strict=True):
        expect(rows(page, name)).to_contain_text(trace[name].queries)
        layer, head = model(trace.model).focus[name]
        expected = np.where(trace[name].allowed[layer, 0], trace[name].weights[layer, head], np.nan)
        np.testing.assert_allclose(np.array(cells(page, name), dtype=float), expected, atol=1e-4)
        area = plot(page, name).bounding_box()
        assert area["y"] + area["height"] <= 900
        assert area["x"] + area["width"] <= 1440
    assert address(page) == {"text": text}

    page.get_by_role("link", name="Compare masks").click()
    expected = [
        verdict(classifier.run(text, mask=mask)) for mask in ("full", "causal", "window(2)")
    ]
    assert len(set(expected)) == 3
    expect(page.locator(".verdict")).to_contain_text(expected)


def test_no_map_is_blank_between_keystrokes(visit):
    page = visit(text="good")
    for name in MAPS:
        cells(page, name)
    page.evaluate(
        """() => {
          window.fewest = 99;
          const watch = () => {
            const maps = document.querySelectorAll('.figure.map canvas');
            window.fewest = Math.min(window.fewest, maps.length);
            requestAnimationFrame(watch);
          };
          watch();
        }"""
    )
    for text in ("good food", "good " * 70, "bad"):  # the long one brings a notice and a slider
        box(page).fill(text)
        expect(page.locator(".tinted")).to_have_text(text)
    expect(rows(page, "encoder")).to_have_text(["[start]", "bad", "[end]"])
    assert page.evaluate("window.fewest") == 3


def test_hover_explains_a_cell_and_marks_it_elsewhere(visit):
    page = visit(text=CHINESE, target="It is good")
    point_at(page, "decoder", 1, 3)
    expect(plot(page, "decoder").locator(".tip")).to_contain_text(
        re.compile("“It”.*cannot see “good”.*future")
    )
    expect(keyed(page, "figure-cross").locator(".mark")).to_be_visible()
    point_at(page, "decoder", 0, 0)
    expect(plot(page, "decoder").locator(".tip")).to_contain_text("gives 100.0%")


def test_the_translation_can_be_overtyped_and_a_link_restores_all(visit):
    page = visit(text=CHINESE)
    box(page, "target").click()
    expect(box(page, "target")).to_have_value(page.locator(".suggestion").text_content())
    assert "target" not in address(page)
    page.keyboard.press("Control+a")
    page.keyboard.type("Slow food")
    expect(rows(page, "decoder").last).to_have_text("food")
    choose(page, "Layer", "Layer 2")
    page.get_by_text("Words", exact=True).click()
    chosen = {"text": CHINESE, "target": "Slow food", "encoder_layer": "2", "unit": "words"}
    assert address(page) == chosen

    student = visit(page.url)
    expect(rows(student, "decoder")).to_have_text(["[start]", "Slow", "food"])
    assert drawn([[cell is not None for cell in row] for row in cells(student, "decoder")]) == [
        "#..",
        "##.",
        "###",
    ]
    type_sentence(student, "好")
    assert "target" not in address(student)


def test_markup_appears_as_typed(visit):
    page = visit(text=AWKWARD, target="<s> $5$ **x**", to=20)
    expect(page.locator(".tinted")).to_have_text(AWKWARD)
    labels = model("transformer-classifier").run(AWKWARD)["encoder"].queries
    expect(rows(page, "decoder").nth(1)).to_have_text("<")
    expect(rows(page, "encoder")).to_contain_text(labels[:18])
    assert page.locator('img[src*="a.png"]').count() == 0


def test_the_language_follows_the_browser_and_can_be_switched(visit):
    page = visit(locale="zh-CN", text=CHINESE)
    expect(page.get_by_role("heading", name="编码器自注意力")).to_be_visible()
    page.get_by_text("EN", exact=True).click()
    expect(page.get_by_role("heading", name="Encoder self-attention")).to_be_visible()
    expect(page.get_by_role("link", name="Compare masks")).to_be_visible()
    expect(page.locator(".tinted")).to_have_text(CHINESE)


def test_the_maps_follow_a_change_of_theme(visit):
    page = visit(theme="dark")
    paper = plot(page, "legend-weights").locator(".main-svg").first
    expect(paper).to_have_css("background-color", "rgb(16, 20, 27)")
    page.emulate_media(color_scheme="light")
    expect(paper).to_have_css("background-color", "rgb(255, 255, 255)")
    assert figure(page, "decoder")["layout"]["template"]["layout"]["paper_bgcolor"] == "#ffffff"


def test_a_files_sentences_can_be_stepped_through(visit):
    page = visit()

    upload(page, "a.txt", "菜很好吃。服务太差了！\r\nGood.".encode("gbk"))
    expect(page.locator(".tinted")).to_have_text("菜很好吃。")
    page.keyboard.press("Escape")
    page.get_by_role("button", name="Next").click()
    expect(page.locator(".tinted")).to_have_text("服务太差了！")
    expect(page.get_by_text("of 3 sentences")).to_be_visible()

    upload(page, "a.txt", bytes(range(256)))
    expect(page.locator(".notice.error")).to_contain_text("not a text file")
    expect(page.locator(".tinted")).to_have_text("服务太差了！")


def test_the_neutral_class_can_be_switched_off_for_all_pages(visit):
    text = "The train leaves at nine."
    page = visit(text=text)
    expect(page.locator(".verdict")).to_contain_text("Neutral")
    page.get_by_text("Neutral class").click()
    page.get_by_role("link", name="Heads").click()
    assert address(page) == {"text": text, "neutral": "0"}
    two_classes = verdict(model("transformer-classifier").run(text))
    expect(page.locator(".verdict")).to_contain_text(two_classes)
