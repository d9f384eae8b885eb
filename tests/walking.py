"""A seeded random walk through the app, in a real browser, over a slow link.

After each pause, the address must be what `Expected` makes of the visitor's actions, and the page
must equal a fresh load of that address. For a long walk: python tests/walking.py --steps 2000
"""

import argparse
import random
import re
import tempfile
import time
from collections import Counter
from pathlib import Path
from urllib.parse import parse_qsl, urlsplit

import numpy as np
from playwright.sync_api import sync_playwright

from browsing import PATIENCE, PROGRAM, SETTLED, keyed, launch, place_of, serving
from slow_link import slow_link

TITLES = {
    "overview": "Overview|总览",
    "hand": "By hand|手算",
    "train": "Train|训练",
    "compare": "Compare masks|对比掩码",
    "steps": "Step by step|逐步拆解",
    "classify": "Classify|分类",
    "translate": "Translate|翻译",
    "heads": "Heads|注意力头",
    "dataset": "Dataset|数据集",
}
SENTENCE = re.compile("^(Type a sentence in|输入一句中文或英文)")
PHRASES = ["the food ", "not good", "I like it. ", "but slow", "a $5 <b>", "the end"]
PINYIN = {"hao chi": "好吃", "dan shi": "但是", "tai man le": "太慢了", "wo men": "我们"}
SHARED = {"text", "lang", "unit", "neutral"}
OF_THE_TEXT = {
    "target",
    "step",
    "row",
    "column",
    "from",
    "to",
    "follow",
    "class",
    "edit",
    "explain",
    "effects",
    "links",
    "experiment",
}
# For each page: a menu or a row of buttons, and the values that a change of it drops.
CHOICES = {
    "overview": {"encoder_layer": (), "cross_head": (), "direction": ["target"], "unit": ()},
    "compare": {"lesson": "all", "layer": (), "head": (), "panels": (), "unit": ()},
    "steps": {"path": ["stage", "layer", "head", "row", "column"], "head": ()},
    "train": {"task": (), "head": ()},
    "classify": {"hard": (), "head": (), "unit": (), "model": ["class", "explain"]},
    "translate": {"view": (), "direction": ["target"]},
    "heads": {"layer": (), "click": (), "form": (), "summary": (), "at": (), "row": ()},
    "dataset": {"view": (), "model": ["mask1", "mask2"], "match0": (), "label": ()},
}
REBUILD_THE_PAGE = {"lesson", "panels", "path", "view", "model", "click"}
BOXES = {"overview": "target", "compare": "mask1", "classify": "edit", "translate": "target"}
BOXES |= {"dataset": "find", "hand": "q11", "train": "digits"}
SLIDERS = {"compare": "size", "classify": "temperature", "translate": "step"}
TEMPERATURES = ("0.1", "0.25", "0.5", "0.75", "1", "1.5", "2", "4", "10")

QUIET = f"""() => 'state' in document.documentElement.dataset ? ({SETTLED})()
  : document.querySelector('.hm image, input[type=file], .notice')
    && document.querySelector('.stApp').dataset.testScriptState === 'notRunning'"""
SNAPSHOT = """() => {
  const all = (selector, read) => [...document.querySelectorAll(selector)].map(read);
  const fields = '[data-testid=stMain] :is(textarea, select, input:not([type=file]))';
  const value = (each) => (each.type === 'checkbox' ? each.checked : each.value);
  return {
    text: all('[data-testid=stMain], header', (each) => each.innerText).join().split(/\\n+/),
    page: all('[aria-current=page]', (each) => each.textContent),
    fields: all(fields, (each) => `${each.ariaLabel}: ${value(each)}`),
    pressed: all('[aria-pressed=true]', (each) => each.textContent),
    tables: all('[data-testid=stDataFrame] td', (each) => each.textContent).slice(0, 24),
    cells: all('.figure', ({ host }) => host.figure?.data[0].z ?? []).flatMap((rows) =>
      rows.flatMap((row) => Array.from(row, (cell) => (Number.isFinite(cell) ? cell : -9)))),
  };
}"""


class Expected:
    """The tab's history, as a visitor would tell it."""

    def __init__(self, page, values):
        self.history, self.at, self.last_seen = [(page, values)], 0, {}

    page = property(lambda self: self.history[self.at][0])
    values = property(lambda self: self.history[self.at][1])

    def put(self, name, value, drops=()):
        for each in set(self.values) - SHARED if drops == "all" else drops:
            self.values.pop(each, None)
        self.values[name] = value

    def write(self, text):
        self._move_hidden(self.values, self.values["text"], text)
        self.put("text", text, OF_THE_TEXT)

    def toggle(self, name, item, separator):
        items = [each for each in self.values.pop(name, "").split(separator) if each]
        if items := [each for each in items if each != item] if item in items else [*items, item]:
            self.values[name] = separator.join(items)

    def go(self, page):
        if page == self.page:
            return
        self.last_seen[self.page] = dict(self.values)
        last, text = self.last_seen.get(page, {}), self.values["text"]
        stale = SHARED | (OF_THE_TEXT if last.get("text") != text else set())
        values = {name: value for name, value in last.items() if name not in stale}
        values |= {name: value for name, value in self.values.items() if name in SHARED}
        self._move_hidden(values, last.get("text", text), text)
        self.history[self.at + 1 :] = [(page, values)]
        self.at += 1

    def travel(self, by):
        self.last_seen[self.page] = dict(self.values)
        self.at += by

    @staticmethod
    def _move_hidden(values, old, new):
        def moved(match):
            at = int(match[1])
            return f"@{at + len(new) - len(old) if new.endswith(old[at:]) else at}"

        if "hide2" in values:
            values["hide2"] = re.sub(r"@(\d+)", moved, values["hide2"])


class Walk:
    WEIGHTS = {  # noqa: RUF012
        **{"type": 22, "compose": 8, "type_elsewhere": 7, "choose": 20, "drag": 7, "click": 8},
        **{"open_twice": 6, "navigate": 12, "language": 3, "travel": 6, "reload": 1.5},
        **{"switch": 2, "restart": 0.5},
    }

    def __init__(self, browser, server, link, seed):
        self.server, self.link, self.chance = server, link, random.Random(seed)
        self.done, self.faults, self.pauses, self.paused = [], [], 0, False
        self.page, self.fresh = (self._tab(browser) for _ in range(2))
        self.keys = self.page.context.new_cdp_session(self.page)
        self.expected = Expected("overview", {"text": "Hello"})
        self.page.goto(f"http://{link}/?text=Hello")
        self.pause()

    def run(self, kinds):
        for kind in kinds:
            self.done.append(f"{kind} on {self.expected.page}")
            must_pause = getattr(self, kind)()
            self.paused = False
            if must_pause or self.chance.random() < 0.12:
                self.pause()
        self.pause()

    def close(self):
        self.page.close()
        self.fresh.close()

    def some(self, steps, among=WEIGHTS):
        return self.chance.choices(list(among), [self.WEIGHTS[each] for each in among], k=steps)

    def pause(self):
        if self.paused:
            return
        where = f"after {len(self.done)} steps, the last of them {self.done[-6:]}"
        self.page.evaluate("document.activeElement.blur()")
        self.page.mouse.move(0, 0)
        self._rest(self.page)
        url = urlsplit(self.page.evaluate("location.href"))
        found = url.path.strip("/") or "overview", dict(parse_qsl(url.query, True))
        assert found == (wanted := (self.expected.page, self.expected.values)), (
            where,
            found,
            wanted,
        )
        self.fresh.goto(url._replace(netloc=self.server.address).geturl())
        deadline = time.monotonic() + 15  # Streamlit's table and formula come a little later
        while differences := self._differences():
            assert time.monotonic() < deadline, (where, found, differences)
        assert self.faults == [], where
        self.pauses, self.paused = self.pauses + 1, True

    def type(self):
        if self._focus_sentence():
            phrase, text = self.chance.choice(PHRASES), self.expected.values["text"]
            way = self.chance.choice(["over", "end", "end", "start", "erase"])
            way = "over" if len(text) > 60 else way
            keys = {"over": "Control+a", "start": "Control+Home"}
            self.page.keyboard.press(keys.get(way, "Control+End"))
            before, after = {"over": ("", ""), "start": ("", text)}.get(way, (text, ""))
            for key in ["Backspace"] * min(3, len(text)) if way == "erase" else phrase:
                before = before[:-1] if way == "erase" else before + key
                self._press(key)
                self.expected.write(before + after)

    def compose(self):
        if self._focus_sentence():
            pinyin, characters = self.chance.choice(list(PINYIN.items()))
            self.page.keyboard.press("Control+End")
            for end in range(1, len(pinyin) + 1):
                draft = {"text": pinyin[:end], "selectionStart": end, "selectionEnd": end}
                self.keys.send("Input.imeSetComposition", draft)
                self.page.wait_for_timeout(self.chance.uniform(30, 150))
            assert pinyin[:3] not in self.page.evaluate("location.search")
            self.keys.send("Input.insertText", {"text": characters})
            self.expected.write(self.expected.values["text"] + characters)

    def type_elsewhere(self):
        name = BOXES.get(self.expected.page)
        if self._there(box := self.page.locator(f'textarea[name="{name}"]')):
            text = self.chance.choice(
                ["own & block(3)", "causal &"] if name == "mask1" else PHRASES
            )
            box.select_text()
            for key in text:
                self._press(key)
            self.expected.put(name, text)

    def choose(self):
        if self.expected.page not in CHOICES:
            return False
        name, drops = self.chance.choice(list(CHOICES[self.expected.page].items()))
        control = keyed(self.page, name).first
        if self.expected.page == "dataset" and "example" not in self.expected.values:
            self.page.get_by_role("button", name=re.compile("Try the example|试试示例")).click()
            self.expected.put("example", "1", ["row", "class", "label", "match0"])
            return True
        if name == "match0":
            keyed(self.page, "labels").locator("summary").click()
        if not self._there(control):
            return False
        option = self.chance.choice(control.locator("option, button").all())
        value = option.get_attribute("value")
        if option.evaluate("option => option.tagName") == "OPTION":
            control.select_option(value)
        else:
            option.click()
        self.page.keyboard.press("Escape")
        self.expected.put(name, value, drops)
        return name in REBUILD_THE_PAGE

    def drag(self):
        name = SLIDERS.get(self.expected.page)
        if name in ("size", "step"):  # what they offer follows from the last answer
            self._rest(self.page)
        panel = keyed(self.page, "panel3") if name == "size" else self.page
        if not self._there(handle := keyed(panel, name).locator("input")):
            return
        handle.hover()
        area, most = handle.bounding_box(), int(handle.get_attribute("max"))
        start = int(handle.input_value())
        end = self.chance.choice([each for each in range(most + 1) if each != start])
        for index, at in enumerate([start, self.chance.randint(0, most), end]):
            across = area["x"] + 8 + (area["width"] - 16) * at / most
            self.page.mouse.move(across, area["y"] + area["height"] / 2, steps=6)
            if index == 0:
                self.page.mouse.down()
            self.page.wait_for_timeout(self.chance.uniform(0, 250))
        self.page.mouse.up()
        values = {"size": f"own & window({end})", "step": str(end + 1)}
        self.expected.put(name.replace("size", "mask3"), values.get(name) or TEMPERATURES[end])

    def click(self):
        page, values = self.expected.page, self.expected.values
        if page not in ("compare", "heads", "steps", "classify") or not values["text"].strip():
            return
        self._rest(self.page)
        if page == "heads":
            heads = [(self.chance.randrange(3), self.chance.randrange(3)) for _ in range(2)]
            places = [place_of(self.page, "thumbnails", *each) for each in heads]
            for (layer, head), place in zip(heads, places, strict=True):  # with no wait between
                self.page.mouse.click(*place)
                self.expected.values.update(layer=str(layer), head=str(head))
                if values.get("click") == "mute":
                    self.expected.toggle("mute", f"{layer}.{head}", ",")
        elif page == "steps":
            stages = self.page.locator(".row.end .primary").evaluate("next => next.does.move.among")
            at = stages.index(values["stage"]) if values.get("stage") in stages else 0
            if at + 2 < len(stages):
                self.page.locator(".row.end .primary").dblclick()
                self.expected.put("stage", stages[at + 2])
        elif page == "classify" and "explain" not in values:
            keyed(self.page, "why").locator(".primary").click()
            self.expected.put("explain", "1")
        elif (
            page == "compare" and "hide2" not in values and values.get("lesson", "masks") == "masks"
        ):
            words = keyed(self.page, "panel2").locator(".words button.text").all()
            if once := [w for w in words if values["text"].count(w.inner_text()) == 1]:
                word = self.chance.choice(once)
                item = f"{word.inner_text()}@{values['text'].index(word.inner_text())}"
                word.click()
                self.expected.toggle("hide2", item, " ")

    def switch(self):
        self._rest(self.page)
        if self._there(box := keyed(self.page, "neutral").locator("input:enabled")):
            now = self.expected.values.get("neutral", "1")
            box.click()
            self.expected.put("neutral", "0" if now == "1" else "1")

    def open_twice(self):
        openers = self.page.locator(".menu > summary:visible, [data-testid=stPopoverButton]")
        self._rest(self.page)
        opener = self.chance.choice(openers.all())
        for _ in range(2):
            opener.click()
            self.page.wait_for_timeout(self.chance.uniform(50, 400))
            self.page.keyboard.press("Escape")

    def navigate(self):
        page = self.chance.choice(list(TITLES))
        self.page.locator("header").get_by_role(
            "link", name=re.compile(f"^({TITLES[page]})$")
        ).click()
        self.expected.go(page)

    def language(self):
        code, title = self.chance.choice([("en", "EN"), ("zh", "中文")])
        if self.expected.values.get("lang", "en") != code:
            self.page.get_by_text(title, exact=True).click()
            self.expected.put("lang", code)

    def travel(self):
        ways = [by for by in (-1, 1) if 0 <= self.expected.at + by < len(self.expected.history)]
        if ways:
            self.page.wait_for_timeout(200)  # the hand's way to the button
            self.page.evaluate(f"history.go({(by := self.chance.choice(ways))})")
            self.page.wait_for_timeout(100)
            self.expected.travel(by)

    def reload(self):
        self.page.wait_for_timeout(200)
        self.page.reload()
        self.page.wait_for_function(QUIET)

    def restart(self):
        self._rest(self.page)
        self.server.stop()
        self.type()
        self.server.start()
        self.type()
        return True

    def _tab(self, browser):
        page = browser.new_page(viewport={"width": 1440, "height": 900}, locale="en-US")
        page.set_default_timeout(PATIENCE * 1000)
        page.on("pageerror", self.faults.append)
        return page

    def _arrived(self):
        """A visitor uses a page's controls once it is on the screen."""
        title = re.compile(f"^({TITLES[self.expected.page]})$")
        self.page.locator("header [aria-current=page]").filter(has_text=title).wait_for()
        self.page.locator(".stApp[data-test-script-state=notRunning]").wait_for()

    def _focus_sentence(self):
        if has_one := self.expected.page not in ("dataset", "hand", "train"):
            self._arrived()
            self.page.get_by_role("textbox", name=SENTENCE).click()
        return has_one

    def _there(self, control):
        """Whether the page has it, or will have once it has answered."""
        self._arrived()
        if not (control.count() and self.expected.values["text"].strip()):
            self._rest(self.page)
        return control.count() == 1 and control.is_visible()

    def _press(self, key):
        (self.page.keyboard.press if len(key) > 1 else self.page.keyboard.type)(key)
        self.page.wait_for_timeout(self.chance.uniform(30, 250))

    def _rest(self, page):
        page.wait_for_function(QUIET)
        has_socket = page.evaluate("'state' in document.documentElement.dataset")
        page.wait_for_timeout(200 if has_socket else 2000)
        page.wait_for_function(QUIET)

    def _differences(self):
        self._rest(self.fresh)
        ours, fresh = (page.evaluate(SNAPSHOT) for page in (self.page, self.fresh))
        cells, others = ours.pop("cells"), fresh.pop("cells")
        same = len(cells) == len(others) and np.allclose(cells, others, atol=1e-3)
        found = {} if same else {"cells": (len(cells), len(others))}
        unlike = (name for name in ours if ours[name] != fresh[name])
        return found | {name: set(ours[name]) ^ set(fresh[name]) for name in unlike}


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--steps", type=int, default=200)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--program", default=PROGRAM, help="another release's attn-lab")
    parser.add_argument("--only", nargs="+", choices=Walk.WEIGHTS, default=Walk.WEIGHTS)
    options = parser.parse_args()
    with (
        tempfile.TemporaryDirectory() as folder,
        serving(Path(folder), program=options.program) as server,
        slow_link(server.port, seed=options.seed) as link,
        sync_playwright() as playwright,
    ):
        walk = Walk(launch(playwright), server, link, options.seed)
        kinds = walk.some(options.steps, options.only)
        for start in range(0, len(kinds), 100):
            walk.run(kinds[start : start + 100])
            print(f"{len(walk.done)} steps and {walk.pauses} pauses passed", flush=True)
        print(dict(Counter(kinds)))


if __name__ == "__main__":
    main()
