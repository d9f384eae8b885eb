"""The address that a visitor's actions should lead to. It shares no code with the app's own."""

import re
from os.path import commonprefix

from attn_lab.pages.showing import STARTING

THE_FILE = {"file", "example"}
SHARED = {"text", "lang", "unit", "neutral", "own", "learn", "guess", "file_sentence", *THE_FILE}
SHARED |= {"picture"}
OF_THE_PICTURE = {"patch", "hide", "boost", "class", "explain"}
OF_THE_FILE = {"row", "class", "label", "find", "paused", "match0"}
TYPED = {"target", "edit"}  # beside the sentence: these outlive a small edit of it
OF_THE_TEXT = {"step", "row", "column", "from", "to", "follow", "class", "explain", "effects"}
OF_THE_TEXT |= {"links", "experiment"}
FOR_ANY_MODEL = {"passage", "question", "system", "answer", "about"}


class Expected:
    """The tab's history, as a visitor would tell it."""

    def __init__(self, page, values):
        self.history, self.at, self.last_seen = [(page, values)], 0, {}

    page = property(lambda self: self.history[self.at][0])
    values = property(lambda self: self.history[self.at][1])
    text = property(lambda self: self.values.get("text", ""))
    language = property(lambda self: self.values.get("lang", "en"))

    def put(self, name, value, drops=()):
        for each in set(self.values) - SHARED if drops == "all" else drops:
            self.values.pop(each, None)
        self.values[name] = value

    def write(self, text):
        _follow(self.values, self.text, text)
        self.put("text", text)

    def toggle(self, name, item, separator):
        items = [each for each in self.values.pop(name, "").split(separator) if each]
        if items := [each for each in items if each != item] if item in items else [*items, item]:
            self.values[name] = separator.join(items)

    def go(self, page):
        if page == self.page:
            return
        last = self.last_seen.get(page, {})
        changed = {name for name in SHARED if last.get(name) != self.values.get(name)}
        stale = SHARED | (OF_THE_FILE if changed & THE_FILE else set())
        stale |= set(last) - FOR_ANY_MODEL if "own" in changed else set()
        values = STARTING.get(page, {}).get(self.language, {})
        values = values | {name: value for name, value in last.items() if name not in stale}
        values |= {name: value for name, value in self.values.items() if name in SHARED}
        _follow(values, last.get("text", ""), values.get("text", ""))
        self.arrive(page, values)

    def arrive(self, page, values):
        """Only another page is a new entry for Back."""
        if page != self.page:
            self.last_seen[self.page] = dict(self.values)
            self.at += 1
            self.history[self.at :] = [None]
        self.history[self.at] = page, dict(values)

    def travel(self, by):
        self.last_seen[self.page] = dict(self.values)
        self.at += by


def _follow(values, old, new):
    """Drop what the new text outdates, and move its hidden words along."""
    if (before := old.strip()) != (after := new.strip()):
        shared = len(commonprefix([before, after])) + len(commonprefix([before[::-1], after[::-1]]))
        rewritten = 2 * min(shared, len(before), len(after)) < len(before)
        for name in OF_THE_TEXT | (TYPED if rewritten else set()):
            values.pop(name, None)

    def moved(match):
        at = int(match[1])
        return f"@{at + len(new) - len(old) if new.endswith(old[at:]) else at}"

    for name in [name for name in values if re.fullmatch(r"hide\d", name)]:
        values[name] = re.sub(r"@(\d+)", moved, values[name])
