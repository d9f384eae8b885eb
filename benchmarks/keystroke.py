"""From a keystroke to painted maps and class, against an echo page plus the forward passes."""

import statistics
import sys
from collections.abc import Iterator
from functools import partial
from itertools import islice
from pathlib import Path

import torch
from playwright.sync_api import Page, expect

import attn_core as ac

from .harness import COMMAND, chromium, lap, milliseconds, new_page, report, serving
from .sentences import sentences

TOKENS, WARM_UP, KEYSTROKES = 24, 3, 15
MASKS = (None, "causal", "window(2)")  # what Compare masks opens on
ECHO = [
    *(sys.executable, "-m", "streamlit", "run", str(Path(__file__).with_name("echo_page.py"))),
    *("--server.address=127.0.0.1", "--server.headless=true", "--server.fileWatcherType=none"),
    *("--browser.gatherUsageStats=false", "--browser.serverAddress=127.0.0.1"),
    "--runner.postScriptGC=false",
]


def main() -> None:
    header = ["Keystroke", "Ours, ms", "Echo page, ms", "Forward passes, ms", "Ratio"]
    report(header, _rows())


def _rows() -> Iterator[list[str]]:
    torch.set_num_threads(1)  # as in the app
    classifier, translator = ac.load("transformer-classifier"), ac.load("transformer-translator")
    passes = {
        "Overview": lambda text: [model.run(text) for model in (classifier, translator)],
        "Compare masks": lambda text: [classifier.run(text, mask=mask) for mask in MASKS],
    }
    with (
        chromium() as browser,
        serving(COMMAND) as app,
        serving(*ECHO, port_flag="--server.port") as echo,
    ):
        echoing = new_page(browser)
        echoing.goto(echo.url)
        for language, name in (("en", "English"), ("zh", "Chinese")):
            texts = (t for t in sentences(language) if len(classifier.read(t).ids) == TOKENS)
            for title, path in (("Overview", ""), ("Compare masks", "compare")):
                page = new_page(browser)
                page.goto(f"{app.url}/{path}")
                expect(page.locator("div.plot:has(image)")).to_have_count(4, timeout=60_000)
                times = [
                    (
                        _typed(page, text, ".figure, [data-testid=stHtml]"),
                        _typed(echoing, text, "[data-testid=stText]"),
                        milliseconds(partial(passes[title], text)),
                    )
                    for text in islice(texts, WARM_UP + KEYSTROKES)
                ]
                page.close()
                ours, bare, model = map(statistics.median, zip(*times[WARM_UP:], strict=True))
                figures = (f"{each:.0f}" for each in (ours, bare, model))
                yield [f"{title}, {name}", *figures, f"{ours / (bare + model):.1f} ×"]


def _typed(page: Page, text: str, watched: str) -> float:
    return lap(page, lambda: page.locator(".st-key-w-text input").fill(text), watched).milliseconds


if __name__ == "__main__":
    main()
