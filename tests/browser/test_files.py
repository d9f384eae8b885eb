"""Files in, and files out."""

import csv
import io
from xml.etree import ElementTree

import numpy as np
import openpyxl
from PIL import Image
from playwright.sync_api import expect

import attn_core as ac
from browsing import (
    cells,
    click_cell,
    keyed,
    rows,
    settle,
    upload,
    verdict,
)
from forms import CASES, FORMS, TEXTS
from support import AWKWARD, CHINESE, model


def downloaded(page, button):
    with page.expect_download() as download:
        button.click()
    return download.value.path().read_bytes()


def saved(page, key, name):
    frame = keyed(page, f"figure-{key}")
    frame.locator("summary").click()
    return downloaded(page, frame.get_by_role("button", name=name))


def csv_rows(content):
    return list(csv.DictReader(io.StringIO(content.decode("utf-8-sig"), newline="")))


def test_a_gbk_file_goes_in_and_its_results_come_out(visit):
    page = visit("dataset", mistakes_first=0)
    upload(page, "评论.csv", FORMS["chinese.csv"])
    expect(page.get_by_text("· GBK / GB18030 ·")).to_be_visible()
    expect(page.get_by_text("'正面' → positive")).to_be_visible()
    traces = [model("transformer-classifier").run(text) for text in TEXTS]

    content = downloaded(page, page.get_by_role("button", name="↓ CSV"))
    assert content.startswith(b"\xef\xbb\xbf")
    assert [(row["text"], row["prediction"]) for row in csv_rows(content)] == [
        (trace.text.replace("=", "'="), trace.prediction.label) for trace in traces
    ]
    content = downloaded(page, page.get_by_role("button", name="↓ Excel"))
    assert [row[0].value for row in openpyxl.load_workbook(io.BytesIO(content)).active][1:] == TEXTS

    click_cell(page, "confusion", 0, 0)
    expect(page.get_by_role("combobox", name="Any label")).to_have_value("0")
    settle(page)
    page.get_by_test_id("stDataFrame").click(position={"x": 100, "y": 50}, delay=50)
    opened = keyed(page, "opened")
    expect(opened.locator(".verdict")).to_contain_text(verdict(traces[0]))
    opened.get_by_role("button", name="Overview").click()
    expect(rows(page, "encoder")).to_have_text(traces[0]["encoder"].queries)
    page.get_by_role("link", name="Dataset").click()
    expect(page.get_by_text("评论.csv ·")).to_be_visible()


def test_a_long_job_can_be_cancelled_and_resumed(visit):
    page = visit("dataset")
    upload(page, "a.txt", f"{CHINESE}\n".encode() * 200_000)
    expect(page.get_by_text("of 200,000 texts")).to_be_visible()
    page.get_by_role("button", name="Cancel").click()
    expect(page.locator(".notice.warning")).to_contain_text("Cancelled after")
    expect(page.get_by_test_id("stDataFrame")).to_be_visible()
    page.get_by_role("button", name="Go on").click()
    first = page.get_by_text("Classified").inner_text()
    expect(page.get_by_text("Classified")).not_to_have_text(first)


def test_a_map_saves_in_every_format(visit, browser, tmp_path):
    text = f"{CHINESE} <s>"
    page = visit(text=text, theme="dark")
    drawn = np.array(cells(page, "encoder"))

    picture = Image.open(io.BytesIO(saved(page, "encoder", "PNG")))
    assert picture.width >= 1920 and picture.convert("RGB").getpixel((0, 0)) == (255, 255, 255)
    svg = ElementTree.fromstring(saved(page, "encoder", "SVG"))
    assert {"但是", "<", "Attention weight"} <= set(svg.itertext())
    numbers = [float(row["weight"]) for row in csv_rows(saved(page, "encoder", "CSV"))]
    np.testing.assert_allclose(numbers, drawn.ravel(), atol=1e-7)

    (tmp_path / "a.html").write_bytes(saved(page, "encoder", "HTML"))
    with browser.new_context(offline=True) as offline:
        alone = offline.new_page()
        alone.goto((tmp_path / "a.html").as_uri())
        expect(alone.locator(".hm image")).to_be_visible()
        expect(alone.get_by_text("但是").last).to_be_visible()

    content = saved(page, "cross", "trace")
    upload(page, "a.trace", content)
    trace = model("transformer-translator").run(text)
    expect(page.locator(".output")).to_have_text(trace.prediction.text)
    expect(rows(page, "head")).to_have_text(trace["encoder"].queries)
    upload(page, "a.trace", content[:-9])
    expect(page.locator(".notice.error")).to_contain_text("damaged")
    page.get_by_role("button", name="Undo").click()
    expect(page.locator(".output")).to_have_text(trace.prediction.text)


def test_python_saves_png_and_svg(browser, tmp_path):
    figure = ac.plot.heatmap(model("transformer-classifier").run(CHINESE + AWKWARD[:25]))
    for name in ("a.png", "a.svg"):
        ac.plot.save(figure, tmp_path / name)
    assert Image.open(tmp_path / "a.png").width == 4 * figure.layout.width
    assert "但是" in (tmp_path / "a.svg").read_text(encoding="utf-8")


def test_a_folder_goes_in(visit):
    page = visit("dataset")
    page.locator("input[webkitdirectory]").set_input_files(CASES / "folder")
    expect(page.get_by_text("folder · Texts: 4 · UTF-8 · one text a file")).to_be_visible()
    expect(page.get_by_text("'neg' → negative, 'pos' → positive")).to_be_visible()
