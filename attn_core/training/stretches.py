"""More to learn from than a small file holds: stretches of its texts, labelled by the baseline.

On whole texts alone, a network leans on each text's most telling words and never learns the rest.
"""

import random
from collections.abc import Sequence

import regex
import torch
from torch import Tensor
from torch.nn import functional as F

from ..attention import RunState
from ..models.batching import pad_batch
from ..models.bundled.classifier import Classifier
from ..text.tokenizer import beginning
from .baselines import BagOfWords
from .labelled import Labelled
from .loop import Objective
from .metrics import accuracy, scored

SHORTEST, LONGEST = 0.15, 0.6  # as shares of a text
JOINED = 0.6  # the share that is followed by a stretch of another text
SHARPNESS = 3.0  # turns the baseline's margins into logits
LEAD = 2.0  # points on dev; a network this far ahead is only held back by the baseline's labels

_UNIT = regex.compile(r"\p{Han}\s*|[^\s\p{Han}]+\s*")  # a Chinese character, or a word

Example = tuple[tuple[int, ...], Tensor]  # ids, and a probability for each class


def with_stretches(
    model: Classifier,
    rows: Sequence[Labelled],
    dev: Sequence[Labelled],
    baseline: BagOfWords,
) -> Objective[Example]:
    """Each epoch holds every text, and a new stretch of each, until the baseline is outgrown."""
    outgrown_at, scores = baseline.accuracy(dev) + LEAD, [0.0]
    certain = torch.eye(len(model.labels))
    whole = [(ids, certain[row.label]) for row in rows if (ids := model.encode(row.text).ids)]

    def stretch(row: Labelled, chance: random.Random) -> str:
        units = _UNIT.findall(beginning(row.text, model.max_tokens)[0])[: model.max_tokens]
        length = max(2, int(len(units) * chance.uniform(SHORTEST, LONGEST)))
        start = chance.randint(0, max(0, len(units) - length))
        joined = "".join(units[start : start + length])
        return joined + " " * joined[-1:].isascii()

    def examples(_: int, chance: random.Random) -> list[Example]:
        if max(scores) > outgrown_at:
            return 2 * whole
        texts = [
            stretch(row, chance)
            + (stretch(chance.choice(rows), chance) if chance.random() < JOINED else "")
            for row in rows
        ]
        margins = torch.from_numpy(baseline.margins(texts, len(model.labels))).float()
        shares = (SHARPNESS * margins).softmax(dim=-1)
        made = zip((model.encode(text).ids for text in texts), shares, strict=True)
        return whole + [example for example in made if example[0]]

    def loss(batch: Sequence[Example]) -> Tensor:
        texts, shares = zip(*batch, strict=True)
        return F.cross_entropy(model.network(*pad_batch(texts), RunState()), torch.stack(shares))

    def dev_score() -> float:
        scores.append(accuracy(*scored(model, dev)))
        return scores[-1]

    return Objective(
        model.network, examples, lambda row: len(row[0]), loss, dev_score, recall=scores.extend
    )
