"""The Transformer translator: MiniLM's first layers, taught to translate and then to align."""

import copy
import random
from collections import Counter
from collections.abc import Sequence
from dataclasses import asdict, replace
from pathlib import Path
from statistics import mean
from typing import NamedTuple

import torch
from torch import Tensor
from torch.nn import functional as F

from ...attention import RunState
from ...models.batching import pad_batch
from ...models.bundled.translator import Translator
from ...models.networks.transformer_translator import TransformerTranslator, TranslatorSizes
from ...text.language import DIRECTIONS
from ...text.tokenizer import END_ID
from ...training.loop import Objective, Schedule, fast_precision, fit
from .. import corpora, minilm
from ..metrics import sides
from ..minilm import keep_stream_fast
from .aligner import Aligner, alignment_loss
from .dictionary import Dictionary
from .variations import Mix, Variations

PIECES = 23_000
MAX_TOKENS = 64
RIVALS = 4096  # how many of the pieces a batch scores, to save time
ALIGNING_LAYER, ALIGNING_HEAD = 2, 1  # of the cross map: the one head that is taught to align
ALIGNMENT_WEIGHT = 0.3
WAY_BACK = 0.1  # from the last weights, towards those from before the opinions
EVERYDAY = Mix(plain=11_000, reworded=8_000, joined=1_200, course=300, words=9_000)
WITH_OPINIONS = Mix(7_000, 3_500, 500, 150, 4_000, reworded_opinions=2_000, spliced_opinions=1_000)
CLOSING = Mix(plain=8_000, reworded=3_000, joined=500, course=300, words=3_000)
CONFUSIONS = 6  # how often the closing epoch holds each of those pairs


class Example(NamedTuple):
    source: tuple[int, ...]
    target: tuple[int, ...]  # starts with the direction's token

    @property
    def written(self) -> tuple[int, ...]:
        """The token that each row of the decoder should produce."""
        return *self.target[1:], END_ID


def transformer_translator(data: Path, work: Path, epochs: int = 3) -> Translator:
    model = everyday_translator(data, work)
    teach_opinions_and_alignment(model, data, work, epochs)
    return model


def everyday_translator(data: Path, work: Path) -> Translator:
    splits, course = corpora.translation(data), corpora.course(data)
    pairs = [*splits["train"], *course]
    dictionary = Dictionary(data, splits["train"], _english(data, pairs))
    words = [(entry.zh, entry.en) for weights in dictionary.weights.values() for entry in weights]
    tokenizer, rows = minilm.cased_vocabulary(
        (text for pair in [*pairs, *words] for text in pair), PIECES
    )
    sizes = TranslatorSizes(**asdict(minilm.sizes(PIECES, MAX_TOKENS, layers=4)))
    network = TransformerTranslator(replace(sizes, dropout=0.0))  # it sees few examples twice
    minilm.copy_translator(network, rows)
    model = Translator(name=network.kind, network=network, tokenizer=tokenizer)
    network.embedding.sparse = True  # a batch touches few of its rows
    for norm in network.norms.values():
        keep_stream_fast(norm)
    variations = Variations(splits["train"], [], course, dictionary, EVERYDAY)
    objective = _objective(model, variations, splits["dev"][::2])
    counts = _piece_counts(objective.examples(0, random.Random(0)))
    network.prior.data = torch.stack(list(counts.values())).sum(dim=0).log()
    # Many small steps find the alignment sooner. After that, Muon's larger ones learn more.
    fit(objective, Schedule(1, 8e-4, 1000, warmup=0.1, batches_per_step=2), work / "start.pt")
    later = replace(objective, examples=lambda epoch, chance: objective.examples(epoch + 1, chance))
    fit(later, Schedule(6, 2e-3, 1000, 0.004, batches_per_step=5, muon=True), work / "everyday.pt")
    return model


def teach_opinions_and_alignment(model: Translator, data: Path, work: Path, epochs: int) -> None:
    """Everyday sentences stay in the mix, so that they are not forgotten."""
    splits, course = corpora.translation(data), corpora.course(data)
    opinions = corpora.opinions("train")
    pairs = [*splits["train"], *opinions]
    dictionary = Dictionary(data, pairs, _english(data, [*pairs, *course]))
    known = _both_ways(model, pairs)
    aligner = Aligner([each.source for each in known], [each.written for each in known])
    dev = [*splits["dev"][::2], *corpora.opinions("dev")]
    before = copy.deepcopy(model.network.state_dict())

    variations = Variations(splits["train"], opinions, course, dictionary, WITH_OPINIONS)
    schedule = Schedule(epochs, 3e-4, 800, warmup=0.03, batches_per_step=3)
    fit(_objective(model, variations, dev, aligner), schedule, work / "checkpoint.pt")

    # The opinions often say 不错 for "good", which leads the model to write it for "not good" too.
    some = [*opinions[::4], *corpora.opinions("confusions") * CONFUSIONS]
    variations = Variations(splits["train"][::-1], some, course, dictionary, CLOSING)
    schedule = replace(schedule, epochs=1, rate=1.2e-4)
    fit(_objective(model, variations, dev, aligner), schedule, work / "closing.pt")

    # A short way back recovers some of what was forgotten (Wortsman et al. 2022). The taught
    # layer's queries and keys stay, or its head would return to its old habits.
    taught = tuple(f"decoder.{ALIGNING_LAYER}.cross_attention.{part}" for part in ("query", "key"))
    for name, weights in model.network.state_dict().items():
        if not name.startswith(taught):
            weights.lerp_(before[name], WAY_BACK)


def _english(data: Path, pairs: Sequence[corpora.Pair]) -> list[str]:
    """Texts that tell which words are common."""
    reviews = corpora.english_sentiment(data)["train"]
    return [
        *(pair.en for pair in pairs),
        *(row.text for row in corpora.goemotions(data)),
        *(row.text for row in reviews if row.text.endswith(".")),
    ]


def _encoded(model: Translator, source: str, target: str, direction: str) -> Example:
    return Example(model.encode(source).ids, model.encode_target(target, direction).ids)


def _both_ways(model: Translator, pairs: Sequence[corpora.Pair]) -> list[Example]:
    return [
        _encoded(model, *pair, way)
        for way in DIRECTIONS
        for pair in zip(*sides(pairs, way), strict=True)
    ]


def _objective(
    model: Translator,
    variations: Variations,
    dev: Sequence[corpora.Pair],
    aligner: Aligner | None = None,
) -> Objective[Example]:
    network = model.network
    assert isinstance(network, TransformerTranslator)

    def examples(epoch: int, chance: random.Random) -> list[Example]:
        found = (
            _encoded(model, *pair, way)
            for way in DIRECTIONS
            for pair in variations.epoch(epoch, way, chance)
        )
        return [each for each in found if max(map(len, each)) < MAX_TOKENS]

    counts = _piece_counts(examples(0, random.Random(0)))
    chances = {
        start: (RIVALS * each**0.6 / (each**0.6).sum()).clamp(0.02, 1)
        for start, each in counts.items()
    }

    def states_and_answers(batch: Sequence[Example], state: RunState) -> tuple[Tensor, Tensor]:
        sources, targets = zip(*batch, strict=True)
        read, real = pad_batch(targets)
        following, _ = pad_batch([each.written for each in batch])
        memory = network.encode(*pad_batch(sources), state)
        return network.decode(read, real, memory, state)[real], following[real]

    def loss(batch: Sequence[Example]) -> Tensor:
        states, answers = states_and_answers(batch, state := RunState())
        copiable = torch.tensor([id_ for example in batch for id_ in example.source])
        chance = chances[batch[0].target[0]].index_fill(0, torch.cat([answers, copiable]), 1.0)
        pieces, log_chances = drawn_pieces(chance, RIVALS)
        logits = F.linear(states, network.embedding(pieces)).float() + network.prior[pieces]
        # A sampled softmax: a piece that is drawn with chance p stands for 1/p pieces.
        mistranslated = F.cross_entropy(logits - log_chances, torch.searchsorted(pieces, answers))
        if aligner is None:
            return mistranslated
        # The very weights that the model mixed its values by, (B, Tq, Tk).
        weights = state.weights["cross", ALIGNING_LAYER][:, ALIGNING_HEAD]
        links = aligner.origins([each.source for each in batch], [each.written for each in batch])
        return mistranslated + ALIGNMENT_WEIGHT * alignment_loss(weights, *links)

    held_out = sorted(_both_ways(model, dev), key=_length)

    @torch.no_grad()
    def dev_score() -> float:
        """The share of next tokens that it gets right, %."""
        right = []
        for start in range(0, len(held_out), 64):
            with fast_precision():
                states, answers = states_and_answers(held_out[start : start + 64], RunState())
                right += (network.project(states).argmax(dim=-1) == answers).tolist()
        return 100 * float(mean(right))

    return Objective(network, examples, _length, loss, dev_score, lambda each: sum(map(len, each)))


def drawn_pieces(chance: Tensor, count: int) -> tuple[Tensor, Tensor]:
    """`count` pieces in order, with all of chance 1, and the log of each one's chance to be drawn.

    This is priority sampling (Duffield et al. 2007), which always draws the same number.
    """
    ranks = (torch.rand_like(chance) / chance).masked_fill(chance == 1, 0.0)
    first = ranks.topk(count + 1, largest=False)
    pieces, bar = first.indices[:-1].sort().values, first.values[-1]
    return pieces, torch.where(chance == 1, 1.0, chance * bar)[pieces].clamp(max=1).log()


def _length(example: Example) -> tuple[int, ...]:
    """A batch has one direction, and so one language to write, and next to no padding."""
    sources, targets = map(len, example)
    band = sources if sources < 16 else 16 + (sources - 16) // 4
    return example.target[0], band, -targets if band % 2 else targets


def _piece_counts(examples: Sequence[Example]) -> dict[int, Tensor]:
    """How often each piece is written, by the direction's token. Never quite 0."""
    counts: dict[int, Counter[int]] = {}
    for each in examples:
        counts.setdefault(each.target[0], Counter()).update(each.written)
    return {
        start: torch.tensor([found[id_] + 0.1 for id_ in range(PIECES)])
        for start, found in counts.items()
    }
