"""Far larger English classifiers, which label sentences for the small ones to learn from."""

import json
import random
from collections.abc import Callable, Sequence
from pathlib import Path
from statistics import mean
from typing import Any

import torch
import transformers
from torch import Tensor

from ...saving import write_whole
from ...training.labelled import Labelled
from ...training.loop import Objective, Schedule, fast_precision, fit
from ...training.metrics import accuracy
from .. import corpora
from .imitation import imitations
from .shares import Shares, certain, three_class_loss

ROBERTA = "FacebookAI/roberta-base", "e2da8e2f811d1448a5b465c236feacd80ffbac7b"
DISTILBERT = (
    "distilbert/distilbert-base-uncased-finetuned-sst-2-english",
    "714eb0fa89d2f80546fda750413ed43d93601a13",
)
FROZEN_LAYERS = 3  # of 12; they need no gradient, which saves a sixth of the time
MAX_TOKENS = 64
PAIRS, COMMENTS, SPLICES, IMITATIONS = 14_000, 4_000, 5_000, 14_000  # how many RoBERTa labels
FILM_SPLICES = 36_000  # and DistilBERT


Taught = dict[str, list[Shares]]  # model-labelled rows, by where their texts come from


def taught_rows(data: Path, work: Path) -> Taught:
    return _kept(work / "taught.json", lambda: _label(data, work))


def film_splices(data: Path, work: Path) -> Taught:
    """New sentences in SST-2's words, called negative or positive by a model of SST-2."""

    def label() -> Taught:
        chance, sentences = random.Random(1), [row.text for row in _review_sentences(data)]
        texts = [_splice(sentences, chance) for _ in range(FILM_SPLICES)]
        shares = (Teacher(*DISTILBERT).logits(texts) / 2).softmax(dim=-1)[:, 1].tolist()
        rows = zip(texts, shares, strict=True)
        return {"film-splices": [Shares(text, 1 - p, 0.0, p, forced=True) for text, p in rows]}

    return _kept(work / "film-splices.json", label)


def _kept(path: Path, make: Callable[[], Taught]) -> Taught:
    if not path.exists():
        write_whole(path, json.dumps(make(), ensure_ascii=False).encode())
    found = json.loads(path.read_text(encoding="utf-8"))
    return {name: [Shares(*row) for row in rows] for name, rows in found.items()}


class Teacher:
    def __init__(self, name: str, revision: str, **changes: Any) -> None:
        self.tokenizer = transformers.AutoTokenizer.from_pretrained(name, revision=revision)
        self.network: Any = transformers.AutoModelForSequenceClassification.from_pretrained(
            name, revision=revision, **changes
        )

    def length(self, text: str) -> int:
        return len(self.tokenizer.tokenize(text))

    def forward(self, texts: Sequence[str]) -> Tensor:
        batch = self.tokenizer(
            list(texts), padding=True, truncation=True, max_length=MAX_TOKENS, return_tensors="pt"
        )
        return self.network(**batch).logits.float()

    @torch.no_grad()
    def logits(self, texts: Sequence[str]) -> Tensor:
        order = torch.tensor(list(map(self.length, texts))).argsort()
        logits = torch.empty(len(texts), self.network.num_labels)
        with fast_precision():
            for chosen in order.split(96):
                logits[chosen] = self.forward([texts[index] for index in chosen])
        return logits

    def label(self, texts: Sequence[str]) -> list[Shares]:
        # Softened: a fine-tuned network is surer than it has reason to be.
        shares = (self.logits(texts) / 1.5).softmax(dim=-1).double().round(decimals=3)
        return [Shares(text, *row) for text, row in zip(texts, shares.tolist(), strict=True)]


def trained_teacher(data: Path, work: Path) -> Teacher:
    torch.manual_seed(0)
    teacher = Teacher(*ROBERTA, num_labels=3, attention_probs_dropout_prob=0.0)
    body = teacher.network.roberta
    for part in (body.embeddings, body.encoder.layer[:FROZEN_LAYERS]):
        part.requires_grad_(False)
    rounds = [corpora.dynasent(data, number) for number in (1, 2)]
    dynasent = [certain(row) for splits in rounds for row in splits["train"]]
    comments = list(map(certain, corpora.goemotions(data)))
    sentences = [certain(row, of=2) for row in _review_sentences(data)]

    def examples(_: int, chance: random.Random) -> list[Shares]:
        return [*dynasent, *chance.sample(sentences, 2200), *chance.sample(comments, 700)]

    def loss(batch: Sequence[Shares]) -> Tensor:
        return three_class_loss(teacher.forward([row.text for row in batch]), batch)

    def dev_score() -> float:
        sets = (zip(*splits["dev"], strict=True) for splits in rounds)
        return mean(accuracy(teacher.logits(texts), torch.tensor(labels)) for texts, labels in sets)

    objective = Objective(
        teacher.network, examples, lambda row: teacher.length(row.text), loss, dev_score
    )
    fit(objective, Schedule(2, rate=4e-5, batch_size=32), work / "teacher.pt")
    return teacher


def _label(data: Path, work: Path) -> Taught:
    teacher, chance = trained_teacher(data, work), random.Random(0)
    pairs = chance.sample(corpora.translation(data)["train"], PAIRS)
    everyday = teacher.label([pair.en for pair in pairs])
    sentences = [row.text for row in _review_sentences(data)]
    dynasent = [row.text for number in (1, 2) for row in corpora.dynasent(data, number)["train"]]
    return {
        "tatoeba-en": everyday,
        "tatoeba-zh": [
            row._replace(text=pair.zh) for row, pair in zip(everyday, pairs, strict=True)
        ],
        "comments": teacher.label(
            [row.text for row in chance.sample(corpora.goemotions(data), COMMENTS)]
        ),
        "splices": teacher.label([_splice(sentences, chance) for _ in range(SPLICES)]),
        "imitations": teacher.label(imitations(dynasent, IMITATIONS, work)),
    }


def _review_sentences(data: Path) -> list[Labelled]:
    return list(filter(corpora.is_sentence, corpora.english_sentiment(data)["train"]))


def _splice(texts: Sequence[str], chance: random.Random) -> str:
    """The start of one sentence and the end of another, where only a reader can tell the label."""
    first, second = (text.split() for text in chance.sample(texts, 2))
    link = chance.choice(([], [], ["but"], ["and"], [","]))
    return " ".join([*first[: chance.randint(3, 12)], *link, *second[-chance.randint(4, 12) :]])
