"""attn-lab sources"""

import json
import math
from argparse import Namespace

import numpy as np

from ..analysis.answers import Answer
from . import inputs, terminal

_SHOWN, _LONGEST = 5, 70


def run(options: Namespace) -> None:
    text = inputs.text(options)
    model = inputs.model(options)
    options.chat = model.can_chat
    answer = Answer(model, inputs.prompt(options, text), options.target, options.max_new_tokens)
    inputs.remark_on_reading(answer.trace.source)
    scores = answer.scores(options.method)
    order = np.argsort(-scores, kind="stable").tolist()
    if model.why_read_only:
        terminal.remark(f"No sentence is masked, as the model is read-only. {model.why_read_only}")
    tried = (order[0], answer.another(order[0])) if model.can_intervene else ()
    tests = {each: answer.masked(each) for each in tried if each is not None}
    if options.json:
        sentences = [
            {"sentence": word.label, "start": word.start, "end": word.end, "score": float(score)}
            for word, score in zip(answer.words, scores, strict=True)
        ]
        masked = [
            {"sentence": at, "probability": math.exp(each.logs.sum()), "answer": each.text}
            for at, each in tests.items()
        ]
        found = {"answer": answer.text, "probability": math.exp(answer.logs.sum())}
        print(json.dumps(found | {"sentences": sentences, "masked": masked}))
        return
    terminal.show(answer.text, f"Its probability: {_percent(answer.logs)}", "")
    terminal.show(f"Sentences, by {options.method}:")
    for at in order[:_SHOWN]:
        terminal.show(f"{at:>5}  {scores[at]:7.3f}  {answer.words[at].label[:_LONGEST]}")
    for which, (at, each) in zip(("top", "random"), tests.items(), strict=False):
        terminal.show(
            "",
            f"With the {which} sentence ({at}) masked, its probability is {_percent(each.logs)}.",
            f"The model then writes: {each.text}",
        )


def _percent(logs: np.ndarray) -> str:
    return f"{100 * math.exp(logs.sum()):.3g}%"
