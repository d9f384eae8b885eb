"""Starting the app, and reading and pointing at its figures in a browser."""

import os
import socket
import subprocess
import sys
import time
from contextlib import contextmanager
from pathlib import Path

import pytest
from playwright.sync_api import expect

PATIENCE = 60  # seconds
PROGRAM = Path(sys.executable).with_name("attn-lab")


def missing(program):
    (pytest.fail if os.environ.get("CI") else pytest.skip)(f"There is no {program} on PATH.")


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as free:
        return free.getsockname()[1]


@contextmanager
def serving(folder, *flags, program=PROGRAM):
    port, log = free_port(), folder / "server.log"
    with log.open("w") as output:
        command = [program, "--port", str(port), *flags]
        process = subprocess.Popen(command, cwd=folder, stdout=output, stderr=output)
    try:
        deadline = time.monotonic() + PATIENCE
        while "Attention Lab is at" not in log.read_text():
            assert process.poll() is None and time.monotonic() < deadline, log.read_text()
            time.sleep(0.2)
        yield f"127.0.0.1:{port}"
    finally:
        process.kill()
        process.wait()
    assert "Traceback" not in log.read_text(), log.read_text()


def plot(page, key):
    return page.locator(f".st-key-figure-{key} div.plot")


def rows(page, key):
    return page.locator(f".st-key-figure-{key} .labels .rows i")


def cells(page, key):
    """What a map has drawn, with None for a masked cell."""
    expect(plot(page, key).locator(".hm image").first).to_be_attached()
    return plot(page, key).evaluate(
        "p => p.calcdata[0][0].z.map(r => Array.from(r, v => v >= -1e9 ? v : null))"
    )


def point_at(page, key, row, column):
    """Move the mouse to the middle of a cell, and return that place."""
    expect(plot(page, key).locator(".hm image").first).to_be_attached()
    area = plot(page, key).locator(".nsewdrag").first
    area.scroll_into_view_if_needed()
    box = area.bounding_box()
    down, across = plot(page, key).evaluate(
        "({layout: {meta}}) => meta.tiles ?? [meta.rows.length, meta.columns.length]"
    )
    place = (
        box["x"] + box["width"] * (column + 0.5) / across,
        box["y"] + box["height"] * (row + 0.5) / down,
    )
    page.mouse.move(*place)
    return place


def click_cell(page, key, row, column):
    page.mouse.click(*point_at(page, key, row, column))


def type_sentence(page, text):
    box = page.locator(".st-key-w-text input")
    box.select_text()
    box.press_sequentially(text, delay=10)  # and no Enter: the page must follow by itself


def choose(scope, label, option):
    scope.get_by_role("combobox", name=label).first.click()
    getattr(scope, "page", scope).get_by_role("option", name=option, exact=True).click()


def verdict(trace):
    """A prediction as the page words it."""
    label = trace.prediction.label
    probability = trace.prediction.probabilities[label]
    return label.capitalize() + (">99.9%" if probability >= 0.9995 else f"{probability:.1%}")


def upload(page, name, content):
    file = {"name": name, "mimeType": "application/octet-stream", "buffer": content}
    page.locator("input[type=file]").set_input_files(file)
