"""A picture's costs: recording its maps, painting and looking in the browser, and memory."""

import statistics
import subprocess
import sys
from functools import partial
from typing import Any

import torch
import transformers
from PIL import Image
from playwright.sync_api import Page

import attn_core as ac
from attn_core.assets import SMOLVLM, VIT, photo_path
from attn_core.text.chat import chat_of

from .harness import (
    COMMAND,
    WORK,
    Lap,
    chromium,
    lap,
    median_lap,
    milliseconds,
    new_page,
    report,
    serving,
    settle,
)

PASSES = 30
PHOTO = photo_path("china")
PEAK = """import re, sys, attn_core as ac
model = ac.load(sys.argv[1])
open("/proc/self/clear_refs", "w").write("5")  # forgets the peak of loading, on Linux
model.run(sys.argv[2])
print(re.search(r"VmHWM:\\s*(\\d+)", open("/proc/self/status").read())[1])"""


def recording() -> float:
    """Returns the time of the bare pass. Only ours also reads the file each time."""
    ours = ac.load(VIT)
    stock = transformers.ViTForImageClassification.from_pretrained(VIT, attn_implementation="eager")
    inputs = transformers.ViTImageProcessorPil.from_pretrained(VIT)(
        Image.open(PHOTO), return_tensors="pt"
    )
    with torch.inference_mode():
        times = [
            (milliseconds(lambda: ours.run(PHOTO)), milliseconds(lambda: stock(**inputs)))
            for _ in range(PASSES)
        ]
    recorded, bare = map(statistics.median, zip(*times, strict=True))
    row = ["ViT-base, all maps", f"{recorded:.0f}", f"{bare:.0f}", f"{recorded / bare:.2f} ×"]
    report(["Recording", "Ours, ms", "Stock, ms", "Ratio"], [row])
    return float(bare)


def _click(page: Page, key: str, number: int) -> None:
    area = page.locator(f"[data-key=figure-{key}] .picture").bounding_box()
    assert area
    across, down = (number + 0.5) / 14, (number * 5 % 14 + 0.5) / 14
    page.mouse.click(area["x"] + across * area["width"], area["y"] + down * area["height"])


def _key(page: Page, name: str) -> None:
    page.locator(f"select[data-key={name}]").press("ArrowDown")


def in_the_browser(bare: float) -> None:
    laps: dict[str, Lap] = {}
    with serving(COMMAND) as app, chromium() as browser:
        page = new_page(browser)
        page.goto(f"{app.url}/pictures?own={VIT}&layer=0&size=1")
        page.wait_for_selector("[data-key=figure-thumbnails] svg")
        settle(page)
        ways: dict[str, tuple[str, Any]] = {
            "A stroke, to its class and overlay": ("painted", partial(_click, page, "painted")),
            "A click on a patch": ("full", partial(_click, page, "full")),
            "Another layer": ("full", lambda _: _key(page, "layer")),
            "Another head": ("full", lambda _: _key(page, "head")),
        }
        for name, (key, act) in ways.items():
            watched = f"section[data-key={key}]"
            laps[name] = median_lap(lap(page, partial(act, at), watched) for at in range(11))
    report(
        ["In the browser", "ms", "Bare passes", "Received, kB"],
        (
            [name, f"{it[0]:.0f}", f"{it[0] / bare:.2f} ×", f"{it[2] / 1000:.0f}"]
            for name, it in laps.items()
        ),
    )


def asking_again() -> None:
    model, rows, looks = ac.load(SMOLVLM), [], list[object]()
    tower = model.tower.model.vision_model  # type: ignore[attr-defined]
    tower.register_forward_hook(lambda *_: looks.append(None))
    for name, question, mask in (
        ("The first question", "What is this?", None),
        ("A second question", "What season is it?", None),
        ("A mask", "What season is it?", "own & hide(box(0, 0, 0.5, 1))"),
    ):
        looks.clear()
        run = partial(model.run, chat_of(question, picture=PHOTO), mask=mask, max_new_tokens=4)
        rows.append([name, f"{milliseconds(run):.0f}", str(len(looks))])
    report(["SmolVLM, 4 tokens", "ms", "Runs of the vision tower"], rows)


def memory() -> None:
    WORK.mkdir(parents=True, exist_ok=True)
    exif, peaks = Image.Exif(), {}
    exif[0x0112] = 6  # on its side, as a phone saves it
    for name, size in {"0.3": (640, 480), "12": (4000, 3000), "50": (8160, 6120)}.items():
        Image.open(PHOTO).resize(size).save(path := WORK / "photo.jpg", exif=exif)
        peaks[name] = int(subprocess.check_output([sys.executable, "-c", PEAK, VIT, path])) / 1024
    report(
        ["Megapixels", "Peak, MB", "More than the smallest"],
        ([name, f"{peak:.0f}", f"{peak - peaks['0.3']:.0f}"] for name, peak in peaks.items()),
    )


def main() -> None:
    in_the_browser(recording())
    asking_again()
    memory()


if __name__ == "__main__":
    main()
