"""From the command to the first maps, installed, against importing torch and streamlit."""

import statistics
import subprocess
import time
from pathlib import Path

from playwright.sync_api import Browser

from .harness import BOX, chromium, milliseconds, new_page, report, serving
from .installing import installed

STARTS = 5
_MAPS = "document.querySelectorAll('.figure.map').length >= 3"


def main() -> None:
    with installed("wheel") as programs, chromium() as browser:
        importing = [str(programs / "python"), "-c", "import torch, streamlit"]
        times = [
            (
                *_start(browser, programs),
                milliseconds(lambda: subprocess.run(importing, check=True)),
            )
            for _ in range(STARTS + 1)
        ]
    frame, maps, imports = map(statistics.median, zip(*times[1:], strict=True))
    row = [*(f"{each / 1000:.1f}" for each in (frame, maps, imports)), f"{maps / imports:.1f} ×"]
    report(["Start", "Frame, s", "Maps, s", "Imports, s", "Ratio"], [["Installed wheel", *row]])


def _start(browser: Browser, programs: Path) -> tuple[float, float]:
    """Until the text box is painted, and until the maps are. The browser's cache is empty."""
    page, marks = new_page(browser), []
    start = time.perf_counter()
    with serving(programs / "attn-lab") as app:
        page.goto(app.url, wait_until="commit")
        for condition in (f"!!document.querySelector('{BOX}')", _MAPS):
            page.wait_for_function(condition, polling=25)
            page.evaluate("new Promise(stopwatch.afterPaint).then(() => null)")
            marks.append(1000 * (time.perf_counter() - start))
    page.close()
    return marks[0], marks[1]


if __name__ == "__main__":
    main()
