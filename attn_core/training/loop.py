"""The training loop that every model shares. It can be stopped and resumed."""

import copy
import logging
import random
import time
from collections.abc import Callable, Sequence
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any, Generic, TypeVar

import torch
from torch import Tensor, nn

from ..errors import InputError

log = logging.getLogger(__name__)

Example = TypeVar("Example")

CHECKPOINT_SECONDS = 120


@dataclass(frozen=True)
class Schedule:
    epochs: int
    rate: float
    batch_size: int
    warmup: float = 0.06  # the share of training over which the rate rises; then it falls to 0
    weight_decay: float = 0.01
    seed: int = 0
    patience: int | None = None  # stop after this many epochs without a better dev score

    def rate_at(self, done: float) -> float:
        return self.rate * min(done / self.warmup, (1 - done) / (1 - self.warmup))


@dataclass(frozen=True)
class Objective(Generic[Example]):
    network: nn.Module
    examples: Callable[[random.Random], Sequence[Example]]  # for one epoch
    length: Callable[[Example], Any]  # examples that sort together share a batch
    loss: Callable[[Sequence[Example]], Tensor]
    dev_score: Callable[[], float]  # higher is better


@dataclass
class _Progress:
    epoch: int = 0
    batch: int = 0
    scores: list[float] = field(default_factory=list)
    best_weights: dict[str, Tensor] = field(default_factory=dict)


def fit(
    objective: Objective[Example],
    schedule: Schedule,
    checkpoint: Path | None = None,
    stepped: Callable[[float], object] = lambda _: None,
    scored: Callable[[list[float]], object] = lambda _: None,
) -> list[float]:
    """Train, and leave the network with its best weights on dev. Returns each epoch's dev score.

    `stepped` hears after each batch what share of the schedule is done, and `scored` after each
    epoch the dev scores so far.
    """
    network, progress = objective.network, _Progress()
    optimizer = _optimizer(network, schedule)
    torch.manual_seed(schedule.seed)
    if checkpoint and checkpoint.exists():
        progress = _resume(checkpoint, network, optimizer, schedule)
    saved_at, losses = time.monotonic(), []

    while progress.epoch < schedule.epochs and not _stalled(progress.scores, schedule.patience):
        network.train()
        batches = _batches(objective, schedule, progress.epoch)
        for batch in batches[progress.batch :]:
            done = (progress.epoch + (progress.batch + 0.5) / len(batches)) / schedule.epochs
            losses.append(_step(objective, optimizer, batch, schedule.rate_at(done)))
            progress.batch += 1
            stepped(done)
            if checkpoint and time.monotonic() - saved_at >= CHECKPOINT_SECONDS:
                log.info("%.1f %% done, loss %.3f", 100 * done, sum(losses) / len(losses))
                _save(checkpoint, network, optimizer, schedule, progress)
                saved_at, losses = time.monotonic(), []

        network.eval()
        score = objective.dev_score()
        log.info("epoch %d of %d: dev %.2f", progress.epoch + 1, schedule.epochs, score)
        if score >= max(progress.scores, default=score):
            progress.best_weights = copy.deepcopy(network.state_dict())
        progress.scores.append(score)
        scored(progress.scores)
        progress.epoch, progress.batch = progress.epoch + 1, 0
        _save(checkpoint, network, optimizer, schedule, progress)

    network.load_state_dict(progress.best_weights)
    network.eval()
    return progress.scores


def _stalled(scores: list[float], patience: int | None) -> bool:
    if patience is None or len(scores) <= patience:
        return False
    return max(scores[-patience:]) <= max(scores[:-patience])


def _step(
    objective: Objective[Example],
    optimizer: torch.optim.Optimizer,
    batch: Sequence[Example],
    rate: float,
) -> float:
    for group in optimizer.param_groups:
        group["lr"] = rate
    # bfloat16 is several times faster where the processor has it, and far slower where not.
    with torch.autocast("cpu", torch.bfloat16, enabled=torch.cpu._is_avx512_bf16_supported()):
        loss = objective.loss(batch)
    optimizer.zero_grad()
    loss.backward()
    nn.utils.clip_grad_norm_(objective.network.parameters(), 1.0)
    optimizer.step()
    return loss.item()


def _batches(
    objective: Objective[Example], schedule: Schedule, epoch: int
) -> list[Sequence[Example]]:
    """The same for the same seed and epoch, so that a resumed run goes on where it stopped."""
    chance = random.Random(f"{schedule.seed} {epoch}")
    examples = list(objective.examples(chance))
    chance.shuffle(examples)
    examples.sort(key=objective.length)
    size = schedule.batch_size
    batches: list[Sequence[Example]] = [
        examples[i : i + size] for i in range(0, len(examples), size)
    ]
    chance.shuffle(batches)
    return batches


def _optimizer(network: nn.Module, schedule: Schedule) -> torch.optim.Optimizer:
    matrices = [p for p in network.parameters() if p.ndim > 1]
    vectors = [p for p in network.parameters() if p.ndim <= 1]
    groups: list[dict[str, Any]] = [{"params": matrices}, {"params": vectors, "weight_decay": 0.0}]
    return torch.optim.AdamW(
        groups, betas=(0.9, 0.98), weight_decay=schedule.weight_decay, fused=True
    )


def _save(
    path: Path | None,
    network: nn.Module,
    optimizer: torch.optim.Optimizer,
    schedule: Schedule,
    progress: _Progress,
) -> None:
    if path is None:
        return
    state = {
        "network": network.state_dict(),
        "optimizer": optimizer.state_dict(),
        "schedule": asdict(schedule),
        "progress": vars(progress),
        "random": torch.get_rng_state(),
    }
    path.parent.mkdir(parents=True, exist_ok=True)
    partial = path.with_suffix(".part")
    torch.save(state, partial)
    partial.replace(path)


def _resume(
    path: Path, network: nn.Module, optimizer: torch.optim.Optimizer, schedule: Schedule
) -> _Progress:
    state = torch.load(path, weights_only=True)
    if state["schedule"] != asdict(schedule):
        raise InputError(f"{path} was made with another schedule. Delete it to start again.")
    network.load_state_dict(state["network"])
    optimizer.load_state_dict(state["optimizer"])
    torch.set_rng_state(state["random"])
    log.info("resuming from %s", path)
    return _Progress(**state["progress"])
