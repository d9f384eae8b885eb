"""Classify, Translate and Step by step."""

import re

import pytest
from playwright.sync_api import expect

from attn_core.assets import measured
from browsing import address, box, cells, click_cell, figure, keyed, plot, rows, settle, verdict
from support import CHINESE, CLASSIFIERS, ENGLISH, model


def test_classify_shows_both_models_soft_and_hard(visit):
    page = visit("classify", text=ENGLISH)
    for name in CLASSIFIERS:
        card = keyed(page, f"{name}")
        expected = [verdict(model(name, neutral=True).run(ENGLISH, hard=h)) for h in (False, True)]
        expect(card.locator(".verdict")).to_contain_text(expected)
        expect(card).to_contain_text(
            f"{measured()[name]['costs']['hard']['scores']['en']:.1f}% of English"
        )
    alpha = model("bilstm-classifier").run(ENGLISH)["pooling"].by_word().weights[0, 0, 0]
    expect(plot(page, "bilstm-classifier").locator(".bars .point")).to_have_count(2 * len(alpha))
    bars = (
        plot(page, "bilstm-classifier")
        .locator(".plot")
        .evaluate("p => p.calcdata[0].map(bar => bar.s)")
    )
    assert bars == pytest.approx(alpha.tolist(), abs=1e-4)


def test_the_decoding_loop_grows_by_a_row_and_plays_to_the_end(visit):
    page = visit("translate", text=CHINESE, target="It is good", step=1)
    expect(rows(page, "loop-decoder")).to_have_text(["[start] → It"])
    page.get_by_role("button", name="Next").click()
    expect(rows(page, "loop-cross")).to_have_text(["[start] → It", "It → is"])
    step = model("transformer-translator").run(CHINESE, target="It is good").prediction.steps[1]
    expect(plot(page, "candidates").locator(".ytick text")).to_contain_text(
        [each.token for each in step.candidates]
    )
    page.get_by_role("button", name="Play").click()
    expect(rows(page, "loop-decoder").last).to_have_text("good → [end]")
    expect(page.get_by_text("Play")).to_be_visible()
    box(page, "target").fill("It is not good at all, I think")
    settle(page)
    page.get_by_role("button", name="Play").click()
    expect(rows(page, "loop-decoder")).to_have_text(["[start] → It"])


def test_global_and_local_each_have_their_own_translation_and_window(visit):
    page = visit("translate", locale="zh-CN", text=CHINESE, view="local")
    for mode in ("global", "local-m", "local-p"):
        trace = model("luong-translator").run(CHINESE, mode=mode)
        expect(keyed(page, f"variant-{mode}").locator(".output")).to_have_text(
            trace.prediction.text
        )
        shown = [[cell is not None for cell in row] for row in cells(page, f"variant-{mode}")]
        assert shown == trace["cross"].allowed[0, 0].tolist()
        drawn = figure(page, f"variant-{mode}")["data"]
        centres = [at for each in drawn if each.get("name") == "p" for at in each["x"]]
        assert len(centres) == (0 if mode == "global" else len(shown))
    page.get_by_text("软与硬").click()
    assert {cell for row in cells(page, "variant-hard") for cell in row} == {0, 1}


def test_clicking_a_cell_shows_the_runs_own_arithmetic(visit):
    page = visit("steps", text=ENGLISH, layer=1, head=2, stage="key_mask")
    page.get_by_role("button", name="Next").click()
    expect(page).to_have_url(re.compile("stage=softmax"))
    expect(page.locator(".katex-error")).to_have_count(0)
    expect(page.get_by_role("heading", name="α", exact=True)).to_be_visible()
    click_cell(page, "grid", 2, 4)
    expect(page.get_by_role("heading", name="“food” looks at “good”")).to_be_visible()
    trace = model("transformer-classifier").run(ENGLISH, detail=True)
    expect(
        page.get_by_text(f"the score: {trace.detail['encoder', 1, 'scores'][2, 2, 4]:.2f}.")
    ).to_be_visible()
    expect(
        page.get_by_text(f"the weight: {trace['encoder'].weights[1, 2, 2, 4]:.1%}.")
    ).to_be_visible()


def test_an_explanation_runs_on_a_click_and_an_edit_is_set_beside_the_sentence(visit):
    page = visit("classify", text="The soup was good.")
    expect(page.locator(".aligned")).to_have_count(0)
    page.get_by_role("button", name="Explain this sentence").click()
    expect(page.locator(".aligned > div")).to_have_count(4)
    expect(page.locator(".aligned > div").last.locator("span")).to_have_text(
        ["The", "soup", "was", "good", "."]
    )
    expect(plot(page, "deletion").locator(".scatter")).to_have_count(9)
    box(page, "edit").fill("The soup was not good.")
    expect(keyed(page, "what-if1").locator(".verdict")).to_contain_text("flipped")
    expect(rows(page, "what-if1")).to_contain_text(["not"])
    expect(keyed(page, "what-if1").locator(".verdict")).to_be_in_viewport()

    box(page).press("End")
    page.keyboard.type(" ")
    page.keyboard.press("Backspace")
    assert address(page)["edit"] == "The soup was not good."

    box(page, "edit").fill("")
    assert address(page)["edit"] == "" == box(page, "edit").input_value()
    box(page).click()
    box(page, "edit").click()
    page.keyboard.type("!")
    assert address(page)["edit"] == "The soup was good.!"
