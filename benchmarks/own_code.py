"""`ac.record` and `ac.check_masks` on torch's own encoder."""

import statistics
from collections.abc import Callable
from functools import partial

import torch
from torch import nn

import attn_core as ac

from .harness import milliseconds, report

LAYERS, WIDTH, HEADS, BATCH, TOKENS, ROUNDS = 6, 512, 8, 2, 128, 7


def main() -> None:
    layer = nn.TransformerEncoderLayer(WIDTH, HEADS, batch_first=True)
    encoder, x = nn.TransformerEncoder(layer, LAYERS).eval(), torch.randn(BATCH, TOKENS, WIDTH)
    future = torch.ones(TOKENS, TOKENS, dtype=torch.bool).triu(1)
    real = torch.arange(TOKENS) < torch.tensor([[TOKENS], [100]])

    def with_weights() -> None:
        y = x
        for each in encoder.layers:
            y = each.norm1(y + each.self_attn(y, y, y, average_attn_weights=False)[0])
            y = each.norm2(y + each.linear2(each.activation(each.linear1(y))))

    def recorded() -> None:
        with ac.record(encoder) as run:
            encoder(x)
        assert len(run.calls) == LAYERS

    def checked() -> None:
        assert ac.check_masks(encoder, x, future, ~real, causal=True, real=real).ok

    def row(title: str, ours: Callable[[], object], stock: Callable[[], object]) -> list[str]:
        with torch.no_grad():
            times = [(milliseconds(ours), milliseconds(stock)) for _ in range(ROUNDS + 1)]
        taken, plain = map(statistics.median, zip(*times[1:], strict=True))
        return [title, f"{taken:,.0f}", f"{plain:.0f}", f"{taken / plain:.2f} ×"]

    rows = [
        row("Recording, against a pass that asks for the weights", recorded, with_weights),
        row("Checking, against one pass", checked, partial(encoder, x, future, ~real)),
    ]
    report(["Six layers, 128 tokens", "Ours, ms", "Stock, ms", "Ratio"], rows)


if __name__ == "__main__":
    main()
