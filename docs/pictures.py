"""Makes the manual's recordings and screenshots from the real app.

`python -m docs.pictures` makes them all, and `python -m docs.pictures painting heads` some.
It needs chromium and a Chinese font. Four of the pictures download GPT-2, SmolLM2 or ViT.
"""

import argparse
import io
import tempfile
from collections.abc import Callable
from pathlib import Path
from typing import Any

from PIL import Image
from playwright.sync_api import Page

import attn_core as ac
from attn_core.assets import ASSETS, VIT
from attn_core.cli import main as command
from benchmarks.harness import BOX, COMMAND, chromium, serving
from docs.camera import App, Film, band, cell, keyed, press, reduced, settle, shot, still

IMAGES = Path(__file__).with_name("images")
SENTENCE = "The food was not good."
GPT2, SMOLLM = "openai-community/gpt2", "HuggingFaceTB/SmolLM2-135M-Instruct"


def _painting(app: App, text: str, language: str, negation: str) -> Film:
    """Drags down the column of the negation, so that no token may look at it."""
    tokens = list(ac.load("transformer-classifier").run(text)["encoder"].keys)
    column = tokens.index(negation)
    settings = {"model": "transformer-classifier", "panels": 2, "mask2": "full"}
    page = app.open("compare", 1000, 1000, text=text, lang=language, **settings)
    verdict = keyed(page, "panel2").locator(".verdict")
    before = verdict.inner_text().split()[0]
    film = Film(page, band(keyed(page, "panel2"), keyed(page, "figure-panel2")), cell(page, 5, -3))
    film.hold(1600)
    film.glide(cell(page, 0, column), 12)
    page.mouse.down()
    film.hold(450)
    for row in range(1, len(tokens)):
        film.glide(cell(page, row, column), 3)
        film.hold(450)
    page.mouse.up()
    film.glide(cell(page, 5, -3), 8)
    film.hold(3500)
    assert before not in verdict.inner_text(), "The stroke no longer changes the class."
    return film


def painting(app: App) -> Film:
    return _painting(app, SENTENCE, "en", "not")


def painting_zh(app: App) -> Film:
    return _painting(app, "这家店不好吃。", "zh", "不")


def painting_a_picture(app: App) -> Film:
    page = app.open("pictures", 900, 900, own=VIT)
    if (download := keyed(page, "opening").locator("button.primary")).count():
        download.click()
    verdict = keyed(page, "painted").locator(".verdict")
    verdict.wait_for()
    settle(page)
    area = keyed(page, "figure-painted").locator(".picture").bounding_box()
    assert area
    spots = (0.8, 0.9), (0.1, 0.35), (0.1, 0.9), (0.3, 0.9), (0.3, 0.2), (0.45, 0.5), (0.45, 0.9)
    rest, first, *others = (
        (area["x"] + across * area["width"], area["y"] + down * area["height"])
        for across, down in spots
    )
    film = Film(
        page, band(keyed(page, "painted"), keyed(page, "painted").locator(".outcome")), rest
    )
    film.hold(1600)
    film.glide(first, 10)
    page.mouse.down()
    for point in others:
        film.glide(point, 5)
        page.wait_for_timeout(500)  # the model answers once the hand rests
        film.hold(500)
    page.mouse.up()
    page.mouse.move(0, 0)
    film.hold(3500)
    assert "lakeside" in verdict.inner_text(), "The stroke no longer gives the README's class."
    return film


def overview(app: App) -> Image.Image:
    return still(app.open("", 920, text=SENTENCE))


def one_map(app: App) -> Image.Image:
    page = app.open("compare", 1000, 1100, text=SENTENCE, panels=2)
    return still(keyed(page, "figure-panel2"))


def painted(app: App) -> Image.Image:
    """By the very steps of start.md."""
    page = app.open("", 860)
    page.locator(BOX).fill(SENTENCE)
    settle(page)
    page.get_by_role("link", name="Compare masks").click()
    settle(page)
    press(page, "Paint your own")
    page.mouse.move(*cell(page, 0, 4))
    page.mouse.down()
    page.mouse.move(*cell(page, 7, 4), steps=7)
    page.mouse.up()
    return still(page)


def _first_step(page: Page, title: str, guess: str, sentence: str, done: str) -> Image.Image:
    page.get_by_text(title).first.click()
    settle(page)
    press(page, guess)
    page.locator(BOX).fill(sentence)
    page.get_by_text(done).wait_for()
    return still(page)


def lesson(app: App) -> Image.Image:
    page, sentence = app.open("lessons", 900), "The music is great, but the story is wonderful."
    return _first_step(page, "What an attention weight is", "Any of the rows", sentence, "✓ Done.")


def lesson_zh(app: App) -> Image.Image:
    page, sentence = app.open("lessons", 900, lang="zh"), "这个蛋糕很漂亮，而且很好吃。"
    return _first_step(page, "什么是注意力权重", "任何一行", sentence, "✓ 完成")


def lessons(app: App) -> Image.Image:
    return still(app.open("lessons", 750))


def own_lesson(app: App) -> Image.Image:
    manual = Path(__file__).with_name("lessons.md").read_text(encoding="utf-8")
    with tempfile.TemporaryDirectory() as folder:
        example = manual.split("```yaml\n")[1].split("```")[0]
        Path(folder, "3-irony.yaml").write_text(example, encoding="utf-8")
        with serving(COMMAND, "--lessons", folder) as server:
            page = App(app.browser, server.url).open("lessons", 700, learn="irony.1")
            page.get_by_text("Open this step").click()
            return still(page)


def compare(app: App) -> Image.Image:
    return still(app.open("compare", 952))


def links(app: App) -> Image.Image:
    page = app.open("compare", 1900, 1100, text=SENTENCE, panels=2, mask2="full", links=1)
    keyed(page, "figure-link-effects").wait_for()
    title = page.get_by_text("Where attention goes").first
    return still(page).crop(band(title, keyed(page, "figure-link-effects")))


def hand(app: App) -> Image.Image:
    return still(app.open("hand", 1120))


def decoder(app: App) -> Image.Image:
    return still(app.open("decoder", 900, stretch=4))


def steps(app: App) -> Image.Image:
    page = app.open("steps", 1120, text=SENTENCE)
    page.get_by_text("Softmax: α").first.click()
    return still(page)


def train(app: App) -> Image.Image:
    page = app.open("train", 1120, twin=1)
    keyed(page, "go").click()
    page.get_by_text("Step 600 of 600").wait_for()
    return still(page)


def translate(app: App) -> Image.Image:
    return still(app.open("translate", 840, text="I like this book.", step=3))


def why(app: App) -> Image.Image:
    page = app.open("classify", 2200)
    press(page, "Explain this sentence")
    page.get_by_text("Deletion curve").first.wait_for()
    return still(keyed(page, "why"))


def heads(app: App) -> Image.Image:
    return still(app.open("heads", 884, layer=0, head=2))


def dataset(app: App) -> Image.Image:
    page = app.open("dataset", 820)
    reviews = (ASSETS / "example-reviews.csv").read_bytes()
    page.locator("input[type=file]").first.set_input_files(
        {"name": "reviews.csv", "mimeType": "text/csv", "buffer": reviews}
    )
    page.get_by_text("accuracy, ").wait_for()
    page.wait_for_timeout(2000)  # Streamlit paints its table last
    return still(page)


def own_labels(app: App) -> Image.Image:
    with tempfile.TemporaryDirectory() as folder:
        reviews, model = ASSETS / "example-reviews.csv", Path(folder, "my-model")
        command(["train", str(reviews), "--out", str(model), "--network", "bilstm", "--epochs=3"])
        # Started in that folder, the app shows the short name that the manual uses.
        with serving("sh", "-c", 'cd "$0" && exec "$@"', folder, COMMAND) as server:
            page = App(app.browser, server.url).open("", 520, text="Lovely soup.")
            return _opened(page, "my-model")


def own_model(app: App) -> Image.Image:
    ac.load(GPT2)  # a link starts no download
    return _opened(app.open("", 820, text="One, two, three,"), GPT2)


def _opened(page: Page, name: str) -> Image.Image:
    page.locator("summary", has_text="Your model").click()
    page.locator("input[name=own]").fill(name)
    page.get_by_role("button", name="Open", exact=True).click()
    page.get_by_text("It reads up to").wait_for()
    return still(page)


def experiment(app: App) -> Image.Image:
    ac.load(GPT2)
    page = app.open("heads", 1700)
    page.get_by_text("Where does a fact come from?").click()
    keyed(page, "figure-sweep").wait_for()
    title = page.get_by_text("Panel 2, layer by layer").first
    return still(page).crop(band(title, keyed(page, "figure-sweep")))


def ask(app: App) -> Image.Image:
    ac.load(SMOLLM)
    page = app.open("ask", 846, own=SMOLLM)
    page.get_by_role("button", name="Ask", exact=True).click()
    press(page, "Mask the top sentence")
    keyed(page, "random").wait_for()
    return still(page)


def notebook(app: App) -> Image.Image:
    page = app.tab(620, 1100)
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "heads.html")
        ac.plot.save(ac.load("transformer-classifier").run(SENTENCE, mask="causal"), path)
        page.goto(path.as_uri())
        page.wait_for_selector(".main-svg")
        page.wait_for_timeout(1000)
    return shot(page)


def mask_report(app: App) -> Image.Image:
    """What a notebook shows for the first example of own-code.md."""
    manual = Path(__file__).with_name("own-code.md").read_text(encoding="utf-8")
    names: dict[str, Any] = {}
    exec(compile(manual.split("```python\n")[1].split("```")[0], "example.py", "exec"), names)
    page = app.tab(300, 900)
    page.set_content(f"<body style='font-family: sans-serif'>{names['report']._repr_html_()}")
    return Image.open(io.BytesIO(page.screenshot(full_page=True))).convert("RGB")


PICTURES: dict[str, Callable[[App], Image.Image | Film]] = {
    make.__name__.replace("_", "-"): make
    for make in (
        *(painting, painting_zh, overview, one_map, painted, lesson, lesson_zh, lessons),
        *(own_lesson, compare, links, hand, decoder, steps, train, translate, why, heads, dataset),
        *(own_labels, own_model, experiment, ask, notebook, mask_report, painting_a_picture),
    )
}


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m docs.pictures", description=__doc__)
    parser.add_argument("names", nargs="*", metavar="NAME", help=", ".join(PICTURES))
    names = parser.parse_args().names or list(PICTURES)
    if unknown := [name for name in names if name not in PICTURES]:
        parser.error(f"no such picture: {', '.join(unknown)}")
    with serving(COMMAND) as server, chromium() as browser:
        for name in names:
            picture = PICTURES[name](App(browser, server.url))
            if isinstance(picture, Film):
                picture.save(path := IMAGES / f"{name}.gif")
            else:
                reduced(picture).save(path := IMAGES / f"{name}.png", optimize=True)
            print(f"{path.name}: {path.stat().st_size // 1000} kB", flush=True)


if __name__ == "__main__":
    main()
