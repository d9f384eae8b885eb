"""From a key or a drag to painted maps and class, against an echo page plus the forward passes."""

import statistics
import sys
from collections.abc import Callable, Iterable, Iterator
from functools import partial
from itertools import islice
from pathlib import Path

import torch
from playwright.sync_api import Page

import attn_core as ac
from attn_lab.pages.decoder.positions import NEW_TOKENS

from .harness import BOX, COMMAND, chromium, lap, milliseconds, new_page, report, serving, settle
from .sentences import sentences

TOKENS, WARM_UP, LAPS = 24, 3, 15
MASKS = (None, "causal", "window(2)")  # what Compare masks opens on
WATCHED = ".figure, .outcome"
ECHO = [
    *(sys.executable, "-m", "streamlit", "run", str(Path(__file__).with_name("echo_page.py"))),
    *("--server.address=127.0.0.1", "--server.headless=true", "--server.fileWatcherType=none"),
    *("--browser.gatherUsageStats=false", "--browser.serverAddress=127.0.0.1"),
    "--runner.postScriptGC=false",
]


def main() -> None:
    header = ["24 tokens", "Ours, ms", "Echo page, ms", "Forward passes, ms", "Ratio"]
    report(header, _rows())


def _rows() -> Iterator[list[str]]:
    torch.set_num_threads(1)  # as in the app
    classifier, translator = ac.load("transformer-classifier"), ac.load("transformer-translator")
    passes: dict[str, Callable[[str], object]] = {
        "": lambda text: [model.run(text) for model in (classifier, translator)],
        "compare": lambda text: [classifier.run(text, mask=mask) for mask in MASKS],
    }
    with (
        chromium() as browser,
        serving(COMMAND) as app,
        serving(*ECHO, port_flag="--server.port") as echo,
    ):
        echoing, page = new_page(browser), new_page(browser)
        echoing.goto(echo.url)

        def row(
            title: str,
            texts: Iterable[str],
            ours: Callable[[Page, str], float],
            forward: Callable[[str], object],
        ) -> list[str]:
            times = [
                (ours(page, text), _echoed(echoing, text), milliseconds(partial(forward, text)))
                for text in islice(texts, WARM_UP + LAPS)
            ]
            taken, bare, model = map(statistics.median, zip(*times[WARM_UP:], strict=True))
            figures = (f"{each:.0f}" for each in (taken, bare, model))
            return [title, *figures, f"{taken / (bare + model):.2f} ×"]

        for language, name in (("en", "English"), ("zh", "Chinese")):
            texts = (t for t in sentences(language) if len(classifier.read(t).ids) == TOKENS)
            for title, path in (("Overview", ""), ("Compare masks", "compare")):
                page.goto(f"{app.url}/{path}")
                yield row(f"{title}, {name}: a key", texts, _last_key, passes[path])
                if not path:  # here the last translation is no help
                    yield row(f"{title}, {name}: a new sentence", texts, _pasted, passes[path])
            changed = partial(classifier.run, mask="window(9)")
            yield row(f"Compare masks, {name}: a drag", texts, _dragged, changed)
            changed = partial(classifier.run, mask="~(queries(9) & keys(3..8))")
            yield row(f"Compare masks, {name}: painting", texts, _painted, changed)
            page.goto(f"{app.url}/compare?brush=boost")
            changed = partial(classifier.run, boost={"queries(9) & keys(3..8)": 4})
            yield row(f"Compare masks, {name}: boosting", texts, _painted, changed)

        decoder = ac.load("rotary-decoder")
        texts = (t for t in sentences("en") if len(classifier.read(t).ids) == TOKENS)
        page.goto(f"{app.url}/decoder?view=cache")
        yield row("Decoder: a step", texts, _stepped, decoder.run)
        page.goto(f"{app.url}/decoder")
        changed = partial(decoder.run, shift=150, max_new_tokens=NEW_TOKENS)
        yield row("Decoder: a drag", texts, partial(_dragged, slider="[data-key=shift]"), changed)


def _stepped(page: Page, text: str) -> float:
    """From the prompt to the first written token."""
    page.fill(BOX, text)
    settle(page)
    back, forth = page.locator("[data-key=decoder-sliders] button").all()
    taken = lap(page, forth.click, WATCHED).milliseconds
    back.click()
    return taken


def _last_key(page: Page, text: str) -> float:
    page.fill(BOX, text[:-1])
    settle(page)
    return lap(page, lambda: page.keyboard.type(text[-1]), WATCHED).milliseconds


def _pasted(page: Page, text: str) -> float:
    page.fill(BOX, "Hello")
    settle(page)
    page.locator(BOX).select_text()
    return lap(page, lambda: page.keyboard.insert_text(text), WATCHED).milliseconds


def _dragged(page: Page, text: str, slider: str = "[data-key=panel3] [data-key=size]") -> float:
    """While the button stays down."""
    page.fill(BOX, text)
    area = page.locator(f"{slider} input").bounding_box()
    assert area is not None
    near, far = ((area["x"] + share * area["width"], area["y"] + 15) for share in (0.2, 0.75))
    page.mouse.move(*near)
    page.mouse.down()
    settle(page)
    taken = lap(page, lambda: page.mouse.move(*far), WATCHED).milliseconds
    page.mouse.move(*near)
    page.mouse.up()
    return taken


def _painted(page: Page, text: str) -> float:
    """A stroke that goes on along a row of the first map."""
    page.fill(BOX, text)
    settle(page)
    area = page.locator("[data-key=panel1] canvas").bounding_box()
    assert area is not None
    height = area["y"] + 0.4 * area["height"]
    near, far = ((area["x"] + share * area["width"], height) for share in (0.15, 0.35))
    page.mouse.move(*near)
    page.mouse.down()
    settle(page)
    taken = lap(page, lambda: page.mouse.move(*far), WATCHED).milliseconds
    page.mouse.up()
    page.locator("[data-travel=undo]").click()
    return taken


def _echoed(page: Page, text: str) -> float:
    """Without its debounce."""
    return lap(page, lambda: page.fill("input", text), "[data-testid=stText]").from_message


if __name__ == "__main__":
    main()
