"""What the loop needs to know about classifying and about translating."""

import random
from collections.abc import Callable, Sequence

import torch
from torch import Tensor
from torch.nn import functional as F

from ..attention import RunState
from ..intervention import Intervention
from ..models.batching import pad_batch
from ..models.bundled.classifier import Classifier
from ..models.bundled.translator import Translator
from ..text.tokenizer import END_ID
from .corpora import Labelled, Pair
from .loop import Objective

Ids = tuple[int, ...]

UNPUNCTUATED = 0.25  # the share of sources that lose their full stop, as typed ones often do


def classification(
    model: Classifier, rows: Sequence[Labelled], dev_score: Callable[[], float]
) -> Objective[tuple[Ids, int]]:
    encoded = [(ids, row.label) for row in rows if (ids := model.encode(row.text).ids)]

    def loss(batch: Sequence[tuple[Ids, int]]) -> Tensor:
        texts, labels = zip(*batch, strict=True)
        return F.cross_entropy(model.network(*pad_batch(texts), RunState()), torch.tensor(labels))

    return Objective(model.network, lambda *_: encoded, lambda row: len(row[0]), loss, dev_score)


def translation(
    model: Translator, pairs: Sequence[Pair], dev_score: Callable[[], float]
) -> Objective[tuple[Ids, Ids]]:
    network = model.network
    encoded = [
        (model.encode(source).ids, model.encode_target(target, direction).ids)
        for zh, en in pairs
        for source, target, direction in ((zh, en, "zh-en"), (en, zh, "en-zh"))
    ]
    stops = {model.encode(f"a{stop}").ids[-2] for stop in ".。"}

    def examples(_: int, chance: random.Random) -> list[tuple[Ids, Ids]]:
        return [
            ((*source[:-2], END_ID), target)
            if source[-2] in stops and chance.random() < UNPUNCTUATED
            else (source, target)
            for source, target in encoded
        ]

    def loss(batch: Sequence[tuple[Ids, Ids]]) -> Tensor:
        sources, targets = zip(*batch, strict=True)
        state = RunState(Intervention(mode=model.modes[int(torch.randint(len(model.modes), ()))]))
        read, real = pad_batch(targets)
        following, _ = pad_batch([(*target[1:], END_ID) for target in targets])
        states = network.decode(read, real, network.encode(*pad_batch(sources), state), state)
        return F.cross_entropy(network.project(states[real]), following[real], label_smoothing=0.1)

    return Objective(network, examples, lambda row: (len(row[0]), len(row[1])), loss, dev_score)
