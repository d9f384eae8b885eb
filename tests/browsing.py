"""Starting the app, and reading and pointing at its figures in a browser."""

import os
import shutil
import socket
import subprocess
import sys
import time
from contextlib import contextmanager
from pathlib import Path
from urllib.parse import parse_qsl, urlsplit

import psutil
import pytest

PATIENCE = int(os.environ.get("PATIENCE", "60"))  # seconds
PROGRAM = Path(sys.executable).with_name("attn-lab")
# The shell is the same engine without the browser's own interface, and so does less work.
BROWSERS = ("chromium-headless-shell", "chromium", "chromium-browser")
SWITCHED_OFF = ("gpu", "software-rasterizer", "quic", "background-networking", "component-update")

SETTLED = """() => document.documentElement.dataset.state === "settled"
  && document.querySelector(".stApp").dataset.testScriptState === "notRunning"
  && document.querySelector(".stApp").dataset.testConnectionState === "CONNECTED"
  && !("revealing" in document.documentElement.dataset)
  && [...document.querySelectorAll(".figure")].every(({ host, clientWidth: width }) =>
    !width || (host.drawn === host.options.specs && Math.abs(host.width - width) < 2))"""


def missing(program):
    (pytest.fail if os.environ.get("CI") else pytest.skip)(f"There is no {program} on PATH.")


def launch(playwright):
    path = next(filter(None, map(shutil.which, BROWSERS)), None) or missing("chromium")
    flags = [f"--disable-{each}" for each in SWITCHED_OFF]
    return playwright.chromium.launch(executable_path=path, args=flags)


def free_port():
    """A closed connection keeps it for a minute from whoever else asks for any port."""
    with (
        socket.create_server(("127.0.0.1", 0)) as free,
        socket.create_connection(free.getsockname()),
    ):
        free.accept()[0].close()
        return free.getsockname()[1]


def wait_for_start(process, ready, output=str):
    """Patience counts the process's own time, since a busy machine gives it only a little."""
    watched, worked, since = psutil.Process(process.pid), 0, time.monotonic()
    while not ready():
        assert process.poll() is None, f"It ended with {process.returncode}. {output()}"
        if (now := sum(watched.cpu_times()[:2])) > worked:
            worked, since = now, time.monotonic()
        assert worked < PATIENCE, f"It worked for {PATIENCE} s and is not ready. {output()}"
        assert time.monotonic() - since < PATIENCE, f"It did nothing for {PATIENCE} s. {output()}"
        time.sleep(0.2)


class Server:
    def __init__(self, folder, command):
        self.folder, self.command, self.port = folder, command, free_port()
        self.address, self.log = f"127.0.0.1:{self.port}", folder / "server.log"

    def start(self):
        with self.log.open("w") as output:
            command = [*self.command, "--port", str(self.port)]
            self.process = subprocess.Popen(command, cwd=self.folder, stdout=output, stderr=output)
        said = self.log.read_text
        wait_for_start(self.process, lambda: "Attention Lab is at" in said(), said)

    def stop(self):
        self.process.kill()
        self.process.wait()
        assert "Traceback" not in self.log.read_text(), self.log.read_text()


@contextmanager
def serving(folder, *flags, program=PROGRAM):
    server = Server(folder, [program, *flags])
    try:
        server.start()
        yield server
    finally:
        server.stop()


def settle(page):
    """Until the page has answered all that was done, and has written its address."""
    page.wait_for_function(SETTLED)
    page.wait_for_timeout(150)
    page.wait_for_function(SETTLED)


def address(page):
    settle(page)
    return dict(parse_qsl(urlsplit(page.evaluate("location.href")).query, keep_blank_values=True))


def keyed(scope, key):
    return scope.locator(f'[data-key="{key}"]')


def box(page, name="text"):
    return page.locator(f'textarea[name="{name}"]')


def plot(page, key):
    return keyed(page, f"figure-{key}").locator(".picture")


def rows(page, key):
    return plot(page, key).locator(".labels .rows i")


def figure(page, key):
    """The Plotly specs that were drawn, with None for a masked cell."""
    settle(page)
    return keyed(page, f"figure-{key}").evaluate(
        """({ host: { figure } }) => JSON.parse(JSON.stringify(figure, (_, value) =>
          value instanceof Float32Array ? [...value] : value))"""
    )


def cells(page, key):
    return figure(page, key)["data"][0]["z"]


def place_of(page, key, row, column):
    """The middle of a cell, in the window."""
    layout = figure(page, key)["layout"]
    plot(page, key).scroll_into_view_if_needed()
    area, margin, meta = plot(page, key).bounding_box(), layout["margin"], layout["meta"]
    down, across = meta.get("tiles") or (len(meta["rows"]), len(meta["columns"]))
    width = layout["width"] - margin["l"] - margin["r"]
    height = layout["height"] - margin["t"] - margin["b"]
    return (
        area["x"] + margin["l"] + width * (column + 0.5) / across,
        area["y"] + margin["t"] + height * (row + 0.5) / down,
    )


def point_at(page, key, row, column):
    page.mouse.move(*place_of(page, key, row, column))


def click_cell(page, key, row, column):
    page.mouse.click(*place_of(page, key, row, column))


def spot_in(page, key, across, down):
    """A point of a figure, given in fractions of it, in the window."""
    settle(page)
    plot(page, key).scroll_into_view_if_needed()
    area = plot(page, key).bounding_box()
    return area["x"] + across * area["width"], area["y"] + down * area["height"]


def stroke(page, key, *spots):
    points = [spot_in(page, key, *spot) for spot in spots]
    page.mouse.move(*points[0])
    page.mouse.down()
    for point in points[1:]:
        page.mouse.move(*point)
    page.mouse.up()


def type_sentence(page, text, delay=10):
    box(page).select_text()
    page.keyboard.type(text, delay=delay)  # and no Enter: the page must follow by itself


def choose(scope, label, option):
    scope.get_by_role("combobox", name=label, exact=True).first.select_option(label=option)


def go(page, title):
    page.get_by_role("link", name=title).click()
    settle(page)


def verdict(trace):
    """A prediction as the page words it."""
    label = trace.prediction.label
    probability = trace.prediction.probabilities[label]
    return label.capitalize() + (">99.9%" if probability >= 0.9995 else f"{probability:.1%}")


def upload(page, name, content):
    file = {"name": name, "mimeType": "application/octet-stream", "buffer": content}
    page.locator("input[type=file]").first.set_input_files(file)
