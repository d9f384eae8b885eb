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
from torch.optim import Optimizer

from ..errors import InputError
from ..saving import WriteError, replacing, writing
from .interrupts import uninterrupted
from .muon import Muon

log = logging.getLogger(__name__)

Example = TypeVar("Example")

CHECKPOINT_SECONDS = 120


@dataclass(frozen=True)
class Schedule:
    epochs: int
    rate: float
    batch_size: int  # in the objective's unit: examples, or tokens
    warmup: float = 0.06  # the share of training over which the rate rises; then it falls to 0
    weight_decay: float = 0.01
    seed: int = 0
    patience: int | None = None  # stop after this many epochs without a better dev score
    batches_per_step: int = 1  # a batch is of one length; several make a step more varied
    muon: bool = False  # Muon for the layers' matrices, instead of AdamW

    def rate_at(self, done: float) -> float:
        return self.rate * min(done / self.warmup, (1 - done) / (1 - self.warmup))


@dataclass(frozen=True)
class Objective(Generic[Example]):
    network: nn.Module
    examples: Callable[[int, random.Random], Sequence[Example]]  # for the epoch of this number
    length: Callable[[Example], Any]  # examples that sort together share a batch
    loss: Callable[[Sequence[Example]], Tensor]
    dev_score: Callable[[], float]  # higher is better
    size: Callable[[Example], int] = lambda _: 1  # how much of a batch an example takes
    recall: Callable[[list[float]], object] = lambda _: None  # is given a resumed run's scores


@dataclass
class _Progress:
    epoch: int = 0
    step: int = 0
    scores: list[float] = field(default_factory=list)
    best_weights: dict[str, Tensor] = field(default_factory=dict)

    def after_epoch(self, score: float, network: nn.Module) -> "_Progress":
        is_best = score >= max(self.scores, default=score)
        best = copy.deepcopy(network.state_dict()) if is_best else self.best_weights
        return _Progress(self.epoch + 1, 0, [*self.scores, score], best)


def fit(
    objective: Objective[Example],
    schedule: Schedule,
    checkpoint: Path | None = None,
    stepped: Callable[[float], object] = lambda _: None,
    scored: Callable[[list[float]], object] = lambda _: None,
    resumed: Callable[[list[float]], object] = lambda _: None,
    unsaved: Callable[[WriteError], object] | None = None,
) -> list[float]:
    """Train, and leave the network with its best weights on dev. Returns each epoch's dev score.

    `stepped` is called after each step with the share of the schedule that is done, `scored` after
    each epoch with the dev scores so far, and `resumed` with those in the checkpoint. A checkpoint
    that cannot be written ends the training, unless `unsaved` is there to take the error.
    """
    network, progress = objective.network, _Progress()
    optimizers = _optimizers(network, schedule)
    for weights in network.parameters():  # dense from the start, so that sparse ones add to it
        weights.grad = torch.zeros_like(weights) if weights.requires_grad else None
    torch.manual_seed(schedule.seed)
    if checkpoint and checkpoint.exists():
        progress = _resume(checkpoint, network, optimizers, schedule)
        objective.recall(progress.scores)
        resumed(progress.scores)
    saved_at, losses, mid_step = time.monotonic(), [], False

    def save() -> None:
        if checkpoint is None:
            return
        state = {
            "network": network.state_dict(),
            "optimizers": [optimizer.state_dict() for optimizer in optimizers],
            "schedule": asdict(schedule),
            "progress": vars(progress),
            "random": torch.get_rng_state(),
        }
        try:
            with writing(checkpoint):
                checkpoint.parent.mkdir(parents=True, exist_ok=True)
            with replacing(checkpoint) as file:
                torch.save(state, file)
        except WriteError as error:
            if unsaved is None:
                raise
            unsaved(error)

    try:
        while progress.epoch < schedule.epochs and not _stalled(progress.scores, schedule.patience):
            network.train()
            steps = _steps(objective, schedule, progress.epoch)
            for batches in steps[progress.step :]:
                done = (progress.epoch + (progress.step + 0.5) / len(steps)) / schedule.epochs
                with uninterrupted():
                    mid_step = True
                    losses.append(_step(objective, optimizers, batches, schedule.rate_at(done)))
                    progress.step, mid_step = progress.step + 1, False
                stepped(done)
                if checkpoint and time.monotonic() - saved_at >= CHECKPOINT_SECONDS:
                    log.info("%.1f %% done, loss %.3f", 100 * done, sum(losses) / len(losses))
                    save()
                    saved_at, losses = time.monotonic(), []

            network.eval()
            score = objective.dev_score()
            log.info("epoch %d of %d: dev %.2f", progress.epoch + 1, schedule.epochs, score)
            progress = progress.after_epoch(score, network)
            save()
            scored(progress.scores)
    except KeyboardInterrupt:
        if (progress.epoch or progress.step) and not mid_step:
            save()
        raise

    network.load_state_dict(progress.best_weights)
    network.eval()
    return progress.scores


def _stalled(scores: list[float], patience: int | None) -> bool:
    if patience is None or len(scores) <= patience:
        return False
    return max(scores[-patience:]) <= max(scores[:-patience])


def fast_precision() -> torch.autocast:
    """bfloat16 is several times faster where the processor has it, and far slower where not."""
    return torch.autocast("cpu", torch.bfloat16, enabled=torch.cpu._is_avx512_bf16_supported())


def _step(
    objective: Objective[Example],
    optimizers: list[Optimizer],
    batches: list[list[Example]],
    rate: float,
) -> float:
    total = 0.0
    objective.network.zero_grad(set_to_none=False)
    for batch in batches:
        with fast_precision():
            loss = objective.loss(batch) / len(batches)
        loss.backward()
        total += loss.item()
    nn.utils.clip_grad_norm_(objective.network.parameters(), 1.0)
    for optimizer in optimizers:
        for group in optimizer.param_groups:
            group["lr"] = rate
        optimizer.step()
    return total


def _steps(
    objective: Objective[Example], schedule: Schedule, epoch: int
) -> list[list[list[Example]]]:
    """The same for the same seed and epoch, so that a resumed run goes on where it stopped."""
    chance = random.Random(f"{schedule.seed} {epoch}")
    examples = list(objective.examples(epoch, chance))
    chance.shuffle(examples)
    batches: list[list[Example]] = []
    space = 0
    for example in sorted(examples, key=objective.length):
        if space <= 0:
            batches.append([])
            space = schedule.batch_size
        batches[-1].append(example)
        space -= objective.size(example)
    chance.shuffle(batches)
    count = schedule.batches_per_step
    return [batches[i : i + count] for i in range(0, len(batches), count)]


def _optimizers(network: nn.Module, schedule: Schedule) -> list[Optimizer]:
    layers = (each for each in network.modules() if isinstance(each, nn.Linear))
    for_muon = [layer.weight for layer in layers if schedule.muon]
    rest = [p for p in network.parameters() if all(p is not other for other in for_muon)]
    groups: list[dict[str, Any]] = [
        {"params": [p for p in rest if p.ndim > 1]},
        {"params": [p for p in rest if p.ndim <= 1], "weight_decay": 0.0},
    ]
    decay = schedule.weight_decay
    adam = torch.optim.AdamW(groups, betas=(0.9, 0.98), weight_decay=decay, fused=True)
    return [adam, Muon(for_muon, decay)] if for_muon else [adam]


def _resume(
    path: Path, network: nn.Module, optimizers: list[Optimizer], schedule: Schedule
) -> _Progress:
    try:
        state = torch.load(path, weights_only=True)
    except Exception as error:  # of many kinds, by where the damage is
        raise InputError(
            f"The checkpoint {path} cannot be read. Delete it to start again.",
            f"无法读取检查点 {path}。请删除它，再重新开始。",
        ) from error
    # Only the number of epochs may differ, so that a run can be fitted to the time that is left.
    stored = state["schedule"] | {"epochs": schedule.epochs} if "optimizers" in state else None
    if stored != asdict(schedule):
        raise InputError(
            f"{path} was made with another schedule. Delete it to start again.",
            f"{path} 是按另一套训练计划生成的。请删除它，再重新开始。",
        )
    network.load_state_dict(state["network"])
    for optimizer, saved in zip(optimizers, state["optimizers"], strict=True):
        optimizer.load_state_dict(saved)
    torch.set_rng_state(state["random"])
    log.info("resuming from %s", path)
    return _Progress(**state["progress"])
