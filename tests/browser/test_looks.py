"""Narrow windows, and a painted map beside Plotly's drawing of it."""

import io

import numpy as np
import pytest
from PIL import Image
from playwright.sync_api import expect

from browsing import address, box, figure, keyed, plot, point_at, settle
from support import ENGLISH

WITHOUT_A_SENTENCE = ("lessons", "hand", "train", "ask", "dataset")
WIDTHS = (1440, 1100, 769, 641, 420, 320)  # among them, the narrowest of each layout
# Of what can be seen: the pairs that overlap, and what sticks out of the window.
CLASHES = """() => {
  const parts = 'header :is(a, button), .slot :is(button, summary, select, input, textarea, h3, '
    + '.prose, label > span, .labelled > span, output, .verdict > *, .labels .rows i, .caption)';
  const seen = [...document.querySelectorAll(parts)].filter((each) =>
    each.checkVisibility({ opacityProperty: true, visibilityProperty: true })
    && !each.closest('[aria-hidden=true], [data-key=lesson]') && each.clientWidth);
  // On a phone, Undo and Redo float, and the page scrolls under them.
  const floats = (each) => getComputedStyle(each.parentElement).position === 'fixed';
  const areas = seen.map((each) => each.getBoundingClientRect());
  const found = seen.filter((_, at) => areas[at].right > innerWidth + 1).map((each) => [each]);
  areas.forEach((a, one) => areas.slice(0, one).forEach((b, other) => {
    const across = Math.min(a.right, b.right) - Math.max(a.left, b.left);
    const down = Math.min(a.bottom, b.bottom) - Math.max(a.top, b.top);
    const pair = [seen[other], seen[one]];
    const apart = floats(pair[0]) !== floats(pair[1]) || pair[0].contains(pair[1]);
    if (across > 2 && down > 3 && !apart) found.push(pair);
  }));
  return found.map((pair) => pair.map((each) => each.textContent || each.outerHTML).join(' | '));
}"""
WITH_PLOTLY = """async ({ host: { figure } }) => {
  const copy = Object.assign(document.createElement('div'), { id: 'copy' });
  copy.style.cssText = 'position: fixed; left: 0; top: 0; z-index: 9999999';
  await Plotly.newPlot(document.body.appendChild(copy), figure.data, figure.layout);
}"""


@pytest.mark.slow
@pytest.mark.parametrize("lang", ["en", "zh"])
def test_nothing_overlaps_at_any_width(visit, site, lang):
    page, found = visit(lang=lang), []
    for path in ("", "compare", "steps", "classify", "translate", "heads", *WITHOUT_A_SENTENCE):
        page.goto(f"http://{site}/{path}?lang={lang}&example=1")
        for width in WIDTHS:
            page.set_viewport_size({"width": width, "height": 900})
            settle(page)
            found += [(path, width, clash) for clash in page.evaluate(CLASHES)]
    assert not found, "\n".join(map(str, found))


def test_on_a_phone_the_first_map_is_on_the_first_screen(visit):
    page = visit("compare", width=420, text=ENGLISH)
    assert plot(page, "panel1").bounding_box()["y"] < 400
    page.get_by_test_id("stExpandSidebarButton").click()
    expect(keyed(page, "lang")).to_be_hidden()  # it would lie on the drawer's arrow
    page.get_by_role("link", name="Heads").click()
    expect(plot(page, "thumbnails")).to_be_visible()
    expect(keyed(page, "lang")).to_be_visible()
    assert address(page) == {"text": ENGLISH}


def test_pages_that_the_header_has_no_room_for_are_in_its_menu(visit):
    page = visit(width=800, text="Hello")
    page.get_by_test_id("stTopNavSection").click()
    page.get_by_test_id("stTopNavDropdownLink").filter(has_text="Heads").click()
    expect(plot(page, "thumbnails")).to_be_visible()
    expect(page.get_by_test_id("stTopNavDropdownLink").first).to_be_hidden()
    assert address(page) == {"text": "Hello"}


def test_the_box_shows_a_long_sentence_whole(visit):
    page = visit("compare", width=1100, text=f"{ENGLISH} " * 4)
    assert box(page).evaluate("box => box.scrollHeight <= box.clientHeight + 1")


@pytest.mark.parametrize("theme", ["light", "dark"])
def test_a_painted_map_looks_and_hovers_like_plotlys(visit, theme):
    page = visit("compare", theme=theme, text=ENGLISH)
    layout = figure(page, "panel2")["layout"]
    margin, count = layout["margin"], len(layout["meta"]["rows"])
    cell = (layout["width"] - margin["l"] - margin["r"]) / count
    places = [(1, 0), (4, 2), (2, 5)]  # the last is masked
    painted, tips = plot(page, "panel2").screenshot(), []
    for place in places:
        point_at(page, "panel2", *place)
        tips.append(plot(page, "panel2").locator(".tip").text_content())
    page.wait_for_function("window.Plotly")
    keyed(page, "figure-panel2").evaluate(WITH_PLOTLY)

    def colours(picture):
        """The mean of each cell, less the lines around it."""
        corners = (margin["l"], margin["t"], margin["l"] + count * cell, margin["t"] + count * cell)
        image = Image.open(io.BytesIO(picture)).convert("RGB")
        fifths = np.array(image.resize((5 * count, 5 * count), Image.Resampling.BOX, corners))
        return fifths.reshape(count, 5, count, 5, 3)[:, 1:4, :, 1:4].mean(axis=(1, 3))

    drawn = page.locator("#copy").screenshot()
    difference = np.abs(colours(painted) - colours(drawn)).max()
    assert difference <= 10  # of 255
    for (row, column), tip in zip(places, tips, strict=True):
        page.mouse.move(margin["l"] + cell * (column + 0.5), margin["t"] + cell * (row + 0.5))
        expect(page.locator("#copy .hovertext")).to_have_text(tip)
