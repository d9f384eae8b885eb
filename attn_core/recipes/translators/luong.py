"""The Luong translator: one model for both directions, trained from scratch."""

import random
from collections.abc import Callable, Sequence
from pathlib import Path
from statistics import mean

import tokenizers
import torch
from torch import Tensor
from torch.nn import functional as F

from ...attention import RunState
from ...intervention import Intervention
from ...models.batching import pad_batch
from ...models.bundled.translator import Translator
from ...models.networks.luong_translator import LuongSizes, LuongTranslator
from ...saving import write_whole
from ...text.folding import fold
from ...text.language import DIRECTIONS
from ...text.tokenizer import END_ID, RESERVED, UNKNOWN_ID, Tokenizer, splitter
from ...training.loop import Objective, Schedule, fit
from .. import corpora
from ..corpora import Pair
from ..metrics import bleu

PIECES = 9000
MAX_TOKENS = 64
DEV_PAIRS = 400  # enough to follow training, and quick to decode after every epoch
UNPUNCTUATED = 0.25  # the share of sources that lose their full stop, as typed ones often do

Ids = tuple[int, ...]


def luong_translator(data: Path, work: Path, score: str = "dot", epochs: int = 10) -> Translator:
    sizes = LuongSizes(PIECES, MAX_TOKENS, embedding=192, hidden=320, layers=1, score=score)
    schedule = Schedule(epochs, rate=4e-3, batch_size=192, weight_decay=0.05)
    network = LuongTranslator(sizes)
    splits = corpora.translation(data)
    # Ties between merges are broken at random, so a resumed run must reuse its vocabulary.
    path = work / "tokenizer.json"
    if not path.exists():
        write_whole(path, joint_vocabulary(splits["train"], PIECES).pieces.to_str().encode())
    tokenizer = Tokenizer(tokenizers.Tokenizer.from_file(str(path)))
    model = Translator(name=network.kind, network=network, tokenizer=tokenizer)
    dev = splits["dev"][:: len(splits["dev"]) // DEV_PAIRS + 1]

    def dev_score() -> float:
        return mean(bleu(model, dev, way, mode=mode) for way in DIRECTIONS for mode in model.modes)

    fit(translation(model, splits["train"], dev_score), schedule, work / "checkpoint.pt")
    return model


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


def joint_vocabulary(pairs: Sequence[corpora.Pair], size: int) -> Tokenizer:
    """Byte-pair pieces for both languages, as they are read (lower case) and as written."""
    pieces = tokenizers.Tokenizer(
        tokenizers.models.BPE(unk_token=RESERVED[UNKNOWN_ID], fuse_unk=True)
    )
    pieces.pre_tokenizer = splitter()
    trainer = tokenizers.trainers.BpeTrainer(
        vocab_size=size,
        special_tokens=[*RESERVED, *(f"<{direction}>" for direction in DIRECTIONS)],
        initial_alphabet=[chr(code) for code in range(ord("!"), ord("~") + 1)],
        show_progress=False,
    )
    texts = (
        fold(text, keep_style=kept).text
        for pair in pairs
        for text in pair
        for kept in (False, True)
    )
    pieces.train_from_iterator(texts, trainer)
    # Only the vocabulary stays: as added tokens, the special ones would be found in typed text.
    plain = tokenizers.Tokenizer(pieces.model)
    plain.pre_tokenizer = splitter()
    return Tokenizer(plain)
