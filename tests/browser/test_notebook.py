"""A trace's viewer, from a file and in a notebook that nbconvert has run."""

import re
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from playwright.sync_api import expect

import attn_core as ac
import seeing
from attn_core.drawings import looks, notebook
from attn_core.intervention import Intervention
from attn_core.text.chat import chat_of
from attn_core.text.tokens import Axis, Token
from attn_core.trace import AttentionMap, Prediction
from attn_core.trace.overlays import overlay_of
from support import AWKWARD, model, softmax

TUTORIAL = Path(__file__).parents[2] / "docs/tutorial.ipynb"
CELLS = "() => document.getElementById('one').data[0].z.map((row) => row.map((each) => each ?? -1))"


@pytest.fixture
def offline(browser):
    page, faults = browser.new_page(offline=True, viewport={"width": 1200, "height": 900}), []
    page.on("pageerror", faults.append)
    yield page
    page.close()
    assert faults == []


def point_into(scope, page, plot, row, column, shape):
    (area := scope.locator(f"#{plot} .nsewdrag").first).scroll_into_view_if_needed()
    box = area.bounding_box()
    x, y = (
        box["x"] + box["width"] * (column + 0.5) / shape[1],
        box["y"] + box["height"] * (row + 0.5) / shape[0],
    )
    page.mouse.move(x, y, steps=3)


def test_the_viewer_opens_any_head_of_any_map_without_a_network(offline, tmp_path):
    trace = model("transformer-translator").run(AWKWARD, target="</script> 好 $DATA")
    ac.plot.save(trace, tmp_path / "viewer.html")
    offline.goto((tmp_path / "viewer.html").as_uri())
    offline.locator("#tiles .nsewdrag").wait_for()
    offline.locator("#map").select_option("decoder")
    weights = trace["decoder"].weights
    expect(offline.locator("#tiles .ytick")).to_have_count(len(weights))
    point_into(offline, offline, "tiles", 1, 2, weights.shape[:2])
    offline.mouse.down()
    offline.mouse.up()
    expect(offline.locator("#head")).to_have_value("2")
    np.testing.assert_allclose(
        offline.evaluate(CELLS), np.where(np.tri(weights.shape[2]), weights[1, 2], -1), atol=6e-4
    )
    for row, column, said in ((0, 0, "100.0%"), (0, 2, "masked")):
        point_into(offline, offline, "one", row, column, weights.shape[2:])
        expect(offline.locator("#one .hovertext")).to_contain_text(said)
    with offline.expect_download() as download:
        offline.get_by_role("button", name="Save as HTML").click()
    download.value.save_as(tmp_path / "again.html")
    offline.goto((tmp_path / "again.html").as_uri())
    offline.locator("#tiles .nsewdrag").wait_for()
    np.testing.assert_allclose(
        offline.evaluate(CELLS), trace["encoder"].weights[-1].mean(0), atol=6e-4
    )


def test_the_tutorial_runs_and_keeps_its_viewer_through_nbconvert(offline, tmp_path):
    jupyter = Path(sys.executable).with_name("jupyter-nbconvert")
    subprocess.run(
        [jupyter, "--execute", "--to", "html", "--output-dir", tmp_path, TUTORIAL], check=True
    )
    offline.goto((tmp_path / "tutorial.html").as_uri())
    text = offline.locator("body").inner_text()
    faulty, mended = map(int, re.findall(r"writes alone: (\d+)%", text))
    assert faulty < 30 and mended >= 95
    assert "The triangle is flipped" in text and "GPT: no problem was found" in text
    assert "not divided by √D" in text and "begins at the top left" in text
    assert re.search(r"predicted: \[5, 0, 6, 1, 8, [^3]", text)
    expect(offline.frame_locator("iframe").locator("#one .hm image").first).to_be_attached()


@pytest.mark.parametrize(("tokens", "most"), [(64, 2e6), (256, 8e6)])
def test_the_data_of_144_heads_stays_small(tokens, most):
    scores = np.random.default_rng(0).normal(size=(12, 12, tokens, tokens)).astype(np.float32)
    axis = Axis("a" * tokens, tuple(Token("a", "text", at, at + 1) for at in range(tokens)))
    attention = AttentionMap(
        "encoder", softmax(scores), np.ones((12, 1, tokens, tokens), bool), axis, axis
    )
    page = notebook.page(
        ac.Trace("random", axis, Intervention(), {"encoder": attention}, Prediction())
    )
    assert len(re.search(r'id="data"[^>]*>([^<]*)', page)[1]) < most


def opened(page, trace, tmp_path):
    ac.plot.save(trace, tmp_path / "viewer.html")
    page.goto((tmp_path / "viewer.html").as_uri())
    page.locator("#tiles .nsewdrag").wait_for()


def assert_shows(page, trace, *place):
    shown = overlay_of(trace, *place)
    wanted = np.where(shown.masked, -1, shown.values / shown.values.max())
    np.testing.assert_allclose(page.evaluate(CELLS), wanted, atol=0.06)


def test_a_pictures_viewer_shows_where_the_patch_under_the_pointer_looks(offline, tmp_path):
    trace = seeing.model("registers").run(seeing.noise(), mask="hide(box(0, 0, 0.5, 0.5))")
    opened(offline, trace, tmp_path)
    expect(offline.locator("#prediction")).to_contain_text(str(trace.prediction))
    assert_shows(offline, trace, 1, None)
    offline.locator("#layer").select_option("0")
    offline.locator("#head").select_option("1")
    # The model crops the picture, so its patches cover only a part of what is drawn.
    patch = trace.source.labels.index("r3c2")
    box, area = trace.source.tokens[patch].box, offline.locator("#one image").first.bounding_box()
    offline.mouse.move(
        area["x"] + area["width"] * (box.left + 0.01),
        area["y"] + area["height"] * (box.bottom - 0.01),
    )
    expect(offline.locator("#looks")).to_contain_text("row 3, column 2")
    assert_shows(offline, trace, 0, 1, [patch])
    offline.mouse.down()
    offline.mouse.up()
    offline.mouse.move(0, 0)
    offline.locator("#head").select_option("0")
    assert_shows(offline, trace, 0, 0, [patch])


def test_a_viewer_shows_where_each_word_of_an_answer_looked(offline, tmp_path):
    chat = chat_of("What?", picture=seeing.noise())
    trace = seeing.chat_model().run(chat, target="x <b>")
    opened(offline, trace, tmp_path)
    expect(offline.locator("#prediction")).to_contain_text("x <b>")
    offline.locator("#query").select_option(label="While writing “x”")
    assert_shows(offline, trace, 1, None, [len(trace.source) - 1])


def test_a_viewer_with_too_many_patches_merges_their_heads(offline, tmp_path, monkeypatch):
    monkeypatch.setattr(looks, "MOST_CELLS", 100)
    opened(offline, trace := seeing.model("vit").run(seeing.noise()), tmp_path)
    expect(offline.locator("#note")).to_contain_text("mean of the heads")
    offline.locator("#head").select_option("1")
    assert_shows(offline, trace, 1, 1)
    offline.locator("#query").select_option(index=6)
    assert_shows(offline, trace, 1, None, [6])
