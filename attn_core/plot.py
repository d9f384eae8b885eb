"""Every figure of the app, as one call that returns a Plotly figure. docs/figures.md lists them.

Where a call takes them: `name` is a map, by default the main one. `layer` counts from 0, or from
the end if negative. A `head` of None is the mean over heads. `words` merges pieces into words.
"""

from __future__ import annotations

import os
from collections.abc import Iterable, Sequence
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any, cast

import numpy as np

from .analysis import corpus
from .analysis.heads import head_effects as _head_effects
from .analysis.heads import support
from .analysis.sheet import Masked, Sheet, foreign_sheet, sheet
from .analysis.summaries import norm_sheet, rollout_sheet
from .errors import InputError, one_of, quoted, whole_number
from .figures import bars, curves, dataset, tensors
from .figures import heads as head_figures
from .figures import heatmap as heatmaps
from .figures import lines as line_figures
from .figures.drawing import Drawing
from .figures.standalone import standalone
from .files import pictures, spreadsheets
from .files.writing import replacing
from .text.language import Language
from .text.tokens import Token
from .trace import Trace, main_map

if TYPE_CHECKING:
    import plotly.graph_objects as go

    from .models.base import Model

__all__ = [
    "arithmetic",
    "candidates",
    "class_words",
    "confusion",
    "deletion",
    "difference",
    "head_effects",
    "heads",
    "heatmap",
    "lines",
    "norms",
    "probabilities",
    "received",
    "rollout",
    "save",
    "steps",
    "tensor",
    "weights",
]


def heatmap(
    trace: Trace,
    name: str | None = None,
    layer: int = -1,
    head: int | None = None,
    *,
    words: bool = False,
    language: str = "en",
) -> go.Figure:
    """One map, with its masked cells hatched."""
    shown = sheet(trace, *_place(trace, name, layer, head), words=words)
    produced = trace.prediction.steps if name == "cross" and not words else ()
    return _map(shown, language, positions=not words, steps=produced)


def weights(
    values: Any,
    queries: Sequence[object],
    keys: Sequence[object] | None = None,
    allowed: Any = None,
    *,
    title: str = "",
    language: str = "en",
) -> go.Figure:
    """Weights from elsewhere: an array or tensor (queries, keys), and its labels."""
    return _map(foreign_sheet(values, queries, keys, allowed), language, title)


def difference(
    trace: Trace,
    baseline: Trace,
    name: str | None = None,
    layer: int = -1,
    head: int | None = None,
    *,
    words: bool = False,
    language: str = "en",
) -> go.Figure:
    """The change from `baseline`, which read the same tokens."""
    one, other = (
        sheet(each, *_place(each, name, layer, head), words=words) for each in (trace, baseline)
    )
    change = one.minus(other)
    limit = heatmaps.difference_limit([change])
    return _map(change, language, scale="difference", limit=limit, positions=not words)


def rollout(
    trace: Trace,
    name: str | None = None,
    layer: int = -1,
    *,
    words: bool = False,
    language: str = "en",
) -> go.Figure:
    """Self-attention multiplied through the layers up to `layer`."""
    name, layer, _ = _place(trace, name, layer)
    if name not in ("encoder", "decoder"):
        raise InputError(f"Rollout needs self-attention, not {name}. Use encoder or decoder.")
    return _map(rollout_sheet(trace, name, layer, words), language, positions=not words)


def norms(
    model: Model,
    trace: Trace,
    name: str | None = None,
    layer: int = -1,
    head: int | None = None,
    *,
    words: bool = False,
    language: str = "en",
) -> go.Figure:
    """Weights times the size of what each key adds. The trace needs `detail=["v"]`."""
    name, layer, head = _place(trace, name, layer, head)
    _recorded(trace, name, layer, "v")
    if (projection := model.output_projection(name, layer)) is None:
        raise InputError(f"{model.name} has no output projection in {name}. Use heatmap.")
    shown = norm_sheet(trace, name, layer, head, projection, words)
    return _map(shown, language, positions=not words)


def lines(
    trace: Trace,
    name: str | None = None,
    layer: int = -1,
    head: int | None = None,
    *,
    words: bool = False,
    language: str = "en",
) -> go.Figure:
    """One map as lines from queries to keys."""
    shown = sheet(trace, *_place(trace, name, layer, head), words=words)
    return _figure(line_figures.lines(shown, _language(language)), language)


def heads(trace: Trace, name: str | None = None, *, language: str = "en") -> go.Figure:
    """Every layer and head as a thumbnail."""
    name = _place(trace, name)[0]
    muted = [(layer, head) for each, layer, head in trace.intervention.mute if each == name]
    return _figure(head_figures.thumbnails(trace[name], None, muted, _language(language)), language)


def head_effects(
    model: Model, text: str, name: str | None = None, *, language: str = "en", **options: Any
) -> go.Figure:
    """How far muting each head moves the prediction. `options` are those of `run`."""
    trace = model.run(text, **options)
    if support(trace.prediction, trace.prediction) is None:
        raise InputError(f"{model.name} predicts nothing here, so no head has an effect on it.")
    if model.task in ("translation", "text-to-text"):  # every run must read the same target
        options["target"] = trace.prediction.text
    effects = _head_effects(model, text, _place(trace, name)[0], lambda _: None, **options)
    score = trace.prediction.score is not None
    drawn = head_figures.effect_map(effects, None, (), _language(language), score=score)
    return _figure(drawn, language)


def received(
    trace: Trace,
    hard: Trace | None = None,
    name: str | None = None,
    layer: int = -1,
    head: int | None = None,
    *,
    words: bool = True,
    language: str = "en",
) -> go.Figure:
    """The attention that each word receives, and below it the same in the run `hard`."""
    sheets = [
        sheet(each, *_place(each, name, layer, head), words=words) for each in (trace, hard) if each
    ]
    if sheets[0].keys != sheets[-1].keys:
        raise InputError("The two traces have different tokens. Run both on the same text.")
    shares = [each.received() for each in sheets]
    drawn = bars.word_bars(
        sheets[0].keys, shares[0], shares[1] if hard else None, _language(language)
    )
    return _figure(drawn, language)


def probabilities(trace: Trace, step: int | None = None) -> go.Figure:
    """A bar for each label, or with `step` for that decoder row's best candidates."""
    if step is None and trace.prediction.probabilities:
        shares = list(trace.prediction.probabilities.items())
    else:
        found = _steps(trace)
        shares = list(found[whole_number("step", step, 0, len(found) - 1)].candidates)
    names, values = zip(*shares, strict=True)
    return _figure(bars.probability_bars(names, values), "en")


def steps(trace: Trace, baseline: Trace | None = None, *, language: str = "en") -> go.Figure:
    """The probability of each token that was written, and marks for the same in `baseline`."""
    found, first = _steps(trace), baseline and _steps(baseline)
    if first and [step.token for step in first] != [step.token for step in found]:
        raise InputError("The two traces wrote different tokens. Run both with the same target.")
    return _figure(bars.step_bars(found, first or None, _language(language)), language)


def candidates(trace: Trace, *, language: str = "en") -> go.Figure:
    """For each decoder row, its most probable next tokens."""
    _steps(trace)
    name = "cross" if "cross" in trace else "decoder"
    return _figure(tensors.candidate_grid(trace, _language(language), name), language)


def tensor(
    trace: Trace,
    stage: str,
    name: str | None = None,
    layer: int = -1,
    head: int = 0,
    *,
    language: str = "en",
) -> go.Figure:
    """A value that `detail` recorded, such as `q`, `scores` or `output`."""
    name, layer, _ = _place(trace, name, layer, head)
    values, attention = _recorded(trace, name, layer, stage), trace[name]
    values = values[head % len(values)] if values.ndim == 3 else np.atleast_2d(values)
    if stage in ("scores", "softmax", "visible"):
        shown = replace(sheet(trace, name, layer, head), values=values.astype(np.float32))
        if stage != "scores":
            return _map(shown, language)
        unmasked = replace(shown, masked=np.full_like(shown.masked, Masked.NO))
        return _map(unmasked, language, scale="scores", limit=float(np.abs(values).max()) or 1.0)
    of_keys = stage in ("k", "v", "source") or name == "pooling"
    rows = (attention.key_axis if of_keys else attention.query_axis).tokens
    if len(values) != len(rows):  # one vector for the whole sentence
        values, rows = values.reshape(1, -1), (Token(stage),)
    return _figure(tensors.tensor_picture(values, rows, _language(language)), language, stage)


def arithmetic(
    trace: Trace,
    query: int,
    key: int,
    name: str | None = None,
    layer: int = -1,
    head: int = 0,
    *,
    language: str = "en",
) -> go.Figure:
    """The two vectors behind one cell's score, and their products. The trace needs `detail`."""
    name, layer, _ = _place(trace, name, layer, head)
    _recorded(trace, name, layer, "tanh" if name == "pooling" else "q")
    _recorded(trace, name, layer, "w" if name == "pooling" else "k")
    rows, columns = trace[name].weights.shape[2:]
    cell = whole_number("query", query, 0, rows - 1), whole_number("key", key, 0, columns - 1)
    vectors = tensors.cell_vectors(trace, name, layer, head, *cell)
    return _figure(bars.dimension_bars(vectors, _language(language)), language)


def deletion(
    model: Model,
    text: str,
    *,
    label: str | None = None,
    pair: str | None = None,
    language: str = "en",
) -> go.Figure:
    """A classifier's output as words are deleted, in the order of each method of importance."""
    from .analysis.faithfulness import examine  # imports torch
    from .analysis.importance import Decision

    decision = Decision(model, text, label, pair)
    report = examine(decision)
    drawn = curves.deletion_curve(
        report.deleted,
        report.curves,
        report.random_curves,
        _language(language),
        score=decision.label is None,
    )
    return _figure(drawn, language)


def confusion(
    labels: Iterable[object], predictions: Iterable[object], *, language: str = "en"
) -> go.Figure:
    """The confusion matrix of true labels and predicted ones."""
    both = [list(map(str, each)) for each in (labels, predictions)]
    if not both[0] or len(both[0]) != len(both[1]):
        raise InputError(
            f"There are {len(both[0])} labels and {len(both[1])} predictions. Give one of each "
            "for every text."
        )
    names, numbers = np.unique(both, return_inverse=True)
    counts = corpus.confusion(numbers[0], numbers[1], len(names))
    return _figure(dataset.confusion_matrix(counts, names.tolist(), _language(language)), language)


def class_words(
    model: Model, texts: Iterable[str], label: str, *, language: str = "en", **options: Any
) -> go.Figure:
    """The words that draw most attention in the texts predicted as `label`."""
    listed = [texts] if isinstance(texts, str) else list(texts)
    for text in listed:
        model.read(text)
    survey = corpus.Survey(model, listed, model.intervention(**options))
    index = survey.labels.index(one_of("label", label, survey.labels))
    if not (words := survey.finish().drawing_words(index)):
        raise InputError(f"None of these texts is predicted as {quoted(label)}.")
    return _figure(dataset.drawing_words(words, label, _language(language)), language)


def save(figure: go.Figure, path: str | os.PathLike[str]) -> None:
    """By extension: the picture as .png, .svg or .html, or its numbers as .csv or .xlsx."""
    suffix = Path(path).suffix.lower()
    drawing: Drawing | None = getattr(figure, "_drawing", None)
    if suffix in pictures.SUFFIXES:
        content = pictures.picture_bytes(figure, suffix)
    elif suffix in spreadsheets.SUFFIXES and drawing and drawing.numbers:
        content = spreadsheets.table_bytes(suffix, *drawing.table())
    else:
        offered = pictures.SUFFIXES + (spreadsheets.SUFFIXES if drawing and drawing.numbers else ())
        raise InputError(
            f"This figure cannot be saved as {quoted(Path(path).name)}. "
            f"End the name in one of: {', '.join(offered)}."
        )
    with replacing(path) as file:
        file.write(content)


def _figure(drawing: Drawing, language: str, title: str = "") -> go.Figure:
    figure = standalone(drawing, _language(language), title).plotly()
    figure._drawing = drawing  # for `save`
    return figure


def _map(shown: Sheet, language: str, title: str = "", **options: Any) -> go.Figure:
    drawn = heatmaps.heatmap(shown, language=_language(language), **options)
    return _figure(drawn, language, title)


def _language(language: str) -> Language:
    if language not in ("en", "zh"):
        raise InputError(f"language is en or zh, not {quoted(language)}.")
    return cast(Language, language)


def _place(
    trace: Trace, name: str | None, layer: int = -1, head: int | None = None
) -> tuple[str, int, int | None]:
    if not isinstance(trace, Trace):
        raise InputError(f"This needs a trace from model.run, not {quoted(trace)}.")
    name = main_map(trace.maps) if name is None else name
    layers, count = trace[name].weights.shape[:2]
    layer = whole_number("layer", layer, -layers, layers - 1) % layers
    return name, layer, None if head is None else whole_number("head", head, 0, count - 1)


def _recorded(trace: Trace, name: str, layer: int, stage: str) -> np.ndarray:
    if (name, layer, stage) not in trace.detail:
        kept = [each for *place, each in trace.detail if place == [name, layer]]
        raise InputError(
            f"The trace has no {quoted(stage)} in layer {layer} of {name}. "
            + (f"It has: {', '.join(kept)}." if kept else "Run the model with detail=True.")
        )
    return trace.detail[name, layer, stage]


def _steps(trace: Trace) -> Any:
    if not trace.prediction.steps:
        raise InputError(f"{trace.model} wrote nothing here. Use a translator or language model.")
    return trace.prediction.steps
