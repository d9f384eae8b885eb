"""Files in, and files out."""

import csv
import io
import re
import shutil
import subprocess
from xml.etree import ElementTree

import numpy as np
import openpyxl
import pytest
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
    svg = ElementTree.fromstring(saved(page, "encoder", "SVG, 8 cm"))
    assert svg.get("width") == "8cm" and svg.find(".//{*}image") is None
    assert {"但是", "<", "Attention weight"} <= set(svg.itertext())
    assert b"/MediaBox[0 0 453.54 " in saved(page, "encoder", "PDF, 16 cm")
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


def test_small_text_is_remarked_on_and_the_legend_fits_a_phone(visit):
    page = visit(text=CHINESE * 4 + "𠮷", width=360)
    legend = keyed(page, "figure-legend-weights")
    words = legend.get_by_text("unknown to the model").bounding_box()
    assert 0 <= words["x"] < words["x"] + words["width"] <= 360
    saved(page, "encoder", "SVG, 8 cm")
    expect(page.locator(".notices")).to_contain_text("hard to read")


def test_python_saves_pictures_of_a_given_width(browser, tmp_path):
    text, classifier = CHINESE + AWKWARD[:25], model("transformer-classifier")
    figure = ac.plot.heatmap(classifier.run(text, mask="causal"))
    ac.plot.save(figure, tmp_path / "a.png")
    assert Image.open(tmp_path / "a.png").width == 4 * figure.layout.width

    figure.update_layout(title_text="My own title")
    with pytest.warns(UserWarning, match="At 4 cm, this figure's smallest text is"):
        ac.plot.save(figure, tmp_path / "a.svg", width_cm=4)
    svg = ElementTree.parse(tmp_path / "a.svg").getroot()
    assert {"但是", "My own title"} <= set(svg.itertext()) and svg.get("width") == "4cm"
    assert svg.find(".//{*}image") is None and svg.find(".//{*}pattern") is None


@pytest.mark.skipif(not shutil.which("pdftotext"), reason="needs poppler-utils")
def test_a_pdf_has_vector_cells_and_real_text(browser, tmp_path):
    def poppler(*command):
        return subprocess.run(command, cwd=tmp_path, capture_output=True, check=True).stdout

    traces = [model("transformer-classifier").run(CHINESE, mask=each) for each in ("own", "causal")]
    ac.plot.save(ac.plot.panels(traces, language="zh"), tmp_path / "a.pdf", width_cm=16)
    assert re.search(rb"Pages: +1\nEnc.*\nPage size: +453.54 x", poppler("pdfinfo", "a.pdf"))
    assert len(poppler("pdfimages", "-list", "a.pdf").splitlines()) == 2  # only its header
    text = "".join(poppler("pdftotext", "-raw", "a.pdf", "-").decode().split())
    for words in ("编码器自注意力·第5层", "transformer-classifier", "但是", "100%", "斜线：被遮住"):
        assert words in text
    picture = np.array(Image.open(io.BytesIO(poppler("pdftoppm", "-gray", "a.pdf"))))
    assert picture.min() < 80 and picture[:3].min() == picture[-3:].min() == 255  # nothing is cut


def test_a_folder_goes_in(visit):
    page = visit("dataset")
    page.locator("input[webkitdirectory]").set_input_files(CASES / "folder")
    expect(page.get_by_text("folder · Texts: 4 · UTF-8 · one text a file")).to_be_visible()
    expect(page.get_by_text("'neg' → negative, 'pos' → positive")).to_be_visible()
