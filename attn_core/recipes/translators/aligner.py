"""IBM model 1 (Brown et al. 1993): which source piece each piece of the target comes from."""

from collections.abc import Sequence

import torch
from torch import Tensor

from ...models.batching import pad_batch
from ...text.tokenizer import PAD_ID

ROUNDS = 8
SURE = 0.5  # a source piece that is less likely than this teaches nothing

Ids = Sequence[int]


class Aligner:
    """It knows only which pieces occur together, and nothing of their order.

    Every source has [end], so that token comes to stand for "no word", as for an English "the".
    """

    def __init__(self, sources: Sequence[Ids], targets: Sequence[Ids]) -> None:
        found, widths = [], []
        for at in range(0, len(sources), 1000):
            rows = _cells(sources[at : at + 1000], targets[at : at + 1000]).flatten(0, 1)
            found.append(rows[rows > 0])
            widths.append((rows > 0).sum(dim=1))
        # For each cell of each example: its row, and its entry in the table of chances.
        row_of = torch.repeat_interleave(torch.cat(widths))
        self.keys, entry_of = torch.cat(found).unique(return_inverse=True)
        self.chances = torch.ones(len(self.keys))  # p(target piece | source piece)
        for _ in range(ROUNDS):  # expectation, then maximisation
            shares = _normalised(self.chances[entry_of], row_of)
            self.chances = _normalised(entry_of.bincount(shares), self.keys >> 32)

    def origins(self, sources: Sequence[Ids], targets: Sequence[Ids]) -> tuple[Tensor, Tensor]:
        """For each target piece (B, Tq): its position in the source, and whether that is sure."""
        cells = _cells(sources, targets)
        entries = torch.searchsorted(self.keys, cells).clamp(max=len(self.keys) - 1)
        chances = self.chances[entries] * (self.keys[entries] == cells)
        best = chances.max(dim=-1)
        return best.indices, best.values > SURE * chances.sum(dim=-1)


def alignment_loss(weights: Tensor, origins: Tensor, sure: Tensor) -> Tensor:
    """-log of the weight that each row gives its token's origin (Garg et al. 2019)."""
    given = weights.float().gather(-1, origins[..., None])[..., 0]
    return -((given + 1e-6).log() * sure).sum() / sure.sum().clamp(min=1)


def _cells(sources: Sequence[Ids], targets: Sequence[Ids]) -> Tensor:
    """(B, Tq, Tk): the two pieces of each cell as one number, or 0 at padding."""
    source, target = pad_batch(sources)[0][:, None, :], pad_batch(targets)[0][:, :, None]
    return (source << 32 | target) * ((source != PAD_ID) & (target != PAD_ID))


def _normalised(values: Tensor, groups: Tensor) -> Tensor:
    return values / groups.bincount(values)[groups].clamp(min=1e-30)
