"""Training a step at a time, with snapshots to replay. The same seed gives the same run."""

import random
from dataclasses import dataclass, field
from statistics import mean

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional as F

from ... import masks
from ...attention import RunState
from ...intervention import Intervention
from . import tasks
from .network import ToyDecoder
from .tasks import END, EQUALS, FRAME, LENGTHS, STEPS, Digits

BATCH, RATE, WARMUP = 12, 8e-3, 30  # sequences of each length; at the peak; steps
TESTED = 50  # held-out sequences of each length


@dataclass(frozen=True)
class Snapshot:
    step: int
    loss: float  # on training sequences, with the right answer there to read
    accuracy: float  # the share of held-out sequences that it writes without a mistake, alone
    weights: Tensor = field(repr=False)


class Training:
    """Without `causal`, it is the twin: the same start and data, but every row sees the future."""

    def __init__(self, task: str, seed: int, causal: bool = True) -> None:
        self.task, self.seed, self.step = task, seed, 0
        self.snapshots: list[Snapshot] = []
        self._change = Intervention(mask=None if causal else {"decoder": masks.full})
        self._network = ToyDecoder(seed)
        self._optimizer = torch.optim.Adam(
            self._network.parameters(), betas=(0.9, 0.98), fused=True
        )
        chance = random.Random(0)
        self._tested = [tasks.drawn(chance, each, TESTED, held_out=True) for each in LENGTHS]

    def advance(self) -> Snapshot:
        """To the next snapshot. If it is interrupted, another call goes on as if it was not."""
        while self.step < FRAME * len(self.snapshots):
            self._optimizer.zero_grad()
            self._loss(self.step).backward()
            nn.utils.clip_grad_norm_(self._network.parameters(), 1.0, foreach=True)
            rising, falling = (self.step + 1) / WARMUP, 2 * (1 - self.step / STEPS)
            self._optimizer.param_groups[0]["lr"] = RATE * min(rising, 1, falling)
            self._optimizer.step()
            self.step += 1
        with torch.no_grad():
            right = (
                written == [*tasks.TASKS[self.task](digits), END]
                for group in self._tested
                for digits, written in zip(group, self._write(self._network, group), strict=True)
            )
            weights = nn.utils.parameters_to_vector(self._network.parameters())
            loss = float(self._loss(self.step))
            self.snapshots.append(Snapshot(self.step, loss, float(mean(right)), weights))
        return self.snapshots[-1]

    @torch.no_grad()
    def example(
        self, snapshot: Snapshot, digits: Digits
    ) -> tuple[list[int], np.ndarray, np.ndarray]:
        """What it wrote alone then; and its weights and `allowed` with the answer there to read."""
        network, state = ToyDecoder(self.seed), RunState(self._change)
        nn.utils.vector_to_parameters(snapshot.weights, network.parameters())
        network(torch.tensor([tasks.sequence(self.task, digits)]), state)
        weights = torch.cat(list(state.weights.values()))  # (layers, heads, T, T)
        allowed = state.allowed["decoder", 0][0, 0]
        return self._write(network, [digits])[0], weights.numpy(), allowed.numpy()

    def _loss(self, step: int) -> Tensor:
        chance, longest = random.Random(f"{self.seed} {step}"), 2 * LENGTHS[-1] + 2
        rows = [
            tasks.sequence(self.task, digits)
            for length in LENGTHS
            for digits in tasks.drawn(chance, length, BATCH, held_out=False)
        ]
        ids = torch.tensor([row + [END] * (longest - len(row)) for row in rows])
        # Only the answer is scored: the rows from the equals sign up to the first end.
        scored = ((ids == EQUALS).cumsum(dim=1) > 0) & (ids != END)
        logits = self._network(ids, RunState(self._change))
        return F.cross_entropy(logits[scored], ids.roll(-1, dims=1)[scored])

    def _write(self, network: ToyDecoder, group: list[Digits]) -> list[list[int]]:
        """Each row chooses its next token from what is written so far. There is no future yet."""
        ids, start = torch.tensor([[*digits, EQUALS] for digits in group]), len(group[0]) + 1
        for _ in range(start):
            chosen = network(ids, RunState(self._change))[:, -1:].argmax(dim=-1)
            ids = torch.cat([ids, chosen], dim=1)
        rows = ids[:, start:].tolist()
        return [row[: row.index(END) + 1] if END in row else row for row in rows]
