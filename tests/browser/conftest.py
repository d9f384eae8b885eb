"""The real command, started in an empty folder, and Chromium pointed at it."""

import os
import shutil
import socket
import subprocess
import sys
import time
from pathlib import Path
from urllib.parse import urlencode

import pytest
from playwright.sync_api import expect, sync_playwright

QUIET = [
    "--disable-gpu",
    "--disable-quic",
    "--disable-background-networking",
    "--disable-component-update",
]
PATIENCE = 60  # seconds

expect.set_options(timeout=PATIENCE * 1000)


@pytest.fixture(scope="package")
def browser():
    path = next(filter(None, map(shutil.which, ["chromium", "chromium-browser"])), None)
    if path is None:
        (pytest.fail if os.environ.get("CI") else pytest.skip)("There is no chromium on PATH.")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=path, args=QUIET)


@pytest.fixture(scope="package")
def server(browser, tmp_path_factory):
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    folder = tmp_path_factory.mktemp("elsewhere")
    log = folder / "server.log"
    with log.open("w") as output:
        command = [Path(sys.executable).with_name("attn-lab"), "--port", str(port)]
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


@pytest.fixture
def visit(browser, server):
    """Opens a page. Afterwards, checks that no script failed and no request left the app."""
    contexts, faults = [], []

    def stay_inside(request):
        if not request.url.startswith((f"http://{server}/", "data:", "blob:")):
            faults.append(request.url)

    def open_page(
        path="",
        locale="en-US",
        theme="light",
        ready=".figure .hm image, .figure .bars path",
        **settings,
    ):
        contexts.append(
            browser.new_context(
                viewport={"width": 1440, "height": 900}, locale=locale, color_scheme=theme
            )
        )
        page = contexts[-1].new_page()
        page.set_default_timeout(PATIENCE * 1000)
        page.on("request", stay_inside)
        page.on("pageerror", faults.append)
        page.goto(path if "://" in path else f"http://{server}/{path}?{urlencode(settings)}")
        page.wait_for_selector(ready, state="attached")
        return page

    yield open_page
    for context in contexts:
        context.close()
    assert faults == []
