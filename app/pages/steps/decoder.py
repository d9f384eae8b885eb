"""The bundled decoder, whose formulas we know, and whose values around attention we can make."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from functools import cache
from typing import TYPE_CHECKING

import numpy as np

from attn_core import Trace

from .stages import Stage, Value, stage
from .transformer import Transformer

if TYPE_CHECKING:
    from attn_core.annotated_decoder import Decoder


class RotaryDecoder(Transformer):
    def _bias(self, name: str) -> str:
        return ""

    def _embeddings(self) -> Iterator[Stage]:
        first = Value("Y", "stream", layer=0)
        yield stage("embeddings", r"Y_i = W_E[\text{token}_i]", first, text="bare_lookup")

    def _widening(self, given: str, *values: Value) -> Stage:
        formula = rf"F = \mathrm{{SiLU}}({given}W_g) \odot ({given}W_1)"
        return stage("feed_forward", formula, *values, text="gated")

    def _output(self, pools: bool) -> Iterator[Stage]:
        formula = r"p = \mathrm{softmax}(\hat{Y}\,W_E^\top)"
        logits = Value("p", "logits", "vocabulary", "output", 0)
        yield stage("vocabulary", formula, logits, text="next_token")


def around_attention(trace: Trace, ids: Sequence[int]) -> dict[tuple[str, int, str], np.ndarray]:
    """A Hugging Face run records only attention. All else follows from its Z and the weights."""
    import torch

    network, found = _network(), dict[tuple[str, int, str], np.ndarray]()
    with torch.inference_mode():
        x = network.embed_tokens(torch.tensor(ids))
        for layer, block in enumerate(network.layers):
            parts = dict(block.named_modules())
            seen = {"stream": x, "input": parts["input_layernorm"](x)}
            mixed = trace.detail["decoder", layer, "mixed"]  # (H, T, d)
            seen["joined"] = torch.tensor(np.concatenate(mixed, axis=-1))
            seen["projected"] = parts["self_attn.o_proj"](seen["joined"])
            seen["added"] = x + seen["projected"]
            seen["normed"] = normed = parts["post_attention_layernorm"](seen["added"])
            gate = torch.nn.functional.silu(parts["mlp.gate_proj"](normed))
            seen["hidden"] = gate * parts["mlp.up_proj"](normed)
            seen["output"] = x = seen["added"] + parts["mlp.down_proj"](seen["hidden"])
            seen["last_normed"] = network.norm(x)
            found |= {("decoder", layer, name): each.numpy() for name, each in seen.items()}
    return found


@cache
def _network() -> Decoder:
    from attn_core.annotated_decoder import load  # imports torch

    return load()[0]
