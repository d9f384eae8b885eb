"""Drives the running app in a browser, and takes stills and films of it."""

import io
from pathlib import Path
from urllib.parse import urlencode

from PIL import Image, ImageDraw
from playwright.sync_api import Browser, Locator, Page

from benchmarks.harness import PATIENCE

Point = tuple[float, float]
Area = tuple[float, float, float, float]  # left, top, right, bottom

_WIDE = 1440  # the whole navigation bar fits
_ARROW = ((0, 0), (0, 21), (5, 16), (9, 25), (13, 23), (9, 15), (16, 15))
_SETTLED = """() => document.documentElement.dataset.state === "settled"
  && document.querySelector(".stApp").dataset.testScriptState === "notRunning"
  && [...document.querySelectorAll(".figure")].every(({ host, clientWidth: width }) =>
    !width || (host.drawn === host.options.specs && Math.abs(host.width - width) < 2))"""
_CELL = """(figure, [row, column]) => {
  const { width, height, margin: { l, r, t, b }, meta } = figure.host.figure.layout;
  const { x, y } = figure.querySelector(".picture").getBoundingClientRect();
  return [
    x + l + (width - l - r) * (column + 0.5) / meta.columns.length,
    y + t + (height - t - b) * (row + 0.5) / meta.rows.length,
  ];
}"""


class App:
    """The running app. It has one tab open at a time."""

    def __init__(self, browser: Browser, url: str) -> None:
        self.browser, self.url = browser, url

    def tab(self, height: int, width: int = _WIDE) -> Page:
        for context in self.browser.contexts:
            context.close()
        page = self.browser.new_page(viewport={"width": width, "height": height}, locale="en-US")
        page.set_default_timeout(PATIENCE * 1000)
        return page

    def open(self, name: str, height: int, width: int = _WIDE, /, **settings: object) -> Page:
        page = self.tab(height, width)
        page.goto(f"{self.url}/{name}?{urlencode(settings)}")
        settle(page)
        return page


def settle(page: Page) -> None:
    for _ in range(2):
        page.wait_for_function(_SETTLED)
        page.wait_for_timeout(200)


def keyed(page: Page, key: str) -> Locator:
    return page.locator(f'[data-key="{key}"]')


def press(page: Page, label: str) -> None:
    page.get_by_role("button", name=label).first.click()
    settle(page)


def cell(page: Page, row: int, column: int) -> Point:
    """The middle of a cell of the second panel's map."""
    x, y = keyed(page, "figure-panel2").evaluate(_CELL, [row, column])
    return x, y


def shot(what: Page | Locator) -> Image.Image:
    return Image.open(io.BytesIO(what.screenshot())).convert("RGB")


def still(what: Page | Locator) -> Image.Image:
    """A screenshot in which the pointer lights nothing up."""
    page = what if isinstance(what, Page) else what.page
    page.mouse.move(0, 0)
    settle(page)
    return shot(what)


def band(first: Locator, last: Locator) -> Area:
    """The full width of the window, from the top of one element to the bottom of another."""
    window, top, bottom = first.page.viewport_size, first.bounding_box(), last.bounding_box()
    assert window and top and bottom
    end = bottom["y"] + bottom["height"] + 8
    assert end <= window["height"], "The window is too low for this picture."
    return 0, top["y"] - 8, window["width"], end


class Film:
    """Frames of a page. A screenshot has no pointer, so each frame gets one drawn in."""

    def __init__(self, page: Page, area: Area, pointer: Point) -> None:
        self.page, self.area, self.pointer = page, area, pointer
        self.frames: list[Image.Image] = []
        self.durations: list[int] = []

    def hold(self, milliseconds: int) -> None:
        settle(self.page)
        self._add(shot(self.page), milliseconds)

    def glide(self, to: Point, steps: int) -> None:
        background, (x, y) = shot(self.page), self.pointer
        for step in range(1, steps + 1):
            self.pointer = x + (to[0] - x) * step / steps, y + (to[1] - y) * step / steps
            self._add(background.copy(), 40)
        self.page.mouse.move(*to)

    def _add(self, frame: Image.Image, milliseconds: int) -> None:
        x, y = self.pointer
        ImageDraw.Draw(frame).polygon([(x + a, y + b) for a, b in _ARROW], "black", "white")
        self.frames.append(frame.crop(self.area))
        self.durations.append(milliseconds)

    def save(self, path: Path) -> None:
        """With one palette, a frame stores only what differs from the frame before."""
        width, height = self.frames[0].size
        ends = Image.new("RGB", (width, 2 * height))
        ends.paste(self.frames[0])
        ends.paste(self.frames[-1], (0, height))
        palette = reduced(ends)
        first, *rest = (f.quantize(palette=palette, dither=Image.Dither.NONE) for f in self.frames)
        first.save(path, save_all=True, append_images=rest, duration=self.durations, loop=0)


def reduced(image: Image.Image) -> Image.Image:
    return image.quantize(255, Image.Quantize.MAXCOVERAGE, kmeans=1, dither=Image.Dither.NONE)
