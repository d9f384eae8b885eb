"""All 144 heads of BERT-base, from weights to painted, against BertViz's model view."""

import importlib
import io
import statistics
import subprocess
import sys
import tarfile
from collections.abc import Iterator
from functools import partial
from urllib.parse import urlencode

import torch
from playwright.sync_api import Browser, Page, Route

import attn_core as ac
from attn_core.trace import AttentionMap

from .harness import (
    BOX,
    COMMAND,
    WORK,
    chromium,
    lap,
    median_lap,
    milliseconds,
    new_page,
    report,
    serving,
)

NAME, LAPS = "google-bert/bert-base-uncased", 5
# BertViz asks a CDN for these. They come from npm instead: the package, and the file in it.
SCRIPTS = {
    "require": ("requirejs@2.3.6", "package/require.js"),
    "d3": ("d3@5.7.0", "package/dist/d3.min.js"),
    "jquery": ("jquery@2.1.4", "package/dist/jquery.min.js"),
}
_WORDS = ["the", "food", "was", "good", "but", "we", "waited", "too", "long", "for", "it"]


def main() -> None:
    header = ["144 heads", "Weights to painted, ms", "Sent, MB", "Longest freeze, ms", "Click, ms"]
    report(header, _rows())


def _rows() -> Iterator[list[str]]:
    model = ac.load(NAME)
    with chromium() as browser:
        theirs, size = _bertviz(browser, model.run(_text(64, 0))["encoder"])
        yield ["BertViz 1.4.1, 64 tokens", f"{theirs:,.0f}", f"{size / 1e6:.1f}", "", ""]
        with serving(COMMAND) as app:
            page = new_page(browser)
            page.goto(f"{app.url}/heads?{urlencode({'own': NAME})}")
            page.wait_for_selector("[data-key=figure-head].map")
            for tokens in (64, 128, 512):
                texts = [_text(tokens, shift) for shift in range(LAPS)]
                assert len(model.read(texts[0]).ids) == tokens
                box, watched = page.locator(BOX), "[data-key=figure-thumbnails]"
                typed = median_lap(lap(page, partial(box.fill, text), watched) for text in texts)
                forward = statistics.median(milliseconds(partial(model.run, t)) for t in texts)
                clicked = median_lap(
                    lap(page, partial(_click, page, row), ".figure") for row in range(LAPS)
                )
                ours = typed.milliseconds - forward
                beside = tokens == 64
                yield [
                    f"Ours, {tokens} tokens",
                    f"{ours:,.0f}" + f" ({theirs / ours:.0f} × faster)" * beside,
                    f"{typed.received / 1e6:.2f}"
                    + f" ({size / typed.received:.0f} × less)" * beside,
                    f"{max(typed.longest_task, clicked.longest_task):,.0f}",
                    f"{clicked.milliseconds:,.0f}",
                ]


def _text(tokens: int, shift: int) -> str:
    return " ".join((_WORDS * tokens)[shift : shift + tokens - 2])


def _click(page: Page, row: int) -> None:
    page.click("[data-key=figure-thumbnails] .picture", position={"x": 200, "y": 70 + 50 * row})


def _bertviz(browser: Browser, attention: AttentionMap) -> tuple[float, int]:
    """Milliseconds to build its HTML and paint it, and the HTML's bytes."""
    if not (folder := WORK / "bertviz").exists():
        pip = [sys.executable, "-m", "pip", "install", "-q", "--target", str(folder)]
        subprocess.run([*pip, "--no-deps", "bertviz==1.4.1"], check=True)
        subprocess.run([*pip, "ipython"], check=True)
    sys.path.append(str(folder))
    model_view = importlib.import_module("bertviz").model_view
    scripts = {name: _from_npm(*source) for name, source in SCRIPTS.items()}
    layers = tuple(torch.tensor(layer)[None] for layer in attention.weights)
    html: list[bytes] = []

    def answer(route: Route) -> None:  # every request ends here, so none leaves the browser
        name = route.request.url.rpartition("/")[2].partition(".")[0]
        kind = "javascript" if name in scripts else "html; charset=utf-8"
        route.fulfill(body=scripts.get(name, b""), content_type=f"text/{kind}")

    def show() -> None:
        html.append(model_view(layers, attention.keys, html_action="return").data.encode())
        (file := WORK / "bertviz.html").write_bytes(html[0])
        page.goto(file.as_uri())
        lines = attention.weights.size
        page.wait_for_function(f"document.getElementsByTagName('line').length >= {lines}")
        page.evaluate("new Promise(stopwatch.afterPaint).then(() => null)")

    page = new_page(browser)
    page.route(lambda url: not url.startswith("file:"), answer)
    taken = milliseconds(show)
    page.close()
    return taken, len(html[0])


def _from_npm(package: str, file: str) -> bytes:
    if not (archive := WORK / f"{package.replace('@', '-')}.tgz").exists():
        subprocess.run(
            ["npm", "pack", "--silent", package], cwd=WORK, check=True, capture_output=True
        )
    with tarfile.open(archive) as packed:
        return (packed.extractfile(file) or io.BytesIO()).read()


if __name__ == "__main__":
    main()
