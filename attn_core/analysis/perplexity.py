"""How well a language model predicts texts, perhaps under a mask."""

from __future__ import annotations

import math
import warnings
from collections.abc import Iterable, Iterator
from typing import TYPE_CHECKING, Any, NamedTuple

from ..errors import InputError
from ..trace import Prediction
from ..trace.future import opened_by, warn_of
from .sweep import some_inputs

if TYPE_CHECKING:
    from ..intervention import Intervention
    from ..models.base import Model


class Surprise(NamedTuple):
    nats: float  # -log p, summed over the tokens
    tokens: int  # all but the first, which nothing predicts
    cut: bool = False
    sees_future: bool = False


def perplexity(model: Model, text: str | Iterable[str], **options: Any) -> float:
    """e to the mean of -log p over all tokens. `options` are the interventions of `run`."""
    texts = some_inputs(model, "text", text)
    if len(texts) == 1:
        model.checked(texts[0], **options)
    found = list(surprises(model, texts, model.intervention(**options)))
    if cut := sum(each.cut for each in found):
        said = f"{cut} of the texts were read only up to token {model.max_tokens}."
        warnings.warn(said, stacklevel=2)
    return overall(found)


def surprises(model: Model, texts: Iterable[str], change: Intervention) -> Iterator[Surprise]:
    import torch

    if not (model.can_continue and model.can_predict):
        raise InputError(
            f"{model.name} does not predict the next token, so it has no perplexity. "
            "Use a language model, such as GPT-2.",
            f"{model.name} 不预测下一个词元，所以没有困惑度。请使用 GPT-2 这样的语言模型。",
        )
    for text in texts:
        given, _ = model.checked(text)
        if given.source.picture:
            raise InputError(
                "A model does not predict a picture's patches, so such a chat has no perplexity. "
                "Run it with a target, and read each token's probability in prediction.steps.",
                "模型不预测图片的图块，所以带图片的对话没有困惑度。"
                "请带上 target 运行，再从 prediction.steps 读取每个词元的概率。",
            )
        ids, state = given.source.ids, model.state_for([given.source], change)
        with torch.inference_mode():
            logs = model.last_logits(given, state, len(ids))[0, :-1].log_softmax(dim=-1)
            nats = -float(logs[range(len(ids) - 1), list(ids[1:])].cpu().double().sum())
        warn_of(opening := opened_by(state.interventions[0], len(ids)))
        yield Surprise(nats, len(ids) - 1, given.source.axis.cut, opening is not None)


def overall(found: Iterable[Surprise]) -> float:
    nats, tokens, *_ = map(sum, zip(*found, strict=True))
    if not tokens:
        raise InputError(
            "Perplexity needs a text of two tokens or more. Give a longer one.",
            "计算困惑度至少需要两个词元，请给出更长的文本。",
        )
    return math.exp(nats / tokens)


def of_prediction(prediction: Prediction) -> float | None:
    """Over all that a language model's run read."""
    known = [max(step.probability, 1e-45) for step in prediction.steps[:-1]]
    return overall([Surprise(-sum(map(math.log, known)), len(known))]) if known else None
