"""attn-lab evaluate"""

from __future__ import annotations

import json
from argparse import Namespace
from typing import TYPE_CHECKING, Any

import numpy as np

from ..analysis import corpus, perplexity
from ..errors import InputError
from . import inputs, terminal

if TYPE_CHECKING:
    from ..models.base import Model
    from ..tables.table import Dataset

_MOST_IN_A_MATRIX = 20  # classes


def run(options: Namespace) -> None:
    dataset, model = inputs.dataset(options), inputs.model(options)
    pairs = inputs.pairs(dataset, model)
    inputs.remark_on_unknown(model, dataset.texts)
    if model.can_continue:
        _perplexity(model, dataset, options)
    else:
        _accuracy(model, dataset, pairs, options)


def _perplexity(model: Model, dataset: Dataset, options: Namespace) -> None:
    change, texts = model.intervention(**inputs.intervention(options, model)), dataset.texts
    inputs.remark_on_words(model, texts, change)
    found = []
    with terminal.progress(len(texts), unit=" texts", smoothing=0) as bar:
        for surprise in perplexity.surprises(model, texts, change):
            found.append(surprise)
            bar.update()
    scores: dict[str, Any] = {"model": model.name, "scored": len(texts)}
    scores |= {"tokens": sum(each.tokens for each in found), "cut": sum(each.cut for each in found)}
    scores["perplexity"] = perplexity.overall(found)
    scores["sees_future"] = any(each.sees_future for each in found)
    if options.json:
        print(json.dumps(scores))
        return
    said = "Perplexity {perplexity:,.2f} on {tokens:,} tokens of {scored:,} texts, by {model}. " + (
        "The mask lets the model see the future, so this does not show how well it predicts."
        if scores["sees_future"]
        else "Lower is better."
    )
    terminal.show(said.format(**scores), *_cuts(scores["cut"]))


def _cuts(count: int) -> list[str]:
    return [f"Texts of which the model read only the start: {count:,}."] * bool(count)


def _accuracy(model: Model, dataset: Dataset, pairs: list[str] | None, options: Namespace) -> None:
    inputs.check_labels(dataset)
    labels = corpus.as_classifier(model).labels
    intervention = model.intervention(**inputs.intervention(options, model))
    truths = inputs.true_labels(dataset, model, options)
    rows = {at: labels.index(truth) for at, truth in enumerate(truths) if truth}
    if not rows:
        raise InputError(
            "None of the file's labels is one of the model's. Match them with --label-map, "
            "or train a model on them."
        )
    texts, numbers = [dataset.texts[at] for at in rows], list(rows.values())
    inputs.remark_on_words(model, texts, intervention)
    pairs = pairs and [pairs[at] for at in rows]
    survey = corpus.Survey(model, texts, intervention, pairs, words=False)
    with terminal.progress(len(texts), unit=" texts", smoothing=0) as bar:
        while not survey.finished:
            survey.advance()
            bar.update(survey.done - bar.n)

    counts = corpus.confusion(np.array(numbers), survey.predictions, len(labels))
    by_class = corpus.class_scores(counts)
    scores: dict[str, Any] = {
        "model": model.name,
        "scored": len(texts),
        "not_scored": len(dataset.texts) - len(texts),
        "cut": survey.cut,
        "accuracy": float(np.trace(counts) / len(texts)),
        "macro_f1": corpus.macro_f1(counts),
        "most_common_class": float(by_class["texts"].max() / len(texts)),
    }
    if options.json:
        classes = {
            label: {name: values[index].item() for name, values in by_class.items()}
            for index, label in enumerate(labels)
        }
        print(json.dumps(scores | {"classes": classes, "confusion": counts.tolist()}))
        return
    terminal.show(
        "Accuracy {accuracy:.1%} on {scored:,} texts, macro F1 {macro_f1:.1%}, by {model}. "
        "Always answering the most common class gets {most_common_class:.1%}.".format(**scores),
        *_cuts(survey.cut),
        "",
    )
    table = [
        [label, *(f"{share:.1%}" for share in shares), f"{count:,.0f}"]
        for label, *shares, count in zip(labels, *by_class.values(), strict=True)
    ]
    terminal.show(*terminal.aligned([["", "precision", "recall", "F1", "texts"], *table]))
    if len(labels) <= _MOST_IN_A_MATRIX:
        cells = [[label, *map(str, row)] for label, row in zip(labels, counts, strict=True)]
        terminal.show("", *terminal.aligned([["label \\ predicted", *labels], *cells]))
