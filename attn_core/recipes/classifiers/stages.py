"""The two sentiment classifiers, each one model for Chinese and English."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from pathlib import Path
from statistics import mean
from typing import cast

import torch
from torch import Tensor, nn
from torch.nn import functional as F

from ...attention import RunState
from ...models.batching import pad_batch
from ...models.bundled.classifier import Classifier
from ...models.bundled.folder import CONFIG, load_folder, save_model
from ...models.networks.bilstm_classifier import BiLstmClassifier, BiLstmSizes
from ...models.networks.interfaces import ClassifierNetwork
from ...models.networks.transformer_classifier import TransformerClassifier
from ...training.labelled import Labelled
from ...training.loop import Objective, Schedule, fit
from ...training.metrics import accuracy, scored
from .. import corpora, minilm
from ..minilm import keep_stream_fast
from .everyday import everyday_rows
from .neutral import CHECKPOINT, ROWS, teach_neutral, with_third_output

LABELS = ("negative", "positive")
MAX_TOKENS = 128

Ids = tuple[int, ...]


def transformer_classifier(data: Path, work: Path, epochs: int = 3) -> Classifier:
    first = Schedule(2, rate=1.5e-4, batch_size=64)
    model = with_third_output(_first_stage(_starting_transformer, first, data, work))
    model.network.embedding.requires_grad_(False)
    keep_stream_fast(model.network.get_submodule("norm"))
    schedule = Schedule(min(epochs, 2), rate=1.5e-4, batch_size=500, batches_per_step=3)
    teach_neutral(model, schedule, data, work)
    # It goes on from that checkpoint with other rows, to win back what it lost on film reviews.
    fewer = {"reviews-en": 6_000, "splices": 0, "dynasent": 3_650, "imitations": 9_000}
    rows = ROWS | fewer | {"tatoeba-en": 4_000, "tatoeba-zh": 5_000, "film-splices": 16_000}
    teach_neutral(model, replace(schedule, epochs=epochs), data, work, rows)
    average_with_last(model.network, work / CHECKPOINT)  # better on dev than either
    return model.without_neutral(calibration=1.0)


def bilstm_classifier(data: Path, work: Path, epochs: int = 6) -> Classifier:
    first = Schedule(4, rate=3e-3, batch_size=64)
    model = with_third_output(_first_stage(_starting_bilstm, first, data, work))
    schedule = Schedule(epochs, rate=2e-3, batch_size=1000, batches_per_step=3)
    # It forgets the reviews more easily than the Transformer does.
    more_reviews = {"reviews-en": 30_000, "reviews-zh": 16_000, "film-splices": 36_000}
    teach_neutral(model, schedule, data, work, ROWS | more_reviews)
    return model.without_neutral(calibration=1.0)


def _first_stage(
    start: Callable[[list[int]], ClassifierNetwork], schedule: Schedule, data: Path, work: Path
) -> Classifier:
    """Negative and positive, from reviews. Its result is kept in `work`, as a model folder."""
    folder = work / "two-classes"
    if not (folder / CONFIG).exists():
        reviews = corpora.sentiment(data)
        train = {language: splits["train"] for language, splits in reviews.items()}
        rows = [*train["en"], *train["zh"], *everyday_rows(train)]
        # Tatoeba adds the everyday words that reviews lack.
        everyday = [text for pair in corpora.translation(data)["train"] for text in pair]
        tokenizer, kept = minilm.small_vocabulary([*(row.text for row in rows), *everyday])
        network = start(kept)
        model = Classifier(name=network.kind, network=network, tokenizer=tokenizer, labels=LABELS)
        dev = [splits["dev"] for splits in reviews.values()]
        fit(classification(model, rows, dev), schedule, work / "checkpoint.pt")
        save_model(model, folder)
    return cast(Classifier, load_folder(folder))


def _starting_transformer(kept: list[int]) -> ClassifierNetwork:
    network = TransformerClassifier(minilm.sizes(len(kept), MAX_TOKENS, layers=6), len(LABELS))
    minilm.copy_encoder(network, kept)
    return network


def _starting_bilstm(kept: list[int]) -> ClassifierNetwork:
    sizes = BiLstmSizes(len(kept), MAX_TOKENS, embedding=192, dropout=0.4)
    network = BiLstmClassifier(sizes, len(LABELS))
    with torch.no_grad():
        network.embedding.weight.copy_(0.4 * minilm.piece_vectors(kept, sizes.embedding))
    return network


def classification(
    model: Classifier, rows: Sequence[Labelled], dev: Sequence[Sequence[Labelled]]
) -> Objective[tuple[Ids, int]]:
    encoded = [(ids, row.label) for row in rows if (ids := model.encode(row.text).ids)]

    def loss(batch: Sequence[tuple[Ids, int]]) -> Tensor:
        texts, labels = zip(*batch, strict=True)
        return F.cross_entropy(model.network(*pad_batch(texts), RunState()), torch.tensor(labels))

    def dev_score() -> float:
        return mean(accuracy(*scored(model, each)) for each in dev)

    return Objective(model.network, lambda *_: encoded, lambda row: len(row[0]), loss, dev_score)


def average_with_last(network: nn.Module, checkpoint: Path) -> None:
    """Move the weights that `fit` kept halfway towards those of its last step."""
    last = torch.load(checkpoint, weights_only=True)["network"]
    network.load_state_dict(
        {n: kept.lerp(last[n], 0.5) for n, kept in network.state_dict().items()}
    )
