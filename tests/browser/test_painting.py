"""Painting a mask, confining it, and finding the link that matters."""

import random

import numpy as np
import pytest
from playwright.sync_api import expect

from attn_core import masks
from attn_lab.controls.mask_presets import split_painted
from attn_lab.server.scripts import MAIN_URL
from browsing import (
    address,
    box,
    cells,
    choose,
    click_cell,
    figure,
    keyed,
    place_of,
    plot,
    settle,
    verdict,
)
from support import model

TEXT = "the food was not good"


@pytest.fixture
def page(visit):
    return visit("compare", text=TEXT, panels=2, mask2="full")


def shows(page, expression, text=TEXT, **options):
    """The second panel holds this expression, and the prediction is that of a run with it."""
    expect(box(page, "mask2")).to_have_value(expression)
    trace = model("transformer-classifier", neutral=True).run(text, mask=expression, **options)
    expect(keyed(page, "panel2").locator(".verdict")).to_contain_text(verdict(trace))


def press(page, label):
    keyed(page, "panel2").get_by_role("button", name=label).click()


def test_the_prediction_follows_a_drag_and_the_link_holds_it(page, visit):
    places = [place_of(page, "panel2", 5, column) for column in (1, 2, 4)]
    page.mouse.move(*places[0])
    page.mouse.down()
    shows(page, "~(queries(5) & keys(1))")
    page.mouse.move(*places[2])
    shows(page, "~(queries(5) & keys(1..4))")
    page.mouse.up()
    assert place_of(page, "panel2", 5, 2) == places[1]  # the map has not moved under the hand
    click_cell(page, "panel2", 5, 2)
    shows(page, "~(queries(5) & keys(1, 3, 4))")
    assert [cell is None for cell in cells(page, "panel2")[5]] == [0, 1, 0, 1, 1, 0, 0]
    shows(visit(page.url), "~(queries(5) & keys(1, 3, 4))")

    press(page, "Clear cuts")
    for expression in ("full", "~(queries(5) & keys(1, 3, 4))", "~(queries(5) & keys(1..4))"):
        shows(page, expression)
        page.get_by_role("button", name="Undo").click()
    shows(page, "full")
    expect(page.get_by_role("button", name="Undo")).to_be_disabled()


def test_labels_cut_whole_rows_and_columns(page):
    x, y = place_of(page, "panel2", 0, 4)
    size = place_of(page, "panel2", 1, 4)[1] - y
    page.mouse.click(x, y - size / 2 - 8)
    shows(page, "hide(4)")
    expect(keyed(page, "panel2")).to_contain_text("A hidden word is not deleted")
    x, y = place_of(page, "panel2", 2, 0)
    page.mouse.click(x - size / 2 - 8, y)
    shows(page, "hide(4) & ~queries(2)")
    expect(plot(page, "panel2")).to_contain_text("no key: all 0")
    page.mouse.click(x - size / 2 - 8, y)
    shows(page, "hide(4)")


def test_by_keyboard(page):
    plot(page, "panel2").focus()
    for key in ("ArrowDown", "ArrowRight", "Space"):
        page.keyboard.press(key)
    shows(page, "~(queries(1) & keys(1))")
    expect(plot(page, "panel2").locator(".tip")).to_contain_text("cannot see")
    page.keyboard.press("Control+z")
    page.keyboard.down("Shift")
    page.keyboard.press("ArrowDown")
    page.keyboard.press("ArrowDown")
    page.keyboard.up("Shift")
    shows(page, "~(queries(1..3) & keys(1))")
    for key in (*["ArrowUp"] * 9, "ArrowRight", "Enter"):
        page.keyboard.press(key)
    shows(page, "hide(2) & ~(queries(1..3) & keys(1))")


def test_a_finger_paints_sideways_and_scrolls_up_and_down(visit):
    page = visit("compare", width=420, new_browser=True, text=TEXT, panels=2, mask2="full")
    touch = page.context.new_cdp_session(page)
    touch.send("Emulation.setTouchEmulationEnabled", {"enabled": True})

    def swipe(*spots):
        places = [place_of(page, "panel2", *spot) for spot in spots]
        for kind, (x, y) in zip(["touchStart", *["touchMove"] * 9], places, strict=False):
            touch.send(
                "Input.dispatchTouchEvent", {"type": kind, "touchPoints": [{"x": x, "y": y}]}
            )
        page.wait_for_timeout(200)  # or the page would glide on
        touch.send("Input.dispatchTouchEvent", {"type": "touchEnd", "touchPoints": []})

    swipe((2, 1))
    shows(page, "~(queries(2) & keys(1))")
    swipe((2, 2), (2, 3), (2, 4))
    shows(page, "~(queries(2) & keys(1..4))")
    swipe((3, 5), (4, 5), (6, 5))
    assert address(page)["mask2"] == "~(queries(2) & keys(1..4))"


def test_a_word_is_painted_with_all_its_pieces_over_a_preset(visit):
    text = "I didn’t like it"
    page = visit("compare", text=text, unit="words")
    click_cell(page, "panel2", 3, 2)
    shows(page, "own & causal & ~(queries(5) & keys(2..4))", text)
    click_cell(page, "panel2", 1, 3)
    shows(page, "(own & causal | queries(1) & keys(5)) & ~(queries(5) & keys(2..4))", text)


def test_cuts_are_set_aside_when_the_text_changes(page):
    click_cell(page, "panel2", 5, 4)
    box(page).fill(f"so {TEXT}")
    expect(keyed(page, "panel2")).to_contain_text("set aside")
    assert None not in cells(page, "panel2")[5]
    press(page, "Cut the same positions here")
    shows(page, "~(queries(5) & keys(4))", f"so {TEXT}")


def test_hiding_and_painting_keep_each_other_and_each_is_one_step(page):
    def undo():
        page.get_by_role("button", name="Undo").click()

    cut = "~(queries(1) & keys(2))"
    keyed(page, "panel2").get_by_role("button", name="not", exact=True).click()
    click_cell(page, "panel2", 1, 2)
    both = address(page)
    assert (both["hide2"], both["mask2"]) == ("not@13", cut)

    click_cell(page, "panel2", 5, 4)  # in the hidden word's column
    shows(page, "~(queries(0..4, 6) & keys(4)) & ~(queries(1) & keys(2))")
    undo()
    page.get_by_role("button", name="Paint your own").click()
    undo()
    keyed(page, "settings").locator("summary").first.click()
    choose(page, "Map", "Pooling")
    undo()
    assert address(page) == both
    undo()
    assert (address(page)["hide2"], address(page)["mask2"]) == ("not@13", "full")


def test_padding_cannot_be_painted(visit):
    page = visit("compare", text=TEXT, panels=2, mask2="full", pad=2)
    for cell in ((2, 8), (8, 2), (2, 6)):
        click_cell(page, "panel2", *cell)
    shows(page, "~(queries(2) & keys(6))")


def test_a_mask_is_confined_to_layers_and_heads(visit):
    page = visit("compare", text=TEXT, panels=2, mask2="hide(4)", layer=0, head=0)
    keyed(keyed(page, "panel2"), "confines").locator("summary").first.click()
    for group, number in (("Layers", "1"), ("Layers", "2"), ("Heads", "7")):
        keyed(page, "panel2").get_by_role("group", name=group).get_by_text(
            number, exact=True
        ).click()
    expect(keyed(page, "panel2")).to_contain_text("acts in layer 1, 2, head 7")
    shows(page, "hide(4)", layers=[1, 2], heads=[7])
    assert cells(page, "panel2")[0][4] is not None
    press(page, "Show one that is")
    assert cells(page, "panel2")[0][4] is None


def test_a_click_on_a_link_cuts_it_in_view_and_undo_brings_the_painting_back(page):
    page.set_viewport_size({"width": 1280, "height": 800})
    for cell in ((1, 2), (3, 4)):
        click_cell(page, "panel2", *cell)
    painted = address(page)["mask2"]
    page.get_by_role("button", name="Which link matters?").click()
    effects = np.array(cells(page, "link-effects"))
    expect(plot(page, "link-effects")).to_be_in_viewport(ratio=1)
    row, column = np.unravel_index(np.abs(effects).argmax(), effects.shape)
    click_cell(page, "link-effects", row, column)
    shows(page, f"own & ~(queries({row}) & keys({column}))")
    expect(plot(page, "sweep").locator(".bars .point")).to_have_count(6)
    for part in (keyed(page, "cut").locator(".verdict"), plot(page, "sweep")):
        expect(part).to_be_in_viewport(ratio=1)
    page.get_by_role("button", name="Undo").click()
    shows(page, painted)
    page.get_by_role("button", name="Redo").click()
    page.get_by_role("slider", name="Layers at a time").press("End")
    settle(page)
    (whole,) = keyed(page, "figure-sweep").evaluate("({ host }) => [...host.figure.data[0].y]")
    assert whole == pytest.approx(effects[row, column], abs=1e-5)


def test_any_painting_becomes_an_expression_that_allows_just_that(page, site):
    chance, cases = random.Random(0), []
    for _ in range(300):
        base = masks.parse(chance.choice(["full", "own & causal", "window(1) | anchor(0)"]))
        shape = chance.randint(1, 9), chance.randint(1, 70)
        now = base.allowed(*shape)
        for _ in range(chance.randint(0, 5)):
            spans = (sorted(chance.randint(-2, size + 2) for _ in "ab") for size in shape)
            now[tuple(slice(max(0, a), max(0, b)) for a, b in spans)] = chance.random() < 0.3
        cases.append((base, now))

    def rows(grid):
        return ["0b" + "".join(str(int(cell)) for cell in row[::-1]) for row in grid]

    written = page.evaluate(
        """async ([url, cases]) => {
          const { expressionOf } = await import(url);
          const grid = (rows) => rows.map(BigInt);
          return cases.map(([base, a, b, n]) => expressionOf(base, grid(a), grid(b), n));
        }""",
        [
            f"http://{site}/{MAIN_URL.replace('main', 'expression')}",
            [[str(b), rows(b.allowed(*now.shape)), rows(now), now.shape[1]] for b, now in cases],
        ],
    )
    for (base, now), expression in zip(cases, written, strict=True):
        mask = masks.parse(expression)
        np.testing.assert_array_equal(mask.allowed(*now.shape), now, expression)
        assert split_painted(mask)[0] in (base, masks.full)
        assert (mask == base) == (now == base.allowed(*now.shape)).all()


def test_the_second_brush_boosts_and_leaves_the_cuts_alone(page):
    def boosts(cells, strength=4):
        expect(box(page, "boost2")).to_have_value(cells)
        shows(page, "~(queries(1) & keys(2))", boost={cells: strength} if cells else None)

    click_cell(page, "panel2", 1, 2)
    press(page, "Boost")
    before = place_of(page, "panel2", 5, 4)
    click_cell(page, "panel2", 5, 4)
    boosts("queries(5) & keys(4)")
    assert place_of(page, "panel2", 5, 4) == before  # the map has not moved under the hand
    click_cell(page, "panel2", 5, 4)
    boosts("")
    click_cell(page, "panel2", -0.8, 4)
    boosts("keys(4)")
    click_cell(page, "panel2", 2, -0.8)
    boosts("keys(4) | queries(2)")
    keyed(page, "strength2").locator("input").press("Home")
    boosts("keys(4) | queries(2)", 0.01)
    assert figure(page, "panel2")["layout"]["meta"]["marks"] == ["lowered"]
    press(page, "Clear boosts")
    boosts("")


def test_a_stroke_keeps_a_boosted_word(visit):
    word = 'keys("not")'
    page = visit("compare", text=TEXT, panels=2, mask2="full", brush="boost", boost2=word)
    for spot, cells_after in [
        ((-0.8, 2), f"{word} | keys(2)"),
        ((1, -0.8), f"{word} | keys(2) | queries(1)"),
    ]:
        click_cell(page, "panel2", *spot)
        expect(box(page, "boost2")).to_have_value(cells_after)
        shows(page, "full", boost={cells_after: 4})
    box(page, "text").fill(f"well {TEXT}")
    shows(page, "full", f"well {TEXT}", boost={word: 4})
    click_cell(page, "panel2", -0.8, 5)
    expect(box(page, "boost2")).to_have_value("")
