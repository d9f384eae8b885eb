"""A seeded random walk through the app, in a real browser, over a slow link.

This is what the visitor does; checking.py says what must hold at each pause.
For a long walk: python tests/walking.py --steps 2000
"""

import argparse
import random
import re
import tempfile
from collections import Counter
from pathlib import Path

from playwright.sync_api import sync_playwright

import seeing
import tiny
from attn_lab.course import catalogue
from browsing import (
    box,
    cells,
    figure,
    keyed,
    launch,
    place_of,
    plot,
    serving,
    settle,
    stroke,
    upload,
)
from checking import SNAPSHOT, CheckedTab
from expecting import OF_THE_FILE, OF_THE_PICTURE
from lesson_tasks import TASKS
from slow_link import slow_link

TITLES = {
    "overview": "Overview|总览",
    "lessons": "Lessons|课程",
    "hand": "By hand|手算",
    "train": "Train|训练",
    "decoder": "Decoder|解码器",
    "compare": "Compare masks|对比掩码",
    "steps": "Step by step|逐步拆解",
    "classify": "Classify|分类",
    "translate": "Translate|翻译",
    "heads": "Heads|注意力头",
    "dataset": "Dataset|数据集",
    "ask": "Ask|问答",
    "pictures": "Pictures|图片",
}
WITHOUT_A_SENTENCE = {"dataset", "hand", "train", "lessons", "ask", "pictures"}
SENTENCE = re.compile("^(Type a sentence in|输入一句中文或英文)")
PHRASES = ["the food ", "not good", "I like it. ", "but slow", "a $5 <b>", "the end"]
PINYIN = {"hao chi": "好吃", "dan shi": "但是", "tai man le": "太慢了", "wo men": "我们"}
FILES = {
    "a.csv": ["text,label", "good food,1", "bad food,0", "It is Monday.,1", "slow bus,0"],
    "评论.csv": ["评论,标签", "很好吃,好评", "太慢了,差评", "还行吧,中评", "不便宜,差评"],
}
# For each page: a menu or a row of buttons, and the values that a change of it drops.
CHOICES = {
    "overview": {
        "encoder_layer": (),
        "cross_head": (),
        "direction": ["target", "step"],
        "unit": (),
    },
    "compare": {"lesson": "all", "layer": (), "head": (), "panels": (), "unit": ()},
    "steps": {"path": ["stage", "layer", "head", "row", "column"], "head": ()},
    "hand": {"topic": (), "tile_size": ["tile"], "hard": ()},
    "train": {"task": (), "head": ()},
    "decoder": {"view": (), "layer": (), "head": ()},
    "classify": {"hard": (), "head": (), "unit": (), "model": ["class", "explain"]},
    "translate": {"view": (), "direction": ["target", "step"]},
    "heads": {"layer": (), "click": (), "form": (), "summary": (), "at": (), "row": ()},
    "dataset": {"view": (), "model": ["mask1", "mask2"], "match0": (), "label": ()},
    "pictures": dict.fromkeys(("layer", "head", "brush", "size", "class"), ()),
}
REBUILD_THE_PAGE = {"lesson", "panels", "path", "view", "model", "click", "topic"}
BOXES = {"overview": "target", "compare": "mask1", "classify": "edit", "translate": "target"}
BOXES |= {"dataset": "find", "hand": "q11", "train": "digits", "decoder": "cache_tokens"}
SLIDERS = {"compare": "size", "classify": "temperature", "translate": "step"}
SLIDERS |= {"hand": "both", "decoder": "shift", "pictures": "radius"}
UNDONE = {"choose": 1, "drag": 1, "paint": 1, "navigate": 1, "switch": 1, "click": 2, "type": 12}
ON_A_PICTURE = dict.fromkeys(("choose", "drag", "brush", "point", "photo", "explain"), 1)
TEMPERATURES = ("0.1", "0.25", "0.5", "0.75", "1", "1.5", "2", "4", "10")

PERCENTS = ".verdict > :is(b, .probability)"


class Walk(CheckedTab):
    WEIGHTS = {  # noqa: RUF012
        **{"type": 20, "compose": 6, "type_elsewhere": 7, "choose": 20, "drag": 7, "click": 8},
        **{"open_twice": 4, "navigate": 12, "language": 3, "travel": 6, "reload": 1.5},
        **{"switch": 2, "restart": 0.4, "paint": 3, "upload": 1.5, "undo": 4},
        **{"open_elsewhere": 1.5, "learn": 1.5, "ask": 0.7, "look": 1},
    }

    def __init__(self, browser, server, link, seed):
        super().__init__(browser, server, link)
        self.chance = random.Random(seed)
        self.chat = str(tiny.saved_chat(server.folder / "chat"))
        self.vit = str(seeing.saved(server.folder / "vit", "vit"))
        self.keys = self.page.context.new_cdp_session(self.page)

    def run(self, kinds):
        end = len(self.done) + len(kinds)
        for kind in kinds:
            self.done.append(f"{kind} on {self.expected.page}")
            must_pause = getattr(self, kind)()
            if must_pause or self.chance.random() < 0.1 or len(self.done) == end:
                self.pause()

    def some(self, steps, among=WEIGHTS):
        return self.chance.choices(list(among), [self.WEIGHTS[each] for each in among], k=steps)

    def type(self):
        if self._focus_sentence():
            phrase, text = self.chance.choice(PHRASES), self.expected.text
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
            self.expected.write(self.expected.text + characters)

    def type_elsewhere(self):
        name = BOXES.get(self.expected.page)
        if self._there(field := box(self.page, name)):
            text = self.chance.choice(
                ["own & block(3)", "causal &"] if name == "mask1" else PHRASES
            )
            field.select_text()
            for key in text:
                self._press(key)
            self.expected.put(name, text, {"mask1": ["painted1"], "target": ["step"]}.get(name, ()))

    def choose(self):
        if self.expected.page not in CHOICES:
            return False
        name, drops = self.chance.choice(list(CHOICES[self.expected.page].items()))
        control = keyed(self.page, name).first
        if self.expected.page == "dataset" and self._try_the_example():
            return True
        if name == "match0" and self._there(keyed(self.page, "labels")):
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
        if name:  # the last answer may yet move it, or change what it offers
            settle(self.page)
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
        values |= dict.fromkeys(("both", "shift", "radius"), str(end))
        self.expected.put(name.replace("size", "mask3"), values.get(name) or TEMPERATURES[end])

    def click(self):
        page, values = self.expected.page, self.expected.values
        if page not in ("compare", "heads", "steps", "classify") or not self.expected.text.strip():
            return
        settle(self.page)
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
        elif page == "classify":
            self.explain()
        elif (
            page == "compare" and "hide2" not in values and values.get("lesson", "masks") == "masks"
        ):
            words = keyed(self.page, "panel2").locator(".words button.text").all()
            if once := [w for w in words if values["text"].count(w.inner_text()) == 1]:
                word = self.chance.choice(once)
                item = f"{word.inner_text()}@{values['text'].index(word.inner_text())}"
                in_the_expression = word.get_attribute("aria-pressed") != "false"
                self._checked_address()
                word.click()
                if in_the_expression:  # as pooling's first masks are
                    self._accept("mask2")
                else:
                    self.expected.toggle("hide2", item, " ")

    def switch(self):
        settle(self.page)
        if self._there(switch := keyed(self.page, "neutral").locator("input:enabled")):
            now = self.expected.values.get("neutral", "1")
            switch.click()
            self.expected.put("neutral", "0" if now == "1" else "1")

    def paint(self):
        self._visit("compare")
        number = self.chance.randint(1, 2)
        if not plot(self.page, key := f"panel{number}").count():
            return
        drawn = figure(self.page, key)
        before, meta = drawn["data"][0]["z"], drawn["layout"]["meta"]
        rows, columns = (range(len(meta[axis])) for axis in ("rows", "columns"))
        ends = [(self.chance.choice(rows), self.chance.choice(columns)) for _ in range(2)]
        plot(self.page, key).evaluate("map => map.scrollIntoView({ block: 'center' })")
        start, end = (place_of(self.page, key, *cell) for cell in ends)
        self.page.mouse.move(*start)
        self.page.mouse.down()
        self.page.mouse.move(*end, steps=5)
        self.page.mouse.up()
        values = self._accept(f"mask{number}", f"painted{number}", f"hide{number}")
        if values.get("lesson") != "padding" and "pad" not in values:  # that is not to be painted
            (row, column), after = ends[0], cells(self.page, key)
            assert (after[row][column] is None) != (before[row][column] is None), (ends, values)
            self.checked["stroke"] += 1

    def upload(self):
        self._visit(self.chance.choice(["dataset", "overview", "classify"]))
        name, lines = self.chance.choice(list(FILES.items()))
        with self.page.expect_response(lambda response: response.request.method == "PUT"):
            upload(self.page, name, "\n".join(lines).encode())
        self.page.wait_for_timeout(200)
        before, values = self.expected.values, self._accept()
        assert values["file"].endswith(name), values
        if values["file"] == before.get("file") and "file_sentence" in before:
            assert values == before  # the open file keeps its place, as after a restart
        elif self.expected.page != "dataset":
            assert values["text"] == lines[1].split(",")[0], values
        return True

    def undo(self, among=UNDONE):
        """Undo restores the page, and Redo what the action had made of it."""
        kind, most = self.chance.choice(list(among.items()))
        self._visit("compare" if kind == "paint" else self.expected.page)
        self.page.wait_for_timeout(1000)  # keys in quick succession would be one step
        states = [(self._address(), self.page.evaluate(SNAPSHOT))]
        self.done[-1] += f", of {kind}"
        getattr(self, kind)()
        states.append((self._checked_address(), self.page.evaluate(SNAPSHOT)))
        if states[0][0] == states[1][0]:
            return
        ways = list(zip(["undo", "redo"], states, strict=True))
        for way, (address, snapshot) in ways[: self.chance.randint(1, 2)]:
            for _ in range(most):
                if self.chance.random() < 0.5:
                    self.page.locator(f"[data-travel={way}]").click()
                else:
                    self.page.keyboard.press("Control+z" if way == "undo" else "Control+Shift+z")
                self._lean_back()
                if self._address() == address:
                    break
            assert self._address() == address, (self.done[-6:], way, self._address(), address)
            self.expected.arrive(*address)
            self._must_match(lambda then=snapshot: then, f"{way} after {self.done[-6:]}")
            self.checked[way] += 1

    def open_elsewhere(self):
        """A row of Dataset keeps its number on the page that opens it."""
        self._visit("dataset")
        self._try_the_example()
        if self._there(find := box(self.page, "find")) and find.input_value():
            find.fill("")
            self._accept("find")
        table = self.page.get_by_test_id("stDataFrame")
        count = self.page.locator(".st-key-slot-count")
        if not table.count() or not (rows := int(re.search(r"\d+", count.inner_text())[0])):
            return False
        place = {"x": 100, "y": 50 + 35 * self.chance.randrange(min(3, rows))}
        table.hover(position=place)
        self.page.wait_for_timeout(300)
        table.click(position=place, delay=50)
        self.page.wait_for_timeout(1000)  # a table's click goes by way of Streamlit
        (opened := keyed(self.page, "opened")).wait_for()
        self._accept()
        assert (verdicts := set(opened.locator(PERCENTS).all_text_contents()))
        self.chance.choice(opened.get_by_role("button").all()).click()
        self._accept()
        if self.expected.page == "steps":  # its prediction is in the diagram
            shown = self.page.locator("[data-testid=stMain]").text_content()
            assert all(each in shown for each in verdicts), (verdicts, self._address())
        else:
            shown = set(self.page.locator(PERCENTS).all_text_contents())
            assert verdicts <= shown, (verdicts, shown, self._address())
        self.checked["opened elsewhere"] += 1
        return True

    def learn(self):
        self._visit("lessons")
        stop = self.chance.choice(
            # Training takes long, and a step's own model would be downloaded.
            [
                s
                for s in catalogue.stops()
                if s.step.page != "train" and "own" not in s.step.settings
            ]
        )
        self.page.locator(f'li[data-steps="{stop}"] a').click()
        self._accept()
        check = keyed(self.page, "check")
        assert check.get_attribute("data-done") is None, stop
        self.chance.choice(keyed(self.page, "guess").locator("button").all()).click()
        TASKS[str(stop)](self.page, self.expected.language == "zh")
        self.page.locator(f'.check[data-done="{stop}"]').wait_for()
        self._accept()
        self.checked["lesson step"] += 1
        self.pause()
        if self.chance.random() < 0.7:  # else the lesson's strip goes along
            self.page.get_by_text("✕", exact=True).click()
            self._accept("learn", "guess")

    def ask(self):
        self._visit("ask")
        self._open_model(self.chat)
        box(self.page, "passage").fill("The cat sat. A good film. The food.")
        box(self.page, "question").select_text()
        for key in [*self.chance.choice(PHRASES), "Enter"]:
            self._press(key)
        keyed(self.page, "sentences-of-the-prompt").get_by_text("A good film.").click()
        assert "masked" in self._accept()
        self.checked["answer"] += 1
        self.pause()
        self._close_model()

    def look(self):
        self._visit("pictures")
        self._open_model(self.vit)
        for _ in range(3):
            self.undo(ON_A_PICTURE)
            self.pause()
        self._close_model()

    def brush(self):
        before = dict(self.expected.values)
        stroke(self.page, "painted", *(self._spot() for _ in range(2)))
        assert self._accept("hide", "boost") != before, before
        self.checked["stroke on a picture"] += 1

    def point(self):
        stroke(self.page, "full", self._spot())
        self._accept("patch")

    def photo(self):
        other = self.chance.choice(keyed(self.page, "photos").locator("[aria-pressed=false]").all())
        name = other.get_attribute("data-key")
        other.click()
        self.expected.put("picture", name, OF_THE_PICTURE)

    def explain(self):
        if "explain" not in self.expected.values:
            keyed(self.page, "why").locator(".primary").click()
            self.expected.put("explain", "1")

    def open_twice(self):
        settle(self.page)
        opener = self.chance.choice(self.page.locator(".menu > summary:visible").all())
        for _ in range(2):
            opener.click()
            self.page.wait_for_timeout(self.chance.uniform(50, 400))
            self.page.keyboard.press("Escape")

    def navigate(self, page=None):
        page = page or self.chance.choice(list(TITLES))
        self.page.locator("header").get_by_role(
            "link", name=re.compile(f"^({TITLES[page]})$")
        ).click()
        self.expected.go(page)

    def language(self):
        code, title = self.chance.choice([("en", "EN"), ("zh", "中文")])
        if self.expected.language != code:
            self.page.get_by_text(title, exact=True).click()
            self.expected.put("lang", code)

    def travel(self):
        ways = [by for by in (-1, 1) if 0 <= self.expected.at + by < len(self.expected.history)]
        if ways:
            self.page.wait_for_timeout(200)  # the hand's way to the button
            by, entry = self.chance.choice(ways), "navigation.currentEntry.index"
            goal = self.page.evaluate(entry) + by
            self.page.evaluate(f"history.go({by})")
            # A busy browser takes a while, and a reload before then would cancel the move.
            self.page.wait_for_function(f"{entry} === {goal}")
            self.expected.travel(by)

    def reload(self):
        self.page.reload()
        settle(self.page)

    def restart(self):
        settle(self.page)
        self.server.stop()
        self.type()
        self.server.start()
        self.type()
        return True

    def _open_model(self, folder):
        if "own" not in self.expected.values:
            settle(self.page)
            menu = keyed(self.page, "your-model")
            menu.locator("summary").first.click()
            (name := menu.locator("input[name=own]")).fill(folder)
            name.press("Enter")
            self.page.wait_for_url(lambda url: "own=" in url, wait_until="commit")
            opened = self._accept()
            assert opened.get("own") == folder, (self.done[-6:], opened)

    def _close_model(self):
        menu = keyed(self.page, "your-model")
        menu.locator("summary").first.click()
        menu.locator("form button.item").click()
        assert "own" not in self._accept()

    def _spot(self):
        return self.chance.uniform(0.05, 0.8), self.chance.uniform(0.2, 0.95)  # clear of Save

    def _arrived(self):
        """A visitor uses a page's controls once it is on the screen."""
        title = re.compile(f"^({TITLES[self.expected.page]})$")
        self.page.locator("header [aria-current=page]").filter(has_text=title).wait_for()
        self.page.locator(".stApp[data-test-script-state=notRunning]").wait_for()

    def _focus_sentence(self):
        if has_one := self.expected.page not in WITHOUT_A_SENTENCE:
            self._arrived()
            self.page.get_by_role("textbox", name=SENTENCE).click()
        return has_one

    def _there(self, control):
        """Whether the page has it, or will have once it has answered."""
        self._arrived()
        if not (control.count() and self.expected.text.strip()):
            settle(self.page)
        if control.count() == 1:
            for fold in control.locator("xpath=ancestor::details[@class='fold']").all():
                if fold.get_attribute("open") is None:
                    fold.locator("summary").first.click()
        return control.count() == 1 and control.is_visible()

    def _try_the_example(self):
        """Returns whether Dataset had no file."""
        self._arrived()
        settle(self.page)
        if has_none := keyed(self.page, "example").count():
            keyed(self.page, "example").get_by_role("button").click()
            self.expected.put("example", "1", {"file", "file_sentence"} | OF_THE_FILE)
            settle(self.page)
        return has_none

    def _press(self, key):
        (self.page.keyboard.press if len(key) > 1 else self.page.keyboard.type)(key)
        self.page.wait_for_timeout(self.chance.uniform(30, 250))

    def _visit(self, page):
        if page != self.expected.page:
            self.navigate(page)
        self._arrived()
        self._checked_address()  # so that `_accept` can hide no earlier fault


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--steps", type=int, default=200)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--only", nargs="+", choices=Walk.WEIGHTS, default=Walk.WEIGHTS)
    options = parser.parse_args()
    with (
        tempfile.TemporaryDirectory() as folder,
        serving(Path(folder)) as server,
        slow_link(server.port, seed=options.seed) as link,
        sync_playwright() as playwright,
    ):
        walk = Walk(launch(playwright), server, link, options.seed)
        kinds = walk.some(options.steps, options.only)
        for start in range(0, len(kinds), 100):
            walk.run(kinds[start : start + 100])
            print(f"{len(walk.done)} steps and {walk.pauses} pauses passed", flush=True)
        print(f"Steps: {dict(Counter(kinds))}\nChecks: {dict(walk.checked)}")


if __name__ == "__main__":
    main()
