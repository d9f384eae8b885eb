"""What a student does in the browser for each step of the course, in English or Chinese."""

import re

from browsing import click_cell, keyed, settle, spot_in, stroke, type_sentence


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


def paint(*spots):
    return lambda page, _: stroke(page, "painted", *spots)


def slide(**places):
    """Each slider to one of its places, from 0."""

    def does(page, _):
        for name, place in places.items():
            keyed(page, name).locator("input").fill(str(place))

    return does


def press_next(within, times):
    def does(page, _):
        for _ in range(times):
            keyed(page, within).locator("button").nth(1).click()

    return does


def tile_by_tile(page, zh):
    keyed(page, "tile_size").locator("button").first.click()
    settle(page)
    press_next("tile-stepper", 7)(page, zh)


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
    "rotary.1": slide(query_at=2, both=5),
    "rotary.2": slide(shift=120),
    "rotary.3": slide(stretch=9),
    "cache.1": press_next("step-stepper", 5),
    "cache.2": click("label@cached input"),
    "cache.3": press_next("decoder-sliders", 4),
    "groups.1": slide(key_heads=2),
    "groups.2": number("cache_key_heads", "8"),
    "groups.3": lambda page, _: click_cell(page, "thumbnails", 0, 3),
    "windows.1": slide(budget=6),
    "windows.2": slide(budget=2),
    "windows.3": slide(budget=14),
    "flash.1": press_next("tile-stepper", 2),
    "flash.2": tile_by_tile,
    "sparse.1": click("@hard [value=sparsemax]"),
    "sparse.2": slide(slope=3),
    "sparse.3": lambda page, _: more(page).locator("[value=sparsemax]").click(),
    "pictures.1": lambda page, _: page.mouse.click(*spot_in(page, "full", 0.3, 0.5)),
    "pictures.2": paint((0.1, 0.3), (0.1, 0.9), (0.3, 0.9), (0.3, 0.2), (0.45, 0.5), (0.45, 0.9)),
    "pictures.3": paint((0.6, 0.18), (0.9, 0.18), (0.8, 0.3)),
    "pictures.4": slide(radius=2),
}
