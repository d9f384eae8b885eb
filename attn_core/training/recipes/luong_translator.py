"""The Luong translator: one model for both directions, trained from scratch."""

from collections.abc import Sequence
from pathlib import Path
from statistics import mean

import tokenizers

from ...models.bundled.translator import Translator
from ...models.networks.luong_translator import LuongSizes, LuongTranslator
from ...saving import write_whole
from ...text.folding import fold
from ...text.language import DIRECTIONS
from ...text.tokenizer import RESERVED, UNKNOWN_ID, Tokenizer, splitter
from .. import corpora, objectives
from ..loop import Schedule, fit
from ..metrics import bleu

PIECES = 9000
MAX_TOKENS = 64
DEV_PAIRS = 400  # enough to follow training, and quick to decode after every epoch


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

    fit(objectives.translation(model, splits["train"], dev_score), schedule, work / "checkpoint.pt")
    return model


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
