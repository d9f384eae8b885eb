"""Recording all of DistilBERT's maps, against its stock eager pass."""

import statistics

import torch
from transformers import AutoModelForSequenceClassification, AutoTokenizer

import attn_core as ac

from .harness import milliseconds, report

NAME, TOKENS, PASSES = "distilbert/distilbert-base-uncased-finetuned-sst-2-english", 128, 40


def main() -> None:
    text = " ".join(("the food was good but slow " * TOKENS).split()[: TOKENS - 2])
    ours = ac.load(NAME)
    stock = AutoModelForSequenceClassification.from_pretrained(NAME, attn_implementation="eager")
    inputs = AutoTokenizer.from_pretrained(NAME)(text, return_tensors="pt")
    assert ours.run(text)["encoder"].weights.shape == (6, 12, TOKENS, TOKENS)
    with torch.inference_mode():
        times = [
            (milliseconds(lambda: ours.run(text)), milliseconds(lambda: stock(**inputs)))
            for _ in range(PASSES)
        ]
    recording, plain = map(statistics.median, zip(*times, strict=True))
    row = [f"{recording:.1f}", f"{plain:.1f}", f"{recording / plain:.2f} ×"]
    report(["Recording", "Ours, ms", "Stock, ms", "Ratio"], [["DistilBERT, 128 tokens", *row]])


if __name__ == "__main__":
    main()
