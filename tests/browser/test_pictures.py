"""Painting on a picture and pointing at it, with a mouse, a finger and the keys."""

import base64
import io

import numpy as np
import pytest
from PIL import Image
from playwright.sync_api import expect

import seeing
from attn_core import masks
from browsing import address, cells, figure, go, keyed, plot, settle, spot_in, stroke, upload

MARK = (0.56, 0.3, 0.63, 0.46)  # within one patch, whether the model squeezes or crops
PATCH = 1 + 1 * 4 + 2  # row 1, column 2


def marked_photo():
    upright = Image.new("RGB", (600, 400), "black")
    upright.paste("lime", tuple(np.multiply(MARK, (600, 400) * 2).round().astype(int)))
    return seeing.turned_file(upright)


@pytest.fixture(scope="module")
def folders(tmp_path_factory):
    return {name: seeing.saved(tmp_path_factory.mktemp(name), name) for name in ("vit", "dinov2")}


def on_screen(page, key):
    settle(page)
    return np.asarray(Image.open(io.BytesIO(plot(page, key).screenshot())).convert("RGB"), int)


def extent(pixels):
    """Of the true ones: left, top, right and bottom, in fractions."""
    ys, xs = np.nonzero(pixels)
    return np.array([xs.min(), ys.min(), xs.max() + 1, ys.max() + 1]) / (pixels.shape[::-1] * 2)


def masked(page, key="painted"):
    return [at + 1 for at, each in enumerate(np.ravel(cells(page, key))) if each is None]


@pytest.mark.parametrize("family", ["vit", "dinov2"])
def test_overlay_brush_and_box_agree_on_a_turned_photo(visit, folders, family):
    photo, model = marked_photo(), seeing.model(family)
    seen = model._pixels_of(model.read(photo))[0, 1].reshape(4, 8, 4, 8).sum(dim=(1, 3))
    assert 1 + int(seen.argmax()) == PATCH  # the mark, among the pixels that the model got
    trace = model.run(photo, mask=masks.hide(masks.box(*MARK)))
    assert np.flatnonzero(~trace["encoder"].allowed[0, 0, 0]).tolist() == [PATCH]

    page = visit("pictures", own=folders[family], size=1)
    upload(page, "IMG_1.jpg", photo)
    expect(keyed(page, "photos")).to_contain_text("IMG_1.jpg")
    keyed(page, "figure-painted").locator(".save").evaluate("each => each.style.display = 'none'")
    page.add_style_tag(content=".heatmaplayer { display: none }")
    before = on_screen(page, "painted")
    mark = extent(before[..., 1] - before[..., 0] > 128)
    stroke(page, "painted", ((mark[0] + mark[2]) / 2, (mark[1] + mark[3]) / 2))
    page.mouse.move(0, 0)
    assert address(page)["hide"] == str(PATCH) and masked(page) == [PATCH]

    layout = figure(page, "painted")["layout"]
    (left, right), (bottom, top) = layout["xaxis"]["range"], layout["yaxis"]["range"]
    corner, size = np.array([left, top] * 2), np.array([right - left, bottom - top] * 2)
    hatched = extent(abs(on_screen(page, "painted") - before).sum(axis=2) > 60)
    np.testing.assert_allclose(corner + mark * size, MARK, atol=0.01)
    np.testing.assert_allclose(corner + hatched * size, trace.source.tokens[PATCH].box, atol=0.01)
    share = trace.prediction.probabilities[trace.prediction.label]
    expect(keyed(page, "painted").locator(".probability")).to_have_text(f"{share:.1%}")

    page.reload()
    assert masked(page) == [PATCH] and "IMG_1.jpg" in address(page)["picture"]


def test_a_stroke_shows_at_once_and_is_one_step_to_undo(visit, folders):
    page = visit("pictures", own=folders["vit"], size=1)
    marks = plot(page, "painted").locator(".marks .hide")
    start, end = spot_in(page, "painted", 0.1, 0.4), spot_in(page, "painted", 0.6, 0.4)
    page.evaluate(
        "() => { window.send = WebSocket.prototype.send; WebSocket.prototype.send = () => {} }"
    )
    page.mouse.move(*start)
    page.mouse.down()
    expect(marks).to_have_count(1)
    page.wait_for_url("**hide=5")  # the hand has rested
    page.evaluate("() => { WebSocket.prototype.send = window.send }")
    page.mouse.move(*end)
    page.mouse.up()
    assert masked(page) == [5, 6, 7] and marks.count() == 0
    stroke(page, "painted", (0.4, 0.4), (0.4, 0.9))  # it begins on paint
    assert masked(page) == [5, 7]
    keyed(page, "brush").get_by_text("Boost").click()
    stroke(page, "painted", (0.6, 0.4), (0.9, 0.4))
    assert (address(page)["hide"], address(page)["boost"]) == ("5", "7,8")
    for left in ([5, 7], [5, 7], [5, 6, 7], []):
        page.keyboard.press("Control+z")
        assert masked(page) == left


def test_a_stroke_waits_for_no_answer_and_undo_takes_back_just_that_one(visit, folders):
    page = visit("pictures", own=folders["vit"], hide=16)
    first, second = spot_in(page, "painted", 0.1, 0.1), spot_in(page, "painted", 0.6, 0.1)
    page.evaluate("() => { WebSocket.prototype.send = () => {} }")
    for label in ("Boost", "1×1"):
        page.get_by_role("button", name=label, exact=True).click()
    page.mouse.click(*first)
    page.wait_for_url("**boost=1")
    page.mouse.move(*second)
    page.mouse.down()
    page.keyboard.press("Control+z")
    page.mouse.up()
    expect(plot(page, "painted").locator(".marks .boost")).to_have_count(1)


def test_the_picture_goes_along_and_another_outdates_the_paint(visit, folders):
    page = visit("pictures", own=folders["vit"], picture="flower", hide=3)
    go(page, "Overview")
    assert address(page)["picture"] == "flower"
    page.get_by_role("link", name="Go to Pictures").wait_for()
    page.get_by_role("link", name="Pictures", exact=True).click()
    assert address(page)["hide"] == "3"
    go(page, "Overview")
    upload(page, "dog.png", seeing.as_file(seeing.noise()))
    expect(keyed(page, "photos")).to_contain_text("dog.png")
    assert "hide" not in address(page)


def test_the_keys_paint_and_point(visit, folders):
    page = visit("pictures", own=folders["vit"], size=1)
    plot(page, "painted").focus()
    for key in ("ArrowUp", "Space", "Shift+ArrowDown", "Shift+ArrowLeft"):
        page.keyboard.press(key)
    assert masked(page) == [7, 10, 11]
    plot(page, "full").focus()
    for key in ("ArrowRight", "ArrowRight", "Enter"):
        page.keyboard.press(key)
    assert address(page)["patch"] == "12" and masked(page, "window") == [
        1,
        2,
        3,
        4,
        5,
        6,
        9,
        10,
        13,
        14,
    ]


def test_pointing_shows_what_a_click_keeps(visit, folders):
    page = visit("pictures", own=folders["vit"])
    spot = spot_in(page, "full", 0.6, 0.4)
    page.mouse.move(*spot)
    expect(plot(page, "full").locator(".tip")).to_contain_text("row 1, column 2")
    previewed = plot(page, "full").locator(".plot").evaluate("plot => plot.data[0].z")
    assert "patch" not in address(page)
    assert not np.allclose(previewed, cells(page, "full"), atol=0.01)
    expect(shares := keyed(page, "full").locator(".shares")).to_be_hidden()  # the class token's
    page.mouse.click(*spot)
    np.testing.assert_allclose(previewed, cells(page, "full"), atol=0.01)
    expect(shares).to_be_visible()


def test_a_finger_paints_on_a_phone(browser, site, folders):
    phone = {"viewport": {"width": 390, "height": 760}, "has_touch": True, "is_mobile": True}
    with browser.new_context(**phone) as context:
        page = context.new_page()
        page.goto(f"http://{site}/pictures?own={folders['vit']}&size=1")
        points = [spot_in(page, "painted", 0.1, down) for down in (0.1, 0.4, 0.6)]
        touch = context.new_cdp_session(page)
        for kind, (x, y) in zip(("touchStart", "touchMove", "touchMove"), points, strict=True):
            touch.send(
                "Input.dispatchTouchEvent", {"type": kind, "touchPoints": [{"x": x, "y": y}]}
            )
        touch.send("Input.dispatchTouchEvent", {"type": "touchEnd", "touchPoints": []})
        assert masked(page) == [1, 5, 9]
        x, y = spot_in(page, "painted", 0.6, 0.6)
        for kind, up in (("touchStart", 0), ("touchMove", 30), ("touchMove", 60)):
            fingers = [{"x": x + 60 * id_, "y": y - up, "id": id_} for id_ in (0, 1)]
            touch.send("Input.dispatchTouchEvent", {"type": kind, "touchPoints": fingers})
        touch.send("Input.dispatchTouchEvent", {"type": "touchEnd", "touchPoints": []})
        assert masked(page) == [1, 5, 9]
        page.touchscreen.tap(*(spot := spot_in(page, "full", 0.9, 0.9)))
        assert address(page)["patch"] == "16" and spot_in(page, "full", 0.9, 0.9) == spot
        assert page.evaluate("document.documentElement.scrollWidth") <= 390


def test_a_picture_can_be_pasted_or_photographed(visit, folders):
    page = visit("pictures", own=folders["vit"], hide=3)
    page.evaluate(
        """(png) => {
          const clipboardData = new DataTransfer();
          const bytes = Uint8Array.from(atob(png), (each) => each.charCodeAt(0));
          clipboardData.items.add(new File([bytes], "image.png", { type: "image/png" }));
          document.dispatchEvent(new ClipboardEvent("paste", { clipboardData, bubbles: true }));
        }""",
        base64.b64encode(seeing.as_file(seeing.noise(40, 80))).decode(),
    )
    expect(keyed(page, "photos")).to_contain_text("image.png")
    assert figure(page, "full")["layout"]["meta"]["shape"] == 2 and "hide" not in address(page)

    page.evaluate(
        """() => { navigator.mediaDevices.getUserMedia = async () => {
          const canvas = Object.assign(document.createElement("canvas"), { width: 80, height: 40 });
          setInterval(() => canvas.getContext("2d").fillRect(0, 0, 80, 40), 30);
          return (window.camera = canvas.captureStream());
        } }"""
    )
    page.locator("input[capture]").click()
    page.get_by_role("button", name="Take the photo").click()
    expect(keyed(page, "photos")).to_contain_text("photo.jpg")
    assert figure(page, "full")["layout"]["meta"]["shape"] == 0.5
    assert not page.evaluate("window.camera.active")


def test_an_overlay_is_saved_with_its_picture(visit, folders):
    page = visit("pictures", own=folders["vit"])
    keyed(page, "figure-full").locator(".save summary").click()
    with page.expect_download() as download:
        page.get_by_role("button", name="SVG, 16 cm wide").click()
    assert b"data:image/jpeg" in download.value.path().read_bytes()
