"""A visitor's tab, and what must hold in it whenever the visitor pauses.

The address must be what `Expected` makes of the visitor's actions, and the page must equal a fresh
load of that address. At some pauses, a browser in the other language must show the same numbers.
"""

import time
from collections import Counter
from urllib.parse import parse_qsl, urlencode, urlsplit

import numpy as np

from browsing import (
    PATIENCE,
    settle,
)
from expecting import Expected

AS_A_NEW_TAB = """(stored) => {
  [localStorage, sessionStorage].forEach((each) => each.clear());
  Object.assign(localStorage, stored);
}"""
SNAPSHOT = """() => {
  const all = (selector, read) => [...document.querySelectorAll(selector)].map(read);
  const fields = '[data-testid=stMain] :is(textarea, select, input:not([type=file]))';
  const value = (each) => (each.type === 'checkbox' ? each.checked : each.value);
  // No address says which folds are open.
  const opened = all('.fold[open]', (each) => Object.assign(each, { open: false }));
  const found = {
    numbers: [...new Set(document.querySelector('.stMain').innerText.match(/[\\d.]+%/g))].sort(),
    text: all('[data-testid=stMain], header', (each) => each.innerText).join().split(/\\n+/),
    page: all('[aria-current=page]', (each) => each.textContent),
    fields: all(fields, (each) => `${each.ariaLabel}: ${value(each)}`),
    pressed: all('[aria-pressed=true]', (each) => each.textContent),
    tables: all('[data-testid=stDataFrame] td', (each) => each.textContent).slice(0, 24),
    cells: all('.figure', ({ host }) => host.figure?.data[0].z ?? []).flatMap((rows) =>
      rows.flatMap((row) => Array.from(row, (cell) => (Number.isFinite(cell) ? cell : -9)))),
  };
  opened.forEach((each) => (each.open = true));
  return found;
}"""


class CheckedTab:
    def __init__(self, browser, server, link):
        self.server = server
        self.done, self.faults, self.pauses = [], [], 0
        self.checked = Counter()  # how often each of the rarer checks was really made
        self.page, self.fresh = (self._tab(browser, "en-US") for _ in range(2))
        self.foreign = self._tab(browser, "zh-CN")
        self.expected = Expected("overview", {"text": "Hello"})
        self.page.goto(f"http://{link}/?text=Hello")
        self.pause()

    def close(self):
        for tab in (self.page, self.fresh, self.foreign):
            tab.close()

    def pause(self):
        where = f"after {len(self.done)} steps, the last of them {self.done[-6:]}"
        found = self._checked_address()
        self._open(self.fresh, self.expected.values)
        self._must_match(lambda: self.fresh.evaluate(SNAPSHOT), where)
        self.fresh.goto("about:blank")
        if self.pauses % 3 == 0:
            other = {"lang": "en"} if self.expected.language == "zh" else {}
            self._open(self.foreign, {n: v for n, v in found[1].items() if n != "lang"} | other)
            self._must_match(lambda: self.foreign.evaluate(SNAPSHOT), where, ["numbers"])
            self.foreign.goto("about:blank")
            self.checked["other language"] += 1
        assert self.faults == [], where
        self.pauses += 1

    def _tab(self, browser, locale):
        page = browser.new_page(viewport={"width": 1440, "height": 900}, locale=locale)
        page.set_default_timeout(PATIENCE * 1000)
        page.on("pageerror", self.faults.append)
        return page

    def _lean_back(self):
        self.page.evaluate("document.activeElement.blur()")
        self.page.mouse.move(0, 0)
        settle(self.page)

    def _address(self):
        url = urlsplit(self.page.evaluate("location.href"))
        return url.path.strip("/") or "overview", dict(parse_qsl(url.query, True))

    def _checked_address(self):
        self._lean_back()
        found, wanted = self._address(), (self.expected.page, self.expected.values)
        assert found == wanted, (len(self.done), self.done[-6:], found, wanted)
        return found

    def _accept(self, *may_change):
        """Take the address as it is, where the server decides on it. Returns its values."""
        settle(self.page)
        page, values = self._address()
        changed = {name for name, _ in values.items() ^ self.expected.values.items()}
        assert not may_change or changed <= set(may_change), (self.done[-6:], changed)
        self.expected.arrive(page, values)
        return values

    def _open(self, tab, values):
        """As a new tab of the same browser would: with its files and its finished steps."""
        tab.goto(f"http://{self.server.address}/_stcore/health")
        tab.evaluate(AS_A_NEW_TAB, self.page.evaluate("({ ...localStorage })"))
        path = self.expected.page.replace("overview", "")
        tab.goto(f"http://{self.server.address}/{path}?{urlencode(values)}")
        settle(tab)

    def _must_match(self, snapshot, where, names=()):
        deadline = time.monotonic() + 15  # Streamlit's table and formula come a little later
        while found := differences(self.page.evaluate(SNAPSHOT), snapshot(), names):
            assert time.monotonic() < deadline, (where, self._address(), found)
            self.page.wait_for_timeout(200)


def differences(ours, theirs, names=()):
    cells, others = ours["cells"], theirs["cells"]
    same = len(cells) == len(others) and np.allclose(cells, others, atol=1e-3)
    found = {} if same else {"cells": (len(cells), len(others))}
    unlike = (name for name in names or ours if name != "cells" and ours[name] != theirs[name])
    return found | {name: set(ours[name]) ^ set(theirs[name]) for name in unlike}
