"""The one number that an experiment watches."""

from __future__ import annotations

from collections.abc import Callable
from statistics import mean
from typing import TYPE_CHECKING, Any, Literal, NamedTuple

from ..errors import InputError, quoted
from ..trace.prediction import UNTAGGED

if TYPE_CHECKING:
    from torch import Tensor

    from ..models.base import Model, RunInput
    from ..trace import Prediction

TARGET = "target"

Kind = Literal["probability", "logits", "log-probability", "fit", "score"]


class Metric(NamedTuple):
    kind: Kind
    names: tuple[str, ...]  # the labels or tokens that it is about
    rows: int  # it reads the logits of so many last rows
    of: Callable[[Tensor], Tensor]  # (B, rows, choices) to (B,)


def is_pair(metric: Any) -> bool:
    return isinstance(metric, tuple | list) and [type(each) for each in metric] == [str, str]


def asks_for_target(model: Model, metric: Any) -> bool:
    return isinstance(metric, str) and metric == TARGET and "target" in model.takes


def resolved(model: Model, given: RunInput, prediction: Prediction, metric: Any) -> Metric:
    """`prediction` is that of the unchanged run."""
    if prediction.label is None and prediction.score is None and not prediction.steps:
        raise InputError(
            f"{model.name} predicts nothing here, so no change has an effect to measure. Use a "
            "trained model with an output, and give a masked language model its mask token.",
            f"{model.name} 在这里没有预测，所以无法测量改动的影响。"
            "请使用带输出层的已训练模型；掩码语言模型的文本里要有掩码词元。",
        )
    if prediction.distribution is not None and prediction.distribution.ndim == 2:
        return _of_tags(model, prediction, metric)
    if asks_for_target(model, metric):
        return _of_target(model, given, "log-probability")
    if is_pair(metric):
        one, other = map(model.choice, metric)
        return Metric("logits", tuple(metric), 1, lambda z: z[:, 0, one] - z[:, 0, other])
    if isinstance(metric, str):
        chosen = model.choice(metric)
    elif metric is not None:
        raise InputError(
            f"metric is a label or a token, a pair of them, or 'target', not {quoted(metric)}.",
            f"metric 应是一个标签或词元、它们的一对，或 'target'，不能是 {quoted(metric)}。",
        )
    elif prediction.distribution is not None:
        metric, chosen = prediction.label, int(prediction.distribution.argmax())
    elif prediction.label is not None:
        metric, chosen = prediction.label, model.choice(prediction.label)
    elif prediction.score is not None:
        metric, chosen = None, 0
    else:
        return _of_target(model, given, "fit")
    if prediction.score is not None:
        return Metric("score", (), 1, lambda z: z[:, 0, 0])

    def share(logits: Tensor) -> Tensor:
        return model.shares(logits[:, 0].cpu().double())[:, chosen]  # Apple's GPU has no float64

    return Metric("probability", (metric,), 1, share)


def support(prediction: Prediction, reference: Prediction) -> float | None:
    """What a prediction gives the reference's answer: a probability, or its single score."""
    if prediction.distribution is not None and reference.distribution is not None:
        if reference.distribution.ndim == 2:
            return float(prediction.distribution[_tags(reference)].mean())
        return float(prediction.distribution[reference.distribution.argmax()])
    if reference.label is not None:
        return prediction.probabilities[reference.label]
    if prediction.steps:  # on the same target
        return mean(step.probability for step in prediction.steps)
    return prediction.score


def _tags(prediction: Prediction) -> tuple[list[int], list[int]]:
    """The words that a tagger tagged, or all if it tagged none, and each one's tag."""
    assert prediction.distribution is not None
    words = [at for at, step in enumerate(prediction.steps) if step.token not in UNTAGGED]
    words = words or list(range(len(prediction.steps)))
    return words, prediction.distribution[words].argmax(axis=-1).tolist()


def _of_tags(model: Model, prediction: Prediction, metric: Any) -> Metric:
    if metric is not None:
        raise InputError(
            f"For {model.name} the metric is the mean probability of its tags. Leave metric out.",
            f"{model.name} 的指标就是各个标签的平均概率，请去掉 metric。",
        )
    words, tags = _tags(prediction)
    return Metric("probability", (), 1, lambda z: z.softmax(dim=-1)[:, words, tags].mean(dim=1))


def _of_target(model: Model, given: RunInput, kind: Kind) -> Metric:
    """The mean log-probability of the target's tokens, or as `fit` their mean probability."""
    following = model.target_ids(given)
    ids = [id_ for id_ in following if id_ is not None]
    if not ids:
        raise InputError(
            "The metric 'target' needs a target that fits after the text. Give target=…",
            "指标 'target' 需要一段能接在文本后面的 target，请给出 target=…",
        )

    def averaged(logits: Tensor) -> Tensor:
        logs = logits.log_softmax(dim=-1)[:, range(len(ids)), ids]
        return (logs.exp() if kind == "fit" else logs).mean(dim=1)

    return Metric(kind, (), len(following), averaged)
