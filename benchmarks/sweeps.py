"""Patching all heads, and cutting each link, against plain loops of stock passes with hooks."""

import statistics
from collections.abc import Callable
from functools import partial
from itertools import product
from typing import Any

import numpy as np
import torch
import transformers as hf

import attn_core as ac
from attn_core.text.words import group_words

from .harness import milliseconds, report

GPT2, DISTILBERT = (
    "openai-community/gpt2",
    "distilbert/distilbert-base-uncased-finetuned-sst-2-english",
)
PROMPT = "Then, when Mary and John went to the store, John gave it to"
OTHER = "Then, when Anna and Paul went to the store, Mark gave it to"
SENTENCE = "The food was really good but we waited far too long again"
REPEATS = 3

Sweep = Callable[[], np.ndarray]


def main() -> None:
    rows = (
        _row("GPT-2, 144 heads patched at all 15 tokens", *_patching(slice(None), None)),
        _row("The same, at the last token", *_patching(slice(-1, None), -1)),
        _row("DistilBERT, each link of 12 words", *_cutting(DISTILBERT)),
        _row("GPT-2, each link of 12 words", *_cutting(GPT2)),
    )
    report(["Sweep", "Ours, ms", "Plain loop, ms", "Faster"], rows)


def _row(title: str, ours: Sweep, plain: Sweep) -> list[str]:
    np.testing.assert_allclose(ours(), plain(), atol=1e-3)
    times = [(milliseconds(ours), milliseconds(plain)) for _ in range(REPEATS)]
    fast, slow = map(statistics.median, zip(*times, strict=True))
    return [title, f"{fast:,.0f}", f"{slow:,.0f}", f"{slow / fast:.1f} ×"]


def _stock(name: str) -> tuple[Any, Any]:
    kind = hf.AutoModelForCausalLM if name == GPT2 else hf.AutoModelForSequenceClassification
    network = kind.from_pretrained(name, attn_implementation="eager")
    tokenizer: Any = hf.AutoTokenizer.from_pretrained(name)
    return network, partial(tokenizer, return_tensors="pt")


def _patching(rows: slice, at: int | None) -> tuple[Sweep, Sweep]:
    model, (stock, encode) = ac.load(GPT2), _stock(GPT2)
    names, inputs = (" Mary", " John"), encode(PROMPT)
    assert inputs["input_ids"].shape == (1, 15)
    mary, john = (int(encode(name)["input_ids"]) for name in names)
    projections = [block.attn.c_proj for block in stock.transformer.h]

    def difference() -> float:
        logits = stock(**inputs).logits[0, -1]
        return float(logits[mary] - logits[john])

    def patch(layer: torch.Tensor, head: int, _: object, given: tuple[torch.Tensor]) -> None:
        columns = slice(64 * head, 64 * head + 64)
        given[0][:, rows, columns] = layer[:, rows, columns]

    @torch.inference_mode()
    def plain() -> np.ndarray:
        kept: list[torch.Tensor] = []
        hooks = [p.register_forward_pre_hook(lambda _, x: kept.append(x[0])) for p in projections]
        stock(**encode(OTHER))
        for hook in hooks:
            hook.remove()
        found = []
        for layer, head in product(range(12), repeat=2):
            with projections[layer].register_forward_pre_hook(partial(patch, kept[layer], head)):
                found.append(difference())
        return np.array(found) - difference()

    def ours() -> np.ndarray:
        frame = ac.head_effects(model, PROMPT, method="patch", against=OTHER, metric=names, at=at)
        return frame["effect"].to_numpy()

    return ours, plain


def _cutting(name: str) -> tuple[Sweep, Sweep]:
    model, (stock, encode) = ac.load(name), _stock(name)
    inputs, words = encode(SENTENCE), group_words(model.read(SENTENCE).axis)
    count = inputs["input_ids"].shape[1]
    own = torch.zeros(1, 1, count, count)
    own += torch.full_like(own, -torch.inf).triu(1) if name == GPT2 else 0

    def probabilities(mask: torch.Tensor) -> torch.Tensor:
        logits = stock(input_ids=inputs["input_ids"], attention_mask=mask).logits
        return logits.flatten(0, -2)[-1].softmax(dim=-1)

    @torch.inference_mode()
    def plain() -> np.ndarray:
        before, found = probabilities(own), []
        for q, k in product(words, repeat=2):
            if own[0, 0, q[-1], k[0]] == 0:
                mask = own.clone()
                mask[..., q.start : q.stop, k.start : k.stop] = -torch.inf
                # A row without keys is zero for us, and has no stock equal.
                empty = bool(mask.isinf().all(dim=-1).any())
                after = probabilities(own if empty else mask)
                found += [] if empty else [float((after - before)[before.argmax()])]
        return np.array(found)

    def ours() -> np.ndarray:
        return ac.link_effects(model, SENTENCE)["effect"].to_numpy()[name == GPT2 :]

    return ours, plain


if __name__ == "__main__":
    main()
