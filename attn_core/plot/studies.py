"""Figures that take many runs or many texts."""

from __future__ import annotations

from collections.abc import Iterable
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from ..analysis import corpus
from ..drawings import curves, dataset
from ..drawings.importance import over_picture
from ..drawings.sentence import sentence
from ..drawings.wording import label_name, run_in_words, say
from ..errors import InputError, one_of, quoted
from ..text.chat import split_pictures
from ..text.language import Language
from .shared import check_language, finished

if TYPE_CHECKING:
    import plotly.graph_objects as go

    from ..models.base import Model


def importance(frame: pd.DataFrame, *, language: Language = "en") -> go.Figure:
    """The result of `ac.importance`, as a text or a picture that is tinted by its scores."""
    columns = set(frame) if isinstance(frame, pd.DataFrame) and not frame.empty else set()
    of_words = {"word", "start", "end", "score"} <= columns
    if not (of_words or {"token", "score"} <= columns):
        raise InputError(
            f"This draws the table that ac.importance returns, not {quoted(frame)}.",
            f"这里画的是 ac.importance 返回的表格，不能是 {quoted(frame)}。",
        )
    if not np.isfinite(pd.to_numeric(frame["score"], errors="coerce")).all():
        raise InputError(
            "A score is missing or is no number. Drop that row, or fill it in.",
            "有得分缺失或不是数字。请删去该行，或补上得分。",
        )
    if of_words:
        return finished(sentence(frame, language), language)
    if {"picture", "patches"} - frame.attrs.keys():
        raise InputError(
            "This table has lost its picture, as one does in a file. Draw the table that "
            "ac.importance returns, or some rows of it.",
            "这张表格已经没有图片了（存成文件后就会这样）。"
            "请直接画 ac.importance 返回的表格，或其中的几行。",
        )
    if (
        not frame["token"].isin(frame.attrs["patches"].positions).all()
        or not frame["token"].is_unique
    ):
        raise InputError(
            "token must name each patch once at most. Of several rows, take the mean first.",
            "token 应是图块的位置，且每个图块至多一行。有多行时请先取平均。",
        )
    return finished(over_picture(frame, language), language)


def deletion(
    model: Model,
    text: Any,
    *,
    label: str | None = None,
    pair: str | None = None,
    language: Language = "en",
) -> go.Figure:
    """A classifier's output as words or patches go, in the order of each method of importance."""
    from ..analysis.faithfulness import examine  # imports torch
    from ..analysis.importance import Decision
    from ..analysis.patches import PatchDecision

    check_language(language)  # before the long work
    if split_pictures(text)[1] and model.can_see:
        raise InputError(
            "Deletion curves need a classifier. For an answer about a picture, draw "
            "ac.importance with ac.plot.importance.",
            "删除曲线需要分类器。对于关于图片的回答，"
            "请用 ac.plot.importance 画出 ac.importance 的结果。",
        )
    patches = not model.can_read_text
    decision = (PatchDecision if patches else Decision)(model, text, label, pair=pair)
    report = examine(decision)
    found, score = (report.deleted, report.curves, report.random_curves), decision.label is None
    drawn = curves.deletion_curve(*found, language, score=score, patches=patches)
    what = decision.label and label_name(decision.label, language)
    about = say("importance.explained", language, what=what) if what else ""
    return finished(drawn, language, subtitle=about, trace=decision.trace)


def confusion(
    labels: Iterable[object],
    predictions: Iterable[object],
    *,
    model: str = "",
    language: Language = "en",
) -> go.Figure:
    """The confusion matrix of true labels and predicted ones. `model` says who predicted."""
    both = [list(map(str, each)) for each in (labels, predictions)]
    if not both[0] or len(both[0]) != len(both[1]):
        raise InputError(
            f"There are {len(both[0])} labels and {len(both[1])} predictions. Give one of each "
            "for every text.",
            f"标签有 {len(both[0])} 个，而预测有 {len(both[1])} 个。每条文本应各有一个。",
        )
    names, numbers = np.unique(both, return_inverse=True)
    counts = corpus.confusion(numbers[0], numbers[1], len(names))
    return finished(dataset.confusion_matrix(counts, names.tolist(), language), language, run=model)


def class_words(
    model: Model, texts: Iterable[str], label: str, *, language: Language = "en", **options: Any
) -> go.Figure:
    """The words that draw most attention in the texts predicted as `label`."""
    listed = [texts] if isinstance(texts, str) else list(texts)
    for text in listed:
        model.read(text)
    change = model.intervention(**options)
    survey = corpus.Survey(model, listed, change)
    index = survey.labels.index(one_of("label", label, survey.labels))
    if not (words := survey.finish().drawing_words(index)):
        raise InputError(
            f"None of these texts is predicted as {quoted(label)}.",
            f"这些文本中没有一条被预测为 {quoted(label)}。",
        )
    drawn = dataset.drawing_words(words, label_name(label, language), language)
    run = run_in_words(model.name, change.changes(language), language)
    return finished(drawn, language, run=run)
