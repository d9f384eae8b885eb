"""What the benchmarks share: a server, a browser, and a stopwatch inside the page."""

import shutil
import socket
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import NamedTuple

from playwright.sync_api import Browser, Page, sync_playwright

ROOT = Path(__file__).parents[1]
WORK = ROOT / "runs" / "bench"
COMMAND = Path(sys.executable).with_name("attn-lab")
PATIENCE = 300  # seconds
BOX = "textarea[name=text]"

_QUIET = ["--disable-gpu", "--disable-background-networking", "--disable-component-update"]
_STOPWATCH = Path(__file__).with_name("stopwatch.js")


class Server(NamedTuple):
    url: str
    pid: int


class Lap(NamedTuple):
    milliseconds: float  # from the key or the pointer
    from_message: float
    received: int  # bytes
    longest_task: float  # milliseconds for which the page could not answer


@contextmanager
def serving(*command: str | Path, port_flag: str = "--port") -> Iterator[Server]:
    """Starts the command in an empty folder, and waits until its port answers."""
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    with tempfile.TemporaryDirectory() as folder, tempfile.TemporaryFile("w+") as log:
        process = subprocess.Popen(
            [*command, port_flag, str(port)], cwd=folder, stdout=log, stderr=log
        )
        try:
            deadline = time.monotonic() + PATIENCE
            while process.poll() is None and time.monotonic() < deadline and not _answers(port):
                time.sleep(0.02)
            yield Server(f"http://127.0.0.1:{port}", process.pid)
        finally:
            process.kill()
            process.wait()
        log.seek(0)
        if "Traceback" in (said := log.read()):
            raise RuntimeError(said)


def _answers(port: int) -> bool:
    with suppress(OSError), socket.create_connection(("127.0.0.1", port)):
        return True
    return False


@contextmanager
def chromium() -> Iterator[Browser]:
    if (path := shutil.which("chromium") or shutil.which("chromium-browser")) is None:
        sys.exit("The benchmarks need chromium on PATH.")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=path, args=_QUIET)


def new_page(browser: Browser) -> Page:
    page = browser.new_page(viewport={"width": 1440, "height": 900}, locale="en-US")
    page.set_default_timeout(PATIENCE * 1000)
    page.add_init_script(path=_STOPWATCH)
    return page


def settle(page: Page) -> None:
    page.wait_for_selector("html[data-state=settled]", state="attached")
    page.wait_for_timeout(300)


def lap(page: Page, act: Callable[[], object], watched: str) -> Lap:
    """From what `act` does to the last paint of what is `watched`."""
    page.evaluate("selector => stopwatch.arm(selector)", watched)
    act()
    return Lap(*page.evaluate("stopwatch.result()"))


def median_lap(laps: Iterable[Lap]) -> Lap:
    whole, part, received, longest = zip(*laps, strict=True)
    return Lap(statistics.median(whole), statistics.median(part), max(received), max(longest))


def milliseconds(work: Callable[[], object]) -> float:
    start = time.perf_counter()
    work()
    return 1000 * (time.perf_counter() - start)


def report(header: Sequence[str], rows: Iterable[Sequence[str]]) -> None:
    """As a Markdown table."""
    print()
    for row in (header, ["---"] * len(header)):
        print(f"| {' | '.join(row)} |")
    for row in rows:
        print(f"| {' | '.join(row)} |", flush=True)
