"""Figures of what a run computed on the way, and of what it predicted."""

from __future__ import annotations

from dataclasses import replace
from typing import TYPE_CHECKING

import numpy as np

from ..drawings import bars, tensors
from ..drawings.heatmap import heatmap
from ..drawings.wording import label_name, place, say
from ..errors import InputError, whole_number
from ..text.language import Language
from ..text.tokens import Token
from ..trace import Step, Trace
from ..trace.slices import Masked, map_slice
from .shared import chosen_head, finished, recorded

if TYPE_CHECKING:
    import plotly.graph_objects as go

_MOST_BARS, _TOP = 50, 10  # of more classes of a picture, only the top ones are drawn


def probabilities(trace: Trace, step: int | None = None, *, language: Language = "en") -> go.Figure:
    """A bar for each label, or with `step` for that decoder row's best candidates."""
    about = ""
    if step is None and trace.prediction.probabilities:
        title, found = say("probabilities.title", language), trace.prediction.probabilities
        are_tokens = bool(trace.prediction.steps)
        shares = [(k if are_tokens else label_name(k, language), v) for k, v in found.items()]
        if trace.picture and len(shares) > _MOST_BARS:
            about = say("probabilities.top", language, shown=_TOP, count=len(shares))
            shares = sorted(shares, key=lambda each: -each[1])[:_TOP]
    elif trace.picture and step is None and not trace.prediction.steps:
        raise InputError(
            f"This run of {trace.model} has no classes. Use a trained classifier, or draw its "
            "attention with overlay.",
            f"{trace.model} 的这次运行没有类别。"
            "请使用训练过的分类器，或用 overlay 画出它的注意力。",
        )
    else:
        rows = _steps(trace)
        step = whole_number("step", step, 0, len(rows) - 1)
        title, shares = say("step.title", language, number=step), list(rows[step].candidates)
    names, values = zip(*shares, strict=True)
    drawn = bars.probability_bars(names, values)
    return finished(drawn, language, title=title, subtitle=about, trace=trace)


def steps(trace: Trace, baseline: Trace | None = None, *, language: Language = "en") -> go.Figure:
    """The probability of each token that was written, and marks for the same in `baseline`."""
    found, first = _steps(trace), _steps(baseline) if baseline else None
    if first and [step.token for step in first] != [step.token for step in found]:
        raise InputError(
            "The two traces wrote different tokens. Run both with the same target.",
            "两份记录写出的词元不同。请用同一个 target 运行两次。",
        )
    return finished(
        bars.step_bars(found, first, language), language, trace=trace, baseline=baseline
    )


def candidates(trace: Trace, *, language: Language = "en") -> go.Figure:
    """For each decoder row, its most probable next tokens."""
    _steps(trace)
    name = "cross" if "cross" in trace else "decoder"
    return finished(tensors.candidate_grid(trace, language, name), language)


def tensor(
    trace: Trace,
    stage: str,
    name: str | None = None,
    layer: int = -1,
    head: int = 0,
    *,
    language: Language = "en",
) -> go.Figure:
    """A value that `detail` recorded, such as `q`, `scores` or `output`."""
    name, layer, _ = chosen_head(trace, name, layer, head)
    values, attention = recorded(trace, name, layer, stage), trace[name]
    values = values[head % len(values)] if values.ndim == 3 else np.atleast_2d(values)
    of_head = head if recorded(trace, name, layer, stage).ndim == 3 else None
    title = f"{stage} · {place(trace, name, layer, of_head, language, mean=False)}"
    if stage in ("scores", "softmax", "visible"):
        shown = replace(map_slice(trace, name, layer, head), values=values.astype(np.float32))
        if stage != "scores":
            return finished(heatmap(shown, language=language), language, title=title)
        unmasked = replace(shown, masked=np.full_like(shown.masked, Masked.NO))
        limit = float(np.abs(values).max()) or 1.0
        drawn = heatmap(unmasked, language=language, scale="scores", limit=limit)
        return finished(drawn, language, title=title)
    of_keys = stage in ("k", "v", "source") or name == "pooling"
    rows = (attention.key_axis if of_keys else attention.query_axis).tokens
    if len(values) != len(rows):  # one vector for the whole sentence
        values, rows = values.reshape(1, -1), (Token(stage),)
    return finished(
        tensors.tensor_picture(values, rows, language), language, title=title, trace=trace
    )


def arithmetic(
    trace: Trace,
    query: int,
    key: int,
    name: str | None = None,
    layer: int = -1,
    head: int = 0,
    *,
    language: Language = "en",
) -> go.Figure:
    """The two vectors behind one cell's score, and their products. The trace needs `detail`."""
    name, layer, _ = chosen_head(trace, name, layer, head)
    recorded(trace, name, layer, "tanh" if name == "pooling" else "q")
    recorded(trace, name, layer, "w" if name == "pooling" else "k")
    rows, columns = trace[name].weights.shape[2:]
    cell = whole_number("query", query, 0, rows - 1), whole_number("key", key, 0, columns - 1)
    vectors = tensors.cell_vectors(trace, name, layer, head, *cell)
    labels = trace[name].queries[cell[0]], trace[name].keys[cell[1]]
    pair = say("arithmetic.cell", language, query=labels[0], key=labels[1])
    about = f"{place(trace, name, layer, head, language)} · {pair}"
    return finished(bars.dimension_bars(vectors, language), language, subtitle=about, trace=trace)


def _steps(trace: Trace) -> tuple[Step, ...]:
    if not trace.prediction.steps:
        raise InputError(
            f"{trace.model} wrote nothing here. Use a translator or language model.",
            f"{trace.model} 在这里没有写出内容。请使用翻译模型或语言模型。",
        )
    return trace.prediction.steps
