"""A classifier's second stage: it learns a neutral class, and goes on reading reviews."""

import random
from collections.abc import Mapping, Sequence
from functools import cache
from pathlib import Path
from statistics import mean

import torch
from torch import Tensor

from ...attention import RunState
from ...models.batching import pad_batch
from ...models.bundled.classifier import THREE_LABELS, Classifier
from ...training.loop import Objective, Schedule, fast_precision, fit
from ...training.metrics import accuracy, scored
from .. import corpora
from .everyday import everyday_rows
from .shares import Shares, certain, three_class_loss
from .situations import situation_rows
from .teacher import film_splices, taught_rows

# How many rows of each kind an epoch holds. They are taken in turn, so none is left out for long.
ROWS = {
    "reviews-en": 20_000,
    "reviews-zh": 9_000,
    "dynasent": 7_300,
    "ewect": 3_100,
    "everyday": 2_500,
    "imitations": 14_000,
    "splices": 2_500,
    "comments": 2_000,
    "tatoeba-en": 7_000,
    "tatoeba-zh": 7_000,
}
CHECKPOINT = "neutral.pt"
DEV_ROWS = 1000  # of each set: enough to follow training


def with_third_output(model: Classifier) -> Classifier:
    """The neutral logit starts halfway between the other two."""
    network = model.network.with_classes([0, 0, 1]).requires_grad_(True)
    with torch.no_grad():
        for weights in network.classifier.parameters():
            weights[1] = (weights[0] + weights[2]) / 2
    return Classifier(
        name=model.name, network=network, tokenizer=model.tokenizer, labels=THREE_LABELS
    )


def teach_neutral(
    model: Classifier, schedule: Schedule, data: Path, work: Path, counts: Mapping[str, int] = ROWS
) -> None:
    """`model` has the three outputs. The schedule's batch size is in tokens."""
    reviews, three = corpora.sentiment(data), corpora.three_classes(data)
    taught = taught_rows(data, work)
    train = {language: splits["train"] for language, splits in reviews.items()}
    if "film-splices" in counts:
        taught |= film_splices(data, work)
    kinds = taught | {
        # Many of SST-2's phrases are neutral, but their label could not say so.
        "reviews-en": [certain(r, of=2, forced=not corpora.is_sentence(r)) for r in train["en"]],
        "reviews-zh": [certain(row, of=2) for row in train["zh"]],
        "everyday": [certain(row, of=2) for row in everyday_rows(train)],
        "dynasent": [certain(row) for n in (1, 2) for row in three[f"dynasent-{n}"]["train"]],
        "ewect": [certain(row) for row in three["ewect"]["train"]],
    }
    kinds = {name: random.Random(name).sample(rows, len(rows)) for name, rows in kinds.items()}

    @cache
    def ids(text: str) -> tuple[int, ...]:
        return model.encode(text).ids

    def examples(epoch: int, chance: random.Random) -> list[Shares]:
        rows = list(situation_rows(taught, chance))
        for name, count in counts.items():
            rows += (kinds[name][(epoch * count + i) % len(kinds[name])] for i in range(count))
        return [row for row in rows if ids(row.text)]

    def length(row: Shares) -> int:
        return len(ids(row.text))

    def loss(batch: Sequence[Shares]) -> Tensor:
        logits = model.network(*pad_batch([ids(row.text) for row in batch]), RunState())
        return three_class_loss(logits, batch)

    def dev_score() -> float:
        forms = ((model.without_neutral(1.0), reviews), (model, three))
        with fast_precision():
            return mean(
                accuracy(*scored(form, corpora.spread(splits["dev"], DEV_ROWS)))
                for form, sets in forms
                for splits in sets.values()
            )

    objective = Objective(model.network, examples, length, loss, dev_score, size=length)
    fit(objective, schedule, work / CHECKPOINT)
