"""Hitting a label, clicking by keyboard, and reading the numbers in cells."""

import pytest
from contrast import contrast
from playwright.sync_api import expect

from attn_lab.server.scripts import MAIN_URL
from browsing import address, box, keyed, plot

# The ink and the colour of each of 201 cells, on a canvas and as Plotly gets them.
INKS = """async ({ host: { figure } }, [url, cmin]) => {
  const { inked, paint } = await import(new URL(url, location.href));
  const z = [Array.from({ length: 201 }, (_, at) => cmin + ((1 - cmin) * at) / 200)];
  const numbers = { text: [z[0].map(() => "█")], texttemplate: "%{text}", textfont: { size: 11 } };
  const cells = { ...figure.data[0], z, ...numbers };
  const meta = { rows: [0], columns: z[0] };
  const layout = { ...figure.layout, meta, shapes: [], coloraxis: { cmin, cmax: 1 } };
  const made = { data: [cells], layout };
  const canvas = document.createElement("canvas");
  paint(canvas, made, 30);
  const pen = canvas.getContext("2d");
  const pixel = (at, y) => [...pen.getImageData(19 + 30 * at, y, 1, 1).data].slice(0, 3);
  return inked(made)[0].text[0].map((text, at) => [pixel(at, 6), pixel(at, 19), text]);
}"""


def test_the_end_of_a_slanted_label_hits_its_own_word(visit):
    page = visit("compare", text="wonderful unbelievable restaurant", panels=2, mask2="full")
    label = plot(page, "panel2").locator(".slanted i", has_text="wonderful")
    area = label.bounding_box()
    page.mouse.click(area["x"] + area["width"] - 9, area["y"] + 7)
    expect(box(page, "mask2")).to_have_value("hide(1)")


def test_the_keyboard_opens_a_head(visit):
    page = visit("heads", text="good food", layer=1, head=1)
    tiles = plot(page, "thumbnails")
    keyed(page, "figure-thumbnails").locator("summary").focus()
    page.keyboard.press("Shift+Tab")
    expect(tiles).to_be_focused()
    for key, place in (("ArrowRight Enter", "1 2"), ("ArrowUp ArrowUp ArrowLeft Space", "0 1")):
        for each in key.split():
            page.keyboard.press(each)
        assert [address(page)[name] for name in ("layer", "head")] == place.split()
    expect(tiles).to_be_focused()
    expect(tiles.locator(".tip")).to_have_text("Layer 0, head 1")


@pytest.mark.parametrize("theme", ["light", "dark"])
def test_numbers_stand_out_from_every_colour(visit, theme):
    page = visit(theme=theme, text="good")
    for least in (0, -1):
        found = keyed(page, "figure-encoder").evaluate(
            INKS, [MAIN_URL.replace("main.js", "cells.js"), least]
        )
        for colour, ink, text in found:
            assert contrast(colour, ink) >= 4.5
            assert ("#fff" in text) == (ink[0] > 128)
