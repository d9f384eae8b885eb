"""A language model's writing, step by step: what its cache holds, and what that saves."""

import pandas as pd
import torch

from ..attention import RunState
from ..errors import InputError, whole_number
from ..models.base import Model, RunInput
from ..text.tokenizer import Encoded
from ..text.tokens import Axis


def cache_steps(model: Model, text: str, max_new_tokens: int = 8) -> pd.DataFrame:
    """A row for the prompt, which is step 0, and one for each token that is written and read.

    `keys` and `cache_bytes` are what the cache then holds. `difference` is the largest between
    that step's probabilities and those of one full pass over the finished text.
    """
    stepwise = getattr(model, "stepwise", None)
    if stepwise is None or not getattr(model, "caches", False) or not model.can_predict:
        raise InputError(
            f"{model.name} is no language model whose cache can be followed. Use rotary-decoder, "
            "or one such as GPT-2.",
            f"{model.name} 不是可以追踪缓存的语言模型。请使用 rotary-decoder 或 GPT-2 等。",
        )
    if (source := model.read(text)).picture:
        raise InputError(
            "The cache is followed only over a text. Leave the picture out.",
            "只能对纯文本追踪缓存，请去掉图片。",
        )
    count = whole_number("max_new_tokens", max_new_tokens, 0, model.max_tokens)
    trace, prompt = model.run(text, max_new_tokens=count), source.ids
    ids, axis = (*prompt, *trace.prediction.ids), trace["decoder"].key_axis
    steps = list(stepwise(ids, len(prompt)))
    with torch.inference_mode():
        whole = RunInput(Encoded(ids, Axis(axis.text, axis.tokens)))
        full = model.last_logits(whole, RunState(), len(steps))[0].softmax(dim=-1)
    keys = range(len(prompt), len(ids) + 1)
    frame = pd.DataFrame(
        {
            "step": range(len(steps)),
            "read": [trace.text, *axis.labels[len(prompt) :]],
            "keys": keys,
            "cache_bytes": [size for _, size in steps],
            "difference": [
                float((logits.softmax(dim=-1) - row).abs().max())
                for (logits, _), row in zip(steps, full, strict=True)
            ],
        }
    )
    frame.attrs = {"model": model.name}
    return frame
