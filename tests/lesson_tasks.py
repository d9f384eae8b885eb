"""What a student does in the browser for each step of the course, in English or Chinese."""

import re

from browsing import click_cell, keyed, settle, type_sentence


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


def more(page):
    """Panel 2's fold, which an earlier step may have left open."""
    fold = keyed(keyed(page, "panel2"), "more")
    if fold.get_attribute("open") is None:
        fold.locator("summary").first.click()
    return fold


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
    "soft-and-hard.1": lambda page, _: (
        keyed(more(page), "temperature2").locator("input").press("End")
    ),
    "soft-and-hard.2": lambda page, _: more(page).locator("[value=argmax]").click(),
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
    "cross.3": lambda page, _: keyed(page, "cross_layer").select_option("0"),
    "local.1": write(
        "I met my teacher in the library yesterday.", "我昨天在图书馆见到了我的老师。"
    ),
    "local.2": widen,
    "positions.1": click("@what-if @positions input"),
    "positions.2": lambda page, _: click_cell(page, "thumbnails", 0, 2),
    "explanation.1": hide("beautiful", "美"),
    "explanation.2": click("@why .primary"),
}
