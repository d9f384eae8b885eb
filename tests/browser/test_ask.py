"""From a pasted passage to the sentence that the answer came from."""

import pytest
from playwright.sync_api import expect

import attn_core as ac
import tiny
from benchmarks.passages import passage
from browsing import address, box, click_cell, go, keyed, settle

SMOL = "HuggingFaceTB/SmolLM2-135M-Instruct"


def paste(page, name, text):
    box(page, name).select_text()
    page.keyboard.insert_text(text)


def percent(page, key):
    return float(keyed(page, key).locator(".verdict b").get_attribute("title").rstrip("%"))


@pytest.mark.real
def test_masking_the_source_lowers_the_answers_probability(visit):
    ac.load(SMOL)  # a link starts no download
    made, page = passage("dev", 0), visit("ask", own=SMOL)
    paste(page, "passage", made.text)
    box(page, "question").select_text()
    page.keyboard.type(made.question + "\n", delay=20)
    expect(keyed(page, "answer-words")).to_contain_text(made.answer.strip(". ").split()[-1])
    expect(keyed(page, "ranking").locator("li").first).to_contain_text(made.fact)
    page.get_by_role("button", name="Mask the top sentence").click()
    expect(keyed(page, "chosen")).to_contain_text(made.fact)
    expect(keyed(page, "random")).to_be_visible()
    assert percent(page, "chosen") < 0.1 * min(percent(page, key) for key in ("unmasked", "random"))


@pytest.mark.slow
def test_the_enter_that_ends_a_composition_in_safari_does_not_ask(visit, tmp_path):
    page = visit("ask", own=tiny.saved_chat(tmp_path), passage="good food", answer="good")
    enter = {"key": "Enter", "isComposing": False}  # Safari has already ended the composition
    for name in ("question", "system", "answer"):
        box(page, name).dispatch_event("keydown", enter | {"keyCode": 229})
    assert "asked" not in address(page)
    box(page, "question").dispatch_event("keydown", enter | {"keyCode": 13})
    assert "asked" in address(page)


@pytest.mark.slow
def test_a_long_passage_and_its_answer_outlive_other_pages_and_a_reload(visit, tmp_path):
    text = "".join(f"The cat sat on mat {number}. " for number in range(100))
    page = visit("ask", own=tiny.saved_chat(tmp_path), answer="good food")
    paste(page, "passage", text)
    page.get_by_role("button", name="Ask", exact=True).click()
    keyed(page, "answer-words").get_by_role("button", name="food").click()
    sentence = keyed(page, "sentences-of-the-prompt").get_by_text("mat 99.")
    sentence.click()
    expect(keyed(page, "chosen")).to_contain_text("mat 99.")
    click_cell(page, "sentences", 100, 50)
    assert address(page).items() >= {"pick": "1", "masked": "99", "row": "100"}.items()

    go(page, "Lessons")
    page.go_back()
    page.reload()
    settle(page)
    expect(box(page, "passage")).to_have_value(text)
    expect(sentence).to_have_attribute("aria-pressed", "true")
    box(page, "question").press_sequentially("?")
    expect(keyed(page, "answer-words")).to_have_count(0)  # it was of another question
