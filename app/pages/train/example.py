"""The visitor's own digits, as each model handled them at one moment of its training."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from typing import TYPE_CHECKING

import numpy as np

from attn_core.drawings.heatmap import heatmap
from attn_core.trace.slices import Masked, foreign_slice
from attn_core.training.toy import tasks
from attn_core.training.toy.tasks import HEADS, LABELS, LAYERS, LENGTHS, Digits

from ...controls import fields, maps
from ...controls.figures import figure
from ...controls.layout import caption, card, columns, heading, notice, row, stack
from ...controls.nodes import Node, el
from ...state.request import Request
from ...strings import language, t

if TYPE_CHECKING:
    from attn_core.training.toy.training import Snapshot, Training

NAMES = ("masked", "unmasked")
FIRST_DIGITS = "3 8 1 6 0"
MAP_HEIGHT = 330
_HEADS = {f"{layer}.{head}": (layer, head) for layer in range(LAYERS) for head in range(HEADS)}


def example(request: Request, trainings: Sequence[Training], snapshots: Sequence[Snapshot]) -> Node:
    box = fields.text_box("digits", t("train.digits"), FIRST_DIGITS, style="medium")
    head = fields.choice(request, "head", t("head"), ["best", *_HEADS], "best", _head_name)
    top = row(fields.labelled(t("train.digits"), box), head)
    typed = "".join(
        each for each in request.get("digits", FIRST_DIGITS) if each not in " ,，、\u3000"
    )
    if not typed.isdecimal() or len(typed) not in LENGTHS:
        wrong = t("train.digits.wrong", least=LENGTHS[0], most=LENGTHS[-1])
        return stack(top, notice(wrong, "error"), key="example")
    digits = tuple(map(int, typed))
    cards = [
        _card(name, training, snapshot, digits, _HEADS.get(head.value))
        for name, training, snapshot in zip(NAMES, trainings, snapshots, strict=False)
    ]
    return stack(top, columns(cards), caption(t("train.map.about")), maps.legend([]), key="example")


def _head_name(name: str) -> str:
    if name not in _HEADS:
        return t("train.best_head")
    return t("layer_head", layer=_HEADS[name][0], head=_HEADS[name][1])


def _card(
    name: str,
    training: Training,
    snapshot: Snapshot,
    digits: Digits,
    layer_head: tuple[int, int] | None,
) -> Node:
    written, weights, allowed = training.example(snapshot, digits)
    whole = tasks.sequence(training.task, digits)
    labels, rows = [LABELS[each] for each in whole], slice(len(digits), -1)  # those that answer
    answer = whole[len(digits) + 1 :]
    found = (weights[:, :, rows] * np.equal.outer(answer, whole)).sum(axis=(2, 3))
    layer, head = layer_head or divmod(int(found.argmax()), HEADS)
    shown = foreign_slice(weights[layer, head, rows], labels[rows], labels, allowed[rows])
    shown = replace(shown, masked=np.where(allowed[rows], Masked.NO, Masked.FUTURE).astype(np.int8))
    shown = replace(shown, produced=tuple(LABELS[each] for each in answer))
    drawn = heatmap(shown, language=language(), positions=False)
    marked = [
        [el("span" if answer[at : at + 1] == [each] else "mark", LABELS[each]), " "]
        for at, each in enumerate(written)
    ]
    verdict = t("train.right" if written == answer else "train.wrong")
    after = t("train.after", step=snapshot.step, layer=layer, head=head)
    run = f"{toy_in_words(training)} · {after}"
    return card(
        name,
        heading(t(f"train.{name}"), after),
        el("div.output", t("train.writes"), marked, el("b", verdict)),
        figure(name, drawn, t(f"train.{name}"), height=MAP_HEIGHT, of=run),
    )


def toy_in_words(training: Training) -> str:
    return t("train.toy", task=t(f"train.{training.task}"), seed=training.seed)
