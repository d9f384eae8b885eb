"""attn-lab sources"""

import json
import math
from argparse import Namespace
from typing import Any, NamedTuple

import numpy as np

from ..analysis.answers import Answer
from ..analysis.regions import brightest_region, random_region
from ..assets import SMOLVLM
from . import inputs, shades, terminal
from .arguments.shared import CHAT_MODEL

_SHOWN, _LONGEST = 5, 70


class Part(NamedTuple):
    """Of the prompt, to be masked."""

    units: list[int]
    name: str
    described: dict[str, Any]  # for --json


class Ranking(NamedTuple):
    lines: list[str]
    described: dict[str, Any]
    parts: list[Part]  # the top one, and a random one if there is room for it


def run(options: Namespace) -> None:
    usual = CHAT_MODEL if options.picture is None else SMOLVLM
    model = inputs.model(options, options.model or usual)
    options.chat = model.can_chat
    answer = Answer(model, inputs.prompt(options, model), options.target, options.max_new_tokens)
    inputs.remark_on_reading(answer.trace.source)
    ranking = (_patches if answer.patches else _sentences)(answer, options.method)
    if why := model.why_read_only:
        unit = "region" if answer.patches else "sentence"
        terminal.remark(f"No {unit} is masked, as the model is read-only. {why}")
    tests = [(part, answer.masked(*part.units)) for part in ranking.parts if model.can_intervene]
    if options.json:
        masked = [
            part.described | {"probability": math.exp(each.logs.sum()), "answer": each.text}
            for part, each in tests
        ]
        found = {"answer": answer.text, "probability": math.exp(answer.logs.sum())}
        print(json.dumps(found | ranking.described | {"masked": masked}))
        return
    terminal.show(answer.text, f"Its probability: {_percent(answer.logs)}", "", *ranking.lines)
    for which, (part, each) in zip(("top", "random"), tests, strict=False):
        terminal.show(
            "",
            f"With the {which} {part.name} masked, its probability is {_percent(each.logs)}.",
            f"The model then writes: {each.text}",
        )


def _sentences(answer: Answer, method: str) -> Ranking:
    scores, words = answer.scores(method), answer.words
    order = np.argsort(-scores, kind="stable").tolist()
    lines = [f"{at:>5}  {scores[at]:7.3f}  {words[at].label[:_LONGEST]}" for at in order[:_SHOWN]]
    sentences = [
        {"sentence": word.label, "start": word.start, "end": word.end, "score": float(score)}
        for word, score in zip(words, scores, strict=True)
    ]
    tried = (order[0], answer.another(order[0]))
    parts = [Part([at], f"sentence ({at})", {"sentence": at}) for at in tried if at is not None]
    return Ranking([f"Sentences, by {method}:", *lines], {"sentences": sentences}, parts)


def _patches(answer: Answer, method: str) -> Ranking:
    assert answer.patches
    size = answer.patches.rows, answer.patches.columns
    scores = answer.scores(method).reshape(size)
    top, parts = brightest_region(scores), []
    for region in filter(None, (top, random_region(top, *size, answer.text))):
        rows, columns = (np.unique(each).tolist() for each in np.divmod(region, size[1]))
        name = f"region (rows {' '.join(map(str, rows))}, columns {' '.join(map(str, columns))})"
        parts.append(Part(region, name, {"rows": rows, "columns": columns}))
    lines = [f"Patches, by {method}:", *shades.lines(scores)]
    return Ranking(lines, {"patches": scores.tolist()}, parts)


def _percent(logs: np.ndarray) -> str:
    return f"{100 * math.exp(logs.sum()):.3g}%"
