"""Whether the region that an answer looked at is the one that it needed, on drawn pictures.

Each picture has a circle and a square in two of its quarters, and the question is about one.
The method that Ask opens on was chosen with --seed 0. The manual gives the figures of seed 1.
"""

import argparse
import math
import random
from statistics import mean

from PIL import Image, ImageDraw

import attn_core as ac
from attn_core.analysis.answers import Answer
from attn_core.analysis.regions import brightest_region, random_region
from attn_core.text.chat import chat_of
from attn_core.text.tokens import Box

from .harness import report

NAME, PICTURES, SIDE = "HuggingFaceTB/SmolVLM-256M-Instruct", 24, 512
METHODS, COLOURS = ("attention", "mean-attention"), ("red", "green", "blue", "yellow", "purple")


def drawn(chance: random.Random) -> tuple[Image.Image, str, Box]:
    """A picture, the shape to ask about, and where that lies."""
    image, boxes = Image.new("RGB", (SIDE, SIDE), "white"), {}
    pen = ImageDraw.Draw(image)
    shapes = {"circle": pen.ellipse, "square": pen.rectangle}
    for shape, quarter, colour in zip(
        shapes, chance.sample(range(4), 2), chance.sample(COLOURS, 2), strict=True
    ):
        top, left = (half / 2 + chance.uniform(0.03, 0.17) for half in divmod(quarter, 2))
        boxes[shape] = Box(left, top, left + 0.3, top + 0.3)
        shapes[shape]([SIDE * each for each in boxes[shape]], fill=colour)
    return image, (asked := chance.choice(list(shapes))), boxes[asked]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seed", type=int, default=1)
    chance, model = random.Random(parser.parse_args().seed), ac.load(NAME)
    found: dict[str, list[tuple[float, ...]]] = {method: [] for method in METHODS}
    for _ in range(PICTURES):
        image, shape, box = drawn(chance)
        prompt = chat_of(f"What colour is the {shape}? Answer in one word.", picture=image)
        answer = Answer(model, prompt, max_new_tokens=4)
        patches = answer.patches
        assert patches
        covered = {at - patches.first for at in patches.within(box)}
        for method in METHODS:
            region = brightest_region(answer.scores(method).reshape(patches.rows, patches.columns))
            other = random_region(region, patches.rows, patches.columns, str(box)) or []
            logs = answer.logs, answer.masked(*region).logs, answer.masked(*other).logs
            share = len(covered.intersection(region)) / len(covered)
            found[method].append((share, *(math.exp(each.sum()) for each in logs)))
    report(
        ["Method", "Shape covered", "Answer, unmasked", "Region masked", "Random one masked"],
        (
            [method, *(f"{mean(column):.0%}" for column in zip(*rows, strict=True))]
            for method, rows in found.items()
        ),
    )


if __name__ == "__main__":
    main()
